"""The cheapest route for one agent: one for each move, plus the price of each place it takes.

A sweep goes back in time from the horizon and works out the cost to go from every place, a tile
at a time. That is about a hundred times quicker per place than a priority queue would be.
"""

from typing import NamedTuple

import numpy as np

from lockstep.budget import Budget
from lockstep.ghost.floor import DOWN, LEFT, OPPOSITE, RIGHT, UP, WAIT, can_move, offset
from lockstep.ghost.sweep.tiles import DETOUR, FROM_START, TO_GOAL
from lockstep.ghost.sweep.traffic import MOVE_BITS, MOVE_MASK, Traffic, aligned, entry
from lockstep.kernels import I32, U16, U32, U64, I32Table, inline, kernel, signed, unsigned
from lockstep.kernels.lanes import (
    LANES,
    TOP,
    above,
    add,
    below,
    least,
    load,
    masked,
    prefetch,
    shifted_down,
    splat,
    store,
    to_left,
    to_right,
    where_equal,
)
from lockstep.kernels.random import random_below

_FIRST, _LAST, _BASE, _NEXT = range(4)


class Sweep(NamedTuple):
    windows: I32Table
    """Per tile: the span of time that matters, where its costs lie, and the next tile to open."""
    opening: I32
    """Per moment, the first of the tiles whose window ends there."""
    active: U32
    costs: U16
    latest: U16
    """(2, tiles, 16), flat: the costs at the last even and the last odd moment."""
    dice: U64


def new_sweep(traffic: Traffic, budget: Budget) -> Sweep:
    tiles = len(traffic.tiles.around)
    latest = aligned(2 * tiles, budget)
    latest.fill(TOP)
    return Sweep(
        np.zeros((tiles, 4), np.int32),
        np.zeros(traffic.span, np.int32),
        np.zeros(tiles, np.uint32),
        aligned(tiles * traffic.span, budget),
        latest,
        np.ones(1, np.uint64),
    )


@inline
def _open_windows(traffic: Traffic, sweep: Sweep, agent: int, horizon: int, detour: int) -> int:
    """Choose the tiles and times that the agent could use. Returns how many pairs those are."""
    reach, used = traffic.tiles.reach[agent], 0
    for tile in range(len(sweep.windows)):
        window = sweep.windows[tile]
        first, last = signed(reach[3 * tile + FROM_START]), horizon - reach[3 * tile + TO_GOAL]
        if window[_LAST] >= 0:
            store(sweep.latest, tile, splat(TOP))
            store(sweep.latest, len(sweep.windows) + tile, splat(TOP))
        window[_LAST] = -1
        if reach[3 * tile + DETOUR] <= detour and first <= last:
            window[_FIRST], window[_LAST], window[_BASE] = first, last, used - first
            window[_NEXT], sweep.opening[last] = sweep.opening[last], tile
            used += last - first + 1
    return used


@kernel
def sweep_back(traffic: Traffic, sweep: Sweep, agent: int, horizon: int, detour: int) -> int:
    """Fill in the costs, within `detour` steps of the shortest paths. Returns the ticks spent."""
    tiles, tolls, latest, windows = traffic.tiles, traffic.tolls, sweep.latest, sweep.windows
    used = _open_windows(traffic, sweep, agent, horizon, detour)
    goal, count = signed(tiles.spots[traffic.goals[agent]]), 0
    for time in range(horizon, -1, -1):
        now, later = (time & 1) * len(windows), (~time & 1) * len(windows)
        tile, sweep.opening[time] = sweep.opening[time], 0
        while tile:
            sweep.active[count], count, tile = tile, count + 1, windows[tile, _NEXT]
        if time == horizon:
            latest[now * LANES + goal] = 0
            store(sweep.costs, windows[goal >> 4, _BASE] + time, load(latest, now + (goal >> 4)))
            continue
        kept = 0
        for own in sweep.active[:count]:
            if time < windows[own, _FIRST]:
                continue
            sweep.active[unsigned(kept)], kept = own, kept + 1
            here, near = own * traffic.span + time, tiles.around[own]
            prefetch(tolls, here - 4)
            # Whoever enters this cell next would swap with an agent that leaves the way it comes.
            toll = load(tolls, here + 1)
            came, swap = masked(toll, splat(MOVE_MASK)), shifted_down(toll, splat(MOVE_BITS))
            stay = load(latest, later + own)
            up = add(
                above(stay, load(latest, later + near[0])), where_equal(came, splat(DOWN), swap)
            )
            down = add(
                below(stay, load(latest, later + near[1])), where_equal(came, splat(UP), swap)
            )
            left = add(
                to_left(stay, load(latest, later + near[2])), where_equal(came, splat(RIGHT), swap)
            )
            right = add(
                to_right(stay, load(latest, later + near[3])), where_equal(came, splat(LEFT), swap)
            )
            onward = least(stay, add(least(least(up, down), least(left, right)), splat(1)))
            price = add(shifted_down(load(tolls, here), splat(MOVE_BITS)), load(tiles.walls, own))
            store(
                sweep.costs,
                windows[own, _BASE] + time,
                store(latest, now + own, add(onward, price)),
            )
        count = kept
    return 3 * used // 4 + len(windows) // 4


@inline
def cost_from(traffic: Traffic, sweep: Sweep, cell: int, time: int) -> int:
    spot = signed(traffic.tiles.spots[cell])
    window = sweep.windows[spot >> 4]
    if time > window[_LAST]:
        return TOP
    return signed(sweep.costs[(window[_BASE] + time) * LANES + (spot & 15)])


@kernel
def follow(traffic: Traffic, sweep: Sweep, agent: int, horizon: int, eager: bool) -> None:
    """Write down a cheapest route. At equal cost an eager agent moves, and a lazy one waits."""
    floor, cell = traffic.tiles.floor, traffic.starts[agent]
    for time in range(1, horizon + 1):
        toll = signed(traffic.tolls[entry(traffic, cell, time)])
        best, cheapest = WAIT, 2 * cost_from(traffic, sweep, cell, time) + eager
        first = random_below(sweep.dice, 4)
        for turn in range(4):
            move = UP + (first + turn & 3)
            if can_move(floor, cell, move):
                swap = (toll >> MOVE_BITS) * (toll & MOVE_MASK == OPPOSITE[move])
                cost = 2 * (1 + swap + cost_from(traffic, sweep, cell + offset(floor, move), time))
                if cost < cheapest:
                    best, cheapest = move, cost
        traffic.routes[agent, time - 1] = best
        cell += offset(floor, best)
