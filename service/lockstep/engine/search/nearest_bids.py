"""The bids of robots on a grid for orders: the way to the first stop, plus a share of the length.

Each search ends soon after its nearest partner, so the time does not grow with robots × orders.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from lockstep.engine.runtime.budget import Budget, Work
from lockstep.engine.runtime.heap import Heap, new_heap, pop, push
from lockstep.engine.runtime.kernels import inline, kernel
from lockstep.engine.runtime.kernels.arrays import I32, I64, U8, I64Table, signed, unsigned
from lockstep.engine.search.assignment import LENGTH_SHARE, Bid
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

_PARTNERS = 6  # that one search notes; a robot that gets none of them searches again
_ENOUGH_STATES = 3_000  # after these, the best so far will do
_NONE = -1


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


class NearestBids:
    def __init__(self, teams: Sequence[Team], offers: Offers, budget: Budget) -> None:
        self._teams = teams
        self._offers = offers
        self._budget = budget
        self._seats = {
            robot: (number, index)
            for number, team in enumerate(teams)
            for index, robot in enumerate(team.robots.tolist())
        }
        states = max(len(team.motions.masks) for team in teams)
        self._scratch = _Scratch(
            distances=budget.recycled((states,), np.int32),
            reached=budget.recycled((states,), np.int32),
            queue=new_heap(2 * states + 2 * MOST_EDGES, budget),
            found=np.zeros((_PARTNERS + 1, 2), np.int64),
        )
        self._scratch.distances[:] = FAR
        self._targets: dict[tuple[int, bool], _Targets] = {}

    def __call__(
        self, free: set[int], level: list[int], shunned: Mapping[int, Collection[int]]
    ) -> Work[list[Bid]]:
        """It searches from whichever side is the fewer."""
        barred = defaultdict(set)
        for robot, own in shunned.items():
            for order in own:
                barred[order].add(robot)
        on_offer = np.array(level)
        is_for_all = ~np.isin(on_offer, [*self._offers.allowed, *barred])
        bids: list[Bid] = []
        for number, team in enumerate(self._teams):
            is_free = np.isin(team.robots, list(free))
            can_do = team.can_do[on_offer] & is_free.any()
            common = on_offer[can_do & is_for_all]
            if len(common) > np.count_nonzero(is_free):
                can_do &= ~is_for_all
                bids += yield from self._from_robots(number, is_free.nonzero()[0], common)
            for order in on_offer[can_do].tolist():
                wanted = self._takers(number, order, is_free, barred.get(order, ()))
                bids += yield from self._from_order(number, order, wanted)
        return bids

    def _takers(self, number: int, order: int, is_free: Mask, barred: Collection[int]) -> Mask:
        """Per robot of a team."""
        robots = self._teams[number].robots
        if order in self._offers.allowed:
            seats = filter(None, map(self._seats.get, self._offers.allowed[order]))
            is_allowed = np.zeros(len(robots), np.bool_)
            is_allowed[[index for team, index in seats if team == number]] = True
            is_free = is_free & is_allowed
        return is_free & ~np.isin(robots, list(barred)) if barred else is_free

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

    def _from_robots(self, number: int, free: I64, orders: I64) -> Work[list[Bid]]:
        team = self._teams[number]
        targets = self._targets_of(number, are_robots=False)
        shares = (LENGTH_SHARE * self._offers.lengths[orders]).astype(np.int64)
        least = int(shares.min())
        targets.costs[orders] = shares - least
        targets.is_wanted[:] = False
        targets.is_wanted[orders] = True
        bids = []
        for index in free.tolist():
            found = yield from self._search(team, team.states[index : index + 1], False, targets)
            bids += [Bid(cost + least, int(team.robots[index]), order) for cost, order in found]
        return bids

    def _from_order(self, number: int, order: int, takers: Mask) -> Work[list[Bid]]:
        if not takers.any():
            return []
        team = self._teams[number]
        targets = self._targets_of(number, are_robots=True)
        targets.is_wanted[:] = takers
        shift = team.motions.shift
        seeds = (self._offers.places[order] << shift) + np.arange(1 << shift)
        share = int(LENGTH_SHARE * self._offers.lengths[order])
        found = yield from self._search(team, seeds, True, targets)
        return [Bid(cost + share, int(team.robots[index]), order) for cost, index in found]
