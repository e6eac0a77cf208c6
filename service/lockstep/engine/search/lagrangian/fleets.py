"""Each robot's cheapest route under the tolls. A rule is a slot of the table of congestion, and its
toll is kept as that slot's history.

The A* differs from `fleet_time_expanded` in adding tolls up, and in giving a true bound even when
it gives up. What a robot does after the table's end, or after its last stop if it has no goal, is
free: that only lowers the bound.
"""

from typing import NamedTuple, Self

import numpy as np

from lockstep.engine.runtime.budget import SLICE, Work, slices
from lockstep.engine.runtime.heap import pop, push
from lockstep.engine.runtime.kernels import inline, kernel
from lockstep.engine.runtime.kernels.arrays import I64, U8, signed, unsigned
from lockstep.engine.runtime.rng import random_below
from lockstep.engine.search.lagrangian.ascent import UNIT
from lockstep.engine.search.negotiated.fleet_annealing import Member, members_of
from lockstep.engine.search.negotiated.fleet_congestion import (
    Congestion,
    Slots,
    count_in,
    new_congestion,
)
from lockstep.engine.search.negotiated.fleet_time_expanded import NONE, Search, keep, new_search
from lockstep.engine.space.fleet import Fleet
from lockstep.engine.space.grid import Route
from lockstep.engine.space.motions import MOST_EDGES, edges_from, is_open, place_of
from lockstep.engine.space.state_distances import FAR
from lockstep.engine.space.tasks import Task, serve
from lockstep.model.moves import WAIT

_MOST_TICKS = 1_000_000  # one search cannot pause, so it must stay short
_TICKS_PER_NODE = 12
_HIGHEST_COST = 1 << 30
_CALL_TICKS = 4_000  # Python's share of each robot


class _Trip(NamedTuple):
    slots: Slots
    start: int
    committed: Route
    ends: I64
    """The states in which it can end, or none if they are many."""


@inline
def _toll(table: Congestion, task: Task, trip: _Trip, state: int, edge: int, step: int) -> int:
    slots = trip.slots
    row = table[unsigned(step)]
    first = place_of(task.motions, state) * slots.per_place
    toll = 0
    for index in range(slots.firsts[unsigned(edge)], slots.firsts[unsigned(edge + 1)]):
        toll += row[unsigned(first + slots.offsets[unsigned(index)])].history
    return toll


@inline
def _price_finishes(finishes: I64, table: Congestion, task: Task, trip: _Trip) -> None:
    for time in range(len(finishes)):
        finishes[time] = _HIGHEST_COST if len(trip.ends) else UNIT * time
    for state in trip.ends:
        wait, _ = edges_from(task.motions, state)
        rest = 0
        least = _HIGHEST_COST
        for time in range(len(table), -1, -1):
            if time < len(table):
                rest += _toll(table, task, trip, state, wait, time)
            least = min(least, UNIT * time + rest)
            finishes[time] = min(finishes[time], least)


@inline
def _queue(search: Search, task: Task, number: int) -> None:
    """By the least cost of a route through it."""
    node = search.nodes[unsigned(number)]
    left = task.left[unsigned(node.stage), unsigned(node.state)] - node.dwelt
    if node.stage == len(task.stops) and not task.has_goal:
        left = 0
    end = node.time + left
    cost = search.finishes[unsigned(end)] if end < len(search.finishes) else UNIT * end
    key = min(cost + node.toll, _HIGHEST_COST) << 32 | min(left, 0xFFFF) << 8
    push(search.queue, key | random_below(search.rng, 256), number)


@inline
def _expand(
    search: Search, table: Congestion, task: Task, trip: _Trip, parent: int, size: int
) -> int:
    """Returns how many nodes there are then."""
    motions = task.motions
    node = search.nodes[unsigned(parent)]
    first, end = edges_from(motions, node.state)
    for number in range(first, end):
        edge = motions.edges[unsigned(number)]
        is_allowed = node.time >= len(trip.committed) or trip.committed[node.time] == edge.move
        if not (is_allowed and is_open(motions, node.state, edge)):
            continue
        child = search.nodes[unsigned(size)]
        child.state = node.state + edge.change
        place = place_of(motions, child.state)
        stage, dwelt = serve(task.stops, place, signed(node.stage), node.dwelt, edge.move == WAIT)
        child.stage = stage
        child.dwelt = dwelt
        child.time = node.time + 1
        toll = node.toll + _toll(table, task, trip, node.state, number, node.time)
        child.toll = min(toll, _HIGHEST_COST)
        child.parent = parent
        child.move = edge.move
        if task.left[unsigned(stage), unsigned(child.state)] < FAR and keep(search, size):
            _queue(search, task, size)
            size += 1
    return size


@inline
def _begin(search: Search, task: Task, trip: _Trip) -> None:
    root = search.nodes[0]
    stage, dwelt = serve(task.stops, place_of(task.motions, trip.start), 0, 0, False)
    root.state = trip.start
    root.stage = stage
    root.dwelt = dwelt
    root.time = root.toll = root.bucket = 0
    search.buckets[0] = 0
    search.queue.size[0] = 0
    _queue(search, task, 0)


@kernel
def _least_cost(search: Search, table: Congestion, task: Task, trip: _Trip) -> tuple[int, int, int]:
    """Returns at most the least cost; the length of `search.route`, or NONE; and the ticks."""
    nodes = search.nodes
    ticks_each = trip.slots.firsts[1]
    _price_finishes(search.finishes, table, task, trip)
    _begin(search, task, trip)
    least = _HIGHEST_COST
    last = NONE
    size = 1
    ticks = len(table) * ticks_each * len(trip.ends)
    while search.queue.size[0]:
        key, number = pop(search.queue)
        node = nodes[unsigned(number)]
        if key >> 32 >= least:
            break
        if search.buckets[unsigned(node.bucket)] != number:
            continue
        has_served_all = node.stage == len(task.stops)
        if node.time == len(table) or (has_served_all and not task.has_goal):
            least = key >> 32
            last = signed(number)
            break
        if size + MOST_EDGES >= len(nodes) or ticks + _TICKS_PER_NODE * size > _MOST_TICKS:
            least = key >> 32
            break
        wait, end = edges_from(task.motions, node.state)
        if has_served_all and task.left[node.stage, node.state] == 0:
            cost = UNIT * node.time + node.toll
            for step in range(node.time, len(table)):
                cost += _toll(table, task, trip, node.state, wait, step)
            ticks += ticks_each * (len(table) - node.time)
            if cost < least:
                least = cost
                last = signed(number)
        size = _expand(search, table, task, trip, signed(number), size)
        ticks += (end - wait) * ticks_each
    length = NONE if last == NONE else signed(nodes[last].time)
    while last > 0:
        search.route[nodes[last].time - 1] = nodes[last].move
        last = signed(nodes[last].parent)
    return least, length, ticks + _TICKS_PER_NODE * size


@kernel
def _list_broken(table: Congestion, is_listed: U8, first: int, end: int, rules: I64) -> int:
    """In some steps."""
    count = 0
    for step in range(first, end):
        for index, slot in enumerate(table[step]):
            if slot.users > 1 and not is_listed[step * table.shape[1] + index]:
                rules[count] = step * table.shape[1] + index
                is_listed[rules[count]] = True
                count += 1
    return count


class FleetRelaxation:
    def __init__(self, fleet: Fleet, table: Congestion, members: list[Member]) -> None:
        self._fleet = fleet
        self._table = table
        self._slots = table.reshape(-1)
        self._is_listed = fleet.budget.zeros(table.size, np.uint8)
        self._search = new_search(len(table), 0, fleet.budget)
        self._trips = [
            _Trip(each.slots, fleet.start_of(n), fleet.committed_of(n), each.ends)
            for n, each in enumerate(members)
        ]
        self._routes: dict[int, Route] = {}

    @classmethod
    def of(cls, fleet: Fleet, steps: int) -> Work[Self]:
        table = yield from new_congestion(fleet, steps, fleet.budget)
        relaxation = cls(fleet, table, (yield from members_of(fleet)))
        for part in slices(table.size, 4 * SLICE):
            # No legal plan pays the toll of a closed slot, so it is no rule and is not subtracted.
            relaxation._is_listed[part] = relaxation._slots["history"][part] > 0
            yield SLICE
        return relaxation

    def reroute_all(self) -> Work[int]:
        total = 0
        for number, trip in enumerate(self._trips):
            task = yield from self._fleet.task(number)
            cost, length, ticks = _least_cost(self._search, self._table, task, trip)
            total += cost
            if length != NONE:
                if number in self._routes:
                    self._count_in(task, trip, self._routes[number], -1)
                self._routes[number] = self._search.route[:length].copy()
                self._count_in(task, trip, self._routes[number], 1)
            yield _CALL_TICKS + ticks + len(self._table) * int(trip.slots.firsts[1])
        return total

    def _count_in(self, task: Task, trip: _Trip, route: Route, change: int) -> None:
        table = self._table if task.has_goal else self._table[: len(route)]
        count_in(table, task.motions, trip.slots, trip.start, route, change, 0)

    def newly_broken(self) -> Work[I64]:
        steps, width = self._table.shape
        found = [np.zeros(0, np.int64)]
        for part in slices(steps, 1 + 4 * SLICE // width):
            rules = np.empty((part.stop - part.start) * width, np.int64)
            count = _list_broken(self._table, self._is_listed, part.start, part.stop, rules)
            found.append(rules[:count].copy())
            yield len(rules) // 16
        return np.concatenate(found)

    def users_of(self, rules: I64) -> I64:
        return self._slots["users"][rules].astype(np.int64)

    def charge(self, rules: I64, changes: I64) -> None:
        self._slots["history"][rules] = self._slots["history"][rules] + changes
