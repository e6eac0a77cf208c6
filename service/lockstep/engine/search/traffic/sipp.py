"""One robot's route among the others, by safe interval path planning (Phillips and Likhachev 2011).

It reaches each stop in turn as early as it can, and ends where it can rest for good. For a toll it
may also drive where another robot has only planned to, which is then evicted.

A route with a window need only be planned up to that step, on its way to its first stop (Silver
2005). It never ends so in a two-way corridor, where it might meet another head on.

In a doorway it cannot wait, so there a node has the span of times at which its link can begin, as
in SIPP with interval projection (Ali and Yakovlev 2023).
"""

from typing import Annotated, NamedTuple

import numpy as np

from lockstep.engine.runtime.heap import Heap, pop, push
from lockstep.engine.runtime.kernels import inline, kernel
from lockstep.engine.runtime.kernels.arrays import I64, U64, counter, signed, unsigned
from lockstep.engine.runtime.kernels.records import Row, Rows, record, rows_of
from lockstep.engine.runtime.rng import new_rng, random_below
from lockstep.engine.search.prioritized.reservation_table import (
    FOREVER,
    NOBODY,
    ReservationTable,
    visits_from,
    visits_of,
)
from lockstep.engine.search.traffic.fleet import (
    IN_A_ZONE,
    MOST_LEGS,
    Fleet,
    duration_of,
    is_target,
    leg_of,
    may_make,
    must_serve,
    serve,
    steps_left,
)
from lockstep.engine.search.traffic.onward import finds_its_way
from lockstep.engine.search.traffic.timetable import RELEASED, Moves, is_in_the_way
from lockstep.engine.space.site.distances import FAR
from lockstep.engine.space.site.graph import (
    HORIZON,
    count_entered,
    entered,
    penalty_for,
    stands_of,
)

NO_TOLL = 0
"""As a toll: nobody may be evicted."""
NO_ROUTE, NO_ROOM = -1, -2
DRIVING_SHARE = 8
"""A move costs its steps divided by this, on top of its time, so that none wanders as it waits."""
_ARRIVING = 15  # steps, to drive onto a stop
_LONGEST_CHANGE_OVER = 300  # steps, from one robot's leaving a stop until the next has it

_NODE = record(
    parent=np.int32,
    motion=np.int32,  # that led here; -1 if it has only served a stop or come to rest
    state=np.int32,
    stage=np.int32,
    begin=np.int32,  # of the link that led here; in a doorway, the earliest
    latest=np.int32,  # at which that link can begin, in a doorway
    time=np.int32,  # from which it can drive on
    until=np.int32,  # by which it must have left
    extra=np.int32,  # all that it has cost besides time
    opening=np.int32,  # before which the queue at its next stop will not let it in
    rival=np.int32,  # the last robot that it has paid for
    home=np.int32,  # the state of its last stop
    is_rolling=np.bool_,
    is_at_rest=np.bool_,
    is_dominated=np.bool_,
)
_SLOT = record(search=np.int32, node=np.int32)
TERMS = record(
    robot=np.int64,
    legs=np.int64,  # to drive
    window=np.int64,  # or 0; after this step, it may end short of the first of them
    toll=np.int64,
    spares_movers=np.bool_,  # it evicts only those that have come to rest
    greed=np.int64,  # sixteenths, by which the estimate is weighted
    patience=np.int64,  # nodes
    slot_mask=np.int64,  # a short search keeps to a few slots, which stay in the cache
    count=np.int64,  # of nodes so far
    search=np.int64,  # its number, which marks the slots that it has filled
    work=np.int64,  # nodes of all searches
)


class Search(NamedTuple):
    terms: Annotated[Rows, rows_of(TERMS)]
    deadlines: I64
    """Per leg: a route whose time and estimate come to more is of no use."""
    nodes: Annotated[Rows, rows_of(_NODE)]
    slots: Annotated[Rows, rows_of(_SLOT)]
    """A hash table of the nodes."""
    queue: Heap
    rng: U64


def new_search(capacity: int, seed: int) -> Search:
    """`capacity` is a power of two."""
    return Search(
        terms=np.zeros(1, TERMS),
        deadlines=np.zeros(MOST_LEGS, np.int64),
        nodes=np.empty(capacity, _NODE),
        slots=np.zeros(2 * capacity, _SLOT),
        queue=Heap(np.empty(capacity + 1, np.int64), np.empty(capacity + 1, np.int32), counter()),
        rng=new_rng(seed),
    )


class _Window(NamedTuple):
    """What others do on some places, around a span of time."""

    released_until: int
    """The last step of the releases that overlap it, or -1."""
    blocked_until: int
    """The same for all visits."""
    rival: int
    free_until: int
    """The last step before the next visit after it."""


@inline
def _look(
    fleet: Fleet,
    table: ReservationTable,
    number: int,
    place: int,
    span: tuple[int, int],
    seen: _Window,
) -> _Window:
    released_until, blocked_until, rival, free_until = seen
    row = fleet.graph.places[unsigned(place)]
    for near in fleet.graph.near[row.first_near : row.end_near]:
        first, end = visits_from(table, near.place, span[0] - row.notice)
        for visit in table.rows[first:end]:
            if is_in_the_way(fleet, number, visit, near.gap):
                if visit.begin > span[1]:
                    free_until = min(free_until, signed(visit.begin) - 1)
                    break
                if visit.parting == RELEASED:
                    released_until = max(released_until, signed(visit.end) + row.notice)
                if visit.end + row.notice > blocked_until:
                    blocked_until = signed(visit.end) + row.notice
                    rival = signed(visit.owner)
    return _Window(released_until, blocked_until, rival, free_until)


@inline
def _window(
    fleet: Fleet, table: ReservationTable, number: int, motion: Row, span: tuple[int, int]
) -> tuple[_Window, int]:
    """For all that a motion enters; and until when its target alone is free."""
    seen = _Window(-1, -1, NOBODY, FOREVER)
    standing = len(stands_of(fleet.graph, motion.target))
    until = FOREVER
    for index in range(count_entered(fleet.graph, motion)):
        place = entered(fleet.graph, motion, index)
        if place >= 0:
            seen = _look(fleet, table, number, place, span, seen)
        if index < standing:
            until = seen.free_until
    return seen, until


@inline
def _opening(fleet: Fleet, table: ReservationTable, terms: Row, node: Row) -> int:
    """With the queue at its next stop. Without this, a long wait would be searched as a detour."""
    robot = fleet.robots[terms.robot]
    leg = leg_of(fleet, robot, node.stage)
    if node.stage >= terms.legs or leg.node == IN_A_ZONE:
        return 0
    alone = step = min(node.time + steps_left(fleet, robot, leg, node.state), HORIZON)
    first, end = visits_from(table, leg.node, step)
    change_over = _change_over(table, leg.node)
    for visit in table.rows[first:end]:
        if visit.owner != terms.robot:
            if visit.begin > step + leg.dwell + change_over + _ARRIVING or visit.end == FOREVER:
                break
            step = visit.end + change_over + _ARRIVING
    return min(step, alone + terms.toll) if _evicts_movers(terms) else step


@inline
def _change_over(table: ReservationTable, place: int) -> int:
    """The least that a busy stop is seen to stand empty between two robots, as in a dead end."""
    first, end = visits_of(table, place)
    least = _LONGEST_CHANGE_OVER
    for row in range(first + 1, end):
        least = min(least, signed(table.rows[row].begin) - table.rows[row - 1].end)
    return least if least < _LONGEST_CHANGE_OVER else 0


@inline
def _evicts_movers(terms: Row) -> bool:
    return terms.toll != NO_TOLL and not terms.spares_movers


@inline
def _is_new(search: Search, terms: Row, index: int) -> bool:
    """Whether no node of the same safe interval is as good. It then takes their slot."""
    node = search.nodes[index]
    mask = terms.slot_mask
    slot = (node.state * 40_503 + node.stage * 9_973 + node.until * 31 + node.latest) & mask
    while search.slots[slot].search == terms.search:
        other = search.nodes[unsigned(search.slots[slot].node)]
        is_same_place = other.state == node.state and other.stage == node.stage
        if is_same_place and other.until == node.until and other.latest == node.latest:
            if other.time <= node.time + 1 and other.time + other.extra <= node.time + node.extra:
                return False
            other.is_dominated = node.time <= other.time and node.extra <= other.extra
            break
        slot = (slot + 1) & mask
    search.slots[slot].search = terms.search
    search.slots[slot].node = index
    return True


@inline
def _offer(fleet: Fleet, search: Search, terms: Row) -> None:
    """Queue the node that has been written after the last. Later stages come first."""
    node = search.nodes[terms.count]
    robot = fleet.robots[terms.robot]
    left = 0
    if node.stage < terms.legs:
        left = steps_left(fleet, robot, leg_of(fleet, robot, node.stage), node.state)
        if left == FAR or node.time + left > search.deadlines[node.stage]:
            return
    if node.time >= HORIZON or not (node.is_at_rest or _is_new(search, terms, terms.count)):
        return
    estimate = max(node.time + left, node.opening) + node.extra + left * (terms.greed - 16) // 16
    tie = min(left + node.time // 4 + random_below(search.rng, 4), (1 << 28) - 1)
    stages_left = max(terms.legs - node.stage, 0)
    push(search.queue, stages_left << 60 | min(estimate, (1 << 32) - 1) << 28 | tie, terms.count)
    terms.count += 1


@inline
def _child(search: Search, terms: Row, index: int) -> Row:
    """A copy of a node, written after the last."""
    search.nodes[terms.count] = search.nodes[index]
    child = search.nodes[terms.count]
    child.parent = index
    child.motion = -1
    child.is_dominated = False
    return child


@inline
def _drive(fleet: Fleet, table: ReservationTable, search: Search, index: int, number: int) -> None:
    """Offer a motion in each window in which it is free, and at once for a toll."""
    terms = search.terms[0]
    robot = fleet.robots[terms.robot]
    node = search.nodes[index]
    motion = fleet.graph.motions[unsigned(number)]
    is_in_link = node.latest != FOREVER
    ends_link = not fleet.graph.states[unsigned(motion.target)].is_doorway
    driven = signed(node.time - node.begin) if is_in_link else 0
    begin = signed(node.begin if is_in_link else node.time)
    may_evict = _evicts_movers(terms)
    while begin <= node.latest and terms.count < min(len(search.nodes), terms.slot_mask):
        is_rolling = is_in_link or (node.is_rolling and begin == node.time)
        steps = duration_of(robot, motion, is_rolling)
        end = begin + driven + steps
        if end > node.until and not may_evict:
            return
        seen, until = _window(fleet, table, terms.robot, motion, (begin - robot.lead, end))
        if seen.released_until >= 0:
            begin = seen.released_until + robot.lead + 1
            continue
        is_free = seen.blocked_until < 0 and end <= node.until
        asks_aside = terms.spares_movers and seen.blocked_until >= FOREVER
        if is_free or may_evict or asks_aside:
            child = _child(search, terms, index)
            child.motion = number
            child.state = motion.target
            child.begin = begin
            child.time = min(end, HORIZON)
            child.until = until
            child.latest = FOREVER
            child.is_rolling = True
            extra = steps // DRIVING_SHARE + penalty_for(motion)
            if not is_free:
                is_paid = seen.rival == node.rival and seen.rival != NOBODY
                extra += terms.toll // 8 if is_paid else terms.toll
                child.rival = seen.rival
            child.extra = min(node.extra + extra, HORIZON)
            if not ends_link:
                latest = min(seen.free_until, node.until) - driven - steps
                child.latest = max(min(latest, node.latest, HORIZON), begin)
            _offer(fleet, search, terms)
        may_evict = False
        next_visit = until if ends_link else seen.free_until
        if seen.blocked_until >= 0:
            begin = seen.blocked_until + robot.lead + 1
        elif next_visit < FOREVER:
            begin = max(next_visit + 1 - driven - steps, begin + 1)
        else:
            return
        if begin >= HORIZON:
            return


@inline
def _may_rest_in(fleet: Fleet, robot: Row, node: Row, state: int) -> bool:
    """While it has more stops, a robot stays where it can get back to its last."""
    home = fleet.graph.states[unsigned(node.home)]
    if home.is_transient or not (node.stage < robot.leg_count or robot.has_more_stops):
        return True
    return fleet.graph.states[unsigned(state)].component == home.component


@inline
def _is_in_a_corridor(fleet: Fleet, search: Search, node: Row) -> bool:
    """Whether it has only two ways on, and one leads back."""
    if node.motion < 0:
        return False
    graph = fleet.graph
    state = graph.states[unsigned(node.state)]
    behind = graph.states[unsigned(search.nodes[node.parent].state)].node
    if state.end_motion - state.first_motion <= 2:
        for number in range(state.first_motion, state.end_motion):
            if graph.motions[unsigned(number)].node == behind:
                return True
    return False


@inline
def _may_end_short(fleet: Fleet, search: Search, robot: Row, node: Row) -> bool:
    """Landmarks know nothing of what is closed, so they could lead it where it has no way on."""
    if _is_in_a_corridor(fleet, search, node):
        return False
    if node.motion < 0 or robot.can_go_back or not leg_of(fleet, robot, 0).has_landmarks:
        return True
    return node.time >= search.terms[0].window and finds_its_way(fleet, robot, signed(node.state))


@inline
def _expand(fleet: Fleet, table: ReservationTable, search: Search, index: int) -> None:
    terms = search.terms[0]
    robot = fleet.robots[terms.robot]
    node = search.nodes[index]
    state = fleet.graph.states[unsigned(node.state)]
    leg = leg_of(fleet, robot, node.stage)
    is_done = node.stage >= terms.legs
    is_there = not (is_done or state.is_doorway) and is_target(fleet, leg, state.node)
    can_rest = node.until == FOREVER and node.latest == FOREVER
    is_short = terms.window != 0 and not (is_done or is_there)
    if can_rest and (is_done or (is_short and _may_end_short(fleet, search, robot, node))):
        child = _child(search, terms, index)
        child.is_at_rest = True
        child.extra += fleet.rest_costs[unsigned(state.node)]
        child.extra += 0 if is_done else max(terms.window - node.time, 0)
        _offer(fleet, search, terms)
        if not is_done and child.extra == node.extra:
            return
    elif is_there and node.motion >= 0:
        child = _child(search, terms, index)
        child.stage, dwell = serve(fleet, robot, node.stage, state.node)
        child.time += dwell
        child.is_rolling = False
        child.home = node.state
        child.opening = _opening(fleet, table, terms, child)
        if child.time < child.until or _evicts_movers(terms):
            _offer(fleet, search, terms)
        if must_serve(fleet, leg, state.node):
            return
    for number in range(state.first_motion, state.end_motion):
        target = fleet.graph.motions[unsigned(number)].target
        if fleet.graph.states[unsigned(target)].world < robot.world:
            continue
        if may_make(fleet, robot, leg, number) and (
            not is_done or _may_rest_in(fleet, robot, node, target)
        ):
            _drive(fleet, table, search, index, number)


@inline
def _begin(fleet: Fleet, table: ReservationTable, search: Search) -> None:
    terms = search.terms[0]
    robot = fleet.robots[terms.robot]
    terms.search += 1
    terms.count = search.queue.size[0] = 0
    seen = _Window(-1, -1, NOBODY, FOREVER)
    for place in stands_of(fleet.graph, robot.start):
        seen = _look(fleet, table, terms.robot, place, (0, -1), seen)
    node = search.nodes[0]
    node.parent = node.motion = node.rival = -1
    node.state = node.home = robot.start
    node.stage = node.extra = 0
    node.begin = node.time = robot.ready
    node.latest = FOREVER
    node.until = seen.free_until
    node.is_rolling = robot.is_rolling
    node.is_at_rest = node.is_dominated = False
    node.opening = _opening(fleet, table, terms, node)
    _offer(fleet, search, terms)


@inline
def _write(fleet: Fleet, search: Search, last: int, moves: Moves) -> int:
    """The moves that lead to a node. Returns how many they are, or NO_ROOM."""
    number = search.terms[0].robot
    count = 0
    index = last
    while index:
        count += search.nodes[index].motion >= 0
        index = signed(search.nodes[index].parent)
    if count > len(moves):
        return NO_ROOM
    row = count
    link_begin = serves = 0
    index = last
    while index:
        node = search.nodes[index]
        parent = search.nodes[node.parent]
        serves += node.stage - parent.stage
        if node.motion >= 0:
            if node.latest == FOREVER:
                link_begin = signed(node.begin)
            row -= 1
            move = moves[row]
            move.robot = number
            move.motion = node.motion
            move.claim = link_begin - fleet.robots[number].lead
            move.begin = link_begin + (
                0 if parent.latest == FOREVER else parent.time - parent.begin
            )
            move.end = link_begin + node.time - node.begin
            move.serves = serves
            serves = 0
        index = signed(node.parent)
    return count


@kernel
def find_route(fleet: Fleet, table: ReservationTable, search: Search, moves: Moves) -> int:
    """On the search's terms. Returns how many moves it has written, or NO_ROUTE, or NO_ROOM."""
    terms = search.terms[0]
    most = min(terms.patience, len(search.nodes) - 1)
    terms.slot_mask = 255
    while terms.slot_mask < 2 * most:
        terms.slot_mask += terms.slot_mask + 1
    _begin(fleet, table, search)
    found = NO_ROUTE
    while search.queue.size[0] and terms.count < most and found == NO_ROUTE:
        _, index = pop(search.queue)
        if search.nodes[index].is_at_rest:
            found = _write(fleet, search, signed(index), moves)
        elif not search.nodes[index].is_dominated:
            _expand(fleet, table, search, signed(index))
    terms.work += terms.count
    return found
