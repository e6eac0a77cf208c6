"""Chooses the ejection chains of a call: for robots that lack a route, and for those that wait."""

from collections.abc import Sequence

import numpy as np

from lockstep.engine.runtime.budget import Budget, Work
from lockstep.engine.runtime.kernels.arrays import I64, Bools
from lockstep.engine.search.traffic.chains import JOB, NEEDS_ROOM, Jobs, attempt, new_chain, undo
from lockstep.engine.search.traffic.fleet import Fleet
from lockstep.engine.search.traffic.sipp import NO_TOLL, new_search
from lockstep.engine.search.traffic.tables import Tables
from lockstep.engine.search.traffic.timetable import Timetable, copy_of

_CAPACITY = 1 << 17  # nodes of one search
_TICKS_PER_NODE = 12
_TICKS_PER_SLICE = 3_000
_NODES_A_SECOND = 2_000_000
_LEAST_NODES = 15_000  # of a chain, however short the time
_FIRST_GREED = 22  # sixteenths; a first route need only be found, since chains improve it
_GREEDS = np.array([17, 18, 20])  # enough to cross a plateau of equal routes, and not search it
_FIRST_PATIENCE, _PATIENCE = 8_000, 600  # nodes for each leg
_FIRST_TOLLS = (200, True), (200, False), (40, False), (1_000, False)
"""In steps, each with whether it spares the robots that are moving."""
_TOLLS = np.array([NO_TOLL, NO_TOLL, 10, 20, 40, 80])
_WINDOW_TOLL = 40
_FIRST_LONGEST, _LONGEST = 12, 8  # searches in a chain; longer ones seldom end well
_TRIES = 5  # that gain nothing, after which a robot is left as it is
_ROUNDS = 20  # of one annealing run, in each of which every robot begins a chain
_HOT_SHARE = 0.6  # of a run, in which its heat falls to none
_HEAT = 2  # times the mean wait, that a chain may lose at first
_TOLL_SHARES = np.array([0, 0, 0.35, 0.7, 1.4])  # of the mean wait
_FRUITLESS_RUNS = 3
_USUAL_WAIT = 10  # steps, that a route may gain even if it never waits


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
        self._dice = np.random.default_rng(seed)
        self._search = new_search(_CAPACITY, seed)
        self._chain = new_chain()

    def extend(self, number: int, legs: int) -> Work[None]:
        """Give a robot a route that drives so many legs, or else as many as it can."""
        jobs = _jobs_for([number], _FIRST_PATIENCE, _FIRST_LONGEST)
        jobs["greed"] = _FIRST_GREED
        for count in range(legs, self.timetable.routes["stage"].item(number), -1):
            jobs["legs"] = count
            for tries, terms in enumerate(_FIRST_TOLLS if count == 1 else _FIRST_TOLLS[:2]):
                yield from self._tables.supply(self._fleet, number, count, is_exact=tries > 1)
                jobs["toll"], jobs["spares_movers"] = terms
                if (yield from self._attempt(jobs)).all():
                    return
        if not self.timetable.routes["stage"].item(number):
            self.failed.add(number)

    def roll_on(self, numbers: I64, window: int) -> Work[I64]:
        """Plan routes for so many steps. Returns the robots that get no nearer to their stops."""
        for toll in (NO_TOLL, _WINDOW_TOLL):
            jobs = _jobs_for(numbers, _PATIENCE, _LONGEST)
            jobs["window"] = window
            jobs["greed"] = _GREEDS[-1]
            jobs["toll"] = toll
            numbers = numbers[~(yield from self._attempt(jobs))]
        return numbers

    def improve(self, numbers: I64) -> Work[None]:
        """Try the robots in rounds. The more that one waits, the sooner its turn comes."""
        dice = self._dice
        tries = np.zeros(len(self._fleet.robots), np.int64)
        tries[numbers] = _TRIES
        while len(left := tries.nonzero()[0]):
            waits = _USUAL_WAIT + self.timetable.routes["waited"][left]
            odds = np.sqrt(self._fleet.robots["weight"][left] * waits.astype(np.float64))
            turns = left[np.argsort(dice.exponential(1 / odds))][: 1 + len(left) // 4]
            tries[turns] -= ~(yield from self._attempt(self._random_jobs(turns, _TOLLS)))

    def anneal(self, numbers: I64) -> Work[None]:
        """Simulated annealing (Kirkpatrick et al. 1983), for gains that no one chain can make, such
        as a convoy through a corridor. A run counts only if all its chains together gain."""
        dice = self._dice
        weight = np.median(self._fleet.robots["weight"][numbers])
        fruitless = 0
        while fruitless < _FRUITLESS_RUNS:
            best = self.timetable
            if not (wait := best.routes["waited"][numbers].mean()):
                return
            turns = dice.permuted(np.tile(numbers, (_ROUNDS, 1)), axis=1).ravel()
            jobs = self._random_jobs(turns, np.ceil(wait * _TOLL_SHARES).astype(np.int64))
            cooling = np.linspace(1, 1 - 1 / _HOT_SHARE, len(jobs)).clip(0)
            jobs["tolerance"] = dice.exponential(_HEAT * wait * weight * cooling)
            self.timetable = copy_of(best, self._budget)
            try:
                yield from self._attempt(jobs)
            finally:
                if jobs["gain"].sum() <= 0:
                    self.timetable = best
                    fruitless += 1

    def _random_jobs(self, numbers: I64, tolls: I64) -> Jobs:
        jobs = _jobs_for(numbers, _PATIENCE, _LONGEST)
        jobs["greed"] = _GREEDS[self._dice.integers(len(_GREEDS), size=len(jobs))]
        jobs["toll"] = tolls[self._dice.integers(len(tolls), size=len(jobs))]
        return jobs

    def _attempt(self, jobs: Jobs) -> Work[Bools]:
        """Returns which chains are kept."""
        state, terms = self._chain.state[0], self._search.terms[0]
        state["job"] = 0
        while state["job"] < len(jobs):
            terms["work"] = 0
            state["most_nodes"] = max(_NODES_A_SECOND * self._budget.seconds_left, _LEAST_NODES)
            outcome = self._run_chains(jobs)
            yield _TICKS_PER_SLICE + _TICKS_PER_NODE * int(terms["work"])
            if outcome == NEEDS_ROOM:
                old = self.timetable
                self.timetable = copy_of(old, self._budget, len(old.moves), len(old.table.rows))
            elif outcome >= 0:
                yield from self._tables.supply(self._fleet, outcome, int(terms["legs"]))
        return jobs["is_kept"]

    def _run_chains(self, jobs: Jobs) -> int:
        """A robot whose tables must first be made ends its chain, which cannot pause midway."""
        fleet, timetable = self._fleet, self.timetable
        while (outcome := attempt(fleet, timetable, self._search, self._chain, jobs)) >= 0:
            if not self._tables.supply_known(fleet, outcome, self._search.terms["legs"].item(0)):
                undo(fleet, timetable, self._chain)
                break
        return outcome


def _jobs_for(numbers: Sequence[int] | I64, patience: int, longest: int) -> Jobs:
    jobs = np.zeros(len(numbers), JOB)
    jobs["first"] = numbers
    jobs["patience"] = patience
    jobs["longest"] = longest
    return jobs
