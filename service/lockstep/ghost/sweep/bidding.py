"""Negotiation by price: agents take turns to claim their cheapest route, and evict who is on it.

An evicted agent comes back heavier, and the place that was fought over stays dearer. When nobody
is left waiting, the routes are a plan. The prices are those of the PathFinder router (McMurchie
and Ebeling); the evictions are those of the conflict optimizer (Crombez and others).
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from lockstep.budget import SLICE, Budget, Work, slices
from lockstep.ghost.fights import Fights, record
from lockstep.ghost.floor import Plan, Route, offset, trimmed
from lockstep.ghost.regions import Region
from lockstep.ghost.sweep.cheapest import Sweep, cost_from, follow, new_sweep, sweep_back
from lockstep.ghost.sweep.tiles import Tiles, is_surveyed, survey
from lockstep.ghost.sweep.traffic import (
    MAX_AGENTS,
    NOBODY,
    Traffic,
    hold,
    holder,
    new_traffic,
    release,
    remember_fight,
)
from lockstep.kernels import I32, I64, inline, kernel
from lockstep.kernels.lanes import LANES, TOP
from lockstep.kernels.random import random_below

# Prices, in moves. Chosen by a search over crowded mazes and rooms.
_WEIGHT = 64
_WEIGHT_PER_EVICTION = 4
_HISTORY_PER_FIGHT = 24
_MAX_EVICTIONS = 250
_FIRM_EVICTIONS = 150
_DETOUR = 16

_MAX_TILE_STEPS = 5_000_000  # one sweep must stay a short slice
_MAX_HORIZON = 20_000  # and its costs within 16 bits
_HEAD, _WAITING, _CLAIMS = range(3)


class _Line(NamedTuple):
    agents: I32
    """A ring of the agents that have no route."""
    evictions: I32
    state: I64
    fights: Fights


@kernel
def _evict(traffic: Traffic, line: _Line, agent: int, horizon: int) -> None:
    # If the others took the whole route at once, each eviction would cause more than one.
    release(traffic, agent, horizon, traffic.weights[agent] * 3 // 4)
    line.agents[(line.state[_HEAD] + line.state[_WAITING]) % len(line.agents)] = agent
    line.state[_WAITING] += 1


@inline
def _claim(traffic: Traffic, line: _Line, agent: int, horizon: int) -> int:
    """Hold the agent's new route. Returns how many agents that evicts."""
    cell, evicted = traffic.starts[agent], 0
    for time in range(1, horizon + 1):
        before, cell = cell, cell + offset(traffic.tiles.floor, traffic.routes[agent, time - 1])
        oncoming = holder(traffic, before, time)
        if oncoming != holder(traffic, cell, time - 1):
            oncoming = NOBODY
        for rival in (oncoming, holder(traffic, cell, time)):
            if rival != NOBODY:
                _evict(traffic, line, rival, horizon)
                remember_fight(traffic, cell, time, _HISTORY_PER_FIGHT)
                record(line.fights, agent, rival, cell)
                line.evictions[rival] += 1
                evicted += 1
    hold(traffic, agent, horizon, _WEIGHT + _WEIGHT_PER_EVICTION * line.evictions[agent])
    return evicted


@kernel
def _serve(traffic: Traffic, sweep: Sweep, line: _Line, horizon: int) -> tuple[int, bool]:
    """Serve the line for a slice. Returns the ticks spent, and whether prices are too high."""
    ticks, state = 0, line.state
    while state[_WAITING] and ticks < SLICE:
        agent = line.agents[state[_HEAD]]
        start, evictions = traffic.starts[agent], line.evictions[agent]
        if not is_surveyed(traffic.tiles, agent):
            ticks += survey(traffic.tiles, agent, start, traffic.goals[agent])
        if traffic.weights[agent]:
            release(traffic, agent, horizon, 0)
        ticks += sweep_back(traffic, sweep, agent, horizon, _DETOUR + evictions)
        if cost_from(traffic, sweep, start, 0) == TOP or evictions > _MAX_EVICTIONS:
            return ticks, True
        # If all were eager, all would crowd into the first moments.
        follow(traffic, sweep, agent, horizon, random_below(sweep.dice, 2) == 0)
        state[_HEAD], state[_WAITING] = (state[_HEAD] + 1) % len(line.agents), state[_WAITING] - 1
        ticks += horizon * (6 + 2 * _claim(traffic, line, agent, horizon))
        state[_CLAIMS] += 1
    return ticks, False


def longest_horizon(region: Region, tiles: Tiles, budget: Budget) -> int:
    """The longest plan that a table could be made for."""
    if len(region.agents) > MAX_AGENTS:
        return 0
    bytes_per_step = 3 * 2 * LANES * len(tiles.around) + 2 * len(region.agents)
    affordable = budget.spare_bytes * 2 // 3 // bytes_per_step
    return min(_MAX_HORIZON, _MAX_TILE_STEPS // len(tiles.around), affordable) - 1


class Bidding:
    name = "negotiated"

    def __init__(
        self, region: Region, tiles: Tiles, order: list[int], fights: Fights, budget: Budget
    ) -> None:
        self.horizon = 0
        self._region, self._tiles, self._order, self._budget = region, tiles, order, budget
        ring, evictions = np.zeros((2, len(order)), np.int32)
        self._line = _Line(ring, evictions, np.zeros(3, np.int64), fights)
        self._make_tables(0)

    def _make_tables(self, horizon: int) -> None:
        self._traffic = new_traffic(self._region, self._tiles, horizon, self._budget)
        self._sweep = new_sweep(self._traffic, self._budget)

    @property
    def waiting(self) -> int:
        return int(self._line.state[_WAITING])

    @property
    def claims(self) -> int:
        return int(self._line.state[_CLAIMS])

    def routes(self) -> dict[int, Route]:
        waiting = set(np.roll(self._line.agents, -self._line.state[_HEAD])[: self.waiting].tolist())
        routes = self._traffic.routes[:, : self.horizon]
        return {agent: route for agent, route in enumerate(routes) if agent not in waiting}

    def restart(self, horizon: int, routes: Mapping[int, Route], firm: bool = False) -> Work[None]:
        if horizon >= self._traffic.span:
            self._make_tables(0)  # let go of the old tables first
            self._make_tables(horizon)
        self.horizon, traffic, line = horizon, self._traffic, self._line
        for table in (traffic.tolls, traffic.holders, self._sweep.costs):
            for part in slices(len(table), 8 * SLICE):
                table[part] = 0  # a new table takes its page faults here, in slices
                yield (part.stop - part.start) // 16
        traffic.weights[:] = line.evictions[:] = 0
        waiting = []
        for agent in self._order:
            if agent not in routes or len(route := trimmed(routes[agent])) > horizon:
                waiting.append(agent)
                continue
            traffic.routes[agent, : len(route)], traffic.routes[agent, len(route) :] = route, 0
            line.evictions[agent] = evictions = _FIRM_EVICTIONS * firm
            hold(traffic, agent, horizon, _WEIGHT + _WEIGHT_PER_EVICTION * evictions)
            yield 500 + horizon
        line.agents[: len(waiting)] = waiting
        line.state[_HEAD], line.state[_WAITING] = 0, len(waiting)

    def lower(self, horizon: int) -> Work[None]:
        late = self._traffic.routes[:, horizon : self.horizon].any(axis=1)
        for agent in np.flatnonzero(late).tolist():
            _evict(self._traffic, self._line, agent, self.horizon)
            yield 500 + self.horizon
        self.horizon = horizon

    def step(self) -> Work[None]:
        claims = self.claims
        ticks, is_inflated = _serve(self._traffic, self._sweep, self._line, self.horizon)
        self._region.tally.expanded += self.claims - claims
        yield ticks
        if is_inflated:
            yield from self.restart(self.horizon, self.routes())

    def plan(self) -> Work[Plan]:
        routes = self._traffic.routes[:, : self.horizon]
        steps = len(trimmed(routes.max(axis=0, initial=0)))
        plan = self._budget.zeros((len(routes), steps), np.uint8)
        plan[:] = routes[:, :steps]
        yield plan.size // 16
        return plan
