"""The shapes of observations and actions, and the names of their parts."""

from typing import Any, TypeAlias

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from . import _native

Observation: TypeAlias = dict[str, NDArray[Any]]
"""The arrays `body`, `blocks`, `entities`, `squad` and `action_mask`."""

ACTIONS = tuple(_native.ACTIONS)
"""Each action's name, at its number."""
BLOCKS = tuple(_native.BLOCKS)
"""Each kind of block, at the number that `blocks` has for it."""
BODY = tuple(_native.BODY)
"""The columns of `body`."""
ENTITY = tuple(_native.ENTITY)
"""The columns of each row of `entities`."""
SQUAD = tuple(_native.SQUAD)
"""The columns of each row of `squad`."""


def observation_parts() -> list[tuple[str, spaces.Space[Any]]]:
    """Make the space of each array, in the order in which the compiled module gives them."""
    return [
        ("body", spaces.Box(-1, 1, (len(BODY),), np.float32)),
        ("blocks", spaces.Box(0, len(BLOCKS) - 1, _native.BLOCKS_SHAPE, np.uint8)),
        ("entities", spaces.Box(-1, 1, (_native.ENTITY_ROWS, len(ENTITY)), np.float32)),
        ("squad", spaces.Box(-1, 1, (_native.SQUAD_ROWS, len(SQUAD)), np.float32)),
        ("action_mask", spaces.MultiBinary(len(ACTIONS))),
    ]


_LAYOUT = [(name, space.shape or (), space.dtype) for name, space in observation_parts()]


def observation_of(buffers: list[bytearray], rows: tuple[int, ...] = ()) -> Observation:
    """Return arrays over the compiled module's bytes, with `rows` in front of each one's shape."""
    return {
        name: np.ndarray(rows + shape, dtype, buffer)
        for (name, shape, dtype), buffer in zip(_LAYOUT, buffers, strict=True)
    }


def observation_space() -> spaces.Space[Any]:
    """Make the space of one agent's observations."""
    return spaces.Dict(observation_parts())


def action_space() -> spaces.Space[Any]:
    """Make the space of one agent's actions."""
    return spaces.Discrete(len(ACTIONS))
