"""The conflict optimizer for a fleet: each robot claims its cheapest route, evicting who is on it.

An evicted robot comes back with a higher toll, and so does the cell, so that no fight repeats.
"""

import math
import random
from collections.abc import Mapping
from typing import Any

import numpy as np

from lockstep.engine.runtime.budget import Work
from lockstep.engine.search.conflict_log import ConflictLog
from lockstep.engine.search.incumbent import Incumbent
from lockstep.engine.search.prioritized.fleet_router import FleetRouter, Terms
from lockstep.engine.search.prioritized.line import Line
from lockstep.engine.search.prioritized.tolls import HARD, LATEST
from lockstep.engine.space.grid import Route

_PRICE = 6  # steps: higher tolls make each search longer, lower ones evict more
_PRICE_UNDER_HORIZON = 400  # there, a robot loses nothing by any delay that it can afford
_GREEDS = (19, 22, 24)  # sixteenths, at random: far quicker than exact, and no two tries alike
_TIGHTEST_RANK = 16  # of a robot with no step to spare, which could hardly find another route
_FREE_GREED = 24  # with no toll to pay, only greed gets a search past a blocked aisle soon
_PATIENCE_PER_STEP = 13  # nodes: several times what a free step costs
_USUAL_WIDTH = 3  # cells
_CROSSING_TOLL = 24  # steps: more than a way round, since the goal's robot might wait far longer
_PINNED_EVICTIONS = 4  # after these, the cell that the matching chose is likely the trouble


class FleetOptimizer(Line):
    def __init__(
        self, router: FleetRouter[Any], order: list[int], conflicts: ConflictLog, seed: int
    ) -> None:
        super().__init__(router, order, conflicts)
        self._router = router
        self._random = random.Random(seed)
        self._stops = {
            place for number in order for place in router.fleet.stops_of(number)["place"].tolist()
        }

    def restart(
        self, horizon: int, routes: Mapping[int, Route], favoured: bool = False
    ) -> Work[None]:
        """`routes` can only be some of its own."""
        router = self._router
        spare_steps = np.maximum(0, horizon - np.array(router.distances))
        router.grudges.ranks[:] = _TIGHTEST_RANK // (1 + spare_steps)
        router.grudges.history[:] = 0
        for robot in router.routes.keys() - routes.keys():
            yield from router.cancel(robot)
        yield from self.lower(horizon)

    def adopt(self, routes: Mapping[int, Route]) -> Work[None]:
        """Book those routes that are clear, and negotiate briefly for the rest."""
        router = self._router
        last_claim = self.claims + len(routes)
        yield from router.replace_all({})
        for robot in filter(routes.__contains__, self._order):
            booking = yield from router.booking_of(robot, routes[robot])
            if not router.rivals_of(robot, booking):
                yield from router.place(robot, booking)
        yield from self.restart(LATEST, self.routes())
        while self.waiting and self.claims < last_claim:
            yield from self.step()

    def step(self) -> Work[None]:
        router = self._router
        grudges = router.grudges
        robot = self._line[0]
        self.claims += 1
        if grudges.ranks[robot] >= _PINNED_EVICTIONS:
            router.pins.pop(robot, None)
        distance = yield from router.measure(robot)
        width = math.isqrt((yield from router.fleet.motions(robot)).most_claims)
        for terms in self._tries(distance, max(1, width // _USUAL_WIDTH)):
            if (route := (yield from router.find(robot, self.horizon, terms))) is not None:
                break
        else:
            router.pins.pop(robot, None)
            self._line.rotate(-1)
            return
        for rival, place in (yield from self._claim(robot, route)):
            grudges.ranks[rival] += 1
            grudges.history[place] += 1
            if place in self._stops:
                grudges.stations[place] = True

    def _tries(self, distance: int, bulk: int) -> list[Terms]:
        """A robot of more `bulk` needs wider ways round, and its evictions cost more."""
        greed = self._random.choice(_GREEDS)
        toll = _CROSSING_TOLL if self._router.objective == "sum_of_costs" else 0
        if self.horizon != LATEST:
            return [Terms(_PRICE_UNDER_HORIZON, greed, toll), Terms()]
        # An eviction costs another search, so first look for a free way.
        free_way = Terms(
            HARD,
            _FREE_GREED + 2 * (bulk - 1),
            toll,
            patience=_PATIENCE_PER_STEP * distance * bulk**2,
        )
        return [free_way, Terms(_PRICE, greed, toll), Terms()]

    def offer(self, best: Incumbent) -> Work[None]:
        return self._router.offer(best, "negotiated")
