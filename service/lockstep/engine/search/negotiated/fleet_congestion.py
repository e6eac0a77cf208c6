"""How many robots use each place in each step, and the history of their conflicts there.

Without following, a place is a cell. With it, a cell has four: its two half steps, and the borders
below it and to its right. Two routes conflict exactly if they share a place.
"""

from typing import NamedTuple

import numpy as np

from lockstep.engine.runtime.budget import SLICE, Budget, Work, slices
from lockstep.engine.runtime.kernels import inline, kernel
from lockstep.engine.runtime.kernels.arrays import I32, I64, U16Table, signed, unsigned
from lockstep.engine.space.fleet import Fleet
from lockstep.engine.space.grid import Route
from lockstep.engine.space.poses import Poses, after
from lockstep.model.moves import CLOCKWISE, LETTERS, STEPS, WAIT

HISTORY = 1
MOVES = len(LETTERS)
_MOST_HISTORY = 1 << 15

Congestion = U16Table
"""A row for each step, with the users and the history of each place side by side."""


class Uses(NamedTuple):
    """The places that each move of one kind of robot takes, from the pivot that it leaves."""

    width: int
    """The entries of a row for each cell."""
    offsets: I32
    firsts: I64
    """Where in `offsets` those of each heading and move begin."""


def _width(following: bool) -> int:
    return 2 * (4 if following else 1)


def new_congestion(fleet: Fleet, steps: int, budget: Budget) -> Work[Congestion]:
    """A closed cell begins with the worst history."""
    width = _width(fleet.problem.following)
    table = budget.zeros((steps, fleet.cells * width), np.uint16)
    for part in slices(table.size, 8 * SLICE):  # it takes its page faults here, in slices
        table.reshape(-1)[part] = 0
        yield (part.stop - part.start) // 16
    for cell, first, last in fleet.problem.closures:
        closed = table.reshape(steps, -1, width)[first - 1 : last, fleet.cell_of(cell)]
        closed[:, HISTORY::2] = _MOST_HISTORY
        yield 200 + closed.size
    return table


def uses_of(poses: Poses, following: bool) -> Uses:
    def cells(part: int) -> I32:
        return poses.offsets[poses.firsts[part] : poses.firsts[part + 1]]

    def places(heading: int, move: int) -> I64:
        if move >= CLOCKWISE:
            swept = cells(4 + (heading - (move != CLOCKWISE)) % 4)
            return np.r_[4 * swept, 4 * swept + 1] if following else np.r_[swept]
        down, right = STEPS[LETTERS[move]]
        old, new = cells(heading), cells(heading) + down * poses.cols + right
        if not following:
            return np.union1d(old, new)
        borders = 4 * np.minimum(old, new) + 2 + abs(right)
        return np.r_[4 * old, 4 * new + 1, borders[: len(old) * (move != WAIT)]]

    parts = [places(heading, move) for heading in range(1 << poses.shift) for move in range(MOVES)]
    firsts = np.cumsum([0, *map(len, parts)])
    return Uses(_width(following), 2 * np.concatenate(parts, dtype=np.int32), firsts)


@inline
def _span(poses: Poses, uses: Uses, pose: int, move: int) -> tuple[int, int, int]:
    part = unsigned((pose & (1 << poses.shift) - 1) * MOVES + move)
    return (pose >> poses.shift) * uses.width, uses.firsts[part], uses.firsts[part + 1]


@inline
def toll_of(
    table: Congestion, poses: Poses, uses: Uses, pose: int, move: int, step: int, price: int
) -> int:
    """The toll of the dearest place that a move takes."""
    (base, first, end), row, toll = _span(poses, uses, pose, move), table[unsigned(step)], 0
    for index in range(first, end):
        place = base + uses.offsets[unsigned(index)]
        toll = max(toll, price * row[unsigned(place)] + row[unsigned(place + HISTORY)])
    return toll


@kernel
def count_in(
    table: Congestion, poses: Poses, uses: Uses, pose: int, route: Route, change: int, rise: int
) -> bool:
    """Change the users along a route and its rest, and add `rise` to the history of each place
    that it shares. Returns whether it shares any."""
    shared = False
    for step in range(len(table)):
        move = signed(route[step]) if step < len(route) else WAIT
        (base, first, end), row = _span(poses, uses, pose, move), table[step]
        for place in uses.offsets[first:end]:
            row[base + place] += change
            if row[base + place] > (change > 0):
                shared = True
                row[base + place + HISTORY] = min(row[base + place + HISTORY] + rise, _MOST_HISTORY)
        pose = after(poses, pose, move)
    return shared
