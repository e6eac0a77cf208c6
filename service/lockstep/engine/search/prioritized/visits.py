"""A robot's route as visits in a reservation table, whose time here runs in half steps.

Step s has the halves 2s - 1 and 2s. A robot that slides holds its old cells in the first and its
new ones in the second. A turn holds all that it claims in both, and without following so does every
move. Two routes then conflict exactly if two visits overlap, or one follows the other head on.
"""

import numpy as np

from lockstep.engine.runtime.kernels import inline, kernel
from lockstep.engine.runtime.kernels.arrays import I32, I32Table, I64Table, signed
from lockstep.engine.runtime.kernels.rows import move_rows
from lockstep.engine.search.prioritized.reservation_table import (
    AGENT,
    BEGIN,
    COUNT,
    END,
    FOREVER,
    ReservationTable,
    make_room,
    visits_from,
)
from lockstep.engine.space.fleet import serve
from lockstep.engine.space.grid import OPPOSITE, Route
from lockstep.engine.space.poses import Poses, after, claims, footprint
from lockstep.model.moves import CLOCKWISE, WAIT

Visits = I32Table
"""A row each: when it begins and ends, the moves that slide out and in, and the cell."""
LEAVES, _ENTERS, CELL = range(2, 5)
MOVE_BITS = 3
"""In the table, a visit's owner is shifted past the move by which it slides out."""


def closed_visits(closures: list[tuple[int, int, int]]) -> Visits:
    """Closures, each a cell and its first and last step, joined where they overlap."""
    rows: list[list[int]] = []
    for cell, first, last in sorted(closures):
        if rows and rows[-1][CELL] == cell and rows[-1][END] >= 2 * first - 1:
            rows[-1][END] = max(rows[-1][END], 2 * last)
        else:
            rows.append([2 * first - 1, 2 * last, WAIT, WAIT, cell])
    return np.array(rows, np.int32).reshape(-1, 5)


@kernel
def walk(poses: Poses, stops: I64Table, pose: int, route: Route) -> tuple[int, int, int, int, int]:
    """The legal moves made; the pose, stage and waits after them; and the last stop's step."""
    stage, dwelt = serve(stops, pose >> poses.shift, 0, 0, False)
    step = done = 0
    while step < len(route) and poses.moves[pose] >> route[step] & 1:
        done += stage < len(stops)
        pose = after(poses, pose, signed(route[step]))
        stage, dwelt = serve(stops, pose >> poses.shift, stage, dwelt, route[step] == WAIT)
        step += 1
    return step, pose, stage, dwelt, done


@inline
def _open(visits: Visits, count: int, latest: I32, cell: int, begin: int, move: int) -> int:
    row = latest[cell]
    if row >= count or visits[row, CELL] != cell or visits[row, END] < begin - 1:
        row, count, latest[cell] = count, count + 1, count
        visits[row, BEGIN], visits[row, _ENTERS], visits[row, CELL] = begin, move, cell
    visits[row, END], visits[row, LEAVES] = FOREVER, WAIT
    return count


@kernel
def list_visits(
    poses: Poses, pose: int, route: Route, first: int, following: bool, latest: I32, visits: Visits
) -> int:
    """Those of the route's steps after `first`, and of its rest. Returns how many they are."""
    count = 0
    for offset in footprint(poses, pose).offsets:
        count = _open(visits, count, latest, (pose >> poses.shift) + offset, 2 * first + 1, WAIT)
    for step in range(first + 1, len(route) + 1):
        move = signed(route[step - 1])
        if move == WAIT:
            continue
        slides = following and move < CLOCKWISE
        pivot, offsets = claims(poses, pose, move)
        for offset in offsets if move >= CLOCKWISE else offsets[:0]:
            count = _open(visits, count, latest, pivot + offset, 2 * step - 1, WAIT)
        for offset in offsets if move >= CLOCKWISE else footprint(poses, pose).offsets:
            row = latest[(pose >> poses.shift) + offset]
            visits[row, END], visits[row, LEAVES] = 2 * step - slides, move * slides
        pose = after(poses, pose, move)
        for offset in footprint(poses, pose).offsets:
            count = _open(
                visits, count, latest, pivot + offset, 2 * step - 1 + slides, move * slides
            )
    return count


@kernel
def reserve(table: ReservationTable, visits: Visits, owner: int) -> int:
    """Returns how many were reserved before the table ran out of room."""
    for index in range(len(visits)):
        cell = visits[index, CELL]
        if not make_room(table, cell):
            return index
        row, end = visits_from(table, cell, visits[index, BEGIN])
        move_rows(table.rows, row, end, row + 1)
        table.rows[row, BEGIN], table.rows[row, END] = visits[index, BEGIN], visits[index, END]
        table.rows[row, AGENT] = owner << MOVE_BITS | visits[index, LEAVES]
        table.rows[table.headers[cell], COUNT] += 1
    return len(visits)


@kernel
def release(table: ReservationTable, visits: Visits) -> None:
    for index in range(len(visits)):
        row, end = visits_from(table, visits[index, CELL], visits[index, BEGIN])
        move_rows(table.rows, row + 1, end, row)
        table.rows[table.headers[visits[index, CELL]], COUNT] -= 1


@kernel
def find_rivals(table: ReservationTable, visits: Visits, met_at: I32) -> None:
    """For each owner that the visits conflict with, note one more than a cell where they do."""
    for index in range(len(visits)):
        begin, cell, enters = visits[index, BEGIN], visits[index, CELL], visits[index, _ENTERS]
        first, end = visits_from(table, cell, begin - 1)
        for row in range(first, end):
            if table.rows[row, BEGIN] > visits[index, END]:
                break
            is_head_on = enters != WAIT and table.rows[row, AGENT] & 7 == OPPOSITE[enters]
            if table.rows[row, END] >= begin or is_head_on:
                met_at[table.rows[row, AGENT] >> MOVE_BITS] = cell + 1
