"""Breadth-first floods over the grid."""

import numpy as np

from lockstep.engine.runtime.budget import SLICE, Budget, Work
from lockstep.engine.runtime.kernels import inline, kernel
from lockstep.engine.runtime.kernels.arrays import U32, unsigned
from lockstep.engine.space.grid import Grid, offset
from lockstep.model.moves import RIGHT, UP


@inline
def spread_from(grid: Grid, marks: U32, queue: U32, head: int, tail: int, gain: int) -> int:
    """From one queued cell. Returns the new tail."""
    cell = queue[head]
    mark = marks[cell] + gain
    exits = grid.exits[cell]
    end = tail
    for move in range(UP, RIGHT + 1):
        if exits >> move & 1:
            neighbour = unsigned(cell + offset(grid, move))
            if marks[neighbour] == 0:
                marks[neighbour] = mark
                queue[end] = neighbour
                end += 1
    return end


@kernel
def spread(
    grid: Grid, marks: U32, queue: U32, head: int, tail: int, gain: int, most: int
) -> tuple[int, int]:
    """Flood from up to `most` queued cells. A fresh cell gets its neighbour's mark plus `gain`."""
    stop = head + most
    while head < min(tail, stop):
        tail = spread_from(grid, marks, queue, head, tail, gain)
        head += 1
    return head, tail


def flood(grid: Grid, origin: int, marks: U32, queue: U32, mark: int, gain: int) -> Work[U32]:
    """Mark the unmarked cells that `origin` reaches, and return them, nearest first."""
    marks[origin] = mark
    queue[0] = origin
    head = 0
    tail = 1
    while head < tail:
        before = head
        head, tail = spread(grid, marks, queue, head, tail, gain, SLICE)
        yield head - before
    return queue[:tail]


def depths_from(grid: Grid, origin: int, budget: Budget) -> Work[tuple[U32, U32]]:
    """Each cell's distance from `origin` plus one (zero if cut off), and the cells reached."""
    depths, queue = (budget.zeros(len(grid.exits), np.uint32) for _ in range(2))
    return depths, (yield from flood(grid, origin, depths, queue, mark=1, gain=1))
