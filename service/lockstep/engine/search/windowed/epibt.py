"""PIBT over operations of a few steps (EPIBT; Yukhnevich and Andreychuk 2025), for dense crowds.

A robot takes an operation that meets one other robot at most. That one must then find another, and
so on, with backtracking. A chain is kept if it lowers the weighted cost, or raises it by less than
the heat allows. Robots near their stops weigh most. The lightest back away from theirs: if all
pressed on, they would pack the floor round the hardest stops solid, and the work would dwindle.

A packed floor moves only by long rings of robots, which the window's chains, with
a search for each link, are too slow to find. All robots have one cell, so one number for each place
and step says who is there.
"""

from typing import Annotated, NamedTuple

import numpy as np

from lockstep.engine.runtime.budget import SLICE, Budget, Work, slices
from lockstep.engine.runtime.kernels import inline, kernel
from lockstep.engine.runtime.kernels.arrays import I64, U64, I32Table, signed, unsigned
from lockstep.engine.runtime.kernels.records import Row, Rows, record, rows_of
from lockstep.engine.runtime.rng import new_rng, random_below
from lockstep.engine.search.occupancy import CLOSED, NOBODY
from lockstep.engine.search.windowed.operations import (
    DEPTH,
    STEP,
    Operations,
    list_operations,
    new_operations,
    reverse_preferences,
)
from lockstep.engine.search.windowed.window import STEPS, Window
from lockstep.engine.space.running_fleet import RunningFleet
from lockstep.model.moves import WAIT

_SEVERAL = -3
_TICKS_PER_TRY = 2
_HEAVIEST = 1 << 12
_FRUITLESS_ROUNDS = 20
# All were chosen by trials on random maps, mazes and rooms, from 40% to 98% full.
_HEAT = 3 * STEP * _HEAVIEST  # what a chain may lose at first
_COLD_SHARE = 1 / 6  # of the time, at the end, in which it may lose nothing
_FIRST_TRIES, _LATER_TRIES = 20_000, 2_000  # operations, in a robot's first chain and in others
_MOST_VISITS = 10  # of one robot, by one chain
_SKIPS_IN_SIXTEEN = 3  # of pushes, so that no two chains are alike
_LIGHTEST = 0.002  # of the heaviest weight
_PRESSING_ON = 0.5  # robots to a cell of floor; the rest back away
_STEEPNESS = 4  # of the weights, over the ranks
_AGEING = 0.05  # steps nearer, for each that a robot has lost: so none stays parked
_SPELL = 20  # steps, in which a stalled robot pushes; in the next it gives way
_SETBACK = 200  # steps further off, that it is ranked while it gives way
_STEPS_PER_STOP = 12  # that an order has still to come; only whole orders count
_LINK = record(robot=np.int64, next=np.int64, old=np.int64, change=np.int64)
"""A robot, its next operation to try, the one that it had, and what the chain loses without it."""


_VISITS = record(chain=np.int32, count=np.int16, is_link=np.bool_)
"""The last chain that has reached a robot, and how often."""


class _Crowd(NamedTuple):
    operations: Operations
    holders: I32Table
    """(places, DEPTH + 1): who stands there before each step, and after the last."""
    starts: I64
    weights: I64
    visits: Annotated[Rows, rows_of(_VISITS)]
    chain: Annotated[Rows, rows_of(_LINK)]
    following: bool
    rng: U64


@inline
def _operation(crowd: _Crowd, robot: int, index: int) -> Row:
    return crowd.operations.table[unsigned(robot), unsigned(index)]


@inline
def _mark(crowd: _Crowd, robot: int, holder: int) -> None:
    operation = _operation(crowd, robot, crowd.operations.current[unsigned(robot)])
    for step in range(DEPTH):
        crowd.holders[unsigned(operation.places[step]), step + 1] = holder


@inline
def _give(crowd: _Crowd, robot: int, index: int) -> None:
    crowd.operations.current[unsigned(robot)] = index
    _mark(crowd, robot, robot)


@inline
def _rival(crowd: _Crowd, robot: int, operation: Row) -> int:
    """The one robot that an operation meets; or NOBODY, or _SEVERAL if it cannot be had."""
    holders = crowd.holders
    rival = NOBODY
    before = crowd.starts[unsigned(robot)]
    for step in range(DEPTH):
        place = signed(operation.places[step])
        there = signed(holders[unsigned(place), step + 1])
        leaving = coming = NOBODY
        if place != before:
            leaving = signed(holders[unsigned(place), step])
            coming = signed(holders[unsigned(before), step + 1])
            if crowd.following and leaving != coming:
                leaving = coming = NOBODY
        for other in (there, leaving, coming):
            if other != NOBODY and other != rival:
                if rival != NOBODY or other == CLOSED:
                    return _SEVERAL
                rival = other
        before = place
    return rival


@inline
def _cost(crowd: _Crowd, robot: int, index: int) -> int:
    return crowd.weights[unsigned(robot)] * _operation(crowd, robot, index).cost


@inline
def _link(crowd: _Crowd, depth: int, robot: int, change: int, chain: int) -> None:
    link = crowd.chain[unsigned(depth)]
    link.robot = robot
    link.next = 0
    link.old = crowd.operations.current[unsigned(robot)]
    link.change = change - _cost(crowd, robot, link.old)
    visits = crowd.visits[unsigned(robot)]
    visits.count = visits.count + 1 if visits.chain == chain else 1
    visits.chain = chain
    visits.is_link = True
    _mark(crowd, robot, NOBODY)


@inline
def _unlink(crowd: _Crowd, depth: int) -> None:
    link = crowd.chain[unsigned(depth)]
    if depth:
        _mark(crowd, crowd.chain[unsigned(depth - 1)].robot, NOBODY)
    _give(crowd, link.robot, link.old)
    crowd.visits[unsigned(link.robot)].is_link = False


@inline
def _may_push(crowd: _Crowd, rival: int, chain: int) -> bool:
    visits = crowd.visits[unsigned(rival)]
    if visits.chain == chain and (visits.is_link or visits.count == _MOST_VISITS):
        return False
    return random_below(crowd.rng, 16) >= _SKIPS_IN_SIXTEEN


@inline
def _push(crowd: _Crowd, first: int, allowance: int, most_tries: int, chain: int) -> int:
    """Returns the operations that it has tried."""
    depth = tries = 0
    _link(crowd, 0, first, 0, chain)
    while depth >= 0:
        link = crowd.chain[unsigned(depth)]
        robot = link.robot
        choice = link.next
        link.next += 1
        is_over = choice == crowd.operations.counts[unsigned(robot)] or tries >= most_tries
        change = 0 if is_over else link.change + _cost(crowd, robot, choice)
        if is_over or change > allowance:  # its later operations cost more still
            _unlink(crowd, depth)
            depth -= 1
            continue
        tries += 1
        if choice == link.old:
            continue
        rival = _rival(crowd, robot, _operation(crowd, robot, choice))
        if rival == NOBODY:
            _give(crowd, robot, choice)
            break
        if rival >= 0 and _may_push(crowd, rival, chain):
            depth += 1
            _link(crowd, depth, rival, change, chain)
            _give(crowd, robot, choice)
    return tries


@kernel
def _improve(crowd: _Crowd, order: I64, heat: int, most_tries: int, chains: int) -> tuple[int, int]:
    """Begin a chain with each of some robots. Returns how many it has come to, and the ticks."""
    turns = ticks = 0
    while turns < len(order) and ticks < SLICE // 4:
        allowance = random_below(crowd.rng, heat + 1)
        tries = _push(crowd, order[turns], allowance, most_tries, chains + turns + 1)
        ticks += 4 + _TICKS_PER_TRY * tries
        turns += 1
    return turns, ticks


@kernel
def _mark_all(crowd: _Crowd) -> None:
    for robot, start in enumerate(crowd.starts):
        crowd.holders[start, 0] = robot
        _mark(crowd, robot, robot)


class Epibt:
    def __init__(self, fleet: RunningFleet, window: Window, seed: int) -> None:
        self._fleet = fleet
        self._window = window
        self._random = np.random.default_rng(seed)
        self._operations = new_operations(len(fleet.robots), fleet.budget)
        self._order_stops = [
            len(each.stops) if each.stops and each.stops[0].order else 0 for each in fleet.robots
        ]

    def improve(self, places: I64, done: int, budget: Budget) -> Work[None]:
        """The window's routes must be legal. It ends itself once the budget is spent."""
        window = self._window
        count = len(window.robots)
        for part in slices(count, 256):
            list_operations(window, self._operations, part.start, part.stop)
            yield 400 * (part.stop - part.start)
        crowd = self._crowd(places, done)
        _mark_all(crowd)
        seconds = max(budget.seconds_left, 1e-9)
        order = np.argsort(-crowd.weights, kind="stable")
        lightest = order[int(_PRESSING_ON * self._fleet.floor_cells) :]
        reverse_preferences(self._operations, lightest[window.robots["left"][lightest] > 0])
        chains = fruitless = 0
        best = self._operations.current.copy()
        # However short the time, the heaviest robots get a slice.
        while ((left := budget.seconds_left) > 0 or not chains) and fruitless < _FRUITLESS_ROUNDS:
            if not len(order):
                (order,) = self._operations.current.nonzero()
                if not len(order):
                    break
                odds = crowd.weights[order]
                order = self._random.choice(order, 128, p=odds / odds.sum())
                fruitless = fruitless + 1 if np.array_equal(best, self._operations.current) else 0
                best = self._operations.current.copy()
            warmth = max(0, left / seconds - _COLD_SHARE) / (1 - _COLD_SHARE)
            tries = _FIRST_TRIES if chains < count else _LATER_TRIES
            turns, ticks = _improve(crowd, order, int(_HEAT * warmth), tries, chains)
            order = order[turns:]
            chains += turns
            yield ticks + 2_000
        self._write()

    def _crowd(self, places: I64, done: int) -> _Crowd:
        fleet = self._fleet
        robots = self._window.robots
        count = len(robots)
        holders = fleet.budget.recycled((fleet.places, DEPTH + 1), np.int32)
        holders[:] = NOBODY
        for place, first, last in fleet.closures[
            fleet.closures["first"] <= done + DEPTH + 1
        ].tolist():
            if last > done:
                holders[place, max(first - done - 1, 1) : last - done + 1] = CLOSED
        stops_to_come = np.maximum(self._order_stops - robots["stage"] - robots["legs"], 0)
        steps = robots["left"] + _STEPS_PER_STOP * stops_to_come - _AGEING * robots["lost"]
        # One that pushes for ever at a full dead end would keep the robots inside from leaving.
        steps[robots["stalled"] // _SPELL % 2 == 1] += _SETBACK
        ranks = np.argsort(np.argsort(np.where(robots["left"], steps, np.inf), kind="stable"))
        weights = _HEAVIEST * (_LIGHTEST + (1 - ranks / count) ** _STEEPNESS)
        return _Crowd(
            operations=self._operations,
            holders=holders,
            starts=places,
            weights=weights.astype(np.int64) + 1,
            visits=np.zeros(count, _VISITS),
            chain=np.zeros(count + 1, _LINK),
            following=fleet.problem.following,
            rng=new_rng(int(self._random.integers(1 << 60))),
        )

    def _write(self) -> None:
        window = self._window
        operations = self._operations
        moves = operations.table["moves"][np.arange(len(window.robots)), operations.current]
        window.moves[:, :DEPTH] = moves[:, None] >> 3 * np.arange(DEPTH) & 7
        window.moves[:, DEPTH:][np.arange(DEPTH, STEPS) >= window.robots["committed"][:, None]] = (
            WAIT
        )
