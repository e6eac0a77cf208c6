"""Finds routes for the robots that lack one, and then better ones for those that wait."""

from typing import NamedTuple

import numpy as np

from lockstep.engine.dispatch.itineraries import WHOLLY_PLANNED, Itineraries
from lockstep.engine.dispatch.route_texts import moves_in
from lockstep.engine.dispatch.scene import Scene
from lockstep.engine.runtime.budget import Budget, Work, slices
from lockstep.engine.runtime.kernels.arrays import I64
from lockstep.engine.search.traffic.negotiation import Negotiation
from lockstep.engine.search.traffic.onward import are_well_guided
from lockstep.engine.search.traffic.timetable import Timetable, timetable_of

SMALL_FLEET = 5
"""Robots, up to which all their stops are planned, and searched for together if need be."""
_FLEET_FORESIGHT, _LEAST_FORESIGHT = 30_000, 250  # steps, for all robots together and for each
_WINDOW = 130  # steps beyond a release, for which the routes of a large fleet are planned
_ROLLING_SHARE = 0.7  # of the time for routes
_ROLLED_AT_ONCE = 128  # robots
_ROLLING_ON = 60  # steps before its end, from which such a route is planned further


class Routing(NamedTuple):
    timetable: Timetable
    cut_off: frozenset[int] = frozenset()
    """The robots that no open way leads to their next stops."""
    failed: frozenset[int] = frozenset()
    """Those that have such a way, but for which no route past the others has been found."""
    hopeless: frozenset[int] = frozenset()
    """Those of them for which there is none."""


def movers_of(plans: Itineraries) -> I64:
    return (~plans.fleet.robots["is_fixed"]).nonzero()[0]


def _foresight_of(robots: int) -> int:
    """In steps. A route that is done sooner goes on to the stop after."""
    if robots > WHOLLY_PLANNED:
        return 0
    return _FLEET_FORESIGHT // robots + _LEAST_FORESIGHT


def _wanted_legs(plans: Itineraries, timetable: Timetable) -> I64:
    """Per robot. A route should not end soon, nor at a stop that others queue for."""
    robots, routes = plans.fleet.robots, timetable.routes
    if len(movers_of(plans)) <= SMALL_FLEET:
        wanted = robots["leg_count"].astype(np.int64)
    else:
        foresight = _foresight_of(len(robots))
        wanted = routes["stage"] + ((routes["stage"] == 0) | (routes["done"] < foresight))
        for _ in range(2):
            wanted = np.minimum(wanted, robots["leg_count"])
            wanted += (wanted > 0) & plans.fleet.legs["is_busy"][robots["first_leg"] + wanted - 1]
    return np.where(robots["is_fixed"], 0, np.minimum(wanted, robots["leg_count"]))


def remembered(scene: Scene, plans: Itineraries, budget: Budget) -> Timetable:
    """The routes in the memos, as far as they can still be driven."""
    moves = moves_in([memo.route for memo in scene.memos], plans.fleet)
    return timetable_of(plans.fleet, plans.holds, moves, budget)


def completed(scene: Scene, plans: Itineraries, timetable: Timetable, budget: Budget) -> Routing:
    robots, routes = plans.fleet.robots, timetable.routes
    wanted = _wanted_legs(plans, timetable)
    is_windowed = robots["is_windowed"] & (routes["stage"] == 0)
    budget.try_to_run(plans.tables.supply_first_legs(plans.fleet, is_windowed.nonzero()[0]))
    lasts = routes["window"] >= robots["ready"] + _ROLLING_ON
    (lacking,) = ((wanted > routes["stage"]) & ~lasts).nonzero()
    if not len(lacking):
        return Routing(timetable)
    # One that fails again and again takes turns with the others, or it would starve them.
    turns = np.random.default_rng(scene.seed).permutation(lacking)
    router = _Router(scene, plans, timetable, budget)
    budget.share(_ROLLING_SHARE).try_to_run(router.roll_on(turns[is_windowed[turns]]))
    budget.try_to_run(
        router.extend([*turns[~is_windowed[turns]].tolist(), *router.held_up], wanted)
    )
    return router.routing()


class _Router:
    def __init__(
        self, scene: Scene, plans: Itineraries, timetable: Timetable, budget: Budget
    ) -> None:
        self.held_up: list[int] = []
        """The robots that a window will not get on, and that need whole routes."""
        self._scene = scene
        self._plans = plans
        self._routes = timetable.routes
        self._negotiation = Negotiation(plans.fleet, plans.tables, timetable, scene.seed, budget)
        self._cut_off: set[int] = set()

    def roll_on(self, numbers: I64) -> Work[None]:
        """The routes that end soonest come first."""
        numbers = numbers[np.argsort(self._routes["window"][numbers], kind="stable")]
        for part in slices(len(numbers), _ROLLED_AT_ONCE):
            for number in numbers[part].tolist():
                yield from self._count_open_legs(number, 1)
            able = numbers[part][~np.isin(numbers[part], list(self._cut_off))]
            is_guided = are_well_guided(self._plans.fleet, self._routes, able)
            self.held_up += able[~is_guided].tolist()
            self.held_up += (
                yield from self._negotiation.roll_on(able[is_guided], _WINDOW)
            ).tolist()

    def extend(self, numbers: list[int], wanted_legs: I64) -> Work[None]:
        """Those that have no route to any stop come first."""
        stages, memos = self._routes["stage"], self._scene.memos
        for number in sorted(numbers, key=lambda each: (stages[each], memos[each].failures > 0)):
            if legs := (yield from self._count_open_legs(number, wanted_legs[number])):
                yield from self._negotiation.extend(number, legs)

    def routing(self) -> Routing:
        timetable = self._negotiation.timetable
        failed = (each for each in self._negotiation.failed if not timetable.routes["stage"][each])
        return Routing(timetable, frozenset(self._cut_off), frozenset(failed))

    def _count_open_legs(self, number: int, most: int) -> Work[int]:
        ways = self._plans.ways_of(number)[:most]
        count = yield from self._scene.atlas.regions.count_served(
            self._scene.start_of(number), ways
        )
        if not count:
            self._cut_off.add(number)
        return count


def improved(scene: Scene, plans: Itineraries, timetable: Timetable, budget: Budget) -> Timetable:
    fleet, routes = plans.fleet, timetable.routes
    rests_badly = fleet.rest_costs[fleet.graph.states["node"][routes["state"]]] > 0
    (numbers,) = (((routes["count"] > 0) | rests_badly) & ~fleet.robots["is_fixed"]).nonzero()
    if not len(numbers) or budget.is_spent:
        return timetable
    negotiation = Negotiation(fleet, plans.tables, timetable, scene.seed, budget)
    budget.try_to_run(negotiation.improve(numbers))
    if not budget.is_spent:
        budget.try_to_run(negotiation.anneal(numbers))
    return negotiation.timetable
