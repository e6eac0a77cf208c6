"""The map as the searches see it.

A cell is row × cols + col. A route is one move per step, and a plan is one route per agent.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from lockstep.engine.runtime.budget import Budget, Work, slices
from lockstep.engine.runtime.kernels import inline, kernel
from lockstep.engine.runtime.kernels.arrays import I64, U8, Flags, U8Table, signed
from lockstep.model.cells import Mask
from lockstep.model.moves import DOWN, LEFT, LETTERS, RIGHT, SPELLING, STEPS, UP, WAIT

_ROW_STEP, _COL_STEP = np.array(list(STEPS.values())).T.copy()
OPPOSITE = np.array([list(STEPS.values()).index((-down, -right)) for down, right in STEPS.values()])
DEGREE = np.array([(exits >> 1).bit_count() for exits in range(32)], np.uint8)
"""How many neighbours a cell has, by its exits."""

_NUMBERING = bytes.maketrans(LETTERS.encode(), bytes(range(len(LETTERS))))

Route = U8
Plan = U8Table


def route_of(letters: str) -> Route:
    return np.frombuffer(letters.encode().translate(_NUMBERING), np.uint8).copy()


def letters_of(plan: Plan) -> list[str]:
    text = plan.tobytes().translate(SPELLING).decode()
    steps = plan.shape[1]
    return [text[row * steps : (row + 1) * steps] for row in range(len(plan))]


def trimmed(route: Route) -> Route:
    """The route without its final rest."""
    return route[: len(route.tobytes().rstrip(b"\0"))]


class Grid(NamedTuple):
    exits: U8
    """Per cell, bit m is set if move m is open. Only walls lack the bit for WAIT."""
    cols: int


@inline
def can_move(grid: Grid, cell: int, move: int) -> int:
    return grid.exits[cell] >> move & 1


@inline
def offset(grid: Grid, move: int) -> int:
    return _ROW_STEP[move] * grid.cols + _COL_STEP[move]


def cells_along(grid: Grid, start: int, route: Route) -> I64:
    return np.cumsum(np.concatenate([[start], (_ROW_STEP * grid.cols + _COL_STEP)[route]]))


@inline
def move_between(grid: Grid, cell: int, neighbour: int) -> int:
    change = signed(neighbour) - signed(cell)
    if abs(change) == grid.cols:
        return DOWN if change > 0 else UP
    return WAIT if change == 0 else RIGHT if change > 0 else LEFT


@inline
def manhattan(grid: Grid, cell: int, other: int) -> int:
    row = signed(cell) // grid.cols
    other_row = signed(other) // grid.cols
    rows = row - other_row
    return abs(rows) + abs(signed(cell) - signed(other) - rows * grid.cols)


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


def grid_of(walls: Mask, budget: Budget) -> Work[Grid]:
    exits = budget.zeros(walls.size, np.uint8)
    for part in slices(walls.size):
        open_exits(walls, exits, part.start, part.stop)
        yield (part.stop - part.start) // 3
    return Grid(exits, walls.shape[1])


def _ways_from(grid: Grid, cell: int) -> list[tuple[int, int]]:
    """Each open move, and the neighbour that it leads to."""
    ways = [
        (move, cell + down * grid.cols + right) for move, (down, right) in enumerate(STEPS.values())
    ]
    return [(move, neighbour) for move, neighbour in ways[UP:] if grid.exits[cell] >> move & 1]


def neighbours_of(grid: Grid, cell: int) -> list[int]:
    return [neighbour for _, neighbour in _ways_from(grid, cell)]


def without(grid: Grid, cells: Iterable[int], budget: Budget) -> Grid:
    """A copy in which nothing leads into or out of these cells."""
    exits = budget.zeros(len(grid.exits), np.uint8)
    exits[:] = grid.exits
    for cell in cells:
        exits[cell] = 0
        for move, neighbour in _ways_from(grid, cell):
            exits[neighbour] &= 0xFF ^ 1 << int(OPPOSITE[move])
    return Grid(exits, grid.cols)
