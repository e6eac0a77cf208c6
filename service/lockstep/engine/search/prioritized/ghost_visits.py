"""A ghost's route as visits in a reservation table, whose time here runs in whole steps."""

from lockstep.engine.runtime.budget import SLICE, Budget, Work
from lockstep.engine.runtime.kernels import inline, kernel
from lockstep.engine.search.prioritized.reservation_table import (
    FOREVER,
    NOBODY,
    ReservationTable,
    doubled_table,
    insert,
    remove,
    visits_from,
)
from lockstep.engine.space.grid import Grid, Route, offset
from lockstep.model.moves import WAIT

_VISITS_PER_SLICE = SLICE // 16


@inline
def _stay(route: Route, time: int) -> int:
    """The last moment of the visit that begins at `time`."""
    while time < len(route) and route[time] == WAIT:
        time += 1
    return time if time < len(route) else FOREVER


@kernel
def _book(
    table: ReservationTable, grid: Grid, agent: int, route: Route, cell: int, time: int
) -> tuple[int, int, bool]:
    """Book a slice of the route. Returns where and when to go on, and whether room ran out."""
    for _ in range(_VISITS_PER_SLICE):
        last = _stay(route, time)
        if not insert(table, cell, (time, last), agent, 0):
            return cell, time, True
        if last == FOREVER:
            return cell, FOREVER, False
        cell += offset(grid, route[last])
        time = last + 1
    return cell, time, False


@kernel
def _cancel(
    table: ReservationTable, grid: Grid, route: Route, cell: int, time: int
) -> tuple[int, int]:
    for _ in range(_VISITS_PER_SLICE):
        last = remove(table, cell, time)
        if last == FOREVER:
            return cell, FOREVER
        cell += offset(grid, route[last])
        time = last + 1
    return cell, time


@kernel
def _clash(
    table: ReservationTable, grid: Grid, route: Route, cell: int, time: int
) -> tuple[int, int, int]:
    """Follow a slice of the route. Returns where and when it stopped, and whom it met there."""
    rows = table.rows
    for _ in range(_VISITS_PER_SLICE):
        last = _stay(route, time)
        row, end = visits_from(table, cell, time)
        if row < end and rows[row].begin <= last:
            return cell, time, rows[row].owner
        if last == FOREVER:
            return cell, FOREVER, NOBODY
        after = cell + offset(grid, route[last])
        if row < end and rows[row].begin == last + 1:
            theirs, their_end = visits_from(table, after, last)
            ends_now = theirs < their_end and rows[theirs].end == last
            if ends_now and rows[theirs].owner == rows[row].owner:
                return cell, time, rows[row].owner
        cell = after
        time = last + 1
    return cell, time, NOBODY


def next_clash(
    table: ReservationTable, grid: Grid, route: Route, cell: int, time: int
) -> Work[tuple[int, int, int]]:
    """The first booked agent that the route meets from `cell` at `time` on: where, when and who."""
    rival = NOBODY
    while time != FOREVER and rival == NOBODY:
        before = time
        cell, time, rival = _clash(table, grid, route, cell, time)
        yield 4 * (min(time, len(route)) - before)
    return cell, time, rival


def book(
    table: ReservationTable, grid: Grid, agent: int, cell: int, route: Route, budget: Budget
) -> Work[ReservationTable]:
    time = 0
    while time != FOREVER:
        before = time
        cell, time, is_full = _book(table, grid, agent, route, cell, time)
        if is_full:
            table = yield from doubled_table(table, budget)
        yield 8 * (min(time, len(route)) - before)
    return table


def cancel(table: ReservationTable, grid: Grid, cell: int, route: Route) -> Work[None]:
    time = 0
    while time != FOREVER:
        before = time
        cell, time = _cancel(table, grid, route, cell, time)
        yield 8 * (min(time, len(route)) - before)
