"""Places in the world. y is up, and a body's position is its feet."""

from math import floor
from typing import NamedTuple

from ._codec import I32, in_record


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
