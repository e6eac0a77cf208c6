"""Takes wasted motion out of a plan, one agent at a time. The plan stays legal and no longer."""

import numpy as np

from lockstep.budget import Budget, Work
from lockstep.ghost.floor import Route
from lockstep.ghost.regions import Region
from lockstep.ghost.routing.router import Router, route_in

_PASSES = 3
_PATIENCE = 100_000
_PATIENCE_PER_STEP = 100


def tidy(region: Region, budget: Budget) -> Work[None]:
    plan = region.plan
    assert plan is not None
    if len(plan) == 1:
        return
    router = Router(region, budget)
    for agent in range(len(plan)):
        yield from router.book(agent, route_in(plan, agent))
    for _ in range(_PASSES):
        improved = False
        for agent in range(len(plan)):
            improved |= yield from _improve(router, agent, plan.shape[1])
        if not improved:
            break
        region.plan = yield from router.plan()


def _improve(router: Router, agent: int, deadline: int) -> Work[bool]:
    distance = yield from router.distance(agent)
    if len(router.routes[agent]) == distance:
        return False
    old = yield from router.cancel(agent)
    patience = _PATIENCE + _PATIENCE_PER_STEP * distance
    new = yield from router.find(agent, distance, patience)
    if new is None:
        new = yield from router.find(agent, deadline, patience)
    best = old if new is None else min(old, new, key=_waste)
    yield from router.book(agent, best)
    return best is not old


def _waste(route: Route) -> tuple[int, int]:
    return int(np.count_nonzero(route)), len(route)
