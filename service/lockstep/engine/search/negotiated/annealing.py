"""Negotiated congestion for the sum of costs, annealed (after PathFinder; McMurchie and Ebeling).

In every round each agent takes its cheapest route, whoever else is on it. Sharing a place is cheap
at first and costs more in each round, so those who lose least by it are the first to give way.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from lockstep.engine.runtime.budget import SLICE, Budget, OutOfMemory, Work, slices
from lockstep.engine.runtime.kernels import kernel
from lockstep.engine.runtime.kernels.arrays import I64, signed
from lockstep.engine.runtime.kernels.vectors import TOP, WIDTH
from lockstep.engine.runtime.rng import random_below
from lockstep.engine.search.incumbent import arrivals_of
from lockstep.engine.search.negotiated.congestion import (
    MOST_HISTORY,
    MOVE_BITS,
    STEP,
    Congestion,
    adopt,
    count_in,
    fade_history,
    new_congestion,
    place,
    plan_of,
    rivals_at,
)
from lockstep.engine.search.negotiated.earliest_arrival import Limits, reroute
from lockstep.engine.search.negotiated.time_expanded import CostsToGo, new_costs_to_go
from lockstep.engine.space.components import Instance
from lockstep.engine.space.grid import Plan
from lockstep.engine.space.tiles import Tiles

# Prices are in steps of delay. All were chosen by trials on crowded rooms, mazes and open maps.
_FIRST_PRICE, _LAST_PRICE = 0.2, 5.0  # of the rounds in which everyone takes part
_MOST_RISE = 0.35  # of the price, added to the history of a place in conflict
_RISE = 5.6  # the same, over the root of the rounds: a long run learns slowly
_FADE_ROUNDS, _MOST_FADES = 4, 20  # and forgets slowly too
_GROWTH = 1.1  # of the price, in each round after those
_FASTEST_GROWTH = 1.5  # the same, in a run that is only to find a first plan
_PATIENCE, _MOST_PATIENCE = 12, 64  # steps; the time of a search grows with them
_DETOUR = 16
_MAX_SPAN = 20_000  # the moves alone must fit 16 bits
_MAX_TILE_STEPS = 8_000_000  # one search cannot pause, so it must stay short
_MARGIN = 8  # an arrival this near the end of the table makes it grow


class Round(NamedTuple):
    order: I64
    price: int
    rise: int
    """What a conflict adds to the history of its place, in 256ths."""
    patience: int
    """How much later than before an agent may arrive."""
    detour: int
    everyone: bool
    """Whether agents that are in no conflict look for a better route too."""


@kernel
def negotiate(
    congestion: Congestion, to_go: CostsToGo, rests: I64, round_: Round, turn: int
) -> tuple[int, int, int, int]:
    """Go on with a round. Returns the next turn, the conflicts met, tiles filled, and ticks."""
    table = congestion.table
    span = congestion.span
    conflicts = 0
    tile_steps = 0
    ticks = 0
    while turn < len(round_.order) and ticks < SLICE:
        agent = round_.order[turn]
        turn += 1
        route = congestion.routes[agent]
        slack = round_.patience
        has_route = congestion.arrivals[agent] >= 0
        if has_route:
            delay = congestion.arrivals[agent] - congestion.distances[agent]
            met = 0
            cost = STEP * delay
            last = congestion.arrivals[agent]
            for time in range(1, span):
                rivals = rivals_at(table, route, time) - 1
                history = place(span, signed(route[time]) >> MOVE_BITS, time) + WIDTH
                if rivals and table[history] < MOST_HISTORY:
                    table[history] += round_.rise + random_below(to_go.rng, 256) >> 8
                met += rivals
                cost += table[history]
                last = max(last, time) if rivals else last
            conflicts += met
            ticks += span
            if not (met or (round_.everyone and cost)):
                continue
            slack = min(
                (cost + met * round_.price + delay) // STEP,
                last - congestion.distances[agent] + round_.patience,
            )
            count_in(table, route, -1)
        found, filled = reroute(
            congestion, to_go, rests, agent, Limits(slack, round_.detour, round_.price, TOP)
        )
        if found or has_route:
            count_in(table, route, 1)
        if not has_route:
            conflicts += 1
        tile_steps += filled
        ticks = ticks + 2 * filled + 2 * span + len(to_go.windows) // 2
    return turn, conflicts, tile_steps, ticks


def _prices(rounds: int) -> Iterator[float]:
    """The price of each round: `rounds` slow ones, and then steeply up, again and again."""
    yield from np.geomspace(_LAST_PRICE, _FIRST_PRICE, rounds)[::-1].tolist()
    price = _LAST_PRICE
    growth = _GROWTH + (_FASTEST_GROWTH - _GROWTH) / math.sqrt(rounds)
    while True:
        # At the top no agent accepts a conflict, so the last ones could not be passed on.
        price = price * growth if STEP * price * growth < TOP else 2 * _LAST_PRICE
        yield price


class Annealing:
    def __init__(
        self, instance: Instance, tiles: Tiles, distances: list[int], seed: int, budget: Budget
    ) -> None:
        self._instance = instance
        self._tiles = tiles
        self._distances = distances
        self.budget = budget
        self._random = np.random.default_rng(seed)
        self._make_tables(0)

    def _make_tables(self, span: int) -> None:
        tiles = len(self._tiles.around)
        if span > min(_MAX_SPAN, _MAX_TILE_STEPS // tiles):
            raise OutOfMemory
        self.congestion = new_congestion(
            self._instance, self._tiles, self._distances, span, self.budget
        )
        self.to_go = new_costs_to_go(tiles, span, int(self._random.integers(1 << 62)), self.budget)
        self.rests = np.zeros(span, np.int64)

    def restart(self, last_arrival: int, plan: Plan | None = None) -> Work[None]:
        """Begin with new tables, and with the routes of a plan if one is given."""
        self._make_tables(0)  # let go of the old tables first
        self._make_tables(last_arrival + 2)
        yield from self._fade(0)  # a new table takes its page faults here, in slices
        if plan is not None:
            arrivals = arrivals_of(plan)
            for part in slices(len(plan), 1 + SLICE // (3 * last_arrival + 3)):
                adopt(self.congestion, np.ascontiguousarray(plan[part]), arrivals[part], part.start)
                yield 3 * last_arrival * (part.stop - part.start)

    def _fade(self, keep: int) -> Work[None]:
        for part in slices(len(self.congestion.table) // (2 * WIDTH)):
            fade_history(self.congestion.table, part.start, part.stop, keep)
            yield part.stop - part.start

    def plan(self) -> Plan:
        return plan_of(self.congestion, self.budget)

    def run(self, rounds: int, may_grow: bool = True) -> Work[None]:
        """Negotiate until the routes are a plan. More rounds make a better one."""
        yield from self._fade(0)
        fade_rounds = max(_FADE_ROUNDS, rounds // _MOST_FADES)
        for number, price in enumerate(_prices(rounds)):
            overtime = 2 * max(0, number - rounds)  # the last conflicts are the hardest
            patience = _PATIENCE + min(int(price), _MOST_PATIENCE) + overtime
            order = self._random.permutation(len(self._distances))
            share = _RISE / math.sqrt(rounds) if number < rounds else _MOST_RISE
            rise = round(256 * STEP * price * min(share, _MOST_RISE))
            round_ = Round(
                order=order,
                price=round(STEP * price),
                rise=rise,
                patience=patience,
                detour=_DETOUR + overtime,
                everyone=number < rounds,
            )
            if not (yield from self._negotiate(round_)) and number >= rounds:
                return
            if number < rounds and (number + 1) % fade_rounds == 0:
                yield from self._fade(TOP)
            last_arrival = self.congestion.span - 2
            if may_grow and last_arrival - _MARGIN < self.congestion.arrivals.max():
                yield from self.restart(last_arrival * 5 // 4 + _MARGIN, self.plan())

    def hasten(self) -> Work[None]:
        """In a legal plan, give each agent its earliest route that keeps clear of the others."""
        order = np.argsort(self.congestion.distances, kind="stable")
        yield from self._negotiate(
            Round(order=order, price=TOP, rise=0, patience=0, detour=_DETOUR, everyone=True)
        )

    def _negotiate(self, round_: Round) -> Work[int]:
        turn = conflicts = 0
        while turn < len(round_.order):
            turn, met, tile_steps, ticks = negotiate(
                self.congestion, self.to_go, self.rests, round_, turn
            )
            conflicts += met
            self.budget.count(WIDTH * tile_steps)
            yield ticks + 3_000
        return conflicts
