"""Takes wasted motion out of a plan, one agent at a time. The plan stays legal and no longer."""

import numpy as np

from lockstep.budget import Work
from lockstep.ghost.floor import Route, trimmed
from lockstep.ghost.routing.router import Router
from lockstep.turns import at_most

_PASSES = 3
_PATIENCE = 10_000
_PATIENCE_PER_STEP = 40


def tidy(router: Router, ticks_per_pass: int = 60_000_000) -> Work[None]:
    """Improve the region's plan. The router must hold either that plan, or nothing."""
    region = router.region
    assert region.plan is not None
    if not router.routes:
        for agent, route in enumerate(region.plan):
            yield from router.book(agent, trimmed(route))
    router.search.ranks[:] = 0
    routes = dict(router.routes)
    for _ in range(_PASSES):
        gains = yield from at_most(
            ticks_per_pass, _improve_all(router, routes, region.plan.shape[1])
        )
        if gains != 0:
            region.plan = yield from router.plan_of(routes)
        if gains is None or gains <= len(routes) // 20:
            break


def _improve_all(router: Router, routes: dict[int, Route], deadline: int) -> Work[int]:
    """`routes` is a plan at every moment, so this can be broken off anywhere."""
    gains = 0
    for agent in range(len(routes)):
        distance = yield from router.distance(agent)
        if len(routes[agent]) == distance:
            continue
        patience = _PATIENCE + _PATIENCE_PER_STEP * distance
        new = yield from router.find(agent, distance, patience)
        if new is None and _waste(routes[agent])[0] > distance + distance // 32:
            new = yield from router.find(agent, deadline, patience)
        if new is not None and _waste(new) < _waste(routes[agent]):
            routes[agent], gains = new, gains + 1
            yield from router.cancel(agent)
            yield from router.book(agent, new)
    return gains


def _waste(route: Route) -> tuple[int, int]:
    return int(np.count_nonzero(route)), len(route)
