"""The route that costs one agent least in delay and congestion together.

As in `time_expanded`, but the agent may stop paying for time at any moment, by resting on its goal.
"""

from typing import NamedTuple

from lockstep.engine.runtime.kernels import inline, kernel
from lockstep.engine.runtime.kernels import vectors as v
from lockstep.engine.runtime.kernels.arrays import I64, signed, unsigned
from lockstep.engine.runtime.kernels.vectors import TOP, WIDTH
from lockstep.engine.runtime.rng import random_below
from lockstep.engine.search.negotiated.congestion import (
    COUNT_SHIFT,
    ENTERED_BY,
    MOVE_BITS,
    STEP,
    Congestion,
    place,
)
from lockstep.engine.search.negotiated.time_expanded import (
    CostsToGo,
    activate,
    cost_from,
    open_windows,
)
from lockstep.engine.space.grid import OPPOSITE, can_move, offset
from lockstep.engine.space.tiles import survey
from lockstep.model.moves import DOWN, LEFT, RIGHT, UP, WAIT

_AHEAD = 3  # moments: fetching prices this early saves a third of the time on a large map


class Limits(NamedTuple):
    slack: int
    """The most steps of delay."""
    detour: int
    price: int
    """Of a conflict. TOP forbids them."""
    history: int
    """A mask: TOP to pay for past conflicts, or 0."""


@inline
def _price_rests(congestion: Congestion, rests: I64, agent: int, price: int, history: int) -> None:
    """What it costs to arrive for good at each time."""
    goal = signed(congestion.tiles.spots[congestion.goals[agent]])
    total = 0
    for time in range(congestion.span - 1, congestion.distances[agent] - 1, -1):
        here = place(congestion.span, goal, time)
        total += price * (congestion.table[here] >> COUNT_SHIFT)
        total += congestion.table[here + WIDTH] & history
        rests[time] = min(total + STEP * (time - congestion.distances[agent]), TOP)


@inline
def _fill_costs(
    congestion: Congestion,
    to_go: CostsToGo,
    rests: I64,
    agent: int,
    deadline: int,
    limits: Limits,
) -> None:
    price = limits.price
    history = limits.history
    tiles = congestion.tiles
    table = congestion.table
    latest = to_go.latest
    windows = to_go.windows
    goal = signed(tiles.spots[congestion.goals[agent]])
    count = 0
    prices = v.splat(price)
    active = to_go.active
    costs = to_go.costs
    walls = tiles.walls
    around = tiles.around
    span = congestion.span
    most_rivals = v.splat(TOP // price)  # so that their prices fit 16 bits
    for time in range(deadline, -1, -1):
        now = (time & 1) * len(windows)
        later = (~time & 1) * len(windows)
        count = activate(to_go, time, count)
        tile = to_go.opening[max(time - _AHEAD, 0)]
        while tile:  # most windows are short, so their first moments need fetching too
            for moment in range(time - _AHEAD - 2, time - _AHEAD + 2):
                v.prefetch(table, 2 * (tile * span + moment))
            tile = windows[tile].next
        kept = 0
        for own in active[:count]:
            if time < windows[own].first:
                continue
            active[unsigned(kept)] = own
            kept += 1
            here = 2 * (own * span + time)
            v.prefetch(table, here - 6)
            v.prefetch(costs, windows[own].base + time - 4)
            # Whoever enters this cell next would swap with an agent that leaves the way it comes.
            came = v.load(table, here + 2)
            stay = v.load(latest, later + own)
            up = v.above(stay, v.load(latest, later + around[own, 0]))
            down = v.below(stay, v.load(latest, later + around[own, 1]))
            left = v.to_left(stay, v.load(latest, later + around[own, 2]))
            right = v.to_right(stay, v.load(latest, later + around[own, 3]))
            up = v.add(up, v.where_any(came, v.splat(ENTERED_BY[DOWN]), prices))
            down = v.add(down, v.where_any(came, v.splat(ENTERED_BY[UP]), prices))
            left = v.add(left, v.where_any(came, v.splat(ENTERED_BY[RIGHT]), prices))
            right = v.add(right, v.where_any(came, v.splat(ENTERED_BY[LEFT]), prices))
            moving = v.add(v.least(v.least(up, down), v.least(left, right)), v.splat(1))
            rivals = v.shifted_down(v.load(table, here), v.splat(COUNT_SHIFT))
            toll = v.times(v.least(rivals, most_rivals), prices)
            toll = v.add(toll, v.masked(v.load(table, here + 1), v.splat(history)))
            cost = v.add(v.least(stay, moving), v.add(toll, v.load(walls, own)))
            v.store(costs, windows[own].base + time, v.store(latest, now + own, cost))
        count = kept
        if time >= congestion.distances[agent] and rests[time] < latest[now * WIDTH + goal]:
            latest[now * WIDTH + goal] = rests[time]
            costs[(windows[goal >> 4].base + time) * WIDTH + (goal & 15)] = rests[time]


@inline
def _follow(congestion: Congestion, to_go: CostsToGo, rests: I64, agent: int, price: int) -> None:
    tiles = congestion.tiles
    route = congestion.routes[agent]
    span = congestion.span
    cell = congestion.starts[agent]
    time = 0
    best = WAIT
    cost = cost_from(tiles, to_go, cell, 0)
    while cell != congestion.goals[agent] or cost < rests[time]:
        route[time] = tiles.spots[cell] << MOVE_BITS | best
        time += 1
        came = congestion.table[place(span, signed(tiles.spots[cell]), time)]
        cheapest = TOP
        first = random_below(to_go.rng, 5)
        for turn in range(first, first + 5):
            move = turn - 5 if turn >= 5 else turn
            if can_move(tiles.grid, cell, move):
                onward = cost_from(tiles, to_go, cell + offset(tiles.grid, move), time)
                toll = 0 if move == WAIT else 1
                if came & ENTERED_BY[OPPOSITE[move]]:
                    toll += price
                if onward + toll < cheapest:
                    best = move
                    cheapest = onward + toll
                    cost = onward
        cell += offset(tiles.grid, best)
    congestion.arrivals[agent] = time
    for rest in range(time, span):
        route[rest] = tiles.spots[cell] << MOVE_BITS | (best if rest == time else WAIT)


@kernel
def reroute(
    congestion: Congestion, to_go: CostsToGo, rests: I64, agent: int, limits: Limits
) -> tuple[bool, int]:
    """Give an agent that is counted out its cheapest route. Returns whether there is one within
    the limits, and the tiles filled."""
    tiles = congestion.tiles
    start = congestion.starts[agent]
    detour = min(limits.slack, limits.detour)
    filled = survey(tiles, agent, start, congestion.goals[agent], max(detour, 0))
    deadline = min(congestion.distances[agent] + limits.slack, congestion.span - 2)
    filled += open_windows(tiles, to_go, agent, deadline, detour)
    _price_rests(congestion, rests, agent, limits.price, limits.history)
    _fill_costs(congestion, to_go, rests, agent, deadline, limits)
    if cost_from(tiles, to_go, start, 0) == TOP:
        return False, filled
    _follow(congestion, to_go, rests, agent, limits.price)
    return True, filled
