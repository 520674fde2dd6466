"""What the three kinds of environment share: a batch of games, and a look at any one of them."""

import json
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from . import _native
from .arguments import whole
from .errors import SimError
from .options import Options, for_episode, native_options
from .sim import Event
from .spaces import Observation, observation_of


class Episode:
    """The episode that one game of an environment is playing, or has just finished.

    It tells what the server knows, so it is for looking into a policy and not for feeding one.
    Once its game has started another episode, all but `seed` raise `SimError`.
    """

    def __init__(self, batch: _native.Batch, game: int) -> None:
        self._batch = batch
        self._game = game
        self._seed = batch.seed(game)

    @property
    def seed(self) -> int:
        """The seed with which `reset` would start it again."""
        return self._seed

    @property
    def events(self) -> list[Event]:
        """Every event so far, those of its staging included."""
        events: list[Event] = json.loads(self._present().events(self._game))
        return events

    def state(self, path: str | None = None) -> Any:
        """Return the server's value at a path such as `round.status`, or its whole state."""
        return json.loads(self._present().state(self._game, path))

    def save_recording(self, path: str | os.PathLike[str]) -> None:
        """Write the episode so far, for `secondwind replay`."""
        Path(path).write_bytes(self._present().recording(self._game))

    def save_report(self, path: str | os.PathLike[str]) -> None:
        """Write one HTML page that plays the episode so far, with a map and the events."""
        Path(path).write_text(self._present().report(self._game), encoding="utf-8")

    def _present(self) -> _native.Batch:
        if self._batch.seed(self._game) != self._seed:
            raise SimError(f"the episode of seed {self._seed} is gone: save it before the next")
        return self._batch


class Games:
    """Games with the same options. Every array and list has a row for each agent of each game."""

    def __init__(self, options: Options, count: int = 1, threads: int = 1) -> None:
        self._batch: _native.Batch | None = _native.Batch(native_options(options), threads)
        # Threads do not survive a fork, and a step would wait for them for ever.
        self._threads_process = None if threads == 1 else os.getpid()
        self.count = count
        self.agents = self._batch.agents()
        self._options = options

    def reset(
        self, seeds: Sequence[int | None], changes: Mapping[str, Any] | None = None
    ) -> Observation:
        """Start an episode in each game that has a seed, with `changes` to the options."""
        options = native_options(for_episode(self._options, changes)) if changes else None
        return self._observation(self._open().reset(seeds, options))

    def observe(self) -> Observation:
        """Return the latest observations again, in new arrays."""
        return self.reset([None] * self.count)

    def next_seed(self, game: int) -> int:
        """Return the seed that follows that of a game's episode."""
        return self._open().next_seed(game)

    def step(
        self, actions: Sequence[object]
    ) -> tuple[Observation, list[float], list[bool], list[bool], list[bool]]:
        """Return the observations and rewards, and who terminated, was truncated and succeeded."""
        buffers, results = self._open().step(actions)
        return self._observation(buffers), *results

    def episode(self, game: int) -> Episode:
        """Return the episode of one game."""
        return Episode(self._open(), whole("game", game, 0, self.count - 1))

    def close(self) -> None:
        """Free the games and their threads."""
        self._batch = None

    def _open(self) -> _native.Batch:
        if self._batch is None:
            raise SimError("the environment is closed")
        if self._threads_process and self._threads_process != os.getpid():
            raise SimError("its threads are in another process: make the environment after a fork")
        return self._batch

    def _observation(self, buffers: list[bytearray]) -> Observation:
        return observation_of(buffers, (self.count * len(self.agents),))


def split_rows(batch: Observation) -> list[Observation]:
    """Return each agent's observation. It shares the batch's memory."""
    # This runs on every step, so it is written out: loops over the arrays are slower.
    body, blocks, entities, squad, action_mask = batch.values()
    return [
        {
            "body": body[row],
            "blocks": blocks[row],
            "entities": entities[row],
            "squad": squad[row],
            "action_mask": action_mask[row],
        }
        for row in range(len(body))
    ]


def check_render_mode(render_mode: str | None) -> None:
    """Refuse any mode, since a game is watched afterwards, in its report."""
    if render_mode is not None:
        # Stable-Baselines3 asks for `rgb_array`, and does without only after a `TypeError`.
        raise TypeError(f"there is no render mode `{render_mode}`: use `episode.save_report`")
