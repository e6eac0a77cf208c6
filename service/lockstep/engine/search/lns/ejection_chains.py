"""Improves a fleet's plan by ejection chains, with simulated annealing.

A delayed robot takes a route that it prefers, and evicts who is on it. Those do the same, for
higher and higher tolls. If the chain grows too long or costs too much, all is put back.
"""

import math
import random
from collections import defaultdict
from typing import Any

import numpy as np

from lockstep.engine.runtime.budget import Work
from lockstep.engine.runtime.scheduler import metered
from lockstep.engine.search.conflict_log import ConflictLog, log_conflict
from lockstep.engine.search.incumbent import Incumbent
from lockstep.engine.search.prioritized.fleet_router import Booking, FleetRouter, Terms
from lockstep.engine.search.prioritized.tolls import HARD

_LONGEST = 6  # routes; longer chains seldom end well
_PATIENCE = 1_300  # nodes for one search, and so many more for each step of its route
_PATIENCE_PER_STEP = 55
_HIGHEST_PRICE = 4  # steps: the first toll of a chain is drawn up to this
_QUEUE_SHARE = 0.3  # of chains begin with several robots of one stop
_MOVED_RANK = 4  # so that a robot does not simply take its route back
_GREEDS = (17, 18)  # sixteenths: enough to cross a plateau of equal routes without searching it all
_HEAT = 0.1  # of the mean delay: the loss that is typically let through as a cycle begins


class EjectionChains:
    def __init__(self, router: FleetRouter[Any], conflicts: ConflictLog, seed: int) -> None:
        self._router = router
        self._conflicts = conflicts
        self._random = random.Random(seed)
        self._served_by: defaultdict[int, set[int]] = defaultdict(set)

    def run(self, best: Incumbent, ticks: int) -> Work[None]:
        """One cycle of heating and cooling. Every robot must have a route."""
        router = self._router
        left = ticks
        robots = range(len(self._router.distances))
        router.grudges.history[:] = 0
        if not self._served_by:
            for number in robots:
                for place in router.fleet.stops_of(number)["place"].tolist():
                    self._served_by[place].add(number)
        while True:
            delays = [self._delay(number, router.bookings[number]) for number in robots]
            if sum(router.distances) + sum(delays) < (best.cost or math.inf):
                yield from router.offer(best, "lns")
            if left <= 0 or not any(delays):
                return
            heat = _HEAT * sum(delays) / len(delays) * max(0, 1.5 * left / ticks - 0.5)
            (first,) = self._random.choices(robots, [math.sqrt(delay) for delay in delays])
            _, spent = yield from metered(
                self.attempt(first, int(heat * self._random.expovariate(1)))
            )
            left -= spent + 30 * len(delays)

    def _delay(self, number: int, booking: Booking) -> int:
        return booking.arrival - self._router.distances[number]

    def _queue_before(self, first: int) -> list[int]:
        """Some robots that share a stop with it. In a queue, none gains by evicting just one."""
        stops = self._router.fleet.stops_of(first)["place"].tolist()
        others = self._served_by[self._random.choice(stops)] - {first} if stops else ()
        return self._random.sample(sorted(others), min(len(others), _LONGEST // 2))

    def attempt(self, first: int, allowance: int) -> Work[bool]:
        """One chain, which may lose `allowance` steps. Returns whether it is kept."""
        router = self._router
        line = [first]
        if self._random.random() < _QUEUE_SHARE:
            line += self._queue_before(first)
        old = {number: router.bookings[number] for number in line}
        for number in line:
            yield from router.measure(number)
            yield from router.cancel(number)
        if not (is_kept := (yield from self._reroute(line, old, allowance))):
            for number in filter(router.bookings.__contains__, old):
                yield from router.cancel(number)
            for number, booking in old.items():
                yield from router.place(number, booking)
        return is_kept

    def _reroute(self, line: list[int], old: dict[int, Booking], allowance: int) -> Work[bool]:
        """Returns whether the new routes should stay. `old` gains those of whom they evict."""
        router = self._router
        rng = self._random
        router.grudges.ranks[:] = 0
        spare = allowance + sum(map(self._delay, old, old.values()))
        price = rng.randint(1, _HIGHEST_PRICE)
        greed = rng.choice(_GREEDS)
        for count in range(_LONGEST):
            number = line.pop(rng.randrange(len(line)))
            distance = router.distances[number]
            may_evict = count + len(line) < _LONGEST - 1
            terms = Terms(
                price=price * (count + 1) if may_evict else HARD,
                greed=greed,
                patience=_PATIENCE + _PATIENCE_PER_STEP * distance,
            )
            route = yield from router.find(number, distance + spare, terms)
            if route is None:
                break
            booking = yield from router.booking_of(number, route)
            for rival, place in router.rivals_of(number, booking).items():
                log_conflict(self._conflicts, number, rival, place)
                yield from router.measure(rival)
                spare += self._delay(rival, router.bookings[rival])
                old.setdefault(rival, router.bookings[rival])
                line.append(rival)
                yield from router.cancel(rival)
            yield from router.place(number, booking)
            spare -= self._delay(number, booking)
            router.grudges.ranks[number] = _MOVED_RANK
            if not line:
                return spare != allowance or _moves(router.bookings, old) <= _moves(old, old)
            if count + len(line) >= _LONGEST:
                break
        return False


def _moves(bookings: dict[int, Booking], robots: dict[int, Booking]) -> int:
    return sum(int(np.count_nonzero(bookings[number].route)) for number in robots)
