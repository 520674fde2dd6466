"""Many games stepped together on all cores, as a Gymnasium vector environment."""

from typing import Any, Unpack

import gymnasium
import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from .arguments import SEEDS, checked_seed, whole
from .cloning import Cloneable
from .games import Episode, Games, check_render_mode
from .options import Options
from .spaces import Observation, action_space, observation_space

MOST_GAMES = 65_536
MOST_THREADS = 1024


class VectorEnv(Cloneable, gymnasium.vector.VectorEnv[Observation, Any, NDArray[Any]]):
    """Each row is one agent: the first game's agents in order, then the second's, and so on.

    A game that has ended starts again on the next step, which ignores its actions.
    """

    metadata = {"autoreset_mode": AutoresetMode.NEXT_STEP, "render_modes": []}  # noqa: RUF012

    def __init__(
        self,
        games: int,
        *,
        threads: int | None = None,
        render_mode: str | None = None,
        **options: Unpack[Options],
    ) -> None:
        """Make `games` games, to be stepped on `threads` threads, or else one for each core."""
        check_render_mode(render_mode)
        threads = 0 if threads is None else whole("threads", threads, 1, MOST_THREADS)
        self._games = Games(options, whole("games", games, 1, MOST_GAMES), threads)
        self._is_running = False
        self.num_envs = self._games.count * len(self._games.agents)
        self.single_observation_space = observation_space()
        self.single_action_space = action_space()
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)

    def episode(self, game: int) -> Episode:
        """Return the episode that a game is playing, or ended on the last step."""
        return self._games.episode(game)

    def reset(
        self, *, seed: int | list[int] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """Start every game again, with a list of seeds, or with `seed`, `seed + 1` and so on."""
        if options:
            raise ValueError(f"reset takes no options, and starts every game: got {list(options)}")
        observations = self._games.reset(self._seeds(seed))
        self._is_running = True
        return observations, {}

    def _seeds(self, seed: int | list[int] | None) -> list[int]:
        count = self._games.count
        if isinstance(seed, list):
            if len(seed) != count:
                raise ValueError(f"expected a seed for each of {count} games, got {len(seed)}")
            seeds = [checked_seed(each) for each in seed]
        else:
            first = int(self.np_random.integers(SEEDS)) if seed is None else checked_seed(seed)
            seeds = [(first + game) % SEEDS for game in range(count)]
        if seed is not None:
            super().reset(seed=seeds[0])
        return seeds

    def step(
        self, actions: Any
    ) -> tuple[Observation, NDArray[Any], NDArray[Any], NDArray[Any], dict[str, Any]]:
        """Take an action for each row. The infos have `is_success` when some game has ended."""
        if not self._is_running:
            raise ResetNeeded("no episode is running: call reset() first")
        chosen = np.asarray(actions)
        if chosen.shape != (self.num_envs,):
            raise ValueError(f"expected actions of shape ({self.num_envs},), not {chosen.shape}")
        observations, rewards, *flags = self._games.step(chosen.tolist())
        terminated, truncated, succeeded = np.array(flags)
        ended = terminated | truncated
        infos = {"is_success": succeeded, "_is_success": ended} if ended.any() else {}
        return observations, np.array(rewards), terminated, truncated, infos

    def close_extras(self, **kwargs: Any) -> None:
        """Free the games and their threads."""
        self._games.close()


def vector_env(games: int, *, threads: int | None = None, **options: Unpack[Options]) -> VectorEnv:
    """Make a batch of games, as in `vector_env(64, world="outpost", agents=4)`."""
    return VectorEnv(games, threads=threads, **options)
