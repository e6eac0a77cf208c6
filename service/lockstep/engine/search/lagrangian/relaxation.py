"""Each ghost's cheapest route under the multipliers, by the tiles of `time_expanded`.

It differs from `earliest_arrival` in having a price for each move, and in leaving out no route.
A cost is the delay and the prices. Sums that overflow stop at TOP, which only lowers the bound.
"""

import numpy as np

from lockstep.engine.runtime.budget import SLICE, Budget, OutOfMemory, Work, slices
from lockstep.engine.runtime.kernels import inline, kernel
from lockstep.engine.runtime.kernels import vectors as v
from lockstep.engine.runtime.kernels.arrays import I64, signed, unsigned
from lockstep.engine.runtime.kernels.vectors import TOP, WIDTH
from lockstep.engine.runtime.rng import random_below
from lockstep.engine.search.lagrangian import multipliers
from lockstep.engine.search.lagrangian.multipliers import (
    MOVES,
    ROW,
    UNIT,
    Multipliers,
    count_in,
    price_entry,
)
from lockstep.engine.search.negotiated.prices import aligned
from lockstep.engine.search.negotiated.time_expanded import (
    CostsToGo,
    activate,
    cost_from,
    new_costs_to_go,
    open_windows,
)
from lockstep.engine.space.components import Instance
from lockstep.engine.space.grid import can_move, offset
from lockstep.engine.space.tiles import Tiles, survey
from lockstep.model.moves import DOWN, LEFT, RIGHT, UP, WAIT

_SPARE_STEPS = 40  # after the longest distance, in which there are multipliers
_MOST_TILE_STEPS = 4_000_000  # one search cannot pause, so it must stay short
_MOST_FRESH = 1 << 15  # rules that a slice lists


@inline
def _price_rests(table: Multipliers, rests: I64, agent: int) -> None:
    """What it costs to arrive for good at each time."""
    total = 0
    for time in range(table.span - 1, table.distances[agent] - 1, -1):
        total += table.prices[price_entry(table, table.goals[agent], time, WAIT)]
        rests[time] = min(total + UNIT * (time - table.distances[agent]), TOP)


@inline
def _cost_as_before(table: Multipliers, rests: I64, agent: int) -> int:
    cell = table.starts[agent]
    cost = rests[table.arrivals[agent]]
    for time in range(table.arrivals[agent]):
        move = signed(table.routes[agent, time])
        cost += table.prices[price_entry(table, cell, time, move)]
        cell += offset(table.tiles.grid, move)
    return cost


@inline
def _fill_costs(
    table: Multipliers, to_go: CostsToGo, rests: I64, agent: int, deadline: int
) -> None:
    prices = table.prices
    around = table.tiles.around
    latest = to_go.latest
    windows = to_go.windows
    active = to_go.active
    goal = signed(table.tiles.spots[table.goals[agent]])
    count = 0
    for time in range(deadline, -1, -1):
        now = (time & 1) * len(windows)
        later = (~time & 1) * len(windows)
        count = activate(to_go, time, count)
        kept = 0
        for own in active[:count]:
            if time < windows[own].first:
                continue
            active[unsigned(kept)] = own
            kept += 1
            here = MOVES * (own * table.span + time)
            for line in range(0, MOVES, 2):
                v.prefetch(prices, here - 2 * MOVES + line)
            stay = v.load(latest, later + own)
            up = v.above(stay, v.load(latest, later + around[own, 0]))
            down = v.below(stay, v.load(latest, later + around[own, 1]))
            left = v.to_left(stay, v.load(latest, later + around[own, 2]))
            right = v.to_right(stay, v.load(latest, later + around[own, 3]))
            cost = v.add(stay, v.load(prices, here + WAIT))
            cost = v.least(cost, v.add(up, v.load(prices, here + UP)))
            cost = v.least(cost, v.add(down, v.load(prices, here + DOWN)))
            cost = v.least(cost, v.add(left, v.load(prices, here + LEFT)))
            cost = v.least(cost, v.add(right, v.load(prices, here + RIGHT)))
            cost = v.add(cost, v.load(table.tiles.walls, own))
            v.store(to_go.costs, windows[own].base + time, v.store(latest, now + own, cost))
        count = kept
        if time >= table.distances[agent] and rests[time] < latest[now * WIDTH + goal]:
            latest[now * WIDTH + goal] = rests[time]
            to_go.costs[(windows[goal >> 4].base + time) * WIDTH + (goal & 15)] = rests[time]


@inline
def _follow(table: Multipliers, to_go: CostsToGo, rests: I64, agent: int) -> None:
    grid = table.tiles.grid
    cell = table.starts[agent]
    cost = cost_from(table.tiles, to_go, cell, 0)
    time = 0
    while cell != table.goals[agent] or cost < rests[time]:
        first = random_below(to_go.rng, MOVES)
        for turn in range(first, first + MOVES):
            move = turn - MOVES if turn >= MOVES else turn
            if can_move(grid, cell, move):
                onward = cost_from(table.tiles, to_go, cell + offset(grid, move), time + 1)
                if onward + table.prices[price_entry(table, cell, time, move)] == cost:
                    cost = onward
                    break
        table.routes[agent, time] = move
        cell += offset(grid, move)
        time += 1
    for rest in range(time, table.arrivals[agent]):
        table.routes[agent, rest] = WAIT
    table.arrivals[agent] = time


@inline
def _reroute(table: Multipliers, to_go: CostsToGo, rests: I64, agent: int) -> tuple[int, int]:
    """Returns at most the cost of its cheapest route, and the ticks."""
    distance = table.distances[agent]
    has_route = table.arrivals[agent] >= 0
    ticks = 3 * table.span
    _price_rests(table, rests, agent)
    before = _cost_as_before(table, rests, agent) if has_route else 0
    if has_route and not before:
        return 0, ticks
    deadline = min(distance + min(before, TOP) // UNIT, table.span - 2)
    ticks += survey(
        table.tiles, agent, table.starts[agent], table.goals[agent], deadline - distance
    )
    ticks += 2 * open_windows(table.tiles, to_go, agent, deadline, deadline - distance)
    _fill_costs(table, to_go, rests, agent, deadline)
    cost = cost_from(table.tiles, to_go, table.starts[agent], 0)
    if cost < TOP and (cost < before or not has_route):
        end = deadline if has_route else table.span  # after the deadline it rests, as before
        if has_route:
            end = max(end, table.arrivals[agent])
            count_in(table, agent, end, -1)
        _follow(table, to_go, rests, agent)
        count_in(table, agent, end, 1)
    return min(cost, UNIT * (deadline + 1 - distance)), ticks + len(to_go.windows) // 2


@kernel
def _reroute_some(
    table: Multipliers, to_go: CostsToGo, rests: I64, agent: int
) -> tuple[int, int, int]:
    """Returns the next agent, the sum of the costs, and the ticks."""
    total = ticks = 0
    while agent < len(table.starts) and ticks < SLICE:
        cost, spent = _reroute(table, to_go, rests, agent)
        total += cost
        ticks += spent
        agent += 1
    return agent, total, ticks


class GhostRelaxation:
    def __init__(
        self, instance: Instance, tiles: Tiles, distances: list[int], budget: Budget
    ) -> None:
        span = max(distances) + _SPARE_STEPS
        tile_steps = len(tiles.around) * span
        if tile_steps > _MOST_TILE_STEPS:
            raise OutOfMemory
        self._table = Multipliers(
            tiles=tiles,
            span=span,
            prices=aligned(tile_steps * MOVES, budget),
            users=budget.zeros(tile_steps * WIDTH * ROW, np.uint8),
            starts=instance.starts,
            goals=instance.goals,
            distances=np.array(distances),
            routes=budget.zeros((len(distances), span), np.uint8),
            arrivals=np.full(len(distances), -1),
        )
        self._to_go = new_costs_to_go(len(tiles.around), span, 0, budget)
        self._rests = np.zeros(span, np.int64)

    def reroute_all(self) -> Work[int]:
        table = self._table
        total = UNIT * int(table.distances.sum())
        agent = 0
        while agent < len(table.starts):
            agent, cost, ticks = _reroute_some(table, self._to_go, self._rests, agent)
            total += cost
            yield ticks + 2_000
        return total

    def newly_broken(self) -> Work[I64]:
        table = self._table
        found = []
        for part in slices(len(table.starts), 1 + SLICE // (4 * table.span)):
            rules = np.empty(_MOST_FRESH, np.int64)
            found.append(
                rules[: multipliers.list_broken(table, part.start, part.stop, rules)].copy()
            )
            yield 3 * int(table.arrivals[part].sum())
        return np.concatenate(found)

    def users_of(self, rules: I64) -> I64:
        users = np.empty_like(rules)
        multipliers.count_users(self._table, rules, users)
        return users

    def charge(self, rules: I64, changes: I64) -> None:
        multipliers.charge(self._table, rules, changes)
