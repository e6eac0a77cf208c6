"""Which free robot heads for which order.

Orders of a higher priority are handed out first. Among equals, the cheapest pair goes first, where
a pair costs the way to the first stop plus a share of the order's length. Each search ends soon
after its nearest partner, so the time does not grow with robots × orders.
"""

import zlib
from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from lockstep.engine.runtime.budget import Budget, Work
from lockstep.engine.runtime.heap import Heap, new_heap, pop, push
from lockstep.engine.runtime.kernels import inline, kernel
from lockstep.engine.runtime.kernels.arrays import I32, I64, U8, I64Table, signed, unsigned
from lockstep.engine.space.motions import (
    MOST_EDGES,
    Motions,
    Surcharges,
    edges_from,
    edges_into,
    place_of,
    surcharge,
)
from lockstep.engine.space.state_distances import FAR
from lockstep.model.cells import Mask

LENGTH_SHARE = 0.2
_PARTNERS = 6  # that one search notes; a robot that gets none of them searches again
_ENOUGH_STATES = 3_000  # after these, the best so far will do
_NONE = -1


def mark_of(order_id: str) -> str:
    """What a memo keeps of the order that its robot heads for."""
    return f"{zlib.crc32(order_id.encode(errors='replace')):08x}"


class Team(NamedTuple):
    """Free robots that move alike, and can do the same orders."""

    motions: Motions
    surcharges: Surcharges
    robots: I64
    states: I64
    can_do: Mask
    """Per order."""


class Offers(NamedTuple):
    places: I64
    """Of each order's first stop."""
    lengths: I64
    priorities: Sequence[int]
    allowed: Mapping[int, Sequence[int]]
    """For the orders that not all robots may take."""


class _Targets(NamedTuple):
    firsts: I32
    """Per place, its first target."""
    nexts: I32
    states: I64
    """Per target, the state in which it is met, or _NONE for any on its place."""
    costs: I64
    is_wanted: U8


class _Scratch(NamedTuple):
    distances: I32
    """Per state; FAR between searches."""
    reached: I32
    queue: Heap
    found: I64Table
    """Rows of a cost and a target, the cheapest first."""


@inline
def _note(found: I64Table, count: int, cost: int, target: int) -> int:
    for row in range(count):
        if found[row, 1] == target:
            return count
    hole = min(count, _PARTNERS)
    while hole and found[hole - 1, 0] > cost:
        found[hole, 0] = found[hole - 1, 0]
        found[hole, 1] = found[hole - 1, 1]
        hole -= 1
    found[hole, 0] = cost
    found[hole, 1] = target
    return min(count + 1, _PARTNERS)


@kernel
def _nearest(
    motions: Motions,
    surcharges: Surcharges,
    seeds: I64,
    backwards: bool,
    targets: _Targets,
    scratch: _Scratch,
) -> tuple[int, int]:
    """Dijkstra's method. Returns how many targets it has found, and the states reached."""
    distances = scratch.distances
    queue = scratch.queue
    count = reached = 0
    queue.size[0] = 0
    for seed in seeds:
        distances[seed] = 0
        scratch.reached[reached] = seed
        reached += 1
        push(queue, 0, seed)
    while queue.size[0] and queue.size[0] + MOST_EDGES < len(queue.keys):
        steps, state = pop(queue)
        if steps > distances[unsigned(state)]:
            continue
        if count and (
            reached > _ENOUGH_STATES or (count == _PARTNERS and steps >= scratch.found[0, 0])
        ):
            break
        place = place_of(motions, state)
        target = signed(targets.firsts[unsigned(place)])
        while target != _NONE:
            if targets.is_wanted[target] and targets.states[target] in (_NONE, signed(state)):
                count = _note(scratch.found, count, steps + targets.costs[target], target)
            target = signed(targets.nexts[target])
        first, end = edges_into(motions, state) if backwards else edges_from(motions, state)
        for edge in motions.edges[first:end]:
            other = unsigned(state + edge.change)
            if (
                other < len(distances)
                and motions.masks[other if backwards else unsigned(state)] & edge.bit
            ):
                entered = place if backwards else place_of(motions, other)
                total = steps + edge.duration + surcharge(surcharges, entered, edge)
                if total < distances[other]:
                    if distances[other] == FAR:
                        scratch.reached[reached] = other
                        reached += 1
                    distances[other] = total
                    push(queue, total, signed(other))
    for state in scratch.reached[:reached]:
        distances[state] = FAR
    return count, reached


@kernel
def _chain(places: I64, firsts: I32, nexts: I32) -> None:
    firsts[:] = _NONE
    for target, place in enumerate(places):
        nexts[target] = firsts[place]
        firsts[place] = target


class Assignment:
    def __init__(self, teams: Sequence[Team], offers: Offers, budget: Budget) -> None:
        self.orders: dict[int, int] = {}
        """By robot. It is sound at any moment."""
        self._teams = teams
        self._offers = offers
        self._budget = budget
        self._is_open = np.ones(len(offers.places), np.bool_)
        self._is_free = [np.ones(len(team.robots), np.bool_) for team in teams]
        self._seats = {
            robot: (number, index)
            for number, team in enumerate(teams)
            for index, robot in enumerate(team.robots.tolist())
        }
        self._is_for_all = np.ones(len(offers.places), np.bool_)
        self._is_for_all[list(offers.allowed)] = False
        states = max(len(team.motions.masks) for team in teams)
        self._scratch = _Scratch(
            distances=budget.recycled((states,), np.int32),
            reached=budget.recycled((states,), np.int32),
            queue=new_heap(2 * states + 2 * MOST_EDGES, budget),
            found=np.zeros((_PARTNERS + 1, 2), np.int64),
        )
        self._scratch.distances[:] = FAR
        self._targets: dict[tuple[int, bool], _Targets] = {}

    def run(self, kept: Mapping[int, int]) -> Work[None]:
        """`kept` has robots that stay with their orders, unless a higher priority claims them."""
        priorities = self._offers.priorities
        robots_of = {order: robot for robot, order in kept.items() if robot in self._seats}
        by_priority = sorted(range(len(priorities)), key=priorities.__getitem__, reverse=True)
        for _, equals in groupby(by_priority, priorities.__getitem__):
            if len(self.orders) == len(self._seats):
                return
            level = np.fromiter(equals, np.int64)
            self._hand_out(
                [(0, robots_of[order], order) for order in robots_of.keys() & level.tolist()]
            )
            while self._hand_out((yield from self._pairs(level[self._is_open[level]]))):
                pass

    def _hand_out(self, pairs: list[tuple[int, int, int]]) -> bool:
        count = len(self.orders)
        for _, robot, order in sorted(pairs):
            number, index = self._seats[robot]
            is_allowed = self._is_for_all[order] or robot in self._offers.allowed[order]
            if (
                robot not in self.orders
                and self._is_open[order]
                and is_allowed
                and self._teams[number].can_do[order]
            ):
                self.orders[robot] = order
                self._is_open[order] = self._is_free[number][index] = False
        return len(self.orders) > count

    def _pairs(self, level: I64) -> Work[list[tuple[int, int, int]]]:
        """Some costs, robots and orders. It searches from whichever side is the fewer."""
        pairs: list[tuple[int, int, int]] = []
        for number, team in enumerate(self._teams):
            (free,) = self._is_free[number].nonzero()
            orders = level[team.can_do[level]]
            common = orders[self._is_for_all[orders]]
            if len(free) and len(common) > len(free):
                orders = orders[~self._is_for_all[orders]]
                yield from self._from_robots(number, free, common, pairs)
            if len(free):
                yield from self._from_orders(number, orders, pairs)
        return pairs

    def _targets_of(self, number: int, are_robots: bool) -> _Targets:
        if (number, are_robots) not in self._targets:
            team = self._teams[number]
            places = team.states >> team.motions.shift if are_robots else self._offers.places
            targets = self._targets[number, are_robots] = _Targets(
                firsts=self._budget.recycled(
                    (len(team.motions.masks) >> team.motions.shift,), np.int32
                ),
                nexts=np.zeros(len(places), np.int32),
                states=team.states if are_robots else np.full(len(places), _NONE),
                costs=np.zeros(len(places), np.int64),
                is_wanted=np.zeros(len(places), np.uint8),
            )
            _chain(places, targets.firsts, targets.nexts)
        return self._targets[number, are_robots]

    def _search(
        self, team: Team, seeds: I64, backwards: bool, targets: _Targets
    ) -> Work[list[list[int]]]:
        count, reached = _nearest(
            team.motions, team.surcharges, seeds, backwards, targets, self._scratch
        )
        yield 1_500 + 5 * reached
        return self._scratch.found[:count].tolist()

    def _from_robots(
        self, number: int, free: I64, orders: I64, pairs: list[tuple[int, int, int]]
    ) -> Work[None]:
        team = self._teams[number]
        targets = self._targets_of(number, are_robots=False)
        shares = (LENGTH_SHARE * self._offers.lengths[orders]).astype(np.int64)
        least = int(shares.min())
        targets.costs[orders] = shares - least
        targets.is_wanted[:] = False
        targets.is_wanted[orders] = True
        for index in free.tolist():
            found = yield from self._search(team, team.states[index : index + 1], False, targets)
            pairs += [(cost + least, int(team.robots[index]), order) for cost, order in found]

    def _from_orders(
        self, number: int, orders: I64, pairs: list[tuple[int, int, int]]
    ) -> Work[None]:
        team = self._teams[number]
        offers = self._offers
        targets = self._targets_of(number, are_robots=True)
        for order in orders.tolist():
            if self._is_for_all[order]:
                targets.is_wanted[:] = self._is_free[number]
            else:
                seats = [
                    self._seats[robot]
                    for robot in offers.allowed[order]
                    if robot in self._seats and robot not in self.orders
                ]
                if not (indices := [index for own, index in seats if own == number]):
                    continue
                targets.is_wanted[:] = False
                targets.is_wanted[indices] = True
            seeds = (offers.places[order] << team.motions.shift) + np.arange(
                1 << team.motions.shift
            )
            share = int(LENGTH_SHARE * offers.lengths[order])
            found = yield from self._search(team, seeds, True, targets)
            pairs += [(cost + share, int(team.robots[index]), order) for cost, index in found]
