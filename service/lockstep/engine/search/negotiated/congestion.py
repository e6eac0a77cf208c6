"""How many agents use each (cell, time), and its history of conflicts. Routes may overlap here.

A place costs its history, plus a price for each other agent on it; a swap costs that price too.
"""

from typing import NamedTuple

import numpy as np

from lockstep.engine.runtime.budget import Budget
from lockstep.engine.runtime.kernels import inline, kernel
from lockstep.engine.runtime.kernels import vectors as v
from lockstep.engine.runtime.kernels.arrays import I64, U16, U32, U32Table, signed
from lockstep.engine.runtime.kernels.vectors import WIDTH
from lockstep.engine.search.negotiated.prices import aligned
from lockstep.engine.space.components import Instance
from lockstep.engine.space.grid import OPPOSITE, Plan, offset
from lockstep.engine.space.tiles import Tiles
from lockstep.model.moves import WAIT

STEP = 32
"""What a step of delay costs. A move costs 1, and costs have 16 bits."""
COUNT_SHIFT = 8
ENTERED_BY = np.array([0, 3, 3 << 2, 3 << 4, 3 << 6])
"""Per move, the bits that count who came by it. They overflow only where the count is over one."""
MOST_HISTORY = 1 << 14
MOVE_BITS = 3
_USE = 1 << COUNT_SHIFT | ENTERED_BY // 3


class Congestion(NamedTuple):
    tiles: Tiles
    span: int
    """How many moments the table holds."""
    table: U16
    """(tiles, span, 2, 16), flat: the use of each place, then its history, in one cache line."""
    starts: I64
    goals: I64
    distances: I64
    routes: U32Table
    """(agents, span): each spot, shifted past the move that led to it."""
    arrivals: I64
    """Negative for an agent that has no route yet."""


def new_congestion(
    instance: Instance, tiles: Tiles, distances: list[int], span: int, budget: Budget
) -> Congestion:
    table = aligned(2 * len(tiles.around) * span, budget)
    routes = budget.zeros((len(distances), span), np.uint32)
    return Congestion(
        tiles=tiles,
        span=span,
        table=table,
        starts=instance.starts,
        goals=instance.goals,
        distances=np.array(distances),
        routes=routes,
        arrivals=np.full(len(distances), -1),
    )


def plan_of(congestion: Congestion, budget: Budget) -> Plan:
    routes = congestion.routes[:, 1 : congestion.arrivals.max() + 1]
    plan = budget.zeros(routes.shape, np.uint8)
    return np.bitwise_and(routes, (1 << MOVE_BITS) - 1, out=plan, casting="unsafe")


@inline
def place(span: int, spot: int, time: int) -> int:
    """Where the use of a place is counted. Its history lies WIDTH further on."""
    return ((spot >> 4) * span + time) * 2 * WIDTH + (spot & 15)


@kernel
def count_in(table: U16, route: U32, change: int) -> None:
    """Add a route to the table, or with a change of -1 take it out."""
    for time in range(len(route)):
        step = signed(route[time])
        table[place(len(route), step >> MOVE_BITS, time)] += change * _USE[step & 7]


@inline
def rivals_at(table: U16, route: U32, time: int) -> int:
    """How many counted routes the route meets at a time, by sharing a place or by a swap."""
    step = signed(route[time])
    before = signed(route[time - 1]) >> MOVE_BITS
    oncoming = table[place(len(route), before, time)] & ENTERED_BY[OPPOSITE[step & 7]]
    sharing = signed(table[place(len(route), step >> MOVE_BITS, time)]) >> COUNT_SHIFT
    return sharing + 1 if oncoming else sharing


@kernel
def adopt(congestion: Congestion, plan: Plan, arrivals: I64, first: int) -> None:
    """Count in the routes of a plan, as those of the agents from `first` on."""
    for row, agent in enumerate(range(first, first + len(plan))):
        cell = congestion.starts[agent]
        route = congestion.routes[agent]
        for time in range(congestion.span):
            move = signed(plan[row, time - 1]) if 0 < time <= arrivals[row] else WAIT
            cell += offset(congestion.tiles.grid, move)
            route[time] = congestion.tiles.spots[cell] << MOVE_BITS | move
        congestion.arrivals[agent] = arrivals[row]
        count_in(congestion.table, route, 1)


@kernel
def fade_history(table: U16, first: int, end: int, keep: int) -> None:
    """Forget a quarter of the history in these lines of the table, or with a `keep` of 0 all."""
    for line in range(first, end):
        half = v.shifted_down(v.masked(v.load(table, 2 * line + 1), v.splat(keep)), v.splat(1))
        v.store(table, 2 * line + 1, v.add(half, v.shifted_down(half, v.splat(1))))
