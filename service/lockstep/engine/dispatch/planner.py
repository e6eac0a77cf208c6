"""Finds routes for the robots that lack one, and then better ones for those that wait.

Every change is made whole or not at all, so at any moment `routes` can be driven.
"""

import math
import random
from collections.abc import Sequence

import numpy as np

from lockstep.engine.dispatch.site_router import SiteRouter
from lockstep.engine.runtime.budget import Work
from lockstep.engine.runtime.kernels.arrays import I64
from lockstep.engine.search.conflict_log import new_conflict_log
from lockstep.engine.search.lns.ejection_chains import EjectionChains
from lockstep.engine.search.prioritized.fleet_router import Terms
from lockstep.engine.search.prioritized.tolls import HARD

_STEPS_PER_MOVE = 8  # roughly
_GREED = 22  # sixteenths; a first route need only be found, since chains improve it
_PATIENCE = 20_000  # nodes of one search
_ANY_DELAY = 4_000  # steps; any route is better than none
_CHAINS = 3  # for one robot in one call
_LEAST_WEIGHT, _MOST_WEIGHT = 4, 400
_AGEING = 3  # the weight that a robot has gained by the time it has waited as long as is usual
_LEAST_USUAL_AGE = 20  # calls


class Planner:
    def __init__(self, router: SiteRouter, stages: I64, ages: I64, seed: int) -> None:
        """`stages` has how many of its legs each robot's route drives."""
        self.routes = dict(router.routes)
        self.stages = stages.tolist()
        self.failed: set[int] = set()
        self._router = router
        self._fleet = fleet = router.fleet
        self._random = random.Random(seed)
        for number, stage in enumerate(self.stages):
            if stage < len(fleet.legs[number]):
                fleet.cut_legs(number, stage)  # so one that is evicted need do no more than before
        self._chains = EjectionChains(router, new_conflict_log(), seed, step=_STEPS_PER_MOVE)
        usual = max(float(ages.mean()), _LEAST_USUAL_AGE)
        weights = np.minimum(_LEAST_WEIGHT + _AGEING * (ages / usual) ** 2, _MOST_WEIGHT)
        self._chains.weights = weights.astype(int).tolist()

    def extend(self, numbers: Sequence[int]) -> Work[None]:
        """Give each a route for more of its stops, if it can have one."""
        fleet = self._fleet
        for number in numbers:
            had = self.stages[number]
            if number == numbers[0]:  # a whole call may be too short for it
                self.failed.add(number)
            yield from fleet.complete_legs(number, fleet.depth(number))
            while len(fleet.legs[number]) > had:
                if (yield from self._route(number, is_last_try=len(fleet.legs[number]) == 1)):
                    self.stages[number] = len(fleet.legs[number])
                    self.failed.discard(number)
                    break
                fleet.cut_legs(number, len(fleet.legs[number]) - 1)
            else:
                self.failed.add(number)

    def _route(self, number: int, is_last_try: bool) -> Work[bool]:
        router = self._router
        router.grudges.stations[:] = False
        router.grudges.stations[self._fleet.busy_stops()] = True
        distance = yield from router.measure(number)
        terms = Terms(HARD, _GREED, patience=_PATIENCE + 10 * distance)
        if (route := (yield from router.find(number, distance + _ANY_DELAY, terms))) is not None:
            yield from router.cancel(number)
            yield from router.place(number, (yield from router.booking_of(number, route)))
            self.routes[number] = router.routes[number]
            return True
        for attempt in range(_CHAINS):
            if is_last_try and attempt:
                router.grudges.stations[:] = False
            allowance = self._chains.weights[number] * (_ANY_DELAY + distance)
            if (yield from self._chains.attempt(number, allowance)):
                self.routes = dict(router.routes)
                return True
        return False

    def improve(self, waits: I64, has_tail: Sequence[int]) -> Work[None]:
        """`waits` has the steps that each robot was to wait, and `has_tail` those that give way."""
        router = self._router
        router.grudges.stations[self._fleet.busy_stops()] = True
        weights = self._chains.weights
        odds = {
            n: math.sqrt(weights[n] * (1 + waits[n]))
            for n in router.bookings
            if self._fleet.legs[n]
        }
        odds |= dict.fromkeys(has_tail, 1.0)
        tries = dict.fromkeys(odds, _CHAINS)
        while odds:
            (number,) = self._random.choices(list(odds), list(odds.values()))
            if (yield from self._chains.attempt(number, 0)):
                self.routes = dict(router.routes)
            tries[number] -= 1
            if not tries[number]:
                del odds[number]
