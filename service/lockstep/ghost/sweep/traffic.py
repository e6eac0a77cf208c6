"""Who holds each (cell, time), and what it costs another agent to take it.

The price is the holder's weight plus the history of past fights there. Both only rise, so agents
learn to keep away from where they are not wanted.
"""

from typing import NamedTuple

import numpy as np

from lockstep.budget import Budget
from lockstep.ghost.floor import WAIT, Plan, offset
from lockstep.ghost.regions import Region
from lockstep.ghost.sweep.tiles import Tiles
from lockstep.kernels import I32, I64, U16, inline, kernel, signed
from lockstep.kernels.lanes import LANES

MOVE_BITS = 3
MOVE_MASK = (1 << MOVE_BITS) - 1
_MAX_PRICE = 0xFFFF >> MOVE_BITS
MAX_AGENTS = 0xFFFF
NOBODY = -1


class Traffic(NamedTuple):
    tiles: Tiles
    span: int
    """How many moments the tables hold."""
    tolls: U16
    """(tiles, span, 16), flat: the price, shifted past the move by which the holder came."""
    holders: U16
    """As `tolls`: the agent plus one."""
    starts: I64
    goals: I64
    routes: Plan
    weights: I32
    """What each agent adds to the prices along its route."""


def new_traffic(region: Region, tiles: Tiles, horizon: int, budget: Budget) -> Traffic:
    tolls, holders = (aligned(len(tiles.around) * (horizon + 1), budget) for _ in range(2))
    routes = budget.zeros((len(region.agents), horizon), np.uint8)
    weights = np.zeros(len(region.agents), np.int32)
    return Traffic(tiles, horizon + 1, tolls, holders, region.starts, region.goals, routes, weights)


def aligned(tiles: int, budget: Budget) -> U16:
    """Zeros for so many tiles, none of which straddles two cache lines."""
    array = budget.zeros((tiles + 1) * LANES, np.uint16)
    skip = -array.ctypes.data % (2 * LANES) // 2
    return array[skip : skip + tiles * LANES]


@inline
def entry(traffic: Traffic, cell: int, time: int) -> int:
    spot = signed(traffic.tiles.spots[cell])
    return ((spot >> 4) * traffic.span + time) * LANES + (spot & 15)


@inline
def holder(traffic: Traffic, cell: int, time: int) -> int:
    return signed(traffic.holders[entry(traffic, cell, time)]) - 1


@inline
def _reprice(traffic: Traffic, here: int, change: int, came: int) -> None:
    price = min(max((traffic.tolls[here] >> MOVE_BITS) + change, 0), _MAX_PRICE)
    traffic.tolls[here] = price << MOVE_BITS | came


@kernel
def hold(traffic: Traffic, agent: int, horizon: int, weight: int) -> None:
    """Make the agent the holder of its route, which must be free."""
    cell, traffic.weights[agent] = traffic.starts[agent], weight
    for time in range(horizon + 1):
        move = signed(traffic.routes[agent, time - 1]) if time else WAIT
        cell += offset(traffic.tiles.floor, move)
        here = entry(traffic, cell, time)
        _reprice(traffic, here, weight, move)
        traffic.holders[here] = agent + 1


@kernel
def release(traffic: Traffic, agent: int, horizon: int, lingering: int) -> None:
    """Free the agent's route. A `lingering` part of its weight stays in the prices."""
    change, traffic.weights[agent] = lingering - traffic.weights[agent], lingering
    cell = traffic.starts[agent]
    for time in range(horizon + 1):
        cell += offset(traffic.tiles.floor, traffic.routes[agent, time - 1]) if time else 0
        here = entry(traffic, cell, time)
        if traffic.holders[here] == agent + 1:
            traffic.holders[here] = 0
        _reprice(
            traffic,
            here,
            change,
            traffic.tolls[here] & MOVE_MASK if lingering or traffic.holders[here] else WAIT,
        )


@inline
def remember_fight(traffic: Traffic, cell: int, time: int, rise: int) -> None:
    here = entry(traffic, cell, time)
    if traffic.tolls[here] >> MOVE_BITS < _MAX_PRICE // 2:
        _reprice(traffic, here, rise, traffic.tolls[here] & MOVE_MASK)
