"""SIPP for a robot: a node is a stage, a pose, and a span of time in which its footprint is free.

Other robots can be soft obstacles, which it passes through for a toll (SIPPS; Li and others). With
a `greed` of EXACT and no tolls it finds the earliest arrival, so that finding none is a proof.
"""

from typing import NamedTuple

import numpy as np

from lockstep.engine.runtime.budget import Budget
from lockstep.engine.runtime.heap import Heap, new_heap, pop, push
from lockstep.engine.runtime.kernels import inline, kernel
from lockstep.engine.runtime.kernels.arrays import (
    I32,
    I64,
    U8,
    U32,
    Counter,
    I32Table,
    counter,
    signed,
    unsigned,
)
from lockstep.engine.search.prioritized.claims import MOVE_BITS
from lockstep.engine.search.prioritized.reservation_table import (
    AGENT,
    BEGIN,
    END,
    FOREVER,
    ReservationTable,
    visits_from,
    wanted_from,
)
from lockstep.engine.space.fleet import CELL, DWELL, Errand, serve
from lockstep.engine.space.grid import OPPOSITE, Route
from lockstep.engine.space.poses import Cells, after, claims, footprint
from lockstep.model.moves import ANTICLOCKWISE, CLOCKWISE, WAIT

EXACT = 16
LATEST = 1 << 28
NOT_YET, NEEDS_ROOM = -1, -2
IGNORED, HARD = 0, -1
_POSE, _STAGE, ARRIVE, _BUSY, _PARENT, _SIBLING, _MOVE, _WASTE, _DONE, _TOLL, _PAID, _OPEN = range(
    12
)
_SERVE = ANTICLOCKWISE + 1
_TRESPASS = 2  # moves, for a cell that another robot would like to rest on
_MOST_TOLL = 1 << 20
_TICKS_PER_NODE = 40


class Trip(NamedTuple):
    robot: int
    pose: int
    stage: int
    dwelt: int
    time: int
    """Those are as its committed moves leave it."""
    deadline: int
    price: int
    """The toll for meeting a robot of rank 0, in steps; or IGNORED, or HARD."""
    greed: int
    """What a step that is left weighs, in sixteenths of one that is taken."""
    trespass: int
    """The toll for a cell that another robot would like to rest on by then."""
    following: bool
    ends_free: bool
    """Whether steps after its last stop cost nothing."""
    parks: bool
    """Whether it chooses where to end, and so should keep off the stations."""


class PoseSearch(NamedTuple):
    nodes: I32Table
    size: Counter
    newest: U32
    """Per stage and pose, its newest node. Never cleared: a stale entry fails its check."""
    queue: Heap
    ranks: I32
    """Per robot, how many more tolls it takes. A higher owner, a commitment or closure, is hard."""
    history: I32
    """Per cell, how many more tolls a meeting there takes."""
    stations: U8
    """Per cell, whether robots have fought to serve a stop there, so that none should park."""
    goal_free: Counter


def new_pose_search(robots: int, cells: int, budget: Budget) -> PoseSearch:
    nodes, ranks = np.zeros((1024, 12), np.int32), np.zeros(robots, np.int32)
    return PoseSearch(
        nodes,
        counter(),
        np.zeros(0, np.uint32),
        new_heap(1024, budget),
        ranks,
        budget.zeros(cells, np.int32),
        budget.zeros(cells, np.uint8),
        counter(),
    )


@inline
def _toll_for(ranks: I32, trip: Trip, row: I32) -> int:
    owner = row[AGENT] >> MOVE_BITS
    if owner >= len(ranks) or owner == trip.robot:
        return HARD if owner != trip.robot else IGNORED
    return HARD if trip.price == HARD else min(trip.price * (1 + ranks[owner]), _MOST_TOLL)


@inline
def _first_gap(
    table: ReservationTable,
    search: PoseSearch,
    trip: Trip,
    cells: Cells,
    step: int,
    slide: int,
    pays: bool,
    paid: int,
) -> tuple[int, int, int, int]:
    """The first step from `step` on in which the cells are free, or `slide` can follow in.

    Also returns the half step in which they are busy again; if it `pays`, the toll and to whom.
    The robot that it has `paid` last takes no more.
    """
    rows, index, busy, total, payee = table.rows, 0, FOREVER, 0, paid
    while index < len(cells.offsets) and step < LATEST:
        cell = unsigned(cells.pivot + cells.offsets[unsigned(index)])
        first, end = visits_from(table, cell, 2 * step - 1)
        index += 1
        for number in range(first, end):
            row = rows[unsigned(number)]
            toll = _toll_for(search.ranks, trip, row)
            follows = slide != WAIT and row[END] < 2 * step and row[AGENT] & 7 != OPPOSITE[slide]
            if toll == IGNORED or follows:
                continue
            if row[BEGIN] > 2 * step:
                busy = min(busy, row[BEGIN])
                break
            if toll == HARD or not pays:
                step, index, busy, total = max(step + 1, row[END] // 2 + 1), 0, FOREVER, 0
                break
            if row[AGENT] >> MOVE_BITS != payee:
                total, payee = total + toll * (1 + search.history[cell]), row[AGENT] >> MOVE_BITS
    return step, busy, total, payee


@inline
def _toll_to_rest(
    table: ReservationTable, search: PoseSearch, trip: Trip, cells: Cells, since: int
) -> int:
    """The dearest cell's tolls from a half step on, or FOREVER if something hard comes."""
    dearest = 0
    for offset in cells.offsets:
        (first, end), total = visits_from(table, cells.pivot + offset, since), 0
        for row in range(first, end):
            toll = _toll_for(search.ranks, trip, table.rows[row])
            total += FOREVER if toll == HARD else toll * (1 + search.history[cells.pivot + offset])
        dearest = max(dearest, total)
    return dearest


@inline
def _add(
    search: PoseSearch,
    errand: Errand,
    trip: Trip,
    parent: int,
    move: int,
    gap: tuple[int, int, int, int],
    waste: int,
) -> bool:
    """Queue what a move of the parent leads to, unless that was reached as early and cheaply."""
    nodes, number, stops = search.nodes, search.size[0], errand.stops
    origin, (time, busy, toll, paid) = nodes[unsigned(parent)], gap
    pose = after(errand.poses, signed(origin[_POSE]), move % _SERVE)
    stage, _ = serve(stops, pose >> errand.poses.shift, origin[_STAGE] + (move == _SERVE), 0, False)
    left, toll = errand.left[stage, pose], min(toll + origin[_TOLL], LATEST // 2)
    done = time if origin[_STAGE] < len(stops) else origin[_DONE]
    waste += origin[_WASTE] + (move % _SERVE != WAIT) * max(
        0, 1 + left - errand.left[origin[_STAGE], origin[_POSE]]
    )
    place = unsigned(stage * errand.left.shape[1] + pose)
    sibling = signed(search.newest[place])
    if sibling >= number or nodes[sibling, _POSE] != pose or nodes[sibling, _STAGE] != stage:
        sibling = -1
    other = sibling
    while other >= 0 and nodes[unsigned(other), _BUSY] != busy:
        other = nodes[unsigned(other), _SIBLING]
    if other >= 0 and not (trip.ends_free and nodes[other, _DONE] > done):
        rival = nodes[unsigned(other)]
        is_better = time + toll < rival[ARRIVE] + rival[_TOLL] + (
            waste < rival[_WASTE] and rival[_OPEN]
        )
        if not is_better or (trip.greed > EXACT and not rival[_OPEN]):  # reopening would undo greed
            return False
        if rival[_OPEN] and not trip.ends_free:
            number, sibling = other, rival[_SIBLING]
    if number == search.size[0]:
        search.newest[place], search.size[0] = number, number + 1
    node = nodes[unsigned(number)]
    node[_POSE], node[_STAGE], node[ARRIVE], node[_BUSY], node[_PARENT] = (
        pose,
        stage,
        time,
        busy,
        parent,
    )
    node[_SIBLING], node[_MOVE], node[_WASTE], node[_DONE], node[_TOLL] = (
        sibling,
        move,
        waste,
        done,
        toll,
    )
    node[_PAID], node[_OPEN] = paid, True
    cost = max(time + left, search.goal_free[0] * (left > 0)) + left * (trip.greed - EXACT) // EXACT
    cost = toll + (done if trip.ends_free and stage == len(stops) else min(cost, LATEST))
    push(
        search.queue,
        cost << 34 | min(waste, (1 << 14) - 1) << 20 | min(left, (1 << 20) - 1),
        number,
    )
    return True


@inline
def _go(
    search: PoseSearch,
    table: ReservationTable,
    errand: Errand,
    trip: Trip,
    parent: int,
    move: int,
    step: int,
) -> None:
    """Queue a move's first new gap from `step` on; if that is later, also `step` for a toll."""
    poses, origin, first = errand.poses, search.nodes[unsigned(parent)], step
    pose, slide = signed(origin[_POSE]), move if trip.following and move < CLOCKWISE else WAIT
    target = after(poses, pose, move)
    left = errand.left[origin[_STAGE], target]
    deadline = (
        LATEST - 1 if trip.ends_free and origin[_STAGE] == len(errand.stops) else trip.deadline
    )
    last = min(step if move == WAIT else (origin[_BUSY] - (slide == WAIT)) // 2, deadline - left)
    pays, may_pay = move == WAIT, trip.price > 0 and step == origin[ARRIVE] + 1
    while step <= last:
        cells, toll, busy, paid = claims(poses, pose, move), 0, FOREVER, signed(origin[_PAID])
        for _ in range(1 + (move >= CLOCKWISE)):  # after a turn, only its footprint must stay free
            step, busy, due, paid = _first_gap(table, search, trip, cells, step, slide, pays, paid)
            cells, toll = footprint(poses, target), toll + due
        may_pay &= step > first and not pays
        is_wanted = trip.price != IGNORED and step >= wanted_from(table, cells.pivot)
        waste = _TRESPASS * (left > 0 and is_wanted)
        toll += trip.trespass * (waste > 0 and left > 2)  # it may take two turns on its own goal
        if (
            step > last
            or _add(
                search, errand, trip, parent, move, (step, busy, toll, paid if pays else -1), waste
            )
            or pays
        ):
            step = FOREVER
        else:
            step = busy // 2 + 1
        if step > last and may_pay:
            step, pays = first, True


@kernel
def begin(
    search: PoseSearch, table: ReservationTable, errand: Errand, trip: Trip, ends: I64
) -> None:
    """Queue the start. `ends` are its goal's poses, where it waits or pays for all who pass."""
    poses, node, busy = errand.poses, search.nodes[0], FOREVER
    search.size[0], search.queue.size[0], search.goal_free[0] = 1, 0, LATEST * (len(ends) > 0)
    soonest = trip.time + errand.left[trip.stage, trip.pose] - trip.dwelt
    for pose in ends:
        dearest = 0
        for offset in footprint(poses, pose).offsets:
            first, end = visits_from(table, (pose >> poses.shift) + offset, 2 * soonest + 1)
            cheapest, tolls = FOREVER, 0
            for row in range(end - 1, first - 1, -1):
                toll = _toll_for(search.ranks, trip, table.rows[row])
                if toll != IGNORED:
                    cheapest = min(cheapest, (table.rows[row, END] + 1) // 2 + tolls)
                    tolls += (
                        FOREVER
                        if toll == HARD
                        else toll * (1 + search.history[(pose >> poses.shift) + offset])
                    )
            dearest = max(dearest, min(cheapest, soonest + tolls))
        search.goal_free[0] = min(search.goal_free[0], dearest)
    for offset in footprint(poses, trip.pose).offsets:
        first, end = visits_from(table, (trip.pose >> poses.shift) + offset, 2 * trip.time + 1)
        for row in range(first, end):
            if _toll_for(search.ranks, trip, table.rows[row]) != IGNORED:
                busy = min(busy, table.rows[row, BEGIN])
    node[_POSE], node[_STAGE], node[ARRIVE], node[_BUSY], node[_PARENT] = (
        trip.pose,
        trip.stage,
        trip.time,
        busy,
        -1,
    )
    node[_SIBLING], node[_MOVE], node[_WASTE], node[_DONE], node[_TOLL] = -1, WAIT, 0, 0, 0
    node[_PAID], node[_OPEN] = -1, True
    if search.goal_free[0] <= trip.deadline or trip.price > 0:
        push(search.queue, 0, 0)


@kernel
def advance(
    search: PoseSearch,
    table: ReservationTable,
    errand: Errand,
    trip: Trip,
    most: int,
    patience: int,
) -> tuple[int, int, int]:
    """Returns the node that rests at the end, or a negative number; nodes expanded; and ticks."""
    poses, stops, expanded = errand.poses, errand.stops, 0
    ticks_each = _TICKS_PER_NODE + 4 * poses.firsts[1]
    while search.queue.size[0] and expanded < patience and expanded * ticks_each < most:
        if search.size[0] + 2 * _SERVE + 2 >= len(search.nodes):
            return NEEDS_ROOM, expanded, expanded * ticks_each
        _, number = pop(search.queue)
        node = search.nodes[number]
        if not node[_OPEN]:
            continue
        node[_OPEN], expanded = False, expanded + 1
        pose, stage, time, busy = signed(node[_POSE]), node[_STAGE], node[ARRIVE], node[_BUSY]
        is_at_end = stage == len(stops) and errand.left[stage, pose] == 0
        for offset in (
            footprint(poses, pose).offsets if is_at_end and trip.parks else poses.offsets[:0]
        ):
            is_at_end &= not search.stations[(pose >> poses.shift) + offset]
        if is_at_end and busy == FOREVER:
            return signed(number), expanded, expanded * ticks_each
        stay, gap = _SERVE, (signed(time), signed(busy), FOREVER, signed(node[_PAID]))
        if is_at_end and trip.price > 0:
            stay, gap = (
                WAIT,
                (
                    gap[0],
                    FOREVER,
                    _toll_to_rest(table, search, trip, footprint(poses, pose), busy),
                    -1,
                ),
            )
        elif stage < len(stops) and stops[stage, CELL] == pose >> poses.shift:
            served = time + stops[stage, DWELL] - trip.dwelt * (number == 0)
            onward = errand.left[stage + 1, pose] * (errand.has_goal or stage + 1 < len(stops))
            if 2 * served < busy and served + onward <= trip.deadline:
                gap = (served, gap[1], 0, gap[3])
        if gap[2] < FOREVER:
            _add(search, errand, trip, signed(number), stay, gap, 0)
        for move in range(_SERVE + 1):
            parent, step, is_open = signed(number), time + 1, poses.moves[pose] >> move & 1 > 0
            if move == WAIT:  # it stays where another comes, and pays
                step, is_open = (
                    (busy + 1) // 2,
                    trip.price > 0 and busy != FOREVER and not is_at_end,
                )
            elif move == _SERVE:  # the way that it came, one gap later
                parent, move, step = signed(node[_PARENT]), signed(node[_MOVE]), busy // 2 + 1
                is_open = move % _SERVE != WAIT and busy != FOREVER
            if is_open:
                _go(search, table, errand, trip, parent, move, step)
    return NOT_YET, expanded, expanded * ticks_each


@kernel
def trace(nodes: I32Table, number: int, route: Route) -> None:
    while number > 0:
        if nodes[number, _MOVE] % _SERVE != WAIT:
            route[nodes[number, ARRIVE] - 1] = nodes[number, _MOVE]
        number = nodes[number, _PARENT]
