"""One agent's route through the gaps in a reservation table (SIPP; Phillips and Likhachev).

A search node is a cell and one gap between its visits, so a wait of any length costs nothing to
search. The search is greedy: it wants a good route soon, and proves nothing when it finds none.

It stands apart from the fleet's SIPP for its lazy distances, which need no table for each agent.
With those tables, 10,000 agents on the large warehouse would need 2.3 GB.
"""

from typing import Annotated, NamedTuple

import numpy as np

from lockstep.engine.runtime.budget import SLICE, Budget, Work
from lockstep.engine.runtime.heap import Heap, doubled, new_heap, pop, push
from lockstep.engine.runtime.kernels import inline, kernel
from lockstep.engine.runtime.kernels.arrays import I32, U32, Counter, counter, signed
from lockstep.engine.runtime.kernels.records import Row, Rows, record, rows_of
from lockstep.engine.search.prioritized.reservation_table import (
    FOREVER,
    NOBODY,
    ReservationTable,
    visits_from,
    wanted_from,
)
from lockstep.engine.space.grid import Grid, Route, can_move, move_between, offset
from lockstep.engine.space.reverse_astar import ReverseAStar, steps_left
from lockstep.model.moves import RIGHT, UP

_NO_NODE = _NOT_YET = -1
_NEEDS_ROOM = -2
_TOWARDS, _AWAY = 0, 1  # a node is queued once for each half of its moves
_NODE = record(
    cell=np.int32,
    arrival=np.int32,
    leave_by=np.int32,
    chaser=np.int32,  # the agent that ends its gap
    parent=np.int32,
    sibling=np.int32,  # the node made before it on the same cell
    left=np.int32,
    penalty=np.int32,
)

# What the search weighs, against one step of lateness.
_STEP_LEFT = 1  # doubles the estimate, which makes the search greedy
_DETOUR = 12  # a wait is tidier than a way round, and takes less of the others' room
_CROSSING = 9  # on a goal whose agent may be resting by then

_WINDOW = 3
"""Gaps that open later than this are queued only if the search comes back for them."""


class Trip(NamedTuple):
    agent: int
    start: int
    goal: int
    deadline: int
    rank: int
    """Agents of a lower rank do not count as obstacles."""


class Search(NamedTuple):
    nodes: Annotated[Rows, rows_of(_NODE)]
    size: Counter
    newest: U32
    """Per cell, its newest node. Never cleared: a stale entry fails the check in `_newest_at`."""
    queue: Heap
    ranks: I32
    goal_free: Counter
    """The time from which the goal stays free."""


def new_search(cells: int, agents: int, budget: Budget) -> Search:
    return Search(
        nodes=np.zeros(1024, _NODE),
        size=counter(),
        newest=budget.zeros(cells, np.uint32),
        queue=new_heap(2048, budget),
        ranks=np.zeros(agents, np.int32),
        goal_free=counter(),
    )


def enlarged(search: Search, budget: Budget) -> Work[Search]:
    nodes = yield from budget.grown(search.nodes, 2 * len(search.nodes))
    return search._replace(nodes=nodes, queue=(yield from doubled(search.queue, budget)))


@inline
def _newest_at(search: Search, cell: int) -> int:
    node = signed(search.newest[cell])
    return node if node < search.size[0] and search.nodes[node].cell == cell else _NO_NODE


@inline
def _counts(ranks: I32, trip: Trip, other: int) -> bool:
    return other != trip.agent and ranks[other] >= trip.rank


@inline
def _next_obstacle(
    table: ReservationTable, ranks: I32, trip: Trip, row: int, end: int
) -> tuple[int, int, int]:
    """The first visit from `row` on that counts: its row, the moment before it, and its agent."""
    while row < end and not _counts(ranks, trip, table.rows[row].owner):
        row += 1
    if row == end:
        return row, FOREVER, NOBODY
    return row, table.rows[row].begin - 1, table.rows[row].owner


@inline
def _queue(search: Search, number: int, half: int, onward: int) -> None:
    """Queue one half of a node's moves, from time `onward` on."""
    node = search.nodes[number]
    left = signed(node.left)
    penalty = signed(node.penalty)
    if half == _AWAY:
        left += 2
        penalty += _DETOUR
    cost = max(onward - 1 + left, search.goal_free[0]) + _STEP_LEFT * left + penalty
    push(search.queue, cost << 32 | onward, 2 * number + half)


@inline
def _draft(search: Search, cell: int, arrival: int, leave_by: int, chaser: int) -> Row:
    """The node after the last, for `_keep`."""
    node = search.nodes[search.size[0]]
    node.cell = cell
    node.arrival = arrival
    node.leave_by = leave_by
    node.chaser = chaser
    return node


@inline
def _keep(search: Search, node: Row) -> int:
    """Queue the draft, unless its gap was reached as early before. Returns the ticks spent."""
    ticks = 2
    node.sibling = other = _newest_at(search, node.cell)
    while other != _NO_NODE:
        rival = search.nodes[other]
        if rival.leave_by == node.leave_by and rival.arrival <= node.arrival:
            return ticks
        other = rival.sibling
        ticks += 1
    number = search.newest[node.cell] = search.size[0]
    search.size[0] += 1
    _queue(search, number, _TOWARDS, node.arrival + 1)
    return ticks + 3


@kernel
def begin(search: Search, table: ReservationTable, trip: Trip, distance: int) -> int:
    """Queue the start. Returns the time from which the goal stays free."""
    search.size[0] = search.queue.size[0] = search.goal_free[0] = 0
    first, end = visits_from(table, trip.goal, 0)
    for visit in table.rows[first:end]:
        if _counts(search.ranks, trip, visit.owner):
            search.goal_free[0] = visit.end + 1
    first, end = visits_from(table, trip.start, 0)
    _, leave_by, chaser = _next_obstacle(table, search.ranks, trip, first, end)
    if search.goal_free[0] <= trip.deadline:
        root = _draft(search, trip.start, 0, leave_by, chaser)
        root.parent = _NO_NODE
        root.left = distance
        root.penalty = 0
        _keep(search, root)
    return search.goal_free[0]


@inline
def _enter(
    search: Search,
    table: ReservationTable,
    trip: Trip,
    parent: int,
    cell: int,
    left: int,
    earliest: int,
) -> tuple[int, int]:
    """Queue the cell's gaps that open soon. Returns when the next opens, and the ticks spent."""
    origin = search.nodes[parent]
    must_leave = origin.leave_by + 1
    row, end = visits_from(table, cell, earliest - 1)
    arrival = earliest
    leaver = NOBODY
    ticks = 0
    while arrival <= min(must_leave, trip.deadline - left):
        if arrival >= earliest + _WINDOW:
            return arrival, ticks
        row, leave_by, chaser = _next_obstacle(table, search.ranks, trip, row, end)
        swaps = arrival == must_leave and leaver == origin.chaser
        if arrival <= leave_by and not swaps:
            node = _draft(search, cell, arrival, leave_by, chaser)
            node.parent = parent
            node.left = left
            node.penalty = origin.penalty + (_DETOUR if left > origin.left else 0)
            if cell != trip.goal and arrival >= wanted_from(table, cell):
                node.penalty += _CROSSING
            ticks += _keep(search, node)
        if row == end:
            break
        arrival = table.rows[row].end + 1
        leaver = chaser
        row += 1
    return FOREVER, ticks


@kernel
def advance(
    search: Search, table: ReservationTable, reverse: ReverseAStar, trip: Trip, most: int
) -> tuple[int, int, int]:
    """Returns the node that rests on the goal, or a negative number; nodes expanded; and ticks."""
    grid = reverse.grid
    expanded = ticks = 0
    while search.queue.size[0] and ticks < most:
        key, item = pop(search.queue)
        parent = item >> 1
        half = item & 1
        earliest = key & 0xFFFFFFFF
        node = search.nodes[parent]
        if node.cell == trip.goal and node.leave_by == FOREVER:
            return parent, expanded, ticks
        if search.size[0] + 4 * _WINDOW + 2 >= len(search.nodes):
            push(search.queue, key, item)
            return _NEEDS_ROOM, expanded, ticks
        expanded += 1
        ticks += 10
        if half == _TOWARDS and earliest == node.arrival + 1:
            _queue(search, parent, _AWAY, earliest)
        postponed = FOREVER
        for move in range(UP, RIGHT + 1):
            if not can_move(grid, node.cell, move):
                continue
            neighbour = node.cell + offset(grid, move)
            left, spent = steps_left(reverse, neighbour)
            ticks += spent + 1
            if half == (_AWAY if left > node.left else _TOWARDS):
                opens, spent = _enter(search, table, trip, parent, neighbour, left, earliest)
                postponed = min(postponed, opens)
                ticks += spent
        if postponed != FOREVER:
            _queue(search, parent, half, postponed)
    return _NOT_YET, expanded, ticks


def needs_room(result: int) -> bool:
    return result == _NEEDS_ROOM


@kernel
def _trace(search: Search, grid: Grid, number: int, route: Route) -> int:
    for _ in range(SLICE):
        node = search.nodes[number]
        number = node.parent
        if number == _NO_NODE:
            break
        route[node.arrival - 1] = move_between(grid, search.nodes[number].cell, node.cell)
    return number


def route_to(search: Search, grid: Grid, number: int, budget: Budget) -> Work[Route]:
    route = budget.zeros(int(search.nodes["arrival"][number]), np.uint8)
    while (number := _trace(search, grid, number, route)) != _NO_NODE:
        yield SLICE
    return route
