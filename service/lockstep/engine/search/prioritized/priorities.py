"""Prioritized planning: an agent that finds no free route is promoted, and evicts those below it.

This is coarser than negotiated congestion, but it needs no table of (cell, time).
"""

from collections.abc import Mapping

from lockstep.engine.runtime.budget import Work
from lockstep.engine.search.conflict_log import ConflictLog
from lockstep.engine.search.incumbent import Incumbent
from lockstep.engine.search.prioritized.line import Line
from lockstep.engine.search.prioritized.router import Router
from lockstep.engine.space.grid import Route, trimmed

_PATIENCE = 100_000  # ticks; past them, a promotion is the quicker way to a route
_PATIENCE_PER_STEP = 200  # several times what a free step costs
_FAVOURED_RANK = 3


def farthest_first(distances: list[int]) -> list[int]:
    return sorted(range(len(distances)), key=lambda agent: -distances[agent])


class PrioritizedPlanner(Line):
    def __init__(self, router: Router, order: list[int], conflicts: ConflictLog) -> None:
        super().__init__(router, order, conflicts)
        self.wasted_ticks = 0
        self._router = router

    def restart(
        self, horizon: int, routes: Mapping[int, Route], favoured: bool = False
    ) -> Work[None]:
        router = self._router
        for agent in list(router.routes):
            if routes.get(agent) is not router.routes[agent]:
                yield from router.cancel(agent)
        router.search.ranks[:] = 0
        for agent, route in routes.items():
            if favoured:
                router.search.ranks[agent] = _FAVOURED_RANK
            if agent not in router.routes:
                yield from router.book(agent, trimmed(route))
        yield from self.lower(horizon)

    def step(self) -> Work[None]:
        """Route the first agent in line, or promote it."""
        router = self._router
        agent = self._line[0]
        ranks = router.search.ranks
        patience = _PATIENCE + _PATIENCE_PER_STEP * router.distances[agent]
        self.claims += 1
        route = yield from router.find(agent, self.horizon, patience)
        if route is None:
            self.wasted_ticks += patience
            ranks[agent] += 1
            rank = int(ranks[agent])
            route = yield from router.find(agent, self.horizon, patience * rank, rank)
        if route is not None:
            yield from self._claim(agent, route)

    def offer(self, best: Incumbent) -> Work[None]:
        return self._router.offer(best, "prioritized")
