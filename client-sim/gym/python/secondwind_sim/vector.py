"""Many games stepped together on all cores, as a Gymnasium vector environment."""

from collections.abc import Sequence
from typing import Any, Unpack

import gymnasium
import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from .arguments import SEEDS, checked_seed, whole
from .cloning import Cloneable
from .games import Episode, Games, check_render_mode, split_rows
from .options import Options
from .spaces import Observation, action_space, observation_space

MOST_GAMES = 65_536
MOST_THREADS = 1024


class VectorEnv(Cloneable, gymnasium.vector.VectorEnv[Observation, Any, NDArray[Any]]):
    """Each row is one agent: the first game's agents in order, then the second's, and so on."""

    metadata = {"autoreset_mode": AutoresetMode.NEXT_STEP, "render_modes": []}  # noqa: RUF012

    def __init__(
        self,
        games: int,
        *,
        threads: int | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        render_mode: str | None = None,
        **options: Unpack[Options],
    ) -> None:
        """Make `games` games, to be stepped on `threads` threads, or else one for each core."""
        check_render_mode(render_mode)
        threads = 0 if threads is None else whole("threads", threads, 1, MOST_THREADS)
        self.autoreset_mode = AutoresetMode(autoreset_mode)
        self.metadata = {**self.metadata, "autoreset_mode": self.autoreset_mode}
        self._games = Games(options, whole("games", games, 1, MOST_GAMES), threads)
        self._has_started = False
        self._agents = len(self._games.agents)
        # Whether each game's episode is over, and no other has begun.
        self._is_over = np.zeros(games, bool)
        self.num_envs = games * self._agents
        self.single_observation_space = observation_space()
        self.single_action_space = action_space()
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)

    def episode(self, game: int) -> Episode:
        """Return the episode that a game is playing, or ended on the last step."""
        return self._games.episode(game)

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[Observation, dict[str, Any]]:
        """Start the games again, with `seed`, `seed + 1` and so on, or with a list of seeds.

        A list has a seed or None for each game, or for each row, and then a game takes the first
        of its rows' seeds. `options` are any of the environment's own but `agents`, changed for
        these episodes, and `reset_mask`, which chooses the rows to start again.
        """
        changes = dict(options or {})
        chosen = self._chosen_games(changes.pop("reset_mask", np.ones(self.num_envs, bool)))
        if not (self._has_started or chosen.all()):
            raise ResetNeeded("the first reset must start every game")
        given = self._given_seeds(seed)
        if (first := next((it for it in given if it is not None), None)) is not None:
            super().reset(seed=first)
        seeds = [self._seed(game, it) if chosen[game] else None for game, it in enumerate(given)]
        observations = self._games.reset(seeds, changes)
        self._has_started = True
        self._is_over &= ~chosen
        return observations, {}

    def _chosen_games(self, mask: object) -> NDArray[np.bool_]:
        rows = np.asarray(mask)
        if rows.shape != (self.num_envs,) or rows.dtype != bool:
            raise ValueError(f"reset_mask must be {self.num_envs} booleans, not {mask!r}")
        by_game = rows.reshape(-1, self._agents)
        if (by_game != by_game[:, :1]).any():
            raise ValueError(f"reset_mask must choose all {self._agents} rows of a game, or none")
        return by_game[:, 0]

    def _given_seeds(self, seed: int | Sequence[int | None] | None) -> list[int | None]:
        """Return the seed that each game has been given, if any."""
        count = self._games.count
        if seed is None:
            return [None] * count
        if not isinstance(seed, Sequence | np.ndarray):
            return [(checked_seed(seed) + game) % SEEDS for game in range(count)]
        if len(seed) not in (count, self.num_envs):
            rows = f" or {self.num_envs} rows" if self._agents > 1 else ""
            raise ValueError(f"expected a seed for each of {count} games{rows}, got {len(seed)}")
        each = len(seed) // count
        groups = (seed[start : start + each] for start in range(0, len(seed), each))
        checked = ([checked_seed(it) for it in group if it is not None] for group in groups)
        return [group[0] if group else None for group in checked]

    def _seed(self, game: int, given: int | None) -> int:
        """A game with no seed goes on with its own series, whatever the others are given."""
        if given is not None:
            return given
        if self._has_started:
            return self._games.next_seed(game)
        return int(self.np_random.integers(SEEDS))

    def step(
        self, actions: Any
    ) -> tuple[Observation, NDArray[Any], NDArray[Any], NDArray[Any], dict[str, Any]]:
        """Take an action for each row. The infos have `is_success` when some game has ended."""
        if not self._has_started:
            raise ResetNeeded("no episode is running: call reset() first")
        if self.autoreset_mode is AutoresetMode.DISABLED and self._is_over.any():
            raise ResetNeeded(f"game {self._is_over.argmax()} has ended: reset it with reset_mask")
        chosen = np.asarray(actions)
        if chosen.shape != (self.num_envs,):
            raise ValueError(f"expected actions of shape ({self.num_envs},), not {chosen.shape}")
        observations, rewards, *flags = self._games.step(chosen.tolist())
        terminated, truncated, succeeded = np.array(flags)
        ended = terminated | truncated
        self._is_over = ended[:: self._agents].copy()
        infos = {"is_success": succeeded, "_is_success": ended} if ended.any() else {}
        if infos and self.autoreset_mode is AutoresetMode.SAME_STEP:
            final = np.where(ended, np.array(split_rows(observations)), np.array(None))
            infos = {"final_obs": final, "final_info": infos}
            infos |= {"_final_obs": ended.copy(), "_final_info": ended.copy()}
            observations, _ = self.reset(options={"reset_mask": ended})
        return observations, np.array(rewards), terminated, truncated, infos

    def close_extras(self, **kwargs: Any) -> None:
        """Free the games and their threads."""
        self._games.close()


def vector_env(
    games: int,
    *,
    threads: int | None = None,
    autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
    **options: Unpack[Options],
) -> VectorEnv:
    """Make a batch of games, as in `vector_env(64, world="outpost", agents=4)`."""
    return VectorEnv(games, threads=threads, autoreset_mode=autoreset_mode, **options)
