"""Large neighbourhood search (MAPF-LNS; Li and others), with simulated annealing.

A delayed agent names those that stand on a route which it would prefer, and so may they. The group
is routed again in a random order, and its new routes are kept unless they cost too much more.
"""

import math
from typing import NamedTuple

import numpy as np

from lockstep.engine.runtime.budget import SLICE, Work
from lockstep.engine.runtime.kernels import inline, kernel
from lockstep.engine.runtime.kernels.arrays import I64, U32, U32Table
from lockstep.engine.runtime.kernels.vectors import TOP, WIDTH
from lockstep.engine.runtime.rng import random_below
from lockstep.engine.search.incumbent import Incumbent
from lockstep.engine.search.negotiated.annealing import Annealing
from lockstep.engine.search.negotiated.congestion import (
    MOVE_BITS,
    STEP,
    Congestion,
    count_in,
    rivals_at,
)
from lockstep.engine.search.negotiated.earliest_arrival import Limits, reroute
from lockstep.engine.search.negotiated.time_expanded import CostsToGo

_LARGEST = 8  # agents; from 3 to 12 did about as well
_PATIENCE = 12  # steps that a member may lose; the time of a search grows with them
_DETOUR = 32
_HIGHEST_PRICE = 4 * STEP  # the price of a conflict on a wished-for route is drawn up to this
_HEAT = 0.6  # the loss in steps that is typically let through at first
_TICKS_PER_OFFER = 40  # for each move of the plan, so that offering stays a small part


class Neighbourhood(NamedTuple):
    agents: I64
    routes: U32Table
    """Their routes before the change."""
    arrivals: I64
    order: I64


@inline
def _copy(source: U32, target: U32) -> None:
    for time in range(len(source)):
        target[time] = source[time]


@inline
def _take_out(congestion: Congestion, group: Neighbourhood, size: int, agent: int) -> int:
    for member in range(size):
        if group.agents[member] == agent:
            return size
    group.agents[size] = agent
    group.arrivals[size] = congestion.arrivals[agent]
    _copy(congestion.routes[agent], group.routes[size])
    count_in(congestion.table, congestion.routes[agent], -1)
    return size + 1


@inline
def _add_rivals(
    congestion: Congestion, group: Neighbourhood, size: int, most: int, agent: int
) -> int:
    routes = congestion.routes
    for time in range(1, congestion.span):
        if size < most and rivals_at(congestion.table, routes[agent], time):
            here = routes[agent, time] >> MOVE_BITS
            before = routes[agent, time - 1] >> MOVE_BITS
            for other in range(len(routes)):
                spot = routes[other, time] >> MOVE_BITS
                swaps = spot == before and routes[other, time - 1] >> MOVE_BITS == here
                if size < most and (spot == here or swaps):
                    size = _take_out(congestion, group, size, other)
    return size


@inline
def _gather(
    congestion: Congestion, to_go: CostsToGo, rests: I64, group: Neighbourhood, first: int
) -> tuple[int, int]:
    """Take out an agent and those in the way of its wishes. Returns how many, and tiles filled."""
    rng = to_go.rng
    size = _take_out(congestion, group, 0, first)
    most = 2 + random_below(rng, _LARGEST - 1)
    at_stake = 2 + min(congestion.arrivals[first] - congestion.distances[first], _PATIENCE)
    member = filled = 0
    while member < size < most:
        agent = group.agents[member]
        delay = group.arrivals[member] - congestion.distances[agent]
        slack = delay + random_below(rng, at_stake) if member else delay - 1
        limits = Limits(slack, _DETOUR, 1 + random_below(rng, _HIGHEST_PRICE), 0)
        filled += reroute(congestion, to_go, rests, agent, limits)[1]
        size = _add_rivals(congestion, group, size, most, agent)
        count_in(congestion.table, congestion.routes[agent], 1)
        member += 1
    for agent in group.agents[:member]:
        count_in(congestion.table, congestion.routes[agent], -1)
    return size, filled


@inline
def _route_again(
    congestion: Congestion,
    to_go: CostsToGo,
    rests: I64,
    group: Neighbourhood,
    order: I64,
    spare: int,
) -> tuple[int, int]:
    """The group may lose `spare` steps. Returns how many have a new route, and tiles filled."""
    distances = congestion.distances
    for member in order:
        spare += group.arrivals[member] - distances[group.agents[member]]
    total = 0
    for routed, member in enumerate(order):
        agent = group.agents[member]
        slack = min(spare, group.arrivals[member] - distances[agent] + _PATIENCE)
        found, filled = reroute(congestion, to_go, rests, agent, Limits(slack, _DETOUR, TOP, 0))
        total += filled
        if not found:
            return routed, total
        count_in(congestion.table, congestion.routes[agent], 1)
        spare -= congestion.arrivals[agent] - distances[agent]
    return len(order), total


@inline
def _put_back(congestion: Congestion, group: Neighbourhood, order: I64, routed: int) -> None:
    for turn, member in enumerate(order):
        route = congestion.routes[group.agents[member]]
        if turn < routed:
            count_in(congestion.table, route, -1)
        _copy(group.routes[member], route)
        count_in(congestion.table, route, 1)
        congestion.arrivals[group.agents[member]] = group.arrivals[member]


@kernel
def improve(
    congestion: Congestion, to_go: CostsToGo, rests: I64, group: Neighbourhood, heat: int
) -> tuple[int, int]:
    """Work on a legal plan for a slice, at a `heat` in hundredths. Returns tiles and ticks."""
    rng = to_go.rng
    tile_steps = ticks = 0
    while ticks < SLICE:
        agent = random_below(rng, len(congestion.arrivals))
        ticks += 1
        if congestion.arrivals[agent] == congestion.distances[agent]:
            continue
        size, filled = _gather(congestion, to_go, rests, group, agent)
        order = group.order[:size]
        for member in range(size):  # Fisher and Yates's shuffle
            other = random_below(rng, member + 1)
            order[member] = order[other]
            order[other] = member
        spare = int(-heat / 100 * math.log((1 + random_below(rng, 1 << 20)) / (1 << 20)))
        routed, more = _route_again(congestion, to_go, rests, group, order, spare)
        if routed < size:
            _put_back(congestion, group, order, routed)
        tile_steps += filled + more
        ticks += 2 * (filled + more) + size * (4 * congestion.span + len(to_go.windows))
    return tile_steps, ticks


def search_neighbourhoods(annealing: Annealing, best: Incumbent, ticks: int) -> Work[None]:
    """Improve the legal plan that `annealing` holds, and offer it whenever it is the best."""
    congestion = annealing.congestion
    budget = annealing.budget
    agents, arrivals, order = np.zeros((3, _LARGEST), np.int64)
    group = Neighbourhood(
        agents, budget.zeros((_LARGEST, congestion.span), np.uint32), arrivals, order
    )
    left = next_offer = ticks
    while True:
        if left <= max(0, next_offer) and best.would_take(congestion.arrivals):
            best.offer(annealing.plan(), "negotiated" if left == ticks else "lns")
            next_offer = left - _TICKS_PER_OFFER * congestion.routes.size
        if left <= 0:
            return
        heat = int(100 * _HEAT * max(0, 2 * left / ticks - 1))
        tile_steps, spent = improve(congestion, annealing.to_go, annealing.rests, group, heat)
        budget.count(WIDTH * tile_steps)
        left -= spent
        yield spent
