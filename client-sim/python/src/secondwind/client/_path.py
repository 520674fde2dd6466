"""Path finding: which cells to walk through, and the controls that do it."""

from collections.abc import Callable, Iterator
from heapq import heappop, heappush
from itertools import product
from math import dist, hypot

from ..movement import LIQUID, NOT_SOLID, TICK_SECONDS, Blocks, Input
from ..state._prediction import Prediction
from ..wire.space import Cell, Vec

# The most cells that one search looks at. It runs on the event loop.
_BUDGET = 3000
# The longest drop that does no harm.
_DROP = 3
# A walker that has not reached its next cell in this many ticks is stuck, even at a crawl.
_PATIENCE = 50
_PASSABLE = NOT_SOLID - {"lava"}


def find(blocks: Blocks, start: Cell, goal: Vec, will_do: Callable[[Vec, Vec], bool]) -> list[Cell]:
    """The way to a cell that will do for `goal`, or else to the one found nearest to it."""
    costs, came_from = {start: 0.0}, {}
    frontier, best = [(0.0, 0.0, start)], start
    for _ in range(_BUDGET):
        if not frontier:
            break
        _, cost, cell = heappop(frontier)
        if will_do(cell.feet(), goal):
            best = cell
            break
        best = min(best, cell, key=lambda it: dist(it.feet(), goal))
        for to in _moves(blocks, cell):
            total = cost + dist(cell, to) * (3 if blocks(*to) == "water" else 1)
            if to not in costs or total < costs[to]:
                costs[to], came_from[to] = total, cell
                heappush(frontier, (total + dist(to.feet(), goal), total, to))
    path = [best]
    while path[-1] != start:
        path.append(came_from[path[-1]])
    return path[-2::-1]


def _moves(blocks: Blocks, cell: Cell) -> Iterator[Cell]:
    def fits(x: int, y: int, z: int) -> bool:
        return blocks(x, y, z) in _PASSABLE and blocks(x, y + 1, z) in _PASSABLE

    def stands(x: int, y: int, z: int) -> bool:
        held = blocks(x, y - 1, z) not in NOT_SOLID or blocks(x, y, z) == "water"
        return held and fits(x, y, z)

    x, y, z = cell
    landings = set()
    for to_x, to_z in (x + 1, z), (x - 1, z), (x, z + 1), (x, z - 1):
        if stands(to_x, y + 1, to_z) and fits(x, y + 1, z):
            yield Cell(to_x, y + 1, to_z)
        for to_y in range(y, y - _DROP - 1, -1):
            if stands(to_x, to_y, to_z):
                landings.add((to_x, to_y, to_z))
                yield Cell(to_x, to_y, to_z)
                break
            if not fits(to_x, to_y, to_z):
                break
    # A diagonal needs level ground on both sides, so that it cuts no corner.
    for to_x, to_z in product((x - 1, x + 1), (z - 1, z + 1)):
        if {(to_x, y, z), (x, y, to_z)} <= landings and stands(to_x, y, to_z):
            yield Cell(to_x, y, to_z)
    if blocks(x, y + 1, z) == "water" and fits(x, y + 1, z):
        yield Cell(x, y + 1, z)


def follow(blocks: Blocks, path: list[Cell], own: Prediction, sprint: bool) -> Iterator[Input]:
    """One input a tick, until the path is used up or the body has strayed or is stuck."""
    for cell in path:
        to = cell.feet()
        for waited in range(_PATIENCE + 1):
            pos = own.body.pos
            x, up, z = to.x - pos.x, to.y - pos.y, to.z - pos.z
            if hypot(x, z) < 0.2 and pos.cell() == cell:
                break
            if hypot(x, z) > 3 or waited == _PATIENCE:
                return
            # Easing off for the last stride keeps a fast body from overshooting for ever.
            speed = (own.gait.sprint if sprint else own.gait.walk) if own.gait else 0
            share = min(hypot(x, z) / (speed * TICK_SECONDS or 1), 1)
            full = Input.toward(x, z)
            swims = blocks(*pos.cell()) in LIQUID
            jump = up > 0.1 or (swims and up > -0.5)
            yield Input(round(full.x * share), round(full.z * share), full.facing, jump, sprint)
