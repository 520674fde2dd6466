"""The movement step, which gives the same bits as the server's, and sight."""

from collections.abc import Callable, Sequence
from itertools import product
from math import atan2, cos, floor, hypot, inf, sin, sqrt, tau
from typing import NamedTuple

from .wire._codec import F32, I8, U8
from .wire.space import Vec
from .wire.words import Block

Blocks = Callable[[int, int, int], Block]
"""The block at x, y and z."""

TICK_SECONDS = 0.05
EYES = 1.6
LIQUID: frozenset[Block] = frozenset({"water", "lava"})
NOT_SOLID: frozenset[Block] = LIQUID | {"air", "gravestone"}

_HALF_WIDTH = 0.3
_HEIGHT = 1.8
_SKIN = 1e-6


class Input(NamedTuple):
    """One tick of controls. `x` and `z` are in 127ths of full speed, `facing` in 256ths."""

    x: I8 = 0
    z: I8 = 0
    facing: U8 = 0
    jump: bool = False
    sprint: bool = False

    @staticmethod
    def toward(x: float, z: float) -> "Input":
        """Full walking speed along this direction, facing that way."""
        scale = 127 / (hypot(x, z) or 1)
        return Input(round(x * scale), round(z * scale), round(atan2(z, x) / tau * 256) % 256)


class Aim(NamedTuple):
    """Which way a body looks.

    `yaw` is in 65,536ths of a turn from +x towards +z. `pitch` is from -127, down, to 127, up.
    """

    yaw: int = 0
    pitch: int = 0

    @staticmethod
    def toward(x: float, y: float, z: float) -> "Aim":
        """The aim nearest to this direction."""
        yaw, pitch = atan2(z, x) / tau, atan2(y, hypot(x, z)) / (tau / 4)
        return Aim(round(yaw * 65536) % 65536, round(pitch * 127))

    def direction(self) -> Vec:
        """The unit vector that it points along."""
        yaw, pitch = self.yaw / 65536 * tau, self.pitch / 127 * (tau / 4)
        return Vec(cos(yaw) * cos(pitch), sin(pitch), sin(yaw) * cos(pitch))

    def facing(self) -> int:
        """The nearest `Input.facing`."""
        return (self.yaw + 128) // 256 % 256


class Body(NamedTuple):
    """What the step changes."""

    pos: Vec
    rise: float = 0.0
    fallen: float = 0.0


class Gait(NamedTuple):
    """How a body may move now. Speeds are in blocks per second."""

    walk: F32
    sprint: F32
    jumps: bool


def step(blocks: Blocks, body: Body, controls: Input, gait: Gait) -> Body:
    """The body one tick later."""
    start, rise, fallen = body
    swims, jumps = blocks(*start.cell()) in LIQUID, controls.jump and gait.jumps
    if swims:
        rise = 0.2 if jumps else -0.1
    elif jumps and rise == 0 and _sweep(blocks, start, 1, -2 * _SKIN)[1]:
        rise = 0.42
    else:
        rise = max(rise - 0.08, -2.0)

    y, stopped = _sweep(blocks, start, 1, rise)
    pos = start._replace(y=max(y, -64.0))
    fallen += max(start.y - pos.y, 0.0)
    if blocks(*pos.cell()) in LIQUID or (stopped and rise < 0):
        fallen = 0.0

    stride = (gait.sprint if controls.sprint else gait.walk) / 20 * (0.5 if swims else 1.0)
    length = max(sqrt(controls.x**2 + controls.z**2), 127.0)
    pos = pos._replace(x=_sweep(blocks, pos, 0, controls.x / length * stride)[0])
    pos = pos._replace(z=_sweep(blocks, pos, 2, controls.z / length * stride)[0])
    return Body(pos, 0.0 if stopped else rise, fallen)


def _sweep(blocks: Blocks, pos: Vec, axis: int, distance: float) -> tuple[float, bool]:
    """Where a body gets to along one axis, and whether a block stopped it."""
    if distance == 0:
        return pos[axis], False
    sign = 1 if distance > 0 else -1
    to_face = sign * _HALF_WIDTH if axis != 1 else _HEIGHT if sign > 0 else 0.0
    face = pos[axis] + to_face - sign * _SKIN
    half = _HALF_WIDTH - _SKIN
    spans: list[Sequence[int]] = [
        range(floor(at + low), floor(at + high) + 1)
        for at, low, high in zip(
            pos, (-half, _SKIN, -half), (half, _HEIGHT - _SKIN, half), strict=True
        )
    ]
    for layer in range(floor(face) + sign, floor(face + distance) + sign, sign):
        spans[axis] = [layer]
        if any(blocks(*cell) not in NOT_SOLID for cell in product(*spans)):
            return layer + (sign < 0) - to_face, True
    return pos[axis] + distance, False


def sees(blocks: Blocks, watcher: Vec, target: Vec) -> bool:
    """Whether a body at `watcher` can see the middle of a body at `target`."""
    eyes = watcher.up(EYES)
    line = [end - start for start, end in zip(eyes, target.up(_HEIGHT / 2), strict=True)]
    cell = list(eyes.cell())

    def crossing(axis: int) -> float:
        return (cell[axis] + (line[axis] > 0) - eyes[axis]) / line[axis] if line[axis] else inf

    while crossing(axis := min(range(3), key=crossing)) < 1:
        cell[axis] += 1 if line[axis] > 0 else -1
        if blocks(*cell) not in NOT_SOLID:
            return False
    return True
