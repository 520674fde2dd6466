"""The keywords that every environment takes."""

import math
import os
from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Any, TypedDict, cast

from .arguments import MOST_TICKS, entries, setting_lines, whole

MOST_PLAYERS = 100
"""The most agents in one game, and the most bots."""


class Options(TypedDict, total=False):
    """How an environment's games are set up. What is left out or None is the task's own choice."""

    task: str
    """`round` (the default), `rescue`, `rescue_under_fire`, `triage` or `decoy`."""
    world: str | os.PathLike[str] | None
    """For `round`, a built-in world's name or a world's folder. The default is `outpost`."""
    settings: Mapping[str, object] | None
    """Keys to lay over the world, such as `{"rules.down.seconds": 30}`."""
    link: str
    """The network to each player: perfect (the default), lan, wifi, far or awful."""
    agents: int
    """How many players Python controls. They are `agent_0`, `agent_1` and so on."""
    bots: int | Sequence[str]
    """How many `squad` bots play too, or each one's behaviour, as in `["medic", "squad weak"]`."""
    partners: Sequence[str]
    """Behaviours, from which each episode draws one for one more bot, called `partner`."""
    teams: Mapping[str, str] | None
    """Teams for players, such as `{"bot_0": "blue"}`. The others join the smallest."""
    commands: Sequence[str]
    """Admin commands that run at the start of each episode, all on one tick."""
    rewards: Mapping[str, float] | None
    """Weights on events, such as `{"revived by=me": 1.0}`, in place of the task's."""
    approach_reward: float | None
    """The reward for each block by which an agent nears the nearest downed teammate."""
    ticks_per_step: int | None
    """How many ticks each action lasts."""
    max_ticks: int | None
    """After how many ticks an episode is truncated."""
    max_episode_steps: int | None
    """The same in steps, as Gymnasium's `make_vec` passes it. With both, the shorter holds."""
    autopilot: str | None
    """A built-in behaviour that plays in each agent's place. Actions are then ignored."""


def native_options(options: Options) -> dict[str, object]:
    """Check the options' types and ranges, and fill in those that were left out."""
    known = Options.__annotations__
    for name in options:
        if name not in known:
            raise TypeError(f"there is no option `{name}`; there are {', '.join(known)}")

    bots = options.get("bots", 0)
    if not isinstance(bots, Sequence):
        bots = ["squad"] * whole("bots", bots, 0, MOST_PLAYERS)
    whole("the number of bots", len(_texts("bots", bots)), 0, MOST_PLAYERS)
    world = options.get("world")
    autopilot = options.get("autopilot")
    teams = entries("teams", options.get("teams"))
    return {
        "task": _text("task", options.get("task", "round")),
        "world": None if world is None else os.fspath(world),
        "settings": setting_lines(options.get("settings")),
        "link": _text("link", options.get("link", "perfect")),
        "agents": whole("agents", options.get("agents", 1), 1, MOST_PLAYERS),
        "bots": list(bots),
        "partners": _texts("partners", options.get("partners", ())),
        "teams": [(player, _text("a team", team)) for player, team in teams],
        "commands": _texts("commands", options.get("commands", ())),
        "rewards": native_rewards(options.get("rewards"), options.get("approach_reward")),
        "ticks_per_step": _ticks("ticks_per_step", options.get("ticks_per_step")),
        "max_ticks": _ticks("max_ticks", options.get("max_ticks")),
        "max_episode_steps": _ticks("max_episode_steps", options.get("max_episode_steps")),
        "autopilot": None if autopilot is None else _text("autopilot", autopilot),
    }


def native_rewards(weights: object, approach: object) -> dict[str, object]:
    """Check the options `rewards` and `approach_reward`."""
    given = entries("rewards", weights)
    rewards = [(it, _finite(f"the reward `{it}`", paid)) for it, paid in given]
    return {
        "rewards": None if weights is None else rewards,
        "approach_reward": None if approach is None else _finite("approach_reward", approach),
    }


def for_episode(options: Options, changes: Mapping[str, Any]) -> Options:
    """Lay the `options` of a reset over an environment's own."""
    known = [name for name in Options.__annotations__ if name != "agents"]
    for name in changes:
        if name not in known:
            raise ValueError(f"reset has no option `{name}`; there are {', '.join(known)}")
    return cast(Options, {**options, **changes})


def _text(name: str, value: object) -> str:
    if not isinstance(value, str):
        raise TypeError(f"{name} must be a string, not {value!r}")
    return value


def _texts(name: str, values: object) -> list[str]:
    if isinstance(values, str) or not isinstance(values, Sequence):
        raise TypeError(f"{name} must be a list of strings, not {values!r}")
    return [_text(f"each of {name}", value) for value in values]


def _finite(name: str, value: object) -> float:
    if not isinstance(value, Real):
        raise TypeError(f"{name} must be a number, not {value!r}")
    if not math.isfinite(value):
        raise ValueError(f"{name} must be finite, not {value}")
    return float(value)


def _ticks(name: str, value: object) -> int | None:
    return None if value is None else whole(name, value, 1, MOST_TICKS)
