"""Where a shape can get to on a grid: a plain flood that shares no code with the searches."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lockstep.engine.runtime.budget import SLICE, Work
from lockstep.engine.runtime.kernels import inline, kernel
from lockstep.engine.runtime.kernels.arrays import I64, U8, U32, I32Table, I64Table, signed
from lockstep.model.cells import Mask
from lockstep.verifier.shapes import TURNING

Pose = tuple[int, int, int]
"""A row, a column, and a heading in quarter turns from up."""

_DOWN, _RIGHT = np.array([[-1, 0, 1, 0], [0, 1, 0, -1]])


class Parts(NamedTuple):
    """A mover's footprint at each heading, then the sweep of each clockwise turn."""

    runs: I64Table
    """Cells side by side: their row, first column and last column, from the pivot."""
    firsts: I64
    """Where in `runs` each part begins."""
    boxes: I64Table
    """Per part: its top, left, bottom and right."""


class Ground(NamedTuple):
    totals: I32Table
    """Of the obstacles."""
    forbidden: U8
    """Per cell, a bit for each direction that its arrow forbids."""
    ways: int
    parts: Parts


def totals_of(cells: Mask) -> I32Table:
    """The cells above and to the left of each corner, so that a clear box costs one look."""
    totals = np.pad(cells, (1, 0)).astype(np.int32)
    for axis in (0, 1):
        totals.cumsum(axis, out=totals)
    return totals


def parts_from(offsets: Sequence[I64Table]) -> Parts:
    runs = list(map(_runs_of, offsets))
    boxes = [[*each.min(axis=0, initial=0), *each.max(axis=0, initial=0)] for each in offsets]
    return Parts(np.concatenate(runs), np.cumsum([0, *map(len, runs)]), np.array(boxes))


def _runs_of(offsets: I64Table) -> I64Table:
    rows, cols = offsets[np.lexsort(offsets.T[::-1])].T
    begins = np.ones(len(rows), np.bool_)
    begins[1:] = (np.diff(rows) != 0) | (np.diff(cols) != 1)
    return np.column_stack([rows[begins], cols[begins], cols[np.roll(begins, -1)]])


@inline
def _count_in(totals: I32Table, top: int, left: int, bottom: int, right: int) -> int:
    above = totals[top, right + 1] - totals[top, left]
    return totals[bottom + 1, right + 1] - totals[bottom + 1, left] - above


@inline
def _is_clear(totals: I32Table, parts: Parts, part: int, row: int, col: int) -> tuple[bool, int]:
    """Whether a part is on the map and covers no counted cell, and the runs that it looked at."""
    box = parts.boxes[part]
    top, left, bottom, right = row + box[0], col + box[1], row + box[2], col + box[3]
    if top < 0 or left < 0 or bottom + 1 >= totals.shape[0] or right + 1 >= totals.shape[1]:
        return False, 1
    if not _count_in(totals, top, left, bottom, right):
        return True, 1
    first, end = parts.firsts[part], parts.firsts[part + 1]
    for index in range(first, end):
        run = parts.runs[index]
        if _count_in(totals, row + run[0], col + run[1], row + run[0], col + run[2]):
            return False, 1 + index - first
    return True, end - first


@kernel
def _flood(ground: Ground, reached: U8, queue: U32, head: int, tail: int) -> tuple[int, int]:
    """Go on for a slice. `reached` has a bit per heading, and `queue` holds cell × 4 + heading."""
    rows, cols = ground.totals.shape[0] - 1, ground.totals.shape[1] - 1
    ticks = 0
    while head < tail and ticks < SLICE:
        cell, heading = divmod(signed(queue[head]), 4)
        row, col = divmod(cell, cols)
        head += 1
        ticks += 1
        for move in range(6):
            if move < 4:
                if not ground.ways >> (move - heading) % 4 & 1:
                    continue
                new_row, new_col = row + _DOWN[move], col + _RIGHT[move]
                new_heading = part = heading
            elif ground.ways & TURNING:
                new_row, new_col = row, col
                new_heading = (heading + (1 if move == 4 else 3)) % 4
                part = 4 + (heading if move == 4 else new_heading)
            else:
                continue
            new_cell = new_row * cols + new_col
            is_on_map = 0 <= new_row < rows and 0 <= new_col < cols
            if not is_on_map or reached[new_cell] >> new_heading & 1:
                continue
            fits, looked_at = _is_clear(ground.totals, ground.parts, part, new_row, new_col)
            ticks += looked_at
            if fits and not (ground.forbidden[cell] | ground.forbidden[new_cell]) >> move & 1:
                reached[new_cell] |= 1 << new_heading
                queue[tail] = 4 * new_cell + new_heading
                tail += 1
    return head, tail


def flood(ground: Ground, poses: Sequence[Pose]) -> Work[U8]:
    """Per cell, a bit for each heading in which the mover can stand there."""
    cols = ground.totals.shape[1] - 1
    reached = np.zeros(len(ground.forbidden), np.uint8)
    queue = np.empty(4 * len(reached), np.uint32)  # pages are taken only as it fills
    for place, (row, col, heading) in enumerate(poses):
        reached[row * cols + col] |= 1 << heading
        queue[place] = 4 * (row * cols + col) + heading
    head, tail = 0, len(poses)
    while head < tail:
        head, tail = _flood(ground, reached, queue, head, tail)
        yield SLICE
    return reached


@kernel
def _look_for_cover(totals: I32Table, parts: Parts, reached: U8, cell: int) -> tuple[int, bool]:
    """Go on for a slice. Returns the next cell to try, and whether the last covered any."""
    ticks = 0
    while cell < len(reached) and ticks < SLICE:
        if reached[cell]:
            row, col = divmod(cell, totals.shape[1] - 1)
            is_clear, looked_at = _is_clear(totals, parts, 0, row, col)
            ticks += looked_at
            if not is_clear:
                return cell, True
        cell += 1
    return cell, False


def covers_any(cells: Mask, parts: Parts, reached: U8) -> Work[bool]:
    """Whether the first part covers one of the cells, on any cell that it has reached."""
    totals = totals_of(cells)
    cell, is_found = 0, False
    while cell < len(reached) and not is_found:
        cell, is_found = _look_for_cover(totals, parts, reached, cell)
        yield SLICE
    return is_found
