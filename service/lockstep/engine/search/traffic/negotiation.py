"""Chooses the ejection chains of a call: for robots that lack a route, and for those that wait."""

import random
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lockstep.engine.runtime.budget import Budget, Work
from lockstep.engine.search.traffic.chains import KEPT, NEEDS_ROOM, UNDONE, attempt, new_chain, undo
from lockstep.engine.search.traffic.fleet import Fleet, Tables
from lockstep.engine.search.traffic.sipp import NO_TOLL, new_search
from lockstep.engine.search.traffic.timetable import Timetable, copy_of

_CAPACITY = 1 << 17  # nodes of one search
_TICKS_PER_NODE = 12
_TICKS_PER_CHAIN = 3_000
_FIRST_GREED = 22  # sixteenths; a first route need only be found, since chains improve it
_GREEDS = 17, 18, 20  # enough to cross a plateau of equal routes without searching it all
_ROBOTS_PER_HASTE, _MOST_HASTE = 160, 8  # a large fleet needs many rough routes, not a few good
_FIRST_PATIENCE, _PATIENCE = 8_000, 600  # nodes for each leg
_FIRST_TOLLS = 200, NO_TOLL, 40, 1_000  # steps
_TOLLS = NO_TOLL, NO_TOLL, 10, 20, 40, 80
_FIRST_LONGEST, _LONGEST = 12, 8  # searches in a chain; longer ones seldom end well
_TRIES = 25  # in a row that gain nothing, after which a robot is left as it is
_USUAL_WAIT = 10  # steps, that a route may gain even if it never waits


class _Terms(NamedTuple):
    toll: int
    greed: int
    patience: int
    longest: int


class Negotiation:
    """It works on a copy of the timetable, which can be driven whenever the work pauses."""

    def __init__(
        self, fleet: Fleet, tables: Tables, timetable: Timetable, seed: int, budget: Budget
    ) -> None:
        self.timetable = copy_of(timetable, budget)
        self.failed: set[int] = set()
        """The robots for which it has looked for a route to their next stop, and found none."""
        self._fleet = fleet
        self._tables = tables
        self._budget = budget
        self._random = random.Random(seed)
        self._search = new_search(_CAPACITY, seed)
        self._chain = new_chain()
        self._haste = min(len(fleet.robots) // _ROBOTS_PER_HASTE, _MOST_HASTE)

    def extend(self, number: int, legs: int) -> Work[None]:
        """Give a robot a route that drives so many legs, or else as many as it can."""
        for count in range(legs, self.timetable.routes["stage"].item(number), -1):
            for tries, toll in enumerate(_FIRST_TOLLS if count == 1 else _FIRST_TOLLS[:2]):
                yield from self._tables.supply(self._fleet, number, count, is_exact=tries > 1)
                greed = _FIRST_GREED + 2 * self._haste
                terms = _Terms(toll, greed, _FIRST_PATIENCE, _FIRST_LONGEST)
                if (yield from self._attempt(number, count, terms)):
                    return
        if not self.timetable.routes["stage"].item(number):
            self.failed.add(number)

    def improve(self, numbers: Sequence[int]) -> Work[None]:
        """Try the robots in rounds. The more that one waits, the sooner its turn comes."""
        rng = self._random
        dice = np.random.default_rng(rng.getrandbits(32))
        tries = np.zeros(len(self._fleet.robots), np.int64)
        tries[list(numbers)] = _TRIES
        while len(left := tries.nonzero()[0]):
            waits = _USUAL_WAIT + self.timetable.routes["waited"][left]
            odds = np.sqrt(self._fleet.robots["weight"][left] * waits.astype(np.float64))
            turns = left[np.argsort(dice.exponential(1 / odds))]
            for number in turns[: 1 + len(turns) // 4].tolist():
                legs = self.timetable.routes["stage"].item(number)
                yield from self._tables.supply(self._fleet, number, legs)
                greed = rng.choice(_GREEDS) + self._haste
                terms = _Terms(rng.choice(_TOLLS), greed, _PATIENCE, _LONGEST)
                if not (yield from self._attempt(number, legs, terms)):
                    tries[number] -= 1

    def _attempt(self, first: int, legs: int, terms: _Terms) -> Work[bool]:
        """Returns whether the chain is kept."""
        state = self._chain.state[0]
        state["first"] = first
        state["legs"] = legs
        state["toll"] = terms.toll
        state["greed"] = terms.greed
        state["patience"] = terms.patience
        state["longest"] = terms.longest
        work = self._search.terms["work"]
        while True:
            work[0] = 0
            outcome = self._run_chain()
            yield _TICKS_PER_CHAIN + _TICKS_PER_NODE * work.item(0)
            if outcome in (KEPT, UNDONE):
                return outcome == KEPT
            if outcome == NEEDS_ROOM:
                old = self.timetable
                self.timetable = copy_of(old, self._budget, len(old.moves), len(old.table.rows))
            else:
                stage = self.timetable.routes["stage"].item(outcome)
                yield from self._tables.supply(self._fleet, outcome, stage)

    def _run_chain(self) -> int:
        """A robot whose tables must first be made ends it, since the work cannot pause midway."""
        fleet, timetable = self._fleet, self.timetable
        self._chain.state["members"] = 0
        while (outcome := attempt(fleet, timetable, self._search, self._chain)) >= 0:
            stage = timetable.routes["stage"].item(outcome)
            if not self._tables.supply_known(fleet, outcome, stage):
                undo(fleet, timetable, self._chain)
                break
        return outcome
