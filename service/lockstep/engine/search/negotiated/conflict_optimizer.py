"""The conflict optimizer: agents take turns to claim their cheapest route, and evict who is on it.

An evicted agent comes back heavier, and the place of the conflict costs more. When nobody
is left waiting, the routes are a plan. The prices are those of the PathFinder router (McMurchie
and Ebeling); the evictions are those of Crombez and others.

It proves most crowds' makespans. Evictions by rank take over only where its table does not fit.
"""

from collections.abc import Mapping
from typing import Annotated, NamedTuple

import numpy as np

from lockstep.engine.runtime.budget import SLICE, Budget, Work, slices
from lockstep.engine.runtime.kernels import inline, kernel
from lockstep.engine.runtime.kernels.arrays import I32
from lockstep.engine.runtime.kernels.records import Rows, one_row, record, rows_of
from lockstep.engine.runtime.kernels.vectors import TOP, WIDTH
from lockstep.engine.runtime.rng import random_below
from lockstep.engine.search.conflict_log import ConflictLog, log_conflict
from lockstep.engine.search.incumbent import Incumbent
from lockstep.engine.search.negotiated.prices import (
    MAX_AGENTS,
    NOBODY,
    Prices,
    add_history,
    hold,
    holder,
    new_prices,
    release,
)
from lockstep.engine.search.negotiated.time_expanded import (
    CostsToGo,
    cost_from,
    fill_costs,
    follow,
    new_costs_to_go,
    open_tube,
    open_windows,
)
from lockstep.engine.space.components import Instance
from lockstep.engine.space.grid import Route, offset, trimmed
from lockstep.engine.space.reverse_astar import lone_route, new_reverse_astar
from lockstep.engine.space.tiles import Tiles, survey
from lockstep.model.moves import WAIT

# Prices, in moves. Chosen by a search over crowded mazes and rooms.
_WEIGHT = 32
_WEIGHT_PER_EVICTION = 3
_HISTORY_PER_CONFLICT = 36
_MAX_EVICTIONS = 250  # past this, a few weights fill the bits of a price
_FAVOURED_EVICTIONS = 150  # a start that few others reach
_DETOUR = 8  # steps; wider searches cost more, and seldom differ

_LARGE_TILE_STEPS = 200_000  # from here on, it pays to search near a shortest route first
_LEEWAY = 12  # steps before and after that route's times
_MAX_TILE_STEPS = 5_000_000  # one search must stay a short slice
_MAX_HORIZON = 20_000  # and its costs within 16 bits
_COUNTS = record(head=np.int64, waiting=np.int64, claims=np.int64)


class _Line(NamedTuple):
    agents: I32
    """A ring of the agents that have no route."""
    evictions: I32
    counts: Annotated[Rows, rows_of(_COUNTS)]
    conflicts: ConflictLog


@kernel
def _is_large(tiles: Tiles, horizon: int) -> bool:
    return len(tiles.around) * horizon > _LARGE_TILE_STEPS


@kernel
def _evict(prices: Prices, line: _Line, agent: int, horizon: int) -> None:
    # If the others took the whole route at once, each eviction would cause more than one.
    release(prices, agent, horizon, prices.weights[agent] * 5 // 8)
    line.agents[(line.counts[0].head + line.counts[0].waiting) % len(line.agents)] = agent
    line.counts[0].waiting += 1


@inline
def _claim(prices: Prices, line: _Line, agent: int, horizon: int) -> int:
    """Hold the agent's new route. Returns how many agents that evicts."""
    cell = prices.starts[agent]
    evicted = 0
    for time in range(1, horizon + 1):
        before = cell
        cell += offset(prices.tiles.grid, prices.routes[agent, time - 1])
        oncoming = holder(prices, before, time)
        if oncoming != holder(prices, cell, time - 1):
            oncoming = NOBODY
        for rival in (oncoming, holder(prices, cell, time)):
            if rival != NOBODY:
                _evict(prices, line, rival, horizon)
                add_history(prices, cell, time, _HISTORY_PER_CONFLICT)
                log_conflict(line.conflicts, agent, rival, cell)
                line.evictions[rival] += 1
                evicted += 1
    hold(prices, agent, horizon, _WEIGHT + _WEIGHT_PER_EVICTION * line.evictions[agent])
    return evicted


@inline
def _search_near(prices: Prices, to_go: CostsToGo, agent: int, horizon: int) -> tuple[bool, int]:
    """Find a free route near the one in mind. Returns whether it did, and tiles filled."""
    moves = 0
    filled = 0
    leeway = _LEEWAY
    for move in prices.routes[agent, :horizon]:
        if move != WAIT:
            moves += 1
    while leeway < horizon // 2:
        filled += open_tube(prices, to_go, agent, horizon, leeway)
        fill_costs(prices, to_go, agent, horizon)
        if cost_from(prices.tiles, to_go, prices.starts[agent], 0) < moves + _WEIGHT:
            return True, filled
        leeway *= 4
    return False, filled


@kernel
def _serve(prices: Prices, to_go: CostsToGo, line: _Line, horizon: int) -> tuple[int, int, bool]:
    """Serve the line for a slice. Returns ticks, tiles filled, and whether prices are too high."""
    ticks = tile_steps = 0
    counts = line.counts[0]
    while counts.waiting and ticks < SLICE:
        agent = line.agents[counts.head]
        start = prices.starts[agent]
        evictions = line.evictions[agent]
        if prices.weights[agent]:
            release(prices, agent, horizon, 0)
        is_free = False
        filled = 0
        if _is_large(prices.tiles, horizon) and not evictions:
            is_free, filled = _search_near(prices, to_go, agent, horizon)
        if not is_free:
            detour = _DETOUR + evictions // 2
            ticks += survey(prices.tiles, agent, start, prices.goals[agent], detour)
            filled += open_windows(prices.tiles, to_go, agent, horizon, detour)
            fill_costs(prices, to_go, agent, horizon)
        ticks += (3 * filled + len(to_go.windows)) // 4
        tile_steps += filled
        if cost_from(prices.tiles, to_go, start, 0) == TOP or evictions > _MAX_EVICTIONS:
            return ticks, tile_steps, True
        # If all were eager, all would crowd into the first moments.
        follow(prices, to_go, agent, horizon, random_below(to_go.rng, 2) == 0)
        counts.head = (counts.head + 1) % len(line.agents)
        counts.waiting -= 1
        ticks += horizon * (6 + 2 * _claim(prices, line, agent, horizon))
        counts.claims += 1
    return ticks, tile_steps, False


def longest_horizon(instance: Instance, tiles: Tiles, budget: Budget) -> int:
    """The longest plan that a table could be made for."""
    if len(instance.agents) > MAX_AGENTS:
        return 0
    bytes_per_step = 3 * 2 * WIDTH * len(tiles.around) + 2 * len(instance.agents)
    affordable = budget.spare_bytes * 2 // 3 // bytes_per_step
    return min(_MAX_HORIZON, _MAX_TILE_STEPS // len(tiles.around), affordable) - 1


class ConflictOptimizer:
    def __init__(
        self,
        instance: Instance,
        tiles: Tiles,
        order: list[int],
        conflicts: ConflictLog,
        seed: int,
        budget: Budget,
    ) -> None:
        self.horizon = 0
        self._seed = seed
        self._random = np.random.default_rng(seed)
        self._instance = instance
        self._tiles = tiles
        self._order = order
        self._budget = budget
        ring, evictions = np.zeros((2, len(order)), np.int32)
        self._line = _Line(ring, evictions, one_row(_COUNTS), conflicts)
        self._make_tables(0)

    def _make_tables(self, horizon: int) -> None:
        self._prices = new_prices(self._instance, self._tiles, horizon, self._budget)
        self._to_go = new_costs_to_go(
            len(self._tiles.around), horizon + 1, self._seed, self._budget
        )

    @property
    def waiting(self) -> int:
        return int(self._line.counts["waiting"][0])

    @property
    def claims(self) -> int:
        return int(self._line.counts["claims"][0])

    def routes(self) -> dict[int, Route]:
        waiting = set(
            np.roll(self._line.agents, -self._line.counts["head"][0])[: self.waiting].tolist()
        )
        routes = self._prices.routes[:, : self.horizon]
        return {agent: route for agent, route in enumerate(routes) if agent not in waiting}

    def restart(
        self, horizon: int, routes: Mapping[int, Route], favoured: bool = False
    ) -> Work[None]:
        if horizon >= self._prices.span:
            self._make_tables(0)  # let go of the old tables first
            self._make_tables(horizon)
        self.horizon = horizon
        prices = self._prices
        line = self._line
        for table in (prices.tolls, prices.holders, self._to_go.costs):
            for part in slices(len(table), 8 * SLICE):
                table[part] = 0  # a new table takes its page faults here, in slices
                yield (part.stop - part.start) // 16
        prices.weights[:] = line.evictions[:] = 0
        waiting = []
        for agent in self._order:
            if agent not in routes or len(route := trimmed(routes[agent])) > horizon:
                waiting.append(agent)
                continue
            prices.routes[agent, : len(route)] = route
            prices.routes[agent, len(route) :] = 0
            line.evictions[agent] = evictions = _FAVOURED_EVICTIONS if favoured else 0
            hold(prices, agent, horizon, _WEIGHT + _WEIGHT_PER_EVICTION * evictions)
            yield 500 + horizon
        line.agents[: len(waiting)] = waiting
        line.counts["head"] = 0
        line.counts["waiting"] = len(waiting)
        yield from self._suggest_routes(waiting)

    def _suggest_routes(self, agents: list[int]) -> Work[None]:
        """Give each a shortest route to have in mind. They set off at odd times, to spread out."""
        if not _is_large(self._tiles, self.horizon):
            return
        instance = self._instance
        budget = self._budget
        routes = self._prices.routes
        reverse = new_reverse_astar(instance.grid, instance.size, budget)
        for agent in agents:
            start = int(instance.starts[agent])
            goal = int(instance.goals[agent])
            route = yield from lone_route(reverse, start, goal, budget)
            wait = self._random.integers(self.horizon - len(route) + 1)
            routes[agent] = 0
            routes[agent, wait : wait + len(route)] = route

    def lower(self, horizon: int) -> Work[None]:
        late = self._prices.routes[:, horizon : self.horizon].any(axis=1)
        for agent in np.flatnonzero(late).tolist():
            self._line.evictions[agent] += 1  # the route that it has in mind is of no more use
            _evict(self._prices, self._line, agent, self.horizon)
            yield 500 + self.horizon
        self.horizon = horizon

    def step(self) -> Work[None]:
        ticks, tile_steps, is_inflated = _serve(self._prices, self._to_go, self._line, self.horizon)
        self._budget.count(WIDTH * tile_steps)
        yield ticks
        if is_inflated:
            yield from self.restart(self.horizon, self.routes())

    def offer(self, best: Incumbent) -> Work[None]:
        routes = self._prices.routes[:, : self.horizon]
        steps = len(trimmed(routes.max(axis=0, initial=0)))
        plan = self._budget.zeros((len(routes), steps), np.uint8)
        plan[:] = routes[:, :steps]
        best.offer(plan, "negotiated")
        yield plan.size // 16
