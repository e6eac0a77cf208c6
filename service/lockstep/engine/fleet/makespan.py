"""Making a fleet's plan shorter: the horizon search, begun anew from each annealing run."""

from contextlib import suppress
from itertools import count

from lockstep.engine.runtime.budget import OutOfMemory, Work
from lockstep.engine.search.horizon_search import HorizonSearch
from lockstep.engine.search.incumbent import Incumbent
from lockstep.engine.search.negotiated.fleet_annealing import anneal, can_anneal
from lockstep.engine.search.negotiated.fleet_optimizer import FleetOptimizer
from lockstep.engine.search.prioritized.fleet_router import FleetRouter
from lockstep.engine.space.fleet import Fleet
from lockstep.engine.space.grid import Route

_ROUNDS = 8  # more seldom leave fewer conflicts, and only those matter here


def lower_makespan(
    router: FleetRouter[Fleet], planner: FleetOptimizer, seed: int, best: Incumbent
) -> Work[None]:
    """Every robot must have a route."""
    robots = len(router.routes)
    routes = planner.routes()
    for attempt in count(1):  # a knot that it cannot undo seldom forms twice, so begin anew
        yield from HorizonSearch(robots, best, _no_proof).descend(
            planner, routes, most_stalls=attempt
        )
        routes = {}
        if can_anneal(router.fleet, best.bound):
            with suppress(OutOfMemory):
                annealed = yield from _annealed(router, best.bound, seed + attempt)
                yield from planner.adopt(annealed, best.bound)
                routes = planner.routes()


def _annealed(router: FleetRouter[Fleet], horizon: int, seed: int) -> Work[dict[int, Route]]:
    routes = {number: route for number, route in router.routes.items() if len(route) <= horizon}
    for number in sorted(set(range(len(router.distances))) - routes.keys()):
        route = yield from router.lone_route(number)
        assert route is not None
        routes[number] = route
    return (yield from anneal(router.fleet, routes, horizon, _ROUNDS, seed))


def _no_proof() -> Work[dict[int, Route]]:
    yield 0
    return {}
