"""A component cut into tiles of 4 × 4 cells, and when each agent could be on each tile."""

from typing import Annotated, NamedTuple

import numpy as np

from lockstep.engine.runtime.budget import Budget, Work
from lockstep.engine.runtime.kernels import inline, kernel
from lockstep.engine.runtime.kernels.arrays import I64, U16, U32, U32Table, signed
from lockstep.engine.runtime.kernels.records import Rows, record, rows_of
from lockstep.engine.runtime.kernels.vectors import TOP, WIDTH
from lockstep.engine.space.components import Instance
from lockstep.engine.space.distances import depths_from, spread_from
from lockstep.engine.space.grid import Grid

MAX_CELLS = 1 << 20  # two floods of this many are a slice of work
_LEAST_DETOUR = 32  # steps, for which a survey is made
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
    """(agents, tiles): the least of each over the tile's cells that the survey has covered."""
    surveyed: I64
    """Per agent, the detour up to which that is all."""
    distances: I64
    depths: U32Table
    """Room for two floods, and their queues."""


def tiles_of(instance: Instance, distances: list[int], budget: Budget) -> Work[Tiles]:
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
        surveyed=np.full(len(distances), -1),
        distances=np.array(distances),
        depths=budget.zeros((4, cells), np.uint32),
    )


@inline
def _flood_out(tiles: Tiles, goal: int, start: int, longest: int) -> int:
    """From the goal, over the cells that could lie on a route of at most `longest` steps."""
    to_goal = tiles.depths[0]
    queue = tiles.depths[2]
    cols = np.uint32(tiles.grid.cols)
    start_row, start_col = divmod(start, tiles.grid.cols)
    to_goal[goal] = 1
    queue[0] = goal
    head = 0
    tail = 1
    while head < tail:
        cell = queue[head]
        row = signed(cell // cols)
        manhattan = abs(row - start_row) + abs(cell - row * tiles.grid.cols - start_col)
        if to_goal[cell] - 1 + manhattan <= longest:
            tail = spread_from(tiles.grid, to_goal, queue, head, tail, 1)
        head += 1
    return tail


@kernel
def survey(tiles: Tiles, agent: int, start: int, goal: int, detour: int) -> int:
    """Fill in the agent's reach, unless it is known for such a detour. Returns the ticks spent."""
    if detour <= tiles.surveyed[agent]:
        return 0
    distance = tiles.distances[agent]
    tiles.surveyed[agent] = max(2 * detour, _LEAST_DETOUR)
    longest = distance + tiles.surveyed[agent]
    flooded = _flood_out(tiles, goal, start, longest)
    to_goal = tiles.depths[0]
    from_start = tiles.depths[1]
    queue = tiles.depths[3]
    reach = tiles.reach[agent]
    for tile in reach:
        tile.from_start = tile.to_goal = tile.detour = TOP
    from_start[start] = 1
    queue[0] = start
    head = 0
    tail = 1
    while head < tail:
        cell = queue[head]
        out = signed(from_start[cell]) - 1
        home = signed(to_goal[cell]) - 1
        if home >= 0 and out + home <= longest:
            tail = spread_from(tiles.grid, from_start, queue, head, tail, 1)
            tile = reach[tiles.spots[cell] >> 4]
            tile.from_start = min(tile.from_start, out)
            tile.to_goal = min(tile.to_goal, home)
            tile.detour = min(tile.detour, out + home - distance)
        head += 1
    for cell in queue[:tail]:
        from_start[cell] = 0
    for cell in tiles.depths[2, :flooded]:
        to_goal[cell] = 0
    return flooded + tail
