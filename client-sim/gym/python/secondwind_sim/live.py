"""One agent on a running server, as a Gymnasium environment."""

from collections.abc import Mapping
from typing import Any

import gymnasium
from gymnasium.error import ResetNeeded

from . import _native
from .arguments import MOST_TICKS, whole
from .options import native_rewards
from .spaces import Observation, action_space, observation_of, observation_space


class LiveEnv(gymnasium.Env[Observation, Any]):
    """A player whom `connect` has logged in. An episode is a round, and a step takes real time.

    The game goes on between steps: the last action lasts for a second, and then the agent stands.
    """

    def __init__(self, live: _native.Live) -> None:
        self.observation_space = observation_space()
        self.action_space = action_space()
        self._live = live
        self._is_running = False

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """Wait for a body in a round, after logging in again if the connection has ended.

        It changes nothing in the game, so `seed` seeds only `np_random`.
        """
        if options:
            raise ValueError(f"a running server takes no options from a reset: got {list(options)}")
        super().reset(seed=seed)
        observation = observation_of(self._live.reset())
        self._is_running = True
        return observation, {}

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        """Take one action. It raises `Disconnected` if the connection has ended."""
        if not self._is_running:
            raise ResetNeeded("no episode is running: call reset() first")
        buffers, reward, has_won = self._live.step(action)
        self._is_running = has_won is None
        info = {} if self._is_running else {"is_success": has_won}
        return observation_of(buffers), reward, not self._is_running, False, info

    def close(self) -> None:
        """Leave the game."""
        self._live.close()


def connect(
    address: str,
    name: str,
    *,
    match: str | None = None,
    ticket: str | None = None,
    ticks_per_step: int = 4,
    rewards: Mapping[str, float] | None = None,
    approach_reward: float | None = None,
) -> LiveEnv:
    """Log in to the server at `address`, such as `127.0.0.1:5520`, with the user's keyring.

    `match` is the code of a match to join, and `ticket` is for a server that asks for one. The
    rest are the options of training, with the defaults of `Raid-v0`. It raises `Disconnected`,
    with the cause, if the server does not let the player in.
    """
    options = {
        "address": address,
        "name": name,
        "match_code": match,
        "ticket": ticket,
        "ticks_per_step": whole("ticks_per_step", ticks_per_step, 1, MOST_TICKS),
    }
    return LiveEnv(_native.Live(options, native_rewards(rewards, approach_reward)))
