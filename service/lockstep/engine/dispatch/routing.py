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
_FLEET_FORESIGHT, _LEAST_FORESIGHT = 36_000, 600  # steps, for all robots together and for each
_WINDOW = 130  # steps beyond a release, for which the routes of a large fleet are planned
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
    return max(_FLEET_FORESIGHT // robots, _LEAST_FORESIGHT) if robots <= WHOLLY_PLANNED else 0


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
    fleet, routes = plans.fleet, timetable.routes
    wanted = _wanted_legs(plans, timetable)
    is_windowed = fleet.robots["is_windowed"] & (routes["stage"] == 0)
    budget.try_to_run(plans.tables.supply_first_legs(fleet, is_windowed.nonzero()[0]))
    lasts = routes["window"] >= fleet.robots["ready"] + _ROLLING_ON
    (lacking,) = ((wanted > routes["stage"]) & ~lasts).nonzero()
    if not len(lacking):
        return Routing(timetable)
    negotiation = Negotiation(fleet, plans.tables, timetable, scene.seed, budget)
    cut_off = set()

    def count_legs(number: int, most: int) -> Work[int]:
        ways = plans.ways_of(number)[:most]
        if not (
            legs := (yield from scene.atlas.regions.count_served(scene.start_of(number), ways))
        ):
            cut_off.add(number)
        return legs

    def roll_on(numbers: I64) -> Work[list[int]]:
        """Returns those that need whole routes."""
        for number in numbers.tolist():
            yield from count_legs(number, 1)
        numbers = numbers[~np.isin(numbers, list(cut_off))]
        is_guided = are_well_guided(fleet, routes, numbers)
        held_up = yield from negotiation.roll_on(numbers[is_guided], _WINDOW)
        return [*held_up.tolist(), *numbers[~is_guided].tolist()]

    def extend_all() -> Work[None]:
        # One that fails again and again takes turns with the others, or it would starve them.
        turns = np.random.default_rng(scene.seed).permutation(lacking)
        whole = turns[~is_windowed[turns]].tolist()
        rolling = turns[is_windowed[turns]]
        rolling = rolling[np.argsort(routes["window"][rolling], kind="stable")]
        for part in slices(len(rolling), _ROLLED_AT_ONCE):
            whole += yield from roll_on(rolling[part])
        whole.sort(key=lambda number: (routes["stage"][number], scene.memos[number].failures > 0))
        for number in whole:
            if legs := (yield from count_legs(number, wanted[number])):
                yield from negotiation.extend(number, legs)

    budget.try_to_run(extend_all())
    failed = (
        each for each in negotiation.failed if not negotiation.timetable.routes["stage"][each]
    )
    return Routing(negotiation.timetable, frozenset(cut_off), frozenset(failed))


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
