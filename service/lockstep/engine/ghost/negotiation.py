"""Negotiates for shorter and shorter plans: by price while its table fits, and then by rank."""

from collections.abc import Mapping
from contextlib import suppress
from functools import partial

from lockstep.engine.runtime.budget import Budget, OutOfMemory, Work
from lockstep.engine.search.bounds.prover import Prover
from lockstep.engine.search.conflict_log import new_conflict_log
from lockstep.engine.search.horizon_search import HorizonSearch
from lockstep.engine.search.incumbent import Incumbent
from lockstep.engine.search.negotiated.conflict_optimizer import ConflictOptimizer, longest_horizon
from lockstep.engine.search.prioritized.priorities import PrioritizedPlanner, farthest_first
from lockstep.engine.search.prioritized.router import Router
from lockstep.engine.space.components import Instance
from lockstep.engine.space.grid import Route
from lockstep.engine.space.tiles import MAX_CELLS, Tiles, tiles_of


class Negotiation:
    def __init__(
        self, instance: Instance, distances: list[int], best: Incumbent, budget: Budget
    ) -> None:
        self._instance = instance
        self._distances = distances
        self._budget = budget
        self._order = farthest_first(distances)
        self._conflicts = new_conflict_log()
        prover = Prover(instance, distances, best, budget)
        self._horizons = HorizonSearch(
            len(distances), best, partial(prover.raise_bound, self._conflicts)
        )
        self.tiles: Tiles | None = None

    def run(self, routes: Mapping[int, Route], seed: int) -> Work[None]:
        """Go on from routes that do not collide."""
        if len(self._instance.grid.exits) <= MAX_CELLS:
            with suppress(OutOfMemory):
                yield from self._by_price(routes, seed)
        self.tiles = None  # their memory is of more use now
        router = Router(self._instance, self._distances, self._budget)
        yield from self._horizons.descend(
            PrioritizedPlanner(router, self._order, self._conflicts), routes
        )

    def _by_price(self, routes: Mapping[int, Route], seed: int) -> Work[None]:
        instance = self._instance
        budget = self._budget
        tiles = self.tiles = yield from tiles_of(instance, self._distances, budget)
        ceiling = longest_horizon(instance, tiles, budget)
        optimizer = ConflictOptimizer(instance, tiles, self._order, self._conflicts, seed, budget)
        yield from self._horizons.descend(optimizer, routes, ceiling)
