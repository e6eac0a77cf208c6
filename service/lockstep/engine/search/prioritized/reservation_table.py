"""Who stands on each place, and when. Booked routes never collide, so visits never overlap.

Its size grows with the routes and not with time, so it serves every search for a whole route.
"""

from typing import Annotated, NamedTuple

import numpy as np

from lockstep.engine.runtime.budget import Budget, Work
from lockstep.engine.runtime.kernels import inline, kernel
from lockstep.engine.runtime.kernels.arrays import I64, U32, Counter, counter, signed, unsigned
from lockstep.engine.runtime.kernels.records import Row, Rows, move_rows, rows_of, union

FOREVER = 1 << 30
NOBODY = -1

_ROW = union(
    # A visit. For a fleet, `parting` has the uses of its claim in its last step.
    {"begin": np.int32, "end": np.int32, "owner": np.int32, "parting": np.uint8},
    # Or the header that comes before a place's visits, in the same cache line.
    {"count": np.int32, "capacity": np.int32, "wanted_from": np.int32},
)


class ReservationTable(NamedTuple):
    headers: U32
    """Per place, the row of its header. Row 0 serves all places that have none."""
    rows: Annotated[Rows, rows_of(_ROW)]
    """Each header, then its visits in order."""
    used: Counter


def new_reservation_table(places: int, budget: Budget, room: int = 1_024) -> ReservationTable:
    rows = budget.recycled((room,), _ROW)
    rows["count"][0] = rows["capacity"][0] = 0
    rows["wanted_from"][0] = FOREVER
    return ReservationTable(budget.zeros(places, np.uint32), rows, counter(1))


def reserve(table: ReservationTable, capacities: I64) -> None:
    """Make room for so many visits on each of the first places, in a table that is empty."""
    (places,) = capacities.nonzero()
    sizes = capacities[places] + 1
    headers = table.used[0] + sizes.cumsum() - sizes
    table.headers[places] = headers
    table.rows["count"][headers] = 0
    table.rows["capacity"][headers] = capacities[places]
    table.rows["wanted_from"][headers] = FOREVER
    table.used[0] += sizes.sum()


def doubled_table(table: ReservationTable, budget: Budget) -> Work[ReservationTable]:
    raw = yield from budget.grown(table.rows.view(np.uint8), 2 * table.rows.nbytes)
    return table._replace(rows=raw.view(_ROW))


@inline
def _header(table: ReservationTable, place: int) -> Row:
    return table.rows[table.headers[place]]


@inline
def visits_of(table: ReservationTable, place: int) -> tuple[int, int]:
    """The range of rows that holds the place's visits."""
    first = signed(table.headers[place]) + 1
    return first, first + _header(table, place).count


@inline
def visits_from(table: ReservationTable, place: int, time: int) -> tuple[int, int]:
    """The range of rows that holds the place's visits that end at `time` or later."""
    low, end = visits_of(table, place)
    if low == end or table.rows[unsigned(end - 1)].end < time:
        return end, end
    high = end - 1
    while low < high:
        middle = (low + high) >> 1
        if table.rows[unsigned(middle)].end < time:
            low = middle + 1
        else:
            high = middle
    return low, end


@inline
def wanted_from(table: ReservationTable, place: int) -> int:
    """The time from which some agent would like to rest on the place."""
    return _header(table, place).wanted_from


@inline
def _make_room(table: ReservationTable, place: int) -> bool:
    """See that the place's list can take one more visit. False if the table must grow first."""
    header = _header(table, place)
    if header.count < header.capacity:
        return True
    old = signed(table.headers[place])
    fresh = table.used[0]
    capacity = 2 * header.count + 1
    if fresh + 1 + capacity > len(table.rows):
        return False
    move_rows(table.rows, old, old + 1 + header.count, fresh)
    table.rows[fresh].capacity = capacity
    table.headers[place] = fresh
    table.used[0] += 1 + capacity
    return True


@inline
def insert(
    table: ReservationTable, place: int, span: tuple[int, int], owner: int, parting: int
) -> bool:
    """Add a visit, from the beginning of `span` to its end. False if the table must grow first."""
    if not _make_room(table, place):
        return False
    row, end = visits_from(table, place, span[0])
    move_rows(table.rows, row, end, row + 1)
    visit = table.rows[row]
    visit.begin, visit.end = span
    visit.owner = owner
    visit.parting = parting
    _header(table, place).count += 1
    return True


@inline
def remove(table: ReservationTable, place: int, begin: int) -> int:
    """Take out the visit that begins then. Returns when it ended."""
    row, _ = visits_from(table, place, begin)
    last = signed(table.rows[row].end)
    remove_row(table, place, row)
    return last


@inline
def remove_row(table: ReservationTable, place: int, row: int) -> None:
    move_rows(table.rows, row + 1, visits_of(table, place)[1], row)
    _header(table, place).count -= 1


@kernel
def _want(table: ReservationTable, place: int, time: int) -> bool:
    if not _make_room(table, place):
        return False
    _header(table, place).wanted_from = time
    return True


def want(table: ReservationTable, place: int, time: int, budget: Budget) -> Work[ReservationTable]:
    """Ask other agents to keep off the place from `time` on, where that costs them nothing."""
    while not _want(table, place, time):
        table = yield from doubled_table(table, budget)
    return table
