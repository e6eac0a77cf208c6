"""Who holds each (cell, time), and what it costs another agent to take it.

The price is the holder's weight plus the history of past conflicts there. Both only rise, so agents
learn to keep away from where they are not wanted.
"""

from typing import NamedTuple

import numpy as np

from lockstep.engine.runtime.budget import Budget
from lockstep.engine.runtime.kernels import inline, kernel
from lockstep.engine.runtime.kernels.arrays import I32, I64, U16, signed
from lockstep.engine.runtime.kernels.vectors import WIDTH
from lockstep.engine.space.components import Instance
from lockstep.engine.space.grid import Plan, offset
from lockstep.engine.space.tiles import Tiles
from lockstep.model.moves import WAIT

MOVE_BITS = 3
MOVE_MASK = (1 << MOVE_BITS) - 1
_MAX_PRICE = 0xFFFF >> MOVE_BITS
MAX_AGENTS = 0xFFFF
NOBODY = -1


class Prices(NamedTuple):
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


def new_prices(instance: Instance, tiles: Tiles, horizon: int, budget: Budget) -> Prices:
    tolls, holders = (aligned(len(tiles.around) * (horizon + 1), budget) for _ in range(2))
    routes = budget.zeros((len(instance.agents), horizon), np.uint8)
    weights = np.zeros(len(instance.agents), np.int32)
    return Prices(
        tiles=tiles,
        span=horizon + 1,
        tolls=tolls,
        holders=holders,
        starts=instance.starts,
        goals=instance.goals,
        routes=routes,
        weights=weights,
    )


def aligned(tiles: int, budget: Budget) -> U16:
    """Zeros for so many tiles, which begin at the start of a cache line."""
    array = budget.zeros((tiles + 2) * WIDTH, np.uint16)
    skip = -array.ctypes.data % (4 * WIDTH) // 2
    return array[skip : skip + tiles * WIDTH]


@inline
def entry(prices: Prices, cell: int, time: int) -> int:
    spot = signed(prices.tiles.spots[cell])
    return ((spot >> 4) * prices.span + time) * WIDTH + (spot & 15)


@inline
def holder(prices: Prices, cell: int, time: int) -> int:
    return signed(prices.holders[entry(prices, cell, time)]) - 1


@inline
def _reprice(prices: Prices, here: int, change: int, came: int) -> None:
    price = min(max((prices.tolls[here] >> MOVE_BITS) + change, 0), _MAX_PRICE)
    prices.tolls[here] = price << MOVE_BITS | came


@kernel
def hold(prices: Prices, agent: int, horizon: int, weight: int) -> None:
    """Make the agent the holder of its route, which must be free."""
    cell = prices.starts[agent]
    prices.weights[agent] = weight
    for time in range(horizon + 1):
        move = signed(prices.routes[agent, time - 1]) if time else WAIT
        cell += offset(prices.tiles.grid, move)
        here = entry(prices, cell, time)
        _reprice(prices, here, weight, move)
        prices.holders[here] = agent + 1


@kernel
def release(prices: Prices, agent: int, horizon: int, lingering: int) -> None:
    """Free the agent's route. A `lingering` part of its weight stays in the prices."""
    change = lingering - prices.weights[agent]
    prices.weights[agent] = lingering
    cell = prices.starts[agent]
    for time in range(horizon + 1):
        cell += offset(prices.tiles.grid, prices.routes[agent, time - 1]) if time else 0
        here = entry(prices, cell, time)
        if prices.holders[here] == agent + 1:
            prices.holders[here] = 0
        _reprice(
            prices,
            here,
            change,
            prices.tolls[here] & MOVE_MASK if lingering or prices.holders[here] else WAIT,
        )


@inline
def add_history(prices: Prices, cell: int, time: int, rise: int) -> None:
    here = entry(prices, cell, time)
    if prices.tolls[here] >> MOVE_BITS < _MAX_PRICE // 2:
        _reprice(prices, here, rise, prices.tolls[here] & MOVE_MASK)
