"""One agent, as a Gymnasium environment."""

from typing import Any, Unpack

import gymnasium
from gymnasium.error import ResetNeeded
from gymnasium.utils import EzPickle

from .arguments import SEEDS, checked_seed
from .cloning import Cloneable
from .games import Episode, Games, check_render_mode, split_rows
from .options import Options
from .spaces import Observation, action_space, observation_space


class Env(Cloneable, gymnasium.Env[Observation, Any], EzPickle):
    """One agent in one game. The last step's info has `is_success`."""

    def __init__(self, *, render_mode: str | None = None, **options: Unpack[Options]) -> None:
        EzPickle.__init__(self, **options)
        check_render_mode(render_mode)
        if options.get("agents", 1) != 1:
            raise ValueError("a Gymnasium environment has one agent: use `parallel_env` for more")
        self.observation_space = observation_space()
        self.action_space = action_space()
        self._games = Games(options)
        self._is_running = False

    @property
    def episode(self) -> Episode:
        """The episode that is being played, or has just ended."""
        return self._games.episode(0)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """Start the episode that has this seed, or else the next of a series that it seeded.

        `options` are any of the environment's own, changed for this episode.
        """
        seed = None if seed is None else checked_seed(seed)
        super().reset(seed=seed)
        seed = int(self.np_random.integers(SEEDS)) if seed is None else seed
        batch = self._games.reset([seed], options)
        self._is_running = True
        return split_rows(batch)[0], {}

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        """Take one action. One that the mask does not offer counts as `wait`."""
        if not self._is_running:
            raise ResetNeeded("no episode is running: call reset() first")
        batch, [reward], [terminated], [truncated], [succeeded] = self._games.step([action])
        self._is_running = not (terminated or truncated)
        info = {} if self._is_running else {"is_success": succeeded}
        return split_rows(batch)[0], reward, terminated, truncated, info

    def close(self) -> None:
        """Free the game."""
        self._games.close()
