"""One call, as a row of steps. Each takes values and returns new ones."""

from typing import NamedTuple

from lockstep.engine.dispatch.batteries import energies_of, flat_robots
from lockstep.engine.dispatch.blame import Blame, blames_of, with_long_doorways
from lockstep.engine.dispatch.charging import with_charging
from lockstep.engine.dispatch.courses import courses_of
from lockstep.engine.dispatch.forecasts import forecasts_of
from lockstep.engine.dispatch.goals import own_goals
from lockstep.engine.dispatch.itineraries import itineraries_of
from lockstep.engine.dispatch.jams import unjammed
from lockstep.engine.dispatch.orders import with_orders
from lockstep.engine.dispatch.parking import with_parking
from lockstep.engine.dispatch.permits import asks_inside, asks_of, gates_of, with_permit_waits
from lockstep.engine.dispatch.releases import releases_of
from lockstep.engine.dispatch.remembering import with_memos
from lockstep.engine.dispatch.replies import is_given, released_robots
from lockstep.engine.dispatch.routing import completed, improved, remembered
from lockstep.engine.dispatch.scene import scene_of
from lockstep.engine.dispatch.standstills import Standstills
from lockstep.engine.dispatch.teams import undoable_orders
from lockstep.engine.runtime.budget import Budget
from lockstep.engine.space.site.site import Site
from lockstep.model.dispatches import DispatchCall, Forecast, SiteStop, Vehicle

# Each step's share of the time that is left when it begins. Improving gets all the rest.
_SMALL_SHARE, _ASSIGNING, _ROUTING, _UNJAMMING = 0.25, 0.4, 0.7, 0.6
_LEAST = 0.008  # seconds for each step; with less, a large fleet would never get a route
_LEAST_PER_ORDER = 4e-6
# A large fleet has no time left once it has been read, so it gets some for each robot.
_ROUTING_PER_ROBOT, _IMPROVING_PER_ROBOT = 25e-6, 12e-6
_FORECASTING = 0.001  # seconds


class Outcome(NamedTuple):
    robots: list[Vehicle]
    routes: list[Forecast]
    given: set[int]
    """The orders."""
    undoable: dict[int, bool]
    """The orders that no robot seems able to do, each with whether only batteries forbid it."""
    standstills: Standstills | None
    flat: set[int]
    blames: dict[int, Blame]
    next_stops: dict[int, SiteStop]
    """Of the robots that have work and are blamed."""


def plan_call(call: DispatchCall, site: Site, budget: Budget) -> Outcome:
    for_orders = _LEAST + _LEAST_PER_ORDER * len(call.orders)
    for_routes = max(2 * _LEAST, _ROUTING_PER_ROBOT * len(call.robots))
    scene = scene_of(call, site)

    goals = own_goals(call)
    energies = energies_of(scene, goals, budget.share(_SMALL_SHARE, _LEAST))
    goals = with_orders(scene, goals, energies, budget.share(_ASSIGNING, for_orders))
    goals = with_charging(scene, goals, energies, budget.share(_SMALL_SHARE, _LEAST))
    goals = with_parking(scene, goals, budget.share(_SMALL_SHARE, _LEAST))

    plans = with_permit_waits(scene, itineraries_of(scene, goals))
    before = remembered(scene, plans, budget)
    for_improving = budget.share(1, _IMPROVING_PER_ROBOT * len(call.robots))
    routing = completed(scene, plans, before, budget.share(_ROUTING, for_routes))
    routing = unjammed(scene, plans, before, routing, budget.share(_UNJAMMING, _LEAST))
    flat = flat_robots(scene, goals, energies)
    blames = blames_of(scene, plans, routing, budget.share(_SMALL_SHARE, _LEAST))
    undoable = undoable_orders(
        scene, goals, energies, blames, flat, budget.share(_SMALL_SHARE, for_orders)
    )
    timetable = improved(scene, plans, routing.timetable, for_improving)

    gates = gates_of(scene, plans, timetable)
    releases = releases_of(scene, plans, timetable, gates)
    blames = with_long_doorways(blames, releases)
    courses = courses_of(scene, goals, plans, timetable, releases, budget.extended(_FORECASTING))
    robots = released_robots(scene, goals, courses, releases)
    asks = asks_of(scene, robots, gates, releases, blames)
    return Outcome(
        robots=with_memos(scene, robots, goals, asks, blames, timetable, releases),
        routes=forecasts_of(scene, robots, goals, courses, asks, blames, releases),
        given={
            goal.order
            for goal, robot in zip(goals, robots, strict=True)
            if goal.order is not None and is_given(goal, robot)
        },
        undoable=undoable,
        standstills=scene.standstills,
        flat=flat,
        blames=blames,
        next_stops={
            number: stop
            for number in blames
            if goals[number].has_work and (stop := plans.next_stop_of(number))
        },
    )


def unprepared(call: DispatchCall) -> Outcome:
    """While the site is being made, nothing is released, and no permit in use is given up."""
    routes = [
        Forecast(
            id=robot.id,
            nodes=[],
            seconds=[],
            waiting="time" if not robot.released and (robot.stops or call.orders) else None,
            asks=asks_inside(call.layout, robot) or None,
        )
        for robot in call.robots
    ]
    return Outcome(
        robots=list(call.robots),
        routes=routes,
        given=set(),
        undoable={},
        standstills=None,
        flat=set(),
        blames={},
        next_stops={},
    )
