"""Makes a window's routes legal, and then better for as long as time lasts."""

from collections.abc import Mapping

import numpy as np

from lockstep.engine.runtime.budget import Budget, Work
from lockstep.engine.runtime.kernels.arrays import I64
from lockstep.engine.search.occupancy import clear
from lockstep.engine.search.windowed import pushing
from lockstep.engine.search.windowed.cheapest import new_search
from lockstep.engine.search.windowed.queues import inherit
from lockstep.engine.search.windowed.window import MOST_COUNTED, STEPS, Window, close_places
from lockstep.engine.space.grid import Route
from lockstep.engine.space.movers import Closures

_REPAIR_ROUNDS = 8  # each tries other tolls; then an exact search takes over
_FRUITLESS_ROUNDS = 60  # after these, more time is unlikely to find a gain
_WEIGHT = 32  # of a robot that has lost no step
_WAITING_WEIGHT = 4  # of one that waits its turn at a stop, and so has time to spare
_PATIENCE = 80  # lost steps that double it; it grows with their square, so that none starves
_HEAT = 8  # in lost steps of an undelayed robot, sixteenths: what a chain may lose at first
_COLD_SHARE = 0.2  # of the time, at the end, in which it may lose nothing


class WindowPlanner:
    def __init__(self, window: Window, seed: int, budget: Budget) -> None:
        self._window = window
        self._budget = budget
        self._random = np.random.default_rng(seed)
        self._search = new_search(seed, budget)
        self._chain = pushing.new_chain()

    def make_legal(
        self, promises: Mapping[int, Route], closures: Closures, done: int, cuts_dwells: bool
    ) -> Work[bool]:
        """`promises` are the moves that some robots must begin with, and `done` the steps made
        before the window. Returns whether it has succeeded."""
        window = self._window
        robots = window.robots
        waited = np.minimum(robots["lost"], MOST_COUNTED) / _PATIENCE
        robots["weight"] = np.where(robots["wait_at"], _WAITING_WEIGHT, _WEIGHT * (1 + waited**2))
        robots["queue_weight"] = robots["weight"]
        robots["committed"] = 0
        for number, promise in promises.items():
            robots["committed"][number] = len(promise)
            window.moves[number, : len(promise)] = promise
        clear(window.occupancy)
        close_places(window, closures, done)
        pushing.adopt(window, self._chain, np.argsort(-robots["committed"], kind="stable"))
        for number, promise in promises.items():
            if not np.array_equal(window.moves[number, : len(promise)], promise):
                return False
        for _ in range(_REPAIR_ROUNDS):
            yield from self._round(robots["is_unrouted"].nonzero()[0], 0, cuts_dwells)
        return not robots["is_unrouted"].any()

    def improve(self, budget: Budget) -> Work[None]:
        """It cools down over the budget's time."""
        seconds = max(budget.seconds_left, 1e-9)
        costs = self._window.robots["cost"]
        inherit(self._window)
        fruitless = 0
        is_first = True
        while fruitless < _FRUITLESS_ROUNDS and costs.any():
            (order,) = costs.nonzero()
            self._random.shuffle(order)
            if is_first:  # time may run out within the round, so those who stand still go first
                order = order[
                    np.argsort(
                        -np.minimum(self._window.robots["stalled"][order], STEPS), kind="stable"
                    )
                ]
                is_first = False
            share_left = budget.seconds_left / seconds
            warmth = max(0, share_left - _COLD_SHARE) / (1 - _COLD_SHARE)
            gains = yield from self._round(order, int(_HEAT * _WEIGHT * warmth))
            fruitless = 0 if gains else fruitless + 1

    def _round(self, order: I64, heat: int, cuts_dwells: bool = False) -> Work[int]:
        """Returns how many robots gained."""
        total = 0
        while len(order):
            turns, gains, nodes = pushing.improve(
                self._window, self._search, self._chain, order, heat, cuts_dwells
            )
            order = order[turns:]
            total += gains
            self._budget.count(nodes)
            yield pushing.TICKS_PER_NODE * nodes
        return total
