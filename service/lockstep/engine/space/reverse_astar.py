"""One agent's distances to its goal, worked out only as far as they are asked for.

This is A* from the goal towards the start, which can be resumed (Silver's "reverse resumable A*").
One search serves each agent in turn, so a large map needs no table per agent. A step either keeps
a cell's cost or adds two to it, so two lists do the work of a priority queue.
"""

from typing import Annotated, NamedTuple

import numpy as np

from lockstep.engine.runtime.budget import SLICE, Budget, Work, slices
from lockstep.engine.runtime.kernels import inline, kernel
from lockstep.engine.runtime.kernels.arrays import U32, signed, unsigned
from lockstep.engine.runtime.kernels.records import Rows, one_row, record, rows_of
from lockstep.engine.space.grid import Grid, Route, can_move, manhattan, offset
from lockstep.model.moves import DOWN, LEFT, RIGHT, UP

_PROGRESS = record(
    start=np.int64,
    goal=np.int64,
    settled=np.int64,  # how many cells are
    scanned=np.int64,  # how many of those have had all their steps tried
    first=np.int64,  # the range of `pending` that is in use
    end=np.int64,
)
EXACT_CELLS = 1 << 18
"""On a larger floor, one exact answer could cost a flood of millions of cells."""


class ReverseAStar(NamedTuple):
    grid: Grid
    depths: U32
    """Per cell, the distance to the goal plus one; zero until it is settled."""
    settled: U32
    """The settled cells, cheapest first."""
    pending: U32
    """Settled cells whose steps towards the start are still to be tried."""
    progress: Annotated[Rows, rows_of(_PROGRESS)]


def new_reverse_astar(grid: Grid, size: int, budget: Budget) -> ReverseAStar:
    depths = budget.zeros(len(grid.exits), np.uint32)
    settled, pending = budget.zeros((2, size), np.uint32)
    return ReverseAStar(
        grid=grid, depths=depths, settled=settled, pending=pending, progress=one_row(_PROGRESS)
    )


@kernel
def _search(reverse: ReverseAStar, wanted: int, most: int) -> int:
    """Settle cells until `wanted` is one of them. Returns the ticks spent, `most` at the most."""
    grid, depths, settled, pending, _ = reverse
    progress = reverse.progress[0]
    count = progress.settled
    scanned = progress.scanned
    first = progress.first
    end = progress.end
    start_row, start_col = divmod(progress.start, grid.cols)
    # Depth first can cross a huge open floor in one line. Breadth first is quicker per cell.
    depth_first = len(settled) > EXACT_CELLS
    ticks = 0
    while depths[wanted] == 0 and ticks < most:
        ticks += 1
        lead = 0
        if first < end:
            if depth_first:
                end -= 1
                cell = pending[unsigned(end)]
            else:
                cell = pending[unsigned(first)]
                first += 1
            row = cell // unsigned(grid.cols)
            col = cell - row * grid.cols
            moves = grid.exits[cell] & (
                (row > start_row) << UP
                | (row < start_row) << DOWN
                | (col > start_col) << LEFT
                | (col < start_col) << RIGHT
            )
            # Keep to the diagonal: along the edge of the box, any wall is a dead end.
            if depth_first and abs(row - start_row) > abs(col - start_col):
                lead = 2
        else:
            cell = settled[unsigned(scanned)]
            moves = grid.exits[cell]
            scanned += 1
        for turn in range(4):
            move = UP + (turn ^ lead)
            neighbour = unsigned(cell + offset(grid, move))
            if moves >> move & 1 and depths[neighbour] == 0:
                depths[neighbour] = depths[cell] + 1
                settled[unsigned(count)] = pending[unsigned(end)] = neighbour
                count += 1
                end += 1
    progress.settled = count
    progress.scanned = scanned
    progress.first = first
    progress.end = end
    return ticks


@kernel
def _restart(reverse: ReverseAStar, start: int, goal: int) -> bool:
    """Forget a slice of the last search. Once all is forgotten, begin anew and return True."""
    progress = reverse.progress[0]
    kept = max(0, progress.settled - SLICE)
    for index in range(kept, progress.settled):
        reverse.depths[reverse.settled[index]] = 0
    progress.settled = kept
    if kept:
        return False
    reverse.depths[goal] = 1
    reverse.settled[0] = goal
    reverse.pending[0] = goal
    progress.start = start
    progress.goal = goal
    progress.settled = 1
    progress.scanned = 0
    progress.first = 0
    progress.end = 1
    return True


def aim(reverse: ReverseAStar, start: int, goal: int) -> Work[int]:
    """Turn the search to one agent, and return that agent's distance."""
    while not _restart(reverse, start, goal):
        yield SLICE
    while not reverse.depths[start]:
        yield _search(reverse, start, SLICE)
    yield 500
    return int(reverse.depths[start]) - 1


@kernel
def _walk(reverse: ReverseAStar, cell: int, route: Route) -> int:
    for step in range(len(route)):
        for move in range(UP, RIGHT + 1):
            after = cell + offset(reverse.grid, move)
            if (
                can_move(reverse.grid, cell, move)
                and reverse.depths[after] == reverse.depths[cell] - 1
            ):
                route[step] = move
                cell = after
                break
    return cell


def lone_route(reverse: ReverseAStar, start: int, goal: int, budget: Budget) -> Work[Route]:
    """A shortest route, for an agent that has the floor to itself."""
    route = budget.zeros((yield from aim(reverse, start, goal)), np.uint8)
    cell = start
    budget.count(int(reverse.progress["settled"][0]))
    for part in slices(len(route)):
        cell = _walk(reverse, cell, route[part])
        yield part.stop - part.start
    return route


@inline
def steps_left(reverse: ReverseAStar, cell: int) -> tuple[int, int]:
    """The distance from `cell` to the goal (on a huge floor, a lower bound), and ticks spent."""
    ticks = 0
    if reverse.depths[cell] == 0:
        grid = reverse.grid
        progress = reverse.progress[0]
        if len(reverse.settled) > EXACT_CELLS:
            newest = reverse.settled[progress.settled - 1]
            cost = signed(reverse.depths[newest]) - 1 + manhattan(grid, newest, progress.start)
            by_cost = cost - manhattan(grid, cell, progress.start)
            return max(by_cost, manhattan(grid, cell, progress.goal)), 2
        ticks = _search(reverse, cell, 2 * EXACT_CELLS)
    return signed(reverse.depths[cell]) - 1, ticks
