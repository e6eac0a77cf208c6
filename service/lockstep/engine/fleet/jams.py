"""Decides which robots of a running fleet follow whole routes, and finds those routes.

A small fleet is planned whole, and so never drives into a jam. In any fleet, a robot that has got
no nearer for a while is given a way out. If it has none, it is blocked.
"""

import random
from collections.abc import Mapping
from contextlib import suppress

import numpy as np

from lockstep.engine.fleet.group_plan import GroupPlan
from lockstep.engine.fleet.memos import LONGEST_ROUTE
from lockstep.engine.fleet.pebble_plan import PebblePlan, is_pebble
from lockstep.engine.fleet.way_out import LONGEST_WAIT, WayOut
from lockstep.engine.fleet.whole_routes import book_whole_routes
from lockstep.engine.runtime.budget import Budget, LimitReached, Work
from lockstep.engine.runtime.clock import clock
from lockstep.engine.runtime.kernels.arrays import I32, I64
from lockstep.engine.search.prioritized.fleet_router import CutOff
from lockstep.engine.space.fleet import Fleet
from lockstep.engine.space.grid import Route
from lockstep.engine.space.running_fleet import RunningFleet
from lockstep.model.solutions import Unsolvable

_SMALL_FLEET, _SMALL_FLOOR = 16, 20_000  # robots and cells
_DENSE_PATIENCE = 1_500  # steps; a way out of a packed crowd holds up a good part of it
_NEGOTIATION_SHARE = 0.6  # of the time; the rest is for a slower plan that is sure to be found
_LEAST_PATIENCE, _MOST_PATIENCE = 20, 400  # steps; in a larger crowd, long stalls are usual
_GIVING_UP = 100  # steps more, after which a robot that has found no way out is called blocked


def is_small(fleet: Fleet) -> bool:
    """Whether it is planned whole. A lone robot has nothing to fear but closures."""
    movers = sum(robot.drive != "fixed" for robot in fleet.robots)
    has_company = movers > 1 or len(fleet.closures) > 0
    return has_company and len(fleet.robots) <= _SMALL_FLEET and fleet.places <= _SMALL_FLOOR


def patience_of(fleet: RunningFleet) -> int:
    """The steps that a robot may stall before it is given a way out."""
    if fleet.is_dense:
        return min(4 * len(fleet.robots), _DENSE_PATIENCE)
    return min(max(len(fleet.robots) ** 2 // 20, _LEAST_PATIENCE), _MOST_PATIENCE)


class Jams:
    def __init__(
        self, routes: dict[int, Route], booked_until: I32, seed: int, budget: Budget
    ) -> None:
        self.routes = routes
        self.blocked: dict[int, list[int]] = {}
        """Some robots, each with those in its way."""
        self._booked_until = booked_until
        self._random = random.Random(seed)
        self._budget = budget

    def move_on(self, steps: int) -> None:
        self.routes = {n: route[steps:] for n, route in self.routes.items() if len(route) > steps}
        if self.routes or self._booked_until.any():
            np.maximum(self._booked_until - steps, 0, out=self._booked_until)

    def drop_routes(self) -> None:
        self.routes = {}
        self._booked_until[:] = 0

    def check_routes(self, fleet: Fleet) -> Work[None]:
        """Those that came in memos are kept only if they can still be driven."""
        routes = self.routes
        self.routes = {}
        yield from self._add(fleet, routes)

    def _add(self, fleet: Fleet, routes: Mapping[int, Route]) -> Work[bool]:
        routes = {number: route for number, route in routes.items() if len(route)}
        if not routes or max(map(len, routes.values())) > LONGEST_ROUTE:
            return False
        if is_booked := (
            yield from book_whole_routes(fleet, self.routes | routes, self._booked_until)
        ):
            self.routes |= routes
            for number in routes:
                self.blocked.pop(number, None)
        return is_booked

    def plan_all(self, fleet: Fleet, deadline: float, latest: float) -> bool:
        """For a small fleet. It may go on until `latest` for the first routes that gain anything.
        Returns whether all the work is planned."""
        budget = self._budget
        if any(sum(stop.dwell for stop in each.stops) > 4 * LONGEST_WAIT for each in fleet.robots):
            return False
        plan = GroupPlan(fleet, self._random.getrandbits(30))
        budget.deadline = (
            deadline if self.routes else clock() + _NEGOTIATION_SHARE * (deadline - clock())
        )
        with suppress(LimitReached, CutOff, Unsolvable):
            budget.run(plan.find(self.routes))
            budget.deadline = deadline
            budget.run(plan.improve())
        routes = plan.routes
        if routes is not None and self._waits_too_long(routes):
            return False
        if (
            routes is None
            and not self.routes
            and all(is_pebble(r) or r.drive == "fixed" for r in fleet.robots)
        ):
            pebbles = PebblePlan(fleet)
            budget.deadline = max(deadline, clock() + (latest - clock()) / 4)
            with suppress(LimitReached):
                budget.run(self._as_pebbles(fleet, pebbles))
            routes = pebbles.routes()
        if routes is None:
            return False
        self.drop_routes()
        budget.deadline = max(latest, clock() + (latest - deadline))
        with suppress(LimitReached):
            trimmed = {n: budget.run(fleet.timed(n, route))[0] for n, route in routes.items()}
            is_booked = budget.run(self._add(fleet, trimmed))
            return plan.routes is not None and (is_booked or not any(map(len, trimmed.values())))
        return False

    @staticmethod
    def _waits_too_long(routes: Mapping[int, Route]) -> bool:
        return any(bytes(LONGEST_WAIT) in each.tobytes().rstrip(b"\0") for each in routes.values())

    def _as_pebbles(self, fleet: Fleet, pebbles: PebblePlan) -> Work[None]:
        starts = [fleet.place_of(robot.start) for robot in fleet.robots]
        yield from pebbles.lay_out(starts, fleet.places)
        if not (yield from pebbles.serve_all()):
            yield from pebbles.end_on_goals(pebbles.board.places, self._random)

    def free(self, fleet: RunningFleet, leaders: list[int], stalls: I64) -> Work[None]:
        """Give each of some robots a way out, for as long as none is held up by the ways before."""
        last_resort = patience_of(fleet) + _GIVING_UP
        for leader in leaders:
            if leader in self.routes:
                continue
            booked = set(self._booked_until.nonzero()[0].tolist()) if self.routes else set()
            way_out = WayOut(fleet, leader, booked, self._random.getrandbits(30))
            if stalls[leader] >= last_resort and not booked:
                self.blocked[leader] = way_out.in_the_way  # in case that time runs out
            attempt = yield from way_out.find()
            if (yield from self._add(fleet, attempt.routes)):
                self.blocked.pop(leader, None)
            elif attempt.is_hopeless or (stalls[leader] >= last_resort and not booked):
                self.blocked[leader] = attempt.in_the_way
            elif booked:
                return
