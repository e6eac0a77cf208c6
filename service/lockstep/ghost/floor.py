"""The floor as the ghost searches see it, and how a flood spreads over it.

A cell is row × cols + col. A route is one move per step, and a plan is one route per agent.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from lockstep.budget import SLICE, Budget, Work, slices
from lockstep.kernels import U8, U32, Flags, U8Table, inline, kernel, signed, unsigned
from lockstep.problem import Mask

WAIT, UP, DOWN, LEFT, RIGHT = range(5)
LETTERS = b"WUDLR"
OPPOSITE = np.array([WAIT, DOWN, UP, RIGHT, LEFT])
_ROW_STEP = np.array([0, -1, 1, 0, 0])
_COL_STEP = np.array([0, 0, 0, -1, 1])
DEGREE = np.array([(exits >> 1).bit_count() for exits in range(32)], np.uint8)
"""How many neighbours a cell has, by its exits."""

Route = U8
Plan = U8Table


def trimmed(route: Route) -> Route:
    """The route without its final rest."""
    return route[: len(route.tobytes().rstrip(b"\0"))]


class Floor(NamedTuple):
    exits: U8
    """Per cell, bit m is set if move m is open. Only walls lack the bit for WAIT."""
    cols: int


@inline
def can_move(floor: Floor, cell: int, move: int) -> int:
    return floor.exits[cell] >> move & 1


@inline
def offset(floor: Floor, move: int) -> int:
    return _ROW_STEP[move] * floor.cols + _COL_STEP[move]


@inline
def move_between(floor: Floor, cell: int, neighbour: int) -> int:
    change = signed(neighbour) - signed(cell)
    if abs(change) == floor.cols:
        return DOWN if change > 0 else UP
    return WAIT if change == 0 else RIGHT if change > 0 else LEFT


@inline
def manhattan(floor: Floor, cell: int, other: int) -> int:
    row, other_row = signed(cell) // floor.cols, signed(other) // floor.cols
    rows = row - other_row
    return abs(rows) + abs(signed(cell) - signed(other) - rows * floor.cols)


@kernel
def open_exits(walls: Flags, exits: U8, first: int, end: int) -> None:
    rows, cols = walls.shape
    row, col = divmod(first, cols)
    for cell in range(first, end):
        if not walls[row, col]:
            exits[cell] = (
                1 << WAIT
                | (row > 0 and not walls[row - 1, col]) << UP
                | (row + 1 < rows and not walls[row + 1, col]) << DOWN
                | (col > 0 and not walls[row, col - 1]) << LEFT
                | (col + 1 < cols and not walls[row, col + 1]) << RIGHT
            )
        row, col = (row, col + 1) if col + 1 < cols else (row + 1, 0)


def floor_of(walls: Mask, budget: Budget) -> Work[Floor]:
    exits = budget.zeros(walls.size, np.uint8)
    for part in slices(walls.size):
        open_exits(walls, exits, part.start, part.stop)
        yield (part.stop - part.start) // 3
    return Floor(exits, walls.shape[1])


def neighbours_of(floor: Floor, cell: int) -> list[int]:
    changes = enumerate((-floor.cols, floor.cols, -1, 1), UP)
    return [cell + change for move, change in changes if floor.exits[cell] >> move & 1]


def without(floor: Floor, cells: Iterable[int], budget: Budget) -> Floor:
    """A copy in which nothing leads into or out of these cells."""
    exits = budget.zeros(len(floor.exits), np.uint8)
    exits[:] = floor.exits
    for cell in cells:
        exits[cell] = 0
        for move, change in enumerate((floor.cols, -floor.cols, 1, -1), UP):
            if floor.exits[cell] >> int(OPPOSITE[move]) & 1:
                exits[cell + change] &= 0xFF ^ 1 << move
    return Floor(exits, floor.cols)


@kernel
def spread(
    floor: Floor, marks: U32, queue: U32, head: int, tail: int, gain: int, most: int
) -> tuple[int, int]:
    """Flood from up to `most` queued cells. A fresh cell gets its neighbour's mark plus `gain`."""
    stop = head + most
    while head < min(tail, stop):
        cell = queue[head]
        head += 1
        mark, exits = marks[cell] + gain, floor.exits[cell]
        for move in range(UP, RIGHT + 1):
            if exits >> move & 1:
                neighbour = unsigned(cell + offset(floor, move))
                if marks[neighbour] == 0:
                    marks[neighbour] = mark
                    queue[tail] = neighbour
                    tail += 1
    return head, tail


def flood(floor: Floor, origin: int, marks: U32, queue: U32, mark: int, gain: int) -> Work[U32]:
    """Mark the unmarked cells that `origin` reaches, and return them, nearest first."""
    marks[origin], queue[0] = mark, origin
    head, tail = 0, 1
    while head < tail:
        before = head
        head, tail = spread(floor, marks, queue, head, tail, gain, SLICE)
        yield head - before
    return queue[:tail]


def depths_from(floor: Floor, origin: int, budget: Budget) -> Work[tuple[U32, U32]]:
    """Each cell's distance from `origin` plus one (zero if cut off), and the cells reached."""
    depths, queue = (budget.zeros(len(floor.exits), np.uint32) for _ in range(2))
    return depths, (yield from flood(floor, origin, depths, queue, mark=1, gain=1))
