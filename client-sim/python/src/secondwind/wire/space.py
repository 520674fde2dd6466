"""Places in the world. y is up, and a body's position is its feet."""

from math import floor, hypot
from typing import Annotated, NamedTuple

from ._codec import F32, I32, U32, U64, Record, in_order, in_record


class Vec(NamedTuple):
    """A point. `math.dist` measures between two."""

    x: float
    y: float
    z: float

    def up(self, height: float) -> "Vec":
        """The point this far above."""
        return Vec(self.x, self.y + height, self.z)

    def cell(self) -> "Cell":
        """The cell that holds this point."""
        return Cell(floor(self.x), floor(self.y), floor(self.z))


@in_record
class Cell(NamedTuple):
    """The place of one block."""

    x: I32
    y: I32
    z: I32

    def feet(self) -> Vec:
        """Where a body stands that is in the middle of this cell."""
        return Vec(self.x + 0.5, self.y, self.z + 0.5)


Vec32 = Annotated[Vec, in_order((F32, F32, F32), Vec)]
"""A point that is sent in single precision."""
BareCell = Annotated[Cell, in_order((I32, I32, I32), Cell)]
"""A cell that is sent among an event's own fields, and not as a record of its own."""


class Circle(Record):
    """A circle on the map, at every height."""

    x: float
    z: float
    radius: float

    def depth(self, pos: Vec) -> float:
        """How far inside it a position is. It is 0 or less for one that is outside."""
        return self.radius - hypot(pos.x - self.x, pos.z - self.z)


class ClosingRing(Record):
    """One phase of the ring. It shrinks evenly between the ticks `closes` and `closed`."""

    phase: U32
    phases: U32
    from_: Circle
    to: Circle
    closes: U64
    closed: U64
    damage: float
    """What it deals each second to whoever is outside it."""

    def at(self, tick: int) -> Circle:
        """Where it is on a tick of this phase."""
        if tick >= self.closed:
            return self.to
        if tick <= self.closes:
            return self.from_
        share = (tick - self.closes) / (self.closed - self.closes)
        start, end = self.from_, self.to
        return Circle(
            start.x + (end.x - start.x) * share,
            start.z + (end.z - start.z) * share,
            start.radius + (end.radius - start.radius) * share,
        )
