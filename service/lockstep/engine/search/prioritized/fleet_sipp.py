"""SIPP for a robot: a node is a stage, a state, and a span of time in which its footprint is free.

Other robots can be soft obstacles, which it passes through for a toll (SIPPS; Li et al. 2022). With
a `greed` of EXACT and no tolls it finds the earliest arrival, so that finding none is a proof.

An edge is queued only for its first gap. The next gap is queued when that node is expanded.
"""

from typing import Annotated, NamedTuple

import numpy as np

from lockstep.engine.runtime.budget import Budget, Work
from lockstep.engine.runtime.heap import Heap, doubled, new_heap, pop, push
from lockstep.engine.runtime.kernels import inline, kernel
from lockstep.engine.runtime.kernels.arrays import I64, U32, Counter, counter, signed, unsigned
from lockstep.engine.runtime.kernels.records import Row, Rows, record, rows_of
from lockstep.engine.search.prioritized.reservation_table import FOREVER, NOBODY, wanted_from
from lockstep.engine.search.prioritized.tolls import (
    IGNORED,
    LATEST,
    Gap,
    Traffic,
    first_gap,
    least_cost_to_rest,
    next_busy,
    toll_to_rest,
)
from lockstep.engine.space.grid import Route
from lockstep.engine.space.motions import (
    MOST_EDGES,
    edges_from,
    footprint,
    is_open,
    place_of,
)
from lockstep.engine.space.tasks import Task, is_barred, is_on_stop, serve
from lockstep.model.moves import WAIT

EXACT = 16
NOT_YET, NEEDS_ROOM = -1, -2
_STAGES = 32  # of `newest`; a search seldom works on two that are further apart
_NO_NODE = -1
_STAY, _SERVE = -1, -2  # in place of the edge that led to a node
_FOR_FREE, _FOR_A_TOLL = 0, 1
_CROSSING_WASTE = 2  # moves, for a place that another robot would like to rest on
_MOST_CHILDREN = 2 * MOST_EDGES + 4
_TICKS_PER_NODE = 40

_NODE = record(
    state=np.int32,
    stage=np.int32,
    arrival=np.int32,
    busy=np.int32,  # the half step in which its gap is over
    parent=np.int32,
    edge=np.int32,
    sibling=np.int32,  # the node made before it with the same state and stage
    waste=np.int32,  # moves that brought it no nearer; it breaks ties
    done=np.int32,  # the step in which its latest stop was served
    toll=np.int32,
    payee=np.int32,
    is_open=np.bool_,
)


class Trip(NamedTuple):
    state: int
    stage: int
    dwelt: int
    time: int
    """Those are as its committed moves leave it."""
    deadline: int
    least_cost: int
    """What the caller knows that it cannot get under, or 0."""
    greed: int
    """What a step that is left weighs, in sixteenths of one that is taken."""
    crossing_toll: int
    """For a place that another robot would like to rest on by then."""
    ends_free: bool
    """Whether steps after its last stop cost nothing."""
    parks: bool
    """Whether it chooses where to end, and so should keep off the stations."""


class Search(NamedTuple):
    nodes: Annotated[Rows, rows_of(_NODE)]
    size: Counter
    newest: U32
    """Per stage and state, its newest node. Never cleared: a stale entry fails its check."""
    queue: Heap
    least_cost: Counter
    """Of resting on the goal, given who passes there."""


def new_search(budget: Budget) -> Search:
    return Search(
        nodes=np.zeros(4 * _MOST_CHILDREN, _NODE),
        size=counter(),
        newest=np.zeros(0, np.uint32),
        queue=new_heap(4 * _MOST_CHILDREN, budget),
        least_cost=counter(),
    )


def with_room_for(search: Search, task: Task, budget: Budget) -> Search:
    size = task.left[:_STAGES].size
    return (
        search
        if len(search.newest) >= size
        else search._replace(newest=budget.zeros(size, np.uint32))
    )


def enlarged(search: Search, budget: Budget) -> Work[Search]:
    nodes = yield from budget.grown(search.nodes, 2 * len(search.nodes))
    return search._replace(nodes=nodes, queue=(yield from doubled(search.queue, budget)))


@inline
def _newest_like(search: Search, slot: int, node: Row) -> int:
    number = signed(search.newest[unsigned(slot)])
    if number >= search.size[0]:
        return _NO_NODE
    other = search.nodes[unsigned(number)]
    return number if other.state == node.state and other.stage == node.stage else _NO_NODE


@inline
def _beats(trip: Trip, node: Row, rival: Row) -> bool:
    """For two nodes in one gap."""
    if trip.greed > EXACT and not rival.is_open:
        return False  # reopening would undo the greed
    cost = node.arrival + node.toll
    rival_cost = rival.arrival + rival.toll
    return cost < rival_cost or (cost == rival_cost and rival.is_open and node.waste < rival.waste)


@inline
def _queue(search: Search, task: Task, trip: Trip, number: int) -> None:
    """By cost, then waste, then the steps that are left."""
    node = search.nodes[unsigned(number)]
    left = signed(task.left[unsigned(node.stage), unsigned(node.state)])
    if trip.ends_free and node.stage == len(task.stops):
        cost = signed(node.done)
    elif left:
        cost = max(node.arrival + left, search.least_cost[0]) + left * (trip.greed - EXACT) // EXACT
    else:
        cost = signed(node.arrival)
    key = node.toll + min(cost, LATEST) << 14 | min(node.waste, (1 << 14) - 1)
    push(search.queue, key << 20 | min(left, (1 << 20) - 1), number)


@inline
def _keep(search: Search, task: Task, trip: Trip) -> bool:
    """Queue the node after the last, unless its gap was reached as early and as cheaply."""
    nodes = search.nodes
    number = search.size[0]
    node = nodes[unsigned(number)]
    slot = (node.stage & _STAGES - 1) * task.left.shape[1] + node.state
    node.sibling = other = _newest_like(search, slot, node)
    while other != _NO_NODE and nodes[unsigned(other)].busy != node.busy:
        other = signed(nodes[unsigned(other)].sibling)
    if other != _NO_NODE:
        rival = nodes[unsigned(other)]
        is_done_sooner = trip.ends_free and node.done < rival.done
        if not is_done_sooner and not _beats(trip, node, rival):
            return False
        if rival.is_open and not trip.ends_free:
            node.sibling = rival.sibling
            nodes[unsigned(other)] = node
            number = other
    if number == search.size[0]:
        search.newest[unsigned(slot)] = number
        search.size[0] += 1
    _queue(search, task, trip, number)
    return True


@inline
def _add(
    search: Search, task: Task, trip: Trip, parent: int, edge: int, gap: Gap, waste: int
) -> bool:
    """Make the node that arrives in the step of `gap`. Returns whether it was kept."""
    origin = search.nodes[unsigned(parent)]
    node = search.nodes[unsigned(search.size[0])]
    node.state = origin.state
    if edge >= 0:
        node.state += task.motions.edges[unsigned(edge)].change
    served = origin.stage + 1 if edge == _SERVE else signed(origin.stage)
    node.stage = serve(task.stops, place_of(task.motions, node.state), served, 0, False)[0]
    node.arrival = gap.step
    node.busy = gap.busy
    node.parent = parent
    node.edge = edge
    node.waste = origin.waste + waste
    if edge >= 0:
        left_before = task.left[unsigned(origin.stage), unsigned(origin.state)]
        gain = left_before - task.left[unsigned(node.stage), unsigned(node.state)]
        node.waste += max(0, task.motions.edges[unsigned(edge)].duration - gain)
    node.done = gap.step if origin.stage < len(task.stops) else origin.done
    node.toll = min(origin.toll + gap.toll, LATEST // 2)
    node.payee = gap.payee
    node.is_open = True
    return _keep(search, task, trip)


@inline
def _last_start(task: Task, trip: Trip, origin: Row, edge: Row, left: int) -> int:
    """The last step in which the edge can begin: to be off in time, and to meet the deadline."""
    is_free = trip.ends_free and origin.stage == len(task.stops)
    deadline = LATEST - 1 if is_free else trip.deadline
    if edge.move == WAIT:
        off_by = (origin.busy + 1) // 2
    else:
        off_by = (origin.busy - 1) // 2 if edge.lingers else origin.busy // 2
    return min(off_by, deadline - left) - edge.duration + 1


@inline
def _queue_gap(
    search: Search,
    traffic: Traffic,
    task: Task,
    trip: Trip,
    parent: int,
    number: int,
    first: int,
    pays: bool,
) -> bool:
    """Queue an edge's first new gap from step `first` on. If it `pays`, other robots close no
    gap, but cost a toll. Returns whether the edge had to begin later than `first`."""
    motions = task.motions
    origin = search.nodes[unsigned(parent)]
    edge = motions.edges[unsigned(number)]
    target = origin.state + edge.change
    left = signed(task.left[unsigned(origin.stage), unsigned(target)])
    last = _last_start(task, trip, origin, edge, left)
    is_late = first <= last
    step = first
    while step <= last:
        after = Gap(step, FOREVER, 0, signed(origin.payee))
        gap = first_gap(traffic, motions, place_of(motions, origin.state), edge, after, pays)
        is_late = is_late and gap.step > first
        if gap.step > last:
            break
        arrival = gap.step + edge.duration - 1
        is_wanted = arrival >= wanted_from(traffic.table, place_of(motions, target))
        crosses = is_wanted and left > 0 and traffic.price != IGNORED
        # It may take two turns on its own goal.
        toll = gap.toll + (trip.crossing_toll if crosses and left > 2 else 0)
        reached = Gap(arrival, gap.busy, toll, gap.payee if pays else NOBODY)
        way = _STAY if edge.move == WAIT else number
        waste = _CROSSING_WASTE if crosses else 0
        if _add(search, task, trip, parent, way, reached, waste) or pays:
            break
        step = gap.busy // 2 + 1
    return is_late


@inline
def _go(
    search: Search, traffic: Traffic, task: Task, trip: Trip, parent: int, number: int, first: int
) -> None:
    """Queue an edge for when it is free. If that means waiting, queue it at once as well, for a
    toll. A wait is only ever taken for a toll: the robot stays where another comes."""
    origin = search.nodes[unsigned(parent)]
    edge = task.motions.edges[unsigned(number)]
    if len(task.barred) and is_barred(task.barred[origin.stage], task.motions, origin.state, edge):
        return
    can_push_in = traffic.price > 0 and first == origin.arrival + 1
    for manner in range(_FOR_A_TOLL if edge.move == WAIT else _FOR_FREE, _FOR_A_TOLL + 1):
        pays = manner == _FOR_A_TOLL
        is_late = _queue_gap(search, traffic, task, trip, parent, number, first, pays)
        if not (is_late and can_push_in):
            break


@inline
def _is_at_end(traffic: Traffic, task: Task, trip: Trip, node: Row) -> bool:
    if node.stage < len(task.stops) or task.left[unsigned(node.stage), unsigned(node.state)]:
        return False
    if trip.parks:
        for claim in footprint(task.motions, node.state):
            if traffic.grudges.stations[place_of(task.motions, node.state) + claim.offset]:
                return False
    return True


@inline
def _stay(
    search: Search, traffic: Traffic, task: Task, trip: Trip, number: int, is_at_end: bool
) -> None:
    """Queue what it can do where it stands: rest for good and pay all who come, or serve a stop."""
    node = search.nodes[unsigned(number)]
    if is_at_end and traffic.price > 0:
        toll = toll_to_rest(traffic, task.motions, node.state, node.busy)
        way = _STAY
        gap = Gap(signed(node.arrival), FOREVER, toll, NOBODY)
        is_possible = toll < FOREVER
    elif is_on_stop(task.stops, place_of(task.motions, node.state), node.stage):
        served = node.arrival + task.stops[node.stage].dwell - (trip.dwelt if number == 0 else 0)
        goes_on = task.has_goal or node.stage + 1 < len(task.stops)
        onward = task.left[node.stage + 1, node.state] if goes_on else 0
        way = _SERVE
        gap = Gap(served, signed(node.busy), 0, signed(node.payee))
        is_possible = 2 * served < node.busy and served + onward <= trip.deadline
    else:
        return
    if is_possible:
        _add(search, task, trip, number, way, gap, 0)


@inline
def _expand(
    search: Search, traffic: Traffic, task: Task, trip: Trip, number: int, is_at_end: bool
) -> None:
    """One loop tries the wait, each move, and the next gap of the edge that led here. Three calls
    of `_go` would take three times as long to compile."""
    node = search.nodes[unsigned(number)]
    wait, end = edges_from(task.motions, node.state)
    place = place_of(task.motions, node.state)
    may_move = not (task.finishes_dwells and is_on_stop(task.stops, place, node.stage))
    for option in range(wait, end + 1):
        parent = number
        edge = option
        step = node.arrival + 1
        if option == wait:
            step = (node.busy + 1) // 2
            is_possible = traffic.price > 0 and node.busy != FOREVER and not is_at_end
        elif option == end:
            parent = signed(node.parent)
            edge = signed(node.edge)
            step = node.busy // 2 + 1
            is_possible = edge >= 0 and node.busy != FOREVER
        else:
            is_possible = may_move and is_open(
                task.motions, node.state, task.motions.edges[unsigned(edge)]
            )
        if is_possible:
            _go(search, traffic, task, trip, parent, edge, step)


@kernel
def begin(search: Search, traffic: Traffic, task: Task, trip: Trip, ends: I64) -> None:
    """Queue the start. `ends` are the states on its goal, or none if they are many."""
    soonest = trip.time + task.left[trip.stage, trip.state] - trip.dwelt
    least = LATEST if len(ends) else 0
    for state in ends:
        least = min(least, least_cost_to_rest(traffic, task.motions, state, soonest))
    search.least_cost[0] = max(least, trip.least_cost)

    root = search.nodes[0]
    root.state = trip.state
    root.stage = trip.stage
    root.arrival = trip.time
    root.busy = next_busy(traffic, task.motions, trip.state, trip.time)
    root.parent = root.sibling = _NO_NODE
    root.edge = _STAY
    root.waste = root.done = root.toll = 0
    root.payee = NOBODY
    root.is_open = True
    search.size[0] = 1
    search.queue.size[0] = 0
    if least <= trip.deadline or traffic.price > 0:
        push(search.queue, 0, 0)


@kernel
def advance(
    search: Search, traffic: Traffic, task: Task, trip: Trip, most_ticks: int, most_nodes: int
) -> tuple[int, int, int]:
    """Returns the node that rests at the end, or a negative number; nodes expanded; and ticks."""
    ticks_each = _TICKS_PER_NODE + 4 * len(footprint(task.motions, trip.state))
    result = NOT_YET
    expanded = 0
    while search.queue.size[0] and expanded < most_nodes and expanded * ticks_each < most_ticks:
        if max(search.size[0], search.queue.size[0]) + _MOST_CHILDREN >= len(search.nodes):
            result = NEEDS_ROOM
            break
        number = signed(pop(search.queue)[1])
        node = search.nodes[unsigned(number)]
        if not node.is_open:
            continue
        node.is_open = False
        expanded += 1
        is_at_end = _is_at_end(traffic, task, trip, node)
        if is_at_end and node.busy == FOREVER:
            result = number
            break
        _stay(search, traffic, task, trip, number, is_at_end)
        _expand(search, traffic, task, trip, number, is_at_end)
    return result, expanded, expanded * ticks_each


@kernel
def trace(search: Search, task: Task, number: int, route: Route) -> None:
    while number > 0:
        node = search.nodes[number]
        if node.edge >= 0:
            edge = task.motions.edges[node.edge]
            route[node.arrival - edge.duration] = edge.move
        number = node.parent
