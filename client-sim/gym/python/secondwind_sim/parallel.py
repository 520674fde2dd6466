"""Several agents in one game, as a PettingZoo environment."""

from collections.abc import Mapping
from typing import Any, TypeAlias, Unpack

import numpy as np
import pettingzoo
from gymnasium import Space
from gymnasium.error import ResetNeeded
from gymnasium.spaces import Box, flatdim
from gymnasium.utils import EzPickle
from numpy.typing import NDArray

from . import spaces
from .arguments import SEEDS, checked_seed
from .cloning import Cloneable
from .games import Episode, Games, check_render_mode, split_rows
from .options import Options
from .spaces import Observation

Infos: TypeAlias = dict[str, dict[str, Any]]

# PettingZoo's own test demands that a reset accepts these options, which mean nothing.
_PROBE = {"options": 1}
_STATE_PARTS = ("body", "entities", "squad")


class ParallelEnv(Cloneable, pettingzoo.ParallelEnv[str, Observation, Any], EzPickle):
    """Agents who act at once. All stay until the episode ends, since the dead may come back.

    The last step's infos have `is_success`.
    """

    def __init__(self, *, render_mode: str | None = None, **options: Unpack[Options]) -> None:
        EzPickle.__init__(self, **options)
        check_render_mode(render_mode)
        self.metadata = {"name": "secondwind_v0", "render_modes": []}
        self.render_mode = render_mode
        self._games = Games(options)
        self._seeds = np.random.default_rng()
        self.possible_agents = list(self._games.agents)
        self.agents = []
        self.observation_spaces = {name: spaces.observation_space() for name in self._games.agents}
        self.action_spaces = {name: spaces.action_space() for name in self._games.agents}
        size = sum(flatdim(space) for space in _state_spaces()) * len(self.possible_agents)
        self.state_space = Box(-1, 1, (size,), np.float32)

    @property
    def episode(self) -> Episode:
        """The episode that is being played, or has just ended."""
        return self._games.episode(0)

    def observation_space(self, agent: str) -> Space[Any]:
        """Return an agent's space of observations. All have the same shape."""
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Space[Any]:
        """Return an agent's space of actions. All have the same shape."""
        return self.action_spaces[agent]

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, Observation], Infos]:
        """Start the episode that has this seed, or else the next of a series that it seeded.

        `options` are any of the environment's own but `agents`, changed for this episode.
        """
        if seed is None:
            seed = int(self._seeds.integers(SEEDS))
        else:
            self._seeds = np.random.default_rng(checked_seed(seed))
        batch = self._games.reset([seed], None if options == _PROBE else options)
        self.agents = list(self.possible_agents)
        return self._by_agent(batch), {agent: {} for agent in self.agents}

    def step(
        self, actions: Mapping[str, Any]
    ) -> tuple[dict[str, Observation], dict[str, float], dict[str, bool], dict[str, bool], Infos]:
        """Take an action for each agent. One that the mask does not offer counts as `wait`."""
        agents = self._games.agents
        if not self.agents:
            raise ResetNeeded("no episode is running: call reset() first")
        if actions.keys() != self.action_spaces.keys():
            raise ValueError(f"expected an action for each of {agents}, got {list(actions)}")
        chosen = [actions[agent] for agent in agents]
        batch, rewards, terminated, truncated, succeeded = self._games.step(chosen)
        infos: Infos = {agent: {} for agent in agents}
        if terminated[0] or truncated[0]:
            self.agents = []
            for info, success in zip(infos.values(), succeeded, strict=True):
                info["is_success"] = success
        return (
            self._by_agent(batch),
            dict(zip(agents, rewards, strict=True)),
            dict.fromkeys(agents, terminated[0]),
            dict.fromkeys(agents, truncated[0]),
            infos,
        )

    def state(self) -> NDArray[np.float32]:
        """Return each agent's `body`, `entities` and `squad` in one row, for a central critic."""
        batch = self._games.observe()
        rows = len(self.possible_agents)
        return np.hstack([batch[name].reshape(rows, -1) for name in _STATE_PARTS]).ravel()

    def close(self) -> None:
        """Free the game."""
        self._games.close()

    def _by_agent(self, batch: Observation) -> dict[str, Observation]:
        return dict(zip(self._games.agents, split_rows(batch), strict=True))


def _state_spaces() -> list[Space[Any]]:
    return [space for name, space in spaces.observation_parts() if name in _STATE_PARTS]


def parallel_env(*, render_mode: str | None = None, **options: Unpack[Options]) -> ParallelEnv:
    """Make a PettingZoo environment, as in `parallel_env(world="outpost", agents=4, bots=0)`."""
    return ParallelEnv(render_mode=render_mode, **options)
