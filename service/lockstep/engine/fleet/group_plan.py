"""A whole plan for a few robots of a running fleet, from what routes they have."""

from collections.abc import Mapping
from contextlib import suppress

import numpy as np

from lockstep.engine.runtime.budget import OutOfMemory, Work
from lockstep.engine.runtime.scheduler import in_turns, until
from lockstep.engine.search.conflict_log import new_conflict_log
from lockstep.engine.search.incumbent import Incumbent
from lockstep.engine.search.joint.fleet_astar import fleet_astar
from lockstep.engine.search.lns.ejection_chains import EjectionChains
from lockstep.engine.search.negotiated.fleet_optimizer import FleetOptimizer
from lockstep.engine.search.prioritized.fleet_router import FleetRouter
from lockstep.engine.space.fleet import Fleet
from lockstep.engine.space.grid import Route

_JOINT_ROBOTS = 4  # a joint search of more seldom ends within a call
_TURN = 50_000  # ticks; a call may have few slices in all
_FIRST_CYCLE = 300_000  # ticks
_MOST_CYCLES = 6  # more seldom gain, and the caller is waiting


class GroupPlan:
    def __init__(self, fleet: Fleet, seed: int) -> None:
        self.routes: dict[int, Route] | None = None
        """The best so far. They do all the work, and do not collide."""
        self.router = FleetRouter(fleet, "sum_of_costs")
        self._fleet = fleet
        self._seed = seed
        self._conflicts = new_conflict_log()

    def find(self, known: Mapping[int, Route]) -> Work[None]:
        """Goes on until there is a plan. Raises CutOff or Unsolvable if there can be none."""
        yield from self.router.commit()
        searches = [self._negotiate(known)]
        if 1 < sum(robot.drive != "fixed" for robot in self._fleet.robots) <= _JOINT_ROBOTS:
            searches.append(self._search_jointly())
        yield from until(lambda: self.routes is not None, in_turns(searches, _TURN))

    def _negotiate(self, known: Mapping[int, Route]) -> Work[None]:
        fleet = self._fleet
        finished = {}
        for number in range(len(fleet.robots)):
            route = known.get(number, np.zeros(0, np.uint8))
            if (yield from fleet.is_finished_by(number, route)):
                finished[number] = route
        order = np.random.default_rng(self._seed).permutation(len(fleet.robots)).tolist()
        planner = FleetOptimizer(self.router, order, self._conflicts, self._seed)
        yield from planner.adopt(finished)
        while planner.waiting:
            yield from planner.step()
        self.routes = planner.routes()

    def _search_jointly(self) -> Work[None]:
        fleet = self._fleet
        movers = [number for number, robot in enumerate(fleet.robots) if robot.drive != "fixed"]
        with suppress(OutOfMemory):
            plan = yield from fleet_astar(
                fleet, movers, Incumbent("makespan"), fleet.budget.portion(0.5)
            )
            routes = dict.fromkeys(range(len(fleet.robots)), np.zeros(0, np.uint8))
            self.routes = routes | dict(zip(movers, plan, strict=True))

    def improve(self) -> Work[None]:
        """Can be broken off anywhere."""
        assert self.routes is not None
        router = self.router
        bookings = {}
        for number, route in self.routes.items():
            bookings[number] = yield from router.booking_of(number, route)
            yield from router.measure(number)
        yield from router.replace_all(bookings)
        best = Incumbent("sum_of_costs", sum(router.distances))
        yield from router.offer(best, "lns")
        chains = EjectionChains(router, self._conflicts, self._seed)
        for cycle in range(_MOST_CYCLES):
            plan = best.plan
            for ticks in until(lambda: best.settled, chains.run(best, _FIRST_CYCLE << cycle)):
                if best.plan is not None and best.plan is not plan:
                    self.routes = dict(enumerate(plan := best.plan))
                yield ticks
