"""Whole routes that some robots of a running fleet follow, in place of what the window would do.

The others stand on no place that those routes still claim, and may not move onto one. So nothing
can keep a whole route from being driven to its end.
"""

from collections.abc import Mapping

import numpy as np

from lockstep.engine.fleet.memos import LONGEST_ROUTE
from lockstep.engine.runtime.budget import Work
from lockstep.engine.runtime.kernels.arrays import I32
from lockstep.engine.search.prioritized.fleet_router import FleetRouter
from lockstep.engine.space.fleet import Fleet
from lockstep.engine.space.grid import Route
from lockstep.engine.space.running_fleet import RunningFleet
from lockstep.model.solutions import Unsolvable


class WholeRoutes:
    def __init__(self, booked_until: I32) -> None:
        """`booked_until` has for each place the last step in which the routes claim it."""
        self.routes: dict[int, Route] = {}
        self._booked_until = booked_until

    def add(self, fleet: Fleet, routes: Mapping[int, Route]) -> Work[bool]:
        """All of them, if they can be driven beside those that it has. Returns whether so."""
        routes = {number: route for number, route in routes.items() if len(route)}
        if not routes or max(map(len, routes.values())) > LONGEST_ROUTE:
            return False
        if not (yield from _book(fleet, self.routes | routes, self._booked_until)):
            return False
        self.routes |= routes
        return True

    def booked_places(self) -> set[int]:
        return set(self._booked_until.nonzero()[0].tolist()) if self.routes else set()

    def move_on(self, steps: int) -> None:
        self.routes = {
            number: route[steps:] for number, route in self.routes.items() if len(route) > steps
        }
        if self.routes or self._booked_until.any():
            np.maximum(self._booked_until - steps, 0, out=self._booked_until)

    def drop(self) -> None:
        self.routes = {}
        self._booked_until[:] = 0


def _book(fleet: Fleet, routes: Mapping[int, Route], booked_until: I32) -> Work[bool]:
    """Raise each place's entry to the last step in which the routes claim it. Returns whether they
    can all be driven; if not, the entries stay as they were."""
    robots = fleet.robots
    members = [
        n for n, each in enumerate(robots) if n in routes or each.committed or each.drive == "fixed"
    ]
    group = RunningFleet(fleet.problem.but(robots=tuple(robots[n] for n in members)), fleet.budget)
    router = FleetRouter(group, "makespan")
    try:
        yield from router.commit()
    except Unsolvable:
        return False
    places = []
    lasts = []
    for index, number in enumerate(members):
        if (route := routes.get(number)) is not None:
            if not (yield from group.can_follow(index, route)):
                return False
            booking = yield from router.booking_of(index, route)
            if router.rivals_of(index, booking):
                return False
            yield from router.place(index, booking)
            places.append(booking.visits["place"])
            lasts.append(np.minimum((booking.visits["end"] + 1) // 2, len(route)))
    claimed = np.concatenate(places)
    others = [n for n, each in enumerate(robots) if n not in routes and not each.committed]
    if np.isin(fleet.places_under(others), claimed).any():
        return False
    np.maximum.at(booked_until, claimed, np.concatenate(lasts))
    return True
