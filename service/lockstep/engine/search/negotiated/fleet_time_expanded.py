"""A* over (step, stage, pose) for the route that costs a robot least in delay and congestion."""

from typing import NamedTuple

import numpy as np

from lockstep.engine.runtime.budget import Budget
from lockstep.engine.runtime.dice import new_dice, random_below
from lockstep.engine.runtime.heap import Heap, new_heap, pop, push
from lockstep.engine.runtime.kernels import inline, kernel
from lockstep.engine.runtime.kernels.arrays import I32, I64, U64, I32Table, signed, unsigned
from lockstep.engine.search.negotiated.pose_congestion import MOVES, Congestion, Uses, toll_of
from lockstep.engine.space.fleet import Errand, serve
from lockstep.engine.space.grid import Route
from lockstep.engine.space.poses import after
from lockstep.model.moves import WAIT

STEP = 64
"""The cost of one step."""
NONE = -1
_POSE, _STAGE, _DWELT, _TIME, _TOLL, _PARENT, _MOVE, _SLOT = range(8)
_MOST_NODES = 1 << 17
_MOST_TICKS = 2_000_000  # one search cannot pause, so it must stay short
_TICKS_PER_NODE = 12
_DEAREST = 1 << 30


class Search(NamedTuple):
    nodes: I32Table
    slots: I32
    """A hash table of nodes. Never cleared: a stale entry fails its check."""
    queue: Heap
    finishes: I64
    """Per step, the least that it can cost to arrive then or later, and to rest."""
    route: Route
    dice: U64


class Terms(NamedTuple):
    start: int
    route: Route
    """The one that it has, which a new one must match or beat."""
    committed: int
    """How many moves of that it must keep."""
    ends: I64
    """The poses in which it can end, or none if they are many."""
    price: int
    greed: int
    """What a step that is left weighs more than one that is taken."""


def new_search(steps: int, seed: int, budget: Budget) -> Search:
    return Search(
        budget.zeros((_MOST_NODES, 8), np.int32),
        budget.zeros(2 * _MOST_NODES, np.int32),
        new_heap(_MOST_NODES, budget),
        np.zeros(steps + 1, np.int64),
        np.zeros(steps, np.uint8),
        new_dice(seed),
    )


@inline
def _price_finishes(
    finishes: I64, table: Congestion, errand: Errand, uses: Uses, terms: Terms
) -> None:
    """Without these, a toll at the goal would send the search through every cheaper detour."""
    for time in range(len(finishes)):
        finishes[time] = _DEAREST if len(terms.ends) else STEP * time
    for pose in terms.ends:
        rest, least = 0, _DEAREST
        for time in range(len(table), -1, -1):
            if time < len(table):
                rest += toll_of(table, errand.poses, uses, pose, WAIT, time, terms.price)
            least = min(least, STEP * time + rest)
            finishes[time] = min(finishes[time], least)


@inline
def _begin(search: Search, table: Congestion, errand: Errand, uses: Uses, terms: Terms) -> int:
    """Put the root after the committed moves. Returns the cost of going on as before."""
    poses, pose, route, root = errand.poses, terms.start, terms.route, search.nodes[0]
    stage, dwelt = serve(errand.stops, pose >> poses.shift, 0, 0, False)
    cost = STEP * max(len(route), terms.committed)
    for step in range(len(table)):
        move = search.route[step] = signed(route[step]) if step < len(route) else WAIT
        if step == terms.committed:
            root[_POSE], root[_STAGE], root[_DWELT], root[_TIME] = pose, stage, dwelt, step
        if step >= terms.committed:
            cost += toll_of(table, poses, uses, pose, move, step, terms.price)
        pose = after(poses, pose, move)
        stage, dwelt = serve(errand.stops, pose >> poses.shift, stage, dwelt, move == WAIT)
    root[_SLOT], search.slots[0], search.queue.size[0] = 0, 0, 0
    push(search.queue, 0, 0)
    return min(cost, _DEAREST - 1)


@inline
def _keep(search: Search, number: int) -> bool:
    """Enter a new node in the hash table, unless its state was reached as cheaply."""
    nodes, slots, node = search.nodes, search.slots, search.nodes[unsigned(number)]
    slot = node[_POSE] + 1_000_003 * node[_TIME] + 7_919 * (node[_STAGE] + 64 * node[_DWELT])
    while True:
        slot = slot + 40_507 & len(slots) - 1
        other = nodes[unsigned(slots[unsigned(slot)])]
        if slots[unsigned(slot)] >= number or other[_SLOT] != slot:
            break
        is_same = other[_POSE] == node[_POSE] and other[_TIME] == node[_TIME]
        if is_same and other[_STAGE] == node[_STAGE] and other[_DWELT] == node[_DWELT]:
            if other[_TOLL] <= node[_TOLL]:
                return False
            break
    slots[unsigned(slot)], node[_SLOT] = number, slot
    return True


@kernel
def cheapest_route(
    search: Search, table: Congestion, errand: Errand, uses: Uses, terms: Terms
) -> tuple[int, int, int]:
    """Returns the length of the new `search.route`, or NONE; the nodes made; and the ticks."""
    nodes, poses, stops, places = search.nodes, errand.poses, errand.stops, uses.firsts[1]
    _price_finishes(search.finishes, table, errand, uses, terms)
    to_beat, last, size, ticks = _begin(search, table, errand, uses, terms) + 1, NONE, 1, 0
    while search.queue.size[0] and size + MOVES < len(nodes) and ticks < _MOST_TICKS:
        key, number = pop(search.queue)
        if key >> 32 >= to_beat and last != NONE:
            break
        node = nodes[unsigned(number)]
        if search.slots[unsigned(node[_SLOT])] != number:
            continue
        pose, time, paid = signed(node[_POSE]), signed(node[_TIME]), signed(node[_TOLL])
        if node[_STAGE] == len(stops) and errand.left[node[_STAGE], pose] == 0:
            cost, step = STEP * time + paid, time
            while step < len(table) and cost < to_beat:
                cost += toll_of(table, poses, uses, pose, WAIT, step, terms.price)
                step, ticks = step + 1, ticks + places
            if cost < to_beat:
                to_beat, last = cost, signed(number)
        for move in range(MOVES):
            if not poses.moves[unsigned(pose)] >> move & 1:
                continue
            target = after(poses, pose, move)
            stage, dwelt = serve(
                stops, target >> poses.shift, signed(node[_STAGE]), node[_DWELT], move == WAIT
            )
            left = errand.left[unsigned(stage), unsigned(target)] - dwelt
            if time + 1 + left > len(table):
                continue
            toll = paid + toll_of(table, poses, uses, pose, move, time, terms.price)
            cost, ticks = toll + search.finishes[unsigned(time + 1 + left)], ticks + places
            if cost >= to_beat:
                continue
            new = nodes[unsigned(size)]
            new[_POSE], new[_STAGE], new[_DWELT], new[_TIME] = target, stage, dwelt, time + 1
            new[_TOLL], new[_PARENT], new[_MOVE] = toll, number, move
            if _keep(search, size):
                key = cost + terms.greed * left << 32 | left << 8 | random_below(search.dice, 256)
                push(search.queue, key, size)
                size, ticks = size + 1, ticks + _TICKS_PER_NODE
    length = NONE if last == NONE else signed(nodes[last, _TIME])
    while last > 0:
        search.route[nodes[last, _TIME] - 1] = nodes[last, _MOVE]
        last = signed(nodes[last, _PARENT])
    return length, size, ticks + len(table) * places * (1 + len(terms.ends))
