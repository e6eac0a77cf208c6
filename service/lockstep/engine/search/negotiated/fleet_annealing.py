"""Annealed negotiation for a fleet: the method of `annealing.py`, over states and stops."""

import math
import random
from collections.abc import Mapping, Set
from typing import NamedTuple

import numpy as np

from lockstep.engine.runtime.budget import Work
from lockstep.engine.runtime.kernels.arrays import I64
from lockstep.engine.search.negotiated.fleet_congestion import (
    Congestion,
    Slots,
    bytes_per_step,
    count_in,
    new_congestion,
    slots_of,
)
from lockstep.engine.search.negotiated.fleet_time_expanded import (
    NONE,
    STEP,
    Search,
    Terms,
    cheapest_route,
    new_search,
)
from lockstep.engine.space.fleet import Fleet
from lockstep.engine.space.grid import Route
from lockstep.engine.space.poses import Kind, kind_of

# Prices are in steps of delay. All were chosen by trials on mixed fleets, in aisles and rooms.
_FIRST_PRICE, _LAST_PRICE = 0.3, 10.0  # of the rounds in which everyone takes part
_RISE = 0.7  # of the price, over the root of the rounds: what a conflict adds to its history
_GROWTH = 1.3  # of the price, in each round after those
_OVERTIME = 5  # rounds; eviction is quicker to end the conflicts that are left then
_GREEDS = (2, 16)  # 64ths of a step, at random: several times quicker than exact, and as good
_MOST_STEPS = 4_096  # a kernel walks them all without a pause
_MOST_END_SLOTS = 256  # and so for each of these
_MEMORY_SHARE = 0.5  # the searches for a bound need the rest
_SEARCH_BYTES = 8 << 20
_CALL_TICKS = 2_000  # Python's share of each operation


class Member(NamedTuple):
    slots: Slots
    ends: I64


def members_of(fleet: Fleet) -> Work[list[Member]]:
    kinds: dict[Kind, Slots] = {}
    members = []
    for number, robot in enumerate(fleet.robots):
        if (kind := kind_of(robot)) not in kinds:
            kinds[kind] = slots_of(fleet, (yield from fleet.motions(number)))
        ends = yield from fleet.ends(number)
        is_few = len(ends) * kinds[kind].firsts[1] <= _MOST_END_SLOTS
        members.append(Member(kinds[kind], ends if is_few else ends[:0]))
        yield _CALL_TICKS
    return members


def _steps_with_commitments(fleet: Fleet, steps: int) -> int:
    return max(steps, *(len(robot.committed) + 1 for robot in fleet.robots))


def can_anneal(fleet: Fleet, steps: int) -> bool:
    """Whether the fleet is small enough, for routes of so many steps."""
    steps = _steps_with_commitments(fleet, steps)
    needed = steps * bytes_per_step(fleet) + _SEARCH_BYTES
    fits = needed <= _MEMORY_SHARE * fleet.budget.spare_bytes
    return fits and steps <= _MOST_STEPS and not fleet.is_large


def anneal(
    fleet: Fleet,
    routes: Mapping[int, Route],
    steps: int,
    rounds: int,
    seed: int,
    eager: Set[int] | None = None,
) -> Work[dict[int, Route]]:
    """New routes for all, of at most `steps`, of which few or none collide. More rounds make them
    cheaper. Ask `can_anneal` first.

    If some robots are named as `eager`, the others only get out of their way, so a run is short.
    """
    steps = _steps_with_commitments(fleet, steps)
    search = new_search(steps, seed, fleet.budget)
    table = yield from new_congestion(fleet, steps, fleet.budget)
    return (
        yield from _Run(fleet, dict(routes), table, search, seed).negotiate(
            rounds, eager or routes.keys()
        )
    )


class _Run:
    def __init__(
        self, fleet: Fleet, routes: dict[int, Route], table: Congestion, search: Search, seed: int
    ) -> None:
        self._fleet = fleet
        self._routes = routes
        self._table = table
        self._search = search
        self._random = random.Random(seed)
        self._members: list[Member] = []

    def negotiate(self, rounds: int, eager: Set[int]) -> Work[dict[int, Route]]:
        order = sorted(self._routes)
        self._members = yield from members_of(self._fleet)
        for number in order:
            yield from self._count_in(number, 1)
        prices = np.geomspace(_FIRST_PRICE, _LAST_PRICE, rounds).tolist()
        prices += [_LAST_PRICE * _GROWTH**extra for extra in range(1, _OVERTIME + 1)]
        for done, price in enumerate(prices):
            rise = round(STEP * price * _RISE / math.sqrt(rounds))
            any_conflict = False
            self._random.shuffle(order)
            for number in order:
                shares = yield from self._count_in(number, -1, rise)
                any_conflict |= shares
                if shares or (done < rounds and number in eager):
                    own_price = price if number in eager else max(price, _LAST_PRICE)
                    yield from self._reroute(number, round(STEP * own_price))
                yield from self._count_in(number, 1)
            if done >= rounds and not any_conflict:
                break
        return self._routes

    def _count_in(self, number: int, change: int, rise: int = 0) -> Work[bool]:
        slots = self._members[number].slots
        motions = yield from self._fleet.motions(number)
        start = self._fleet.start_of(number)
        yield _CALL_TICKS + len(self._table) * int(slots.firsts[1])
        return count_in(self._table, motions, slots, start, self._routes[number], change, rise)

    def _reroute(self, number: int, price: int) -> Work[None]:
        fleet = self._fleet
        task = yield from fleet.task(number)
        terms = Terms(
            slots=self._members[number].slots,
            start=fleet.start_of(number),
            route=self._routes[number],
            committed=len(fleet.robots[number].committed),
            ends=self._members[number].ends,
            price=price,
            greed=self._random.randint(*_GREEDS),
        )
        length, nodes, ticks = cheapest_route(self._search, self._table, task, terms)
        if length != NONE:
            self._routes[number] = self._search.route[:length].copy()
        fleet.budget.count(nodes)
        yield _CALL_TICKS + ticks
