"""A component cut into tiles of 4 × 4 cells, and when each agent could be on each tile."""

from typing import Annotated, NamedTuple

import numpy as np

from lockstep.engine.runtime.budget import Budget, Work
from lockstep.engine.runtime.kernels import inline, kernel
from lockstep.engine.runtime.kernels.arrays import U16, U32, U32Table, signed
from lockstep.engine.runtime.kernels.records import Rows, record, rows_of
from lockstep.engine.runtime.kernels.vectors import TOP, WIDTH
from lockstep.engine.space.components import Instance
from lockstep.engine.space.distances import depths_from, spread
from lockstep.engine.space.grid import Grid

MAX_CELLS = 1 << 20  # two floods of this many are a slice of work
_REACH = record(from_start=np.uint16, to_goal=np.uint16, detour=np.uint16)


class Tiles(NamedTuple):
    grid: Grid
    spots: U32
    """Per cell, its tile × 16 + its place in the tile. Tile 0 is all that lies outside."""
    around: U32Table
    """(tiles, 4): the tiles above, below, to the left and to the right."""
    walls: U16
    """Per spot, TOP if it is no floor and zero if it is."""
    reach: Annotated[Rows, rows_of(_REACH, dimensions=2)]
    """(agents, tiles): the least of each over the tile's cells."""
    depths: U32Table
    """Room for two floods, and their queue."""


def tiles_of(instance: Instance, budget: Budget) -> Work[Tiles]:
    grid = instance.grid
    cells = len(instance.grid.exits)
    _, reached = yield from depths_from(grid, int(instance.starts[0]), budget)
    rows, cols = np.divmod(reached, grid.cols)
    numbers = np.zeros((cells // grid.cols // 4 + 3, grid.cols // 4 + 3), np.uint32)
    numbers[rows // 4 + 1, cols // 4 + 1] = 1
    down, right = numbers.nonzero()
    numbers[down, right] = np.arange(1, len(down) + 1)
    yield 2 * len(reached)

    spots = budget.zeros(cells, np.uint32)
    spots[reached] = numbers[rows // 4 + 1, cols // 4 + 1] * WIDTH + rows % 4 * 4 + cols % 4
    around = np.zeros((len(down) + 1, 4), np.uint32)
    for side, (rise, run) in enumerate([(-1, 0), (1, 0), (0, -1), (0, 1)]):
        around[1:, side] = numbers[down + rise, right + run]
    walls = np.full(len(around) * WIDTH, TOP, np.uint16)
    walls[spots[reached]] = 0
    yield 2 * len(reached)
    reach = budget.zeros((len(instance.agents), len(around)), _REACH)
    return Tiles(
        grid=grid,
        spots=spots,
        around=around,
        walls=walls,
        reach=reach,
        depths=budget.zeros((3, cells), np.uint32),
    )


@inline
def is_surveyed(tiles: Tiles, agent: int) -> bool:
    return tiles.reach[agent, 0].from_start == TOP


@kernel
def survey(tiles: Tiles, agent: int, start: int, goal: int) -> int:
    """Fill in the agent's reach. Returns the ticks spent."""
    from_start = tiles.depths[0]
    to_goal = tiles.depths[1]
    queue = tiles.depths[2]
    size = 0
    for depths, origin in ((from_start, start), (to_goal, goal)):
        depths[origin] = 1
        queue[0] = origin
        _, size = spread(tiles.grid, depths, queue, 0, 1, 1, MAX_CELLS)
    reach = tiles.reach[agent]
    distance = signed(from_start[goal]) - 1
    for tile in reach:
        tile.from_start = tile.to_goal = tile.detour = TOP
    for cell in queue[:size]:
        out = signed(from_start[cell]) - 1
        home = signed(to_goal[cell]) - 1
        from_start[cell] = to_goal[cell] = 0
        tile = reach[tiles.spots[cell] >> 4]
        tile.from_start = min(tile.from_start, out)
        tile.to_goal = min(tile.to_goal, home)
        tile.detour = min(tile.detour, out + home - distance)
    return 2 * size
