"""The test bed: the real server and real clients, in this process and in virtual time."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeAlias

from . import _native
from .arguments import MOST_TICKS, checked_seed, setting_lines, whole
from .cloning import Cloneable

Event: TypeAlias = dict[str, Any]
"""An event as the server logs it: its `tick`, its name as `event`, and its fields."""


class Sim(Cloneable):
    """A game that moves only when a method says so, at 20 ticks to a second of game time.

    "One tick" below means none while the game is frozen.
    """

    def __init__(
        self,
        world: str | os.PathLike[str] = "flat",
        *,
        seed: int | None = None,
        settings: Mapping[str, object] | None = None,
        link: str = "perfect",
        record: bool = False,
        report: bool = False,
    ) -> None:
        """Start a fresh game with nobody in it.

        Args:
            world: A built-in world's name, or a world's folder.
            seed: Seeds the world, the bots and the link. The default is the world's own.
            settings: Keys to lay over the world, such as `{"rules.down.seconds": 30}`.
            link: The network to each player: perfect, lan, wifi, far or awful.
            record: Whether to keep what `save_recording` needs.
            report: Whether to keep what `save_report` needs.
        """
        seed = None if seed is None else checked_seed(seed)
        lines = setting_lines(settings)
        self._game = _native.Sim(os.fspath(world), seed, lines, link, record, report)

    @property
    def tick(self) -> int:
        """The latest tick that has run."""
        return self._game.now()

    @property
    def events(self) -> list[Event]:
        """Every event so far, from before restarts and crashes too."""
        events: list[Event] = json.loads(self._game.events())
        return events

    def join(self, name: str) -> None:
        """Log a player in. One tick."""
        self._game.join(name)

    def quit(self, name: str) -> None:
        """Close a player's connection. One tick."""
        self._game.quit(name)

    def vanish(self, name: str) -> None:
        """Make a player fall silent, so that the server has to find out for itself. One tick."""
        self._game.vanish(name)

    def act(self, name: str, action: str) -> None:
        """Begin an action, such as `"rescue ana"`, which goes on as later ticks run. One tick.

        If the server refuses it, that is a `refused` event and not an exception.
        """
        self._game.act(name, action)

    def perform(self, name: str, action: str, *, within: int = 1200) -> None:
        """Act, and run until the action ends. Raise `ActionError` unless it succeeds in time."""
        self._game.perform(name, action, whole("within", within, 0, MOST_TICKS))

    def command(self, text: str) -> Any:
        """Run an admin command, and return its answer if it has one. One tick."""
        return json.loads(self._game.command(text))

    def step(self, ticks: int = 1) -> list[Event]:
        """Run this many ticks, frozen or not, and return every event since the last `step`."""
        events: list[Event] = json.loads(self._game.step(whole("ticks", ticks, 0, MOST_TICKS)))
        return events

    def expect(self, event: str, /, *, within: int = 20, **fields: object) -> Event:
        """Take the earliest match that no `expect` has taken, running up to `within` ticks for it.

        Fields match as in a scenario. Raise `ExpectationError` if there is no match by then.
        """
        pairs = [f"{key}={'none' if value is None else value}" for key, value in fields.items()]
        ticks = whole("within", within, 0, MOST_TICKS)
        found: Event = json.loads(self._game.expect([event, *pairs], ticks))
        return found

    def state(self, path: str | None = None) -> Any:
        """Return the server's value at a path such as `players.ana.health`, or its whole state."""
        return json.loads(self._game.state(path))

    def view(self, name: str, path: str | None = None, *, catch_up: bool = True) -> Any:
        """Return what a player's client knows at a state path, or a dict of all that it knows.

        The client first gets all that the server has sent, which takes no tick. With
        `catch_up=False` it stays as far behind as its link leaves it.
        """
        return json.loads(self._game.view(name, path, catch_up))

    def set_link(self, link: str) -> None:
        """Change the network to every player from now on."""
        self._game.set_link(link)

    def freeze(self, frozen: bool = True) -> None:
        """Queue commands and actions, to run together on the next tick, or stop doing so."""
        self._game.freeze(frozen)

    def restart(self) -> None:
        """Stop the server cleanly and start it again from its save. Players must join again."""
        self._game.restart()

    def crash(self) -> None:
        """Restart, but lose all that the server had not committed. Time goes back with it."""
        self._game.crash()

    def save_recording(self, path: str | os.PathLike[str]) -> None:
        """Write the game since the server last started, for `secondwind replay`."""
        Path(path).write_bytes(self._game.recording())

    def save_report(self, path: str | os.PathLike[str], *, note: str = "") -> None:
        """Write one HTML page that plays the game so far, with a map and the events."""
        page = Path(path)
        page.write_text(self._game.report(page.stem, note), encoding="utf-8")
