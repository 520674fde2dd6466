"""A real server for a test or an experiment. It needs no pytest: start one with `serve`."""

import copy
import secrets
import time
from collections.abc import Iterator, Sequence
from contextlib import AbstractAsyncContextManager, contextmanager, nullcontext, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ..client.bot import Bot, join
from ..client.lockstep import Lockstep
from ..errors import CommandError, ScriptFailed, ServerError
from ..movement import TICK_SECONDS
from ..net._admin import PATIENCE_SECONDS
from ._expect import Expectations
from ._process import ANY_PORT, Process
from ._spelling import check_spelling

_POLL_SECONDS = 0.005
_TAKEN_FLAGS = {
    "--data": "the data folder is in `folder`",
    "--record": "every start is recorded already, in `folder`",
    "--frozen": "pass `frozen=True`, which also keeps the bots in step",
}


class Server:
    """A running server, on loopback ports of its own. All its methods but `join` block."""

    def __init__(
        self, data: Path, ready_line: str, *, frozen: bool = False, process: Process | None = None
    ) -> None:
        self.data = data
        self._read_addresses(ready_line)
        self._frozen = frozen
        self._process = process
        self._secret = secrets.token_bytes(32)
        # This and all that `in_match` has given, which share one process.
        self._views = [self]
        self._connect(None)

    def _connect(self, match: str | None) -> None:
        token = (self.data / "admin.token").read_text()
        self._lockstep = Lockstep(self.admin_address, token, match=match)
        self._admin = self._lockstep._admin
        self._expectations = Expectations(self._admin.events)

    def in_match(self, code: str) -> "Server":
        """The same server, with every method about the match that has this code."""
        if found := next((view for view in self._views if view._admin.match == code), None):
            return found
        view = copy.copy(self)
        view._connect(code)
        # A step of one match must keep up all its bots, however they joined.
        view._lockstep._links = self._lockstep._links
        self._views.append(view)
        return view

    def join(
        self,
        name: str,
        *,
        display_name: str | None = None,
        match: str | None = None,
        world: str | None = None,
        private: bool = False,
        ticket: str | None = None,
    ) -> AbstractAsyncContextManager[Bot]:
        """`secondwind.join` for this server, in lockstep if it was started frozen.

        In lockstep it uses the WebSocket, which is quicker. It leaves the user's keyring alone.
        The bot does not come back by itself after `restart`, so that the test decides who does.
        """
        web_socket = self.websocket_address if self._frozen else None
        return join(
            web_socket or self.address,
            name,
            fingerprint=None if web_socket else self.fingerprint,
            secret=self._secret,
            display_name=display_name,
            match=match or self._admin.match,
            world=world,
            private=private,
            ticket=ticket,
            lockstep=self._lockstep if self._frozen else None,
            rejoin=False,
        )

    def command(self, line: str) -> Any:
        """Runs an admin command and returns its result, or raises `CommandError`.

        While the game is frozen, a command that changes it waits for the next tick.
        """
        return self._lockstep.command(line)

    def state(self, path: str) -> Any:
        """The value at a state path, such as `players.ana.health`."""
        return self.command(f"state {path}")

    def step(self, ticks: int = 1) -> int:
        """Runs this many ticks of a frozen game, and returns the number of the last.

        Raises `CommandError` if one refuses a waiting command, or `ScriptFailed`.
        """
        return self._lockstep.step(ticks)

    def wait_for_players(self, count: int, timeout: float = PATIENCE_SECONDS) -> None:
        """Waits, with no tick, until just this many players are connected to a frozen game."""
        __tracebackhide__ = True
        deadline = time.monotonic() + timeout
        while (online := self._lockstep._online()) != count:
            if time.monotonic() > deadline:
                raise AssertionError(f"{online} players are online after {timeout} s, not {count}")
            time.sleep(_POLL_SECONDS)

    @property
    def events(self) -> list[dict[str, Any]]:
        """Every event since the start or the last `reset`, as the HTTP API gives them."""
        self._poll()
        return self._admin.events[self._expectations.first :]

    def expect(self, event: str, /, *, within: int = 200, **fields: Any) -> dict[str, Any]:
        """Takes the earliest event with this name and these fields that no `expect` has taken.

        Until there is one it steps a frozen game, or waits for a running one. After `within`
        ticks it raises `AssertionError`. A misspelt event, field or word raises `ValueError`.
        """
        __tracebackhide__ = True
        check_spelling(event, fields)
        wanted, start = {"event": event, **fields}, self._expectations.first
        for _ in self._pass_time(within, script_may_fail=event == "script_failed"):
            if found := self._expectations.take(wanted, start):
                return found
            start = len(self._admin.events)
        raise AssertionError(self._expectations.explain(wanted, within))

    def reset(self, seed: int | None = None) -> None:
        """Starts a fresh game from tick 0, with a new seed if given. Everyone must join again."""
        self._poll()
        seen = len(self._admin.events)
        self._admin.command("reset" if seed is None else f"reset --seed {seed}")
        self._expectations.first = seen
        self._lockstep._see_all_off()

    def restart(self) -> None:
        """Stops the server cleanly, and starts it from its save. Everyone must join again.

        The players' addresses stay, unless another program takes a port. `admin_address` changes.
        """
        if not self._process:
            raise ServerError("only a server that `serve` or the fixture started can restart")
        if status := self._stop():
            log = self._process.log.read_text()
            raise ServerError(f"the server stopped with status {status}:\n{log}")
        for view in self._views:
            view._lockstep._see_all_off()
        try:
            ready_line = self._process.start(self.address, self._play or ANY_PORT)
        except ServerError:
            ready_line = self._process.start()
        for view in self._views:
            view._read_addresses(ready_line)
            view._admin.connect(self.admin_address)

    def _read_addresses(self, ready_line: str) -> None:
        ready = dict(word.split("=") for word in ready_line.split()[1:])
        self.address = ready["quic"]
        self.admin_address = ready["admin"]
        self.fingerprint = ready["fingerprint"]
        self._play = ready.get("play")
        self.websocket_address = self._play and f"ws://{self._play}/ws"

    def _poll(self) -> None:
        """Brings the events up to date, as any command that is answered does."""
        self._admin.command("list")

    def _pass_time(self, ticks: int, script_may_fail: bool) -> Iterator[None]:
        """Yields at once, and again whenever there may be new events, for this many ticks."""
        self._poll()
        yield
        if self._is_frozen():
            for _ in range(ticks):
                with suppress(ScriptFailed) if script_may_fail else nullcontext():
                    self.step()
                yield
            return
        deadline = time.monotonic() + ticks * TICK_SECONDS
        while time.monotonic() < deadline:
            time.sleep(_POLL_SECONDS)
            self._poll()
            yield

    def _is_frozen(self) -> bool:
        try:
            self._lockstep._online()
        except CommandError:
            return False
        return True

    def _stop(self) -> int:
        with suppress(ConnectionError):
            self._poll()
            self._admin.command("stop")
        return self._process.wait() if self._process else 0

    def _check_scripts(self) -> None:
        """Raises for a script's fault that no `expect` has taken."""
        __tracebackhide__ = True
        # The test may have stopped the server.
        with suppress(ConnectionError):
            self._poll()
        if fault := self._expectations.take({"event": "script_failed"}, 0):
            raise ScriptFailed(fault["script"], fault["text"])


@contextmanager
def serve(
    *settings: str,
    world: str | Path = "flat",
    matches: int | None = None,
    frozen: bool = False,
    seed: int | None = None,
    link: str | None = None,
    flags: Sequence[object] = (),
    folder: Path | None = None,
) -> Iterator[Server]:
    """Runs `secondwind` until the `with` ends: `$SECONDWIND_BIN`, its wheel's, or that on PATH.

    Each setting is a `--set`, such as `"rules.preset=squad"`. `matches` makes it a server of up to
    that many. With `frozen`, time moves only by `step`, by `expect` and for bots that are awaited.
    `link` is a bad network for every client, and `flags` are any more arguments of `serve`.
    Its data, log and recordings go into `folder`, which should be empty, or else a temporary one.

    Raises `ServerError` if it does not start.
    """
    if isinstance(flags, str):
        raise TypeError(f"`flags` is a list, such as {flags.split()}")
    arguments = [str(world), *(f"--set={setting}" for setting in settings), *map(str, flags)]
    for argument in arguments:
        if why := _TAKEN_FLAGS.get(flag := argument.partition("=")[0]):
            raise ValueError(f"`flags` cannot have {flag}: {why}")
    if link is not None:
        arguments.append(f"--link={link}")
    if seed is not None:
        arguments.append(f"--seed={seed}")
    if matches is not None:
        arguments.append(f"--matches={matches}")
    if frozen:
        arguments.append("--frozen")
    with TemporaryDirectory(prefix="secondwind-") as temporary:
        folder = folder or Path(temporary)
        folder.mkdir(parents=True, exist_ok=True)
        process = Process(folder, arguments)
        try:
            server = Server(process.data, process.start(), frozen=frozen, process=process)
            try:
                yield server
            finally:
                for view in server._views:
                    view._admin.close()
        finally:
            # Its save is of no further use, so it need not stop cleanly.
            process.kill()
