"""Routes each agent of a plan again, to arrive sooner. This needs no table of (cell, time)."""

from lockstep.engine.runtime.budget import Work
from lockstep.engine.runtime.scheduler import at_most, metered
from lockstep.engine.search.incumbent import Incumbent
from lockstep.engine.search.prioritized.router import Router
from lockstep.engine.space.grid import Route, trimmed

_PATIENCE = 10_000  # ticks: a better route is either found soon, or not at all
_PATIENCE_PER_STEP = 40  # about twice what a free step costs


def replan_each(router: Router, best: Incumbent, ticks: int) -> Work[None]:
    """Improve the best plan with an empty router, while ticks are left and it gains."""
    assert best.plan is not None
    routes = dict(enumerate(map(trimmed, best.plan)))
    for agent, route in routes.items():
        yield from router.book(agent, route)
    gains: int | None = 1
    while gains and ticks > 0:
        gains, spent = yield from metered(at_most(ticks, _improve_all(router, routes)))
        best.offer((yield from router.plan_of(routes)))
        ticks -= spent


def _improve_all(router: Router, routes: dict[int, Route]) -> Work[int]:
    """`routes` is a plan at every moment, so this can be broken off anywhere."""
    gains = 0
    delays = [len(route) - router.distances[agent] for agent, route in routes.items()]
    for agent in sorted(filter(delays.__getitem__, routes), key=lambda agent: -delays[agent]):
        patience = _PATIENCE + _PATIENCE_PER_STEP * router.distances[agent]
        new = yield from router.find(agent, router.distances[agent], patience)
        if new is None:
            new = yield from router.find(agent, len(routes[agent]) - 1, patience)
        if new is not None:
            routes[agent] = new
            gains += 1
            yield from router.cancel(agent)
            yield from router.book(agent, new)
    return gains
