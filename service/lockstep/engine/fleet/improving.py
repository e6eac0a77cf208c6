"""Makes a fleet's first plan cheaper, or shorter. Every robot must have a route."""

from itertools import count

from lockstep.engine.runtime.budget import Work
from lockstep.engine.search.conflict_log import ConflictLog
from lockstep.engine.search.horizon_search import HorizonSearch
from lockstep.engine.search.incumbent import Incumbent
from lockstep.engine.search.lns.ejection_chains import EjectionChains
from lockstep.engine.search.negotiated.fleet_optimizer import FleetOptimizer
from lockstep.engine.search.prioritized.fleet_router import FleetRouter
from lockstep.engine.space.fleet import Fleet
from lockstep.engine.space.grid import Route

_FIRST_CYCLE = 10_000_000  # ticks; a small fleet is settled by then
_GROWTH = 3  # of each cycle of heating and cooling


def lower_sum_of_costs(
    router: FleetRouter[Fleet], conflicts: ConflictLog, seed: int, best: Incumbent
) -> Work[None]:
    chains = EjectionChains(router, conflicts, seed)
    ticks = _FIRST_CYCLE
    while not best.settled:
        yield from chains.run(best, ticks)
        yield 0  # a cycle in which no robot is delayed does no work
        ticks *= _GROWTH


def lower_makespan(planner: FleetOptimizer, best: Incumbent) -> Work[None]:
    """A knot that negotiation cannot undo seldom forms twice, so it begins anew now and then."""
    routes = planner.routes()
    robots = len(routes)
    for attempt in count(1):
        search = HorizonSearch(robots, best, _no_proof)
        yield from search.descend(planner, routes, most_stalls=attempt)
        routes = {}


def _no_proof() -> Work[dict[int, Route]]:
    yield 0
    return {}
