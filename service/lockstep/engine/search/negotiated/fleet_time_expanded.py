"""A* over (step, stage, state) for the route that costs a robot least in delay and congestion.

Tolls differ from step to step, so there are no safe intervals to search. Every edge takes one step.
"""

from typing import Annotated, NamedTuple

import numpy as np

from lockstep.engine.runtime.budget import Budget
from lockstep.engine.runtime.heap import Heap, new_heap, pop, push
from lockstep.engine.runtime.kernels import inline, kernel
from lockstep.engine.runtime.kernels.arrays import I32, I64, U64, signed, unsigned
from lockstep.engine.runtime.kernels.records import Row, Rows, record, rows_of
from lockstep.engine.runtime.rng import new_rng, random_below
from lockstep.engine.search.negotiated.fleet_congestion import Congestion, Slots, toll_of
from lockstep.engine.space.grid import Route
from lockstep.engine.space.motions import MOST_EDGES, edge_for, edges_from, is_open, place_of
from lockstep.engine.space.tasks import Task, serve
from lockstep.model.moves import WAIT

STEP = 64
"""The cost of one step."""
NONE = -1
_MOST_NODES = 1 << 17
_MOST_TICKS = 2_000_000  # one search cannot pause, so it must stay short
_TICKS_PER_NODE = 12
_HIGHEST_COST = 1 << 30
_NODE = record(
    state=np.int32,
    stage=np.int32,
    dwelt=np.int32,
    time=np.int32,
    toll=np.int32,
    parent=np.int32,
    move=np.int32,
    bucket=np.int32,
)


class Search(NamedTuple):
    nodes: Annotated[Rows, rows_of(_NODE)]
    buckets: I32
    """A hash table of nodes. Never cleared: a stale entry fails its check."""
    queue: Heap
    finishes: I64
    """Per step, the least that it can cost to arrive then or later, and to rest."""
    route: Route
    rng: U64


class Terms(NamedTuple):
    slots: Slots
    start: int
    route: Route
    """The one that it has, which a new one must match or beat."""
    committed: int
    """How many moves of that it must keep."""
    ends: I64
    """The states in which it can end, or none if they are many."""
    price: int
    greed: int
    """What a step that is left weighs more than one that is taken."""


def new_search(steps: int, seed: int, budget: Budget) -> Search:
    return Search(
        nodes=budget.zeros(_MOST_NODES, _NODE),
        buckets=budget.zeros(2 * _MOST_NODES, np.int32),
        queue=new_heap(_MOST_NODES, budget),
        finishes=np.zeros(steps + 1, np.int64),
        route=np.zeros(steps, np.uint8),
        rng=new_rng(seed),
    )


@inline
def _toll(table: Congestion, task: Task, terms: Terms, state: int, edge: int, step: int) -> int:
    return toll_of(table, terms.slots, place_of(task.motions, state), edge, step, terms.price)


@inline
def _price_finishes(finishes: I64, table: Congestion, task: Task, terms: Terms) -> None:
    """Without these, a toll at the goal would send the search through every cheaper detour."""
    for time in range(len(finishes)):
        finishes[time] = _HIGHEST_COST if len(terms.ends) else STEP * time
    for state in terms.ends:
        wait, _ = edges_from(task.motions, state)
        rest = 0
        least = _HIGHEST_COST
        for time in range(len(table), -1, -1):
            if time < len(table):
                rest += _toll(table, task, terms, state, wait, time)
            least = min(least, STEP * time + rest)
            finishes[time] = min(finishes[time], least)


@inline
def _begin(search: Search, table: Congestion, task: Task, terms: Terms) -> int:
    """Put the root after the committed moves. Returns the cost of going on as before."""
    motions = task.motions
    state = terms.start
    root = search.nodes[0]
    stage, dwelt = serve(task.stops, place_of(motions, state), 0, 0, False)
    cost = STEP * max(len(terms.route), terms.committed)
    for step in range(len(table)):
        move = signed(terms.route[step]) if step < len(terms.route) else WAIT
        search.route[step] = move
        edge = edge_for(motions, state, move)
        if step == terms.committed:
            root.state = state
            root.stage = stage
            root.dwelt = dwelt
            root.time = step
        if step >= terms.committed:
            cost += _toll(table, task, terms, state, edge, step)
        state += motions.edges[edge].change
        stage, dwelt = serve(task.stops, place_of(motions, state), stage, dwelt, move == WAIT)
    root.bucket = 0
    search.buckets[0] = 0
    search.queue.size[0] = 0
    push(search.queue, 0, 0)
    return min(cost, _HIGHEST_COST - 1)


@inline
def _is_same(node: Row, other: Row) -> bool:
    is_there = other.state == node.state and other.time == node.time
    return is_there and other.stage == node.stage and other.dwelt == node.dwelt


@inline
def keep(search: Search, number: int) -> bool:
    """Enter a new node in the hash table, unless its like was reached as cheaply."""
    buckets = search.buckets
    node = search.nodes[unsigned(number)]
    bucket = node.state + 1_000_003 * node.time + 7_919 * (node.stage + 64 * node.dwelt)
    while True:
        bucket = bucket + 40_507 & len(buckets) - 1
        other = search.nodes[unsigned(buckets[unsigned(bucket)])]
        if buckets[unsigned(bucket)] >= number or other.bucket != bucket:
            break
        if _is_same(node, other):
            if other.toll <= node.toll:
                return False
            break
    buckets[unsigned(bucket)] = number
    node.bucket = bucket
    return True


@inline
def _expand(
    search: Search, table: Congestion, task: Task, terms: Terms, parent: int, size: int, most: int
) -> int:
    """Queue the moves that could cost less than `most`. Returns how many nodes there are then."""
    motions = task.motions
    node = search.nodes[unsigned(parent)]
    first, end = edges_from(motions, node.state)
    for number in range(first, end):
        edge = motions.edges[unsigned(number)]
        if not is_open(motions, node.state, edge):
            continue
        target = node.state + edge.change
        place = place_of(motions, target)
        stage, dwelt = serve(task.stops, place, signed(node.stage), node.dwelt, edge.move == WAIT)
        left = task.left[unsigned(stage), unsigned(target)] - dwelt
        if node.time + 1 + left > len(table):
            continue
        toll = node.toll + _toll(table, task, terms, node.state, number, node.time)
        cost = toll + search.finishes[unsigned(node.time + 1 + left)]
        if cost >= most:
            continue
        child = search.nodes[unsigned(size)]
        child.state = target
        child.stage = stage
        child.dwelt = dwelt
        child.time = node.time + 1
        child.toll = toll
        child.parent = parent
        child.move = edge.move
        if keep(search, size):
            key = cost + terms.greed * left << 32 | left << 8 | random_below(search.rng, 256)
            push(search.queue, key, size)
            size += 1
    return size


@kernel
def cheapest_route(
    search: Search, table: Congestion, task: Task, terms: Terms
) -> tuple[int, int, int]:
    """Returns the length of the new `search.route`, or NONE; the nodes made; and the ticks."""
    nodes = search.nodes
    ticks_each = terms.slots.firsts[1]
    _price_finishes(search.finishes, table, task, terms)
    to_beat = _begin(search, table, task, terms) + 1
    last = NONE
    size = 1
    ticks = 0
    while search.queue.size[0] and size + MOST_EDGES < len(nodes):
        key, number = pop(search.queue)
        if (key >> 32 >= to_beat and last != NONE) or ticks + _TICKS_PER_NODE * size > _MOST_TICKS:
            break
        node = nodes[unsigned(number)]
        if search.buckets[unsigned(node.bucket)] != number:
            continue
        wait, end = edges_from(task.motions, node.state)
        if node.stage == len(task.stops) and task.left[node.stage, node.state] == 0:
            cost = STEP * node.time + node.toll
            step = signed(node.time)
            while step < len(table) and cost < to_beat:
                cost += _toll(table, task, terms, node.state, wait, step)
                step += 1
                ticks += ticks_each
            if cost < to_beat:
                to_beat = cost
                last = signed(number)
        size = _expand(search, table, task, terms, signed(number), size, to_beat)
        ticks += (end - wait) * ticks_each
    length = NONE if last == NONE else signed(nodes[last].time)
    while last > 0:
        search.route[nodes[last].time - 1] = nodes[last].move
        last = signed(nodes[last].parent)
    ticks += _TICKS_PER_NODE * size + len(table) * ticks_each * (1 + len(terms.ends))
    return length, size, ticks
