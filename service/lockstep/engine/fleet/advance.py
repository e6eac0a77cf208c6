"""A fleet's next moves: a window of routes is improved for as long as time lasts, and moved on."""

import math
from contextlib import suppress
from typing import NamedTuple

from lockstep.engine.fleet.memos import Memo, read_memo
from lockstep.engine.runtime.budget import Budget, LimitReached
from lockstep.engine.runtime.clock import clock
from lockstep.engine.runtime.scheduler import until
from lockstep.engine.search.windowed.legs import Legs
from lockstep.engine.search.windowed.planner import WindowPlanner
from lockstep.engine.search.windowed.window import STEPS, move_on, new_window
from lockstep.engine.space.fleet import Fleet
from lockstep.engine.space.grid import letters_of, route_of
from lockstep.engine.space.kept_motions import kept_motions
from lockstep.model.moves import WAIT
from lockstep.model.problems import FleetProblem

_STRIDE = 5  # of a window's moves are made; the rest were its view ahead
_TABLES_SHARE = 0.7  # of the time; a robot without a table heads straight for its stop
_LEAST_SECONDS, _LEAST_PER_ROBOT = 0.005, 15e-6  # with less, a fleet would stand still for ever
_GRACE, _GRACE_PER_CELL = 0.04, 50e-9  # seconds past the limit, for the first window to be legal


class NextMoves(NamedTuple):
    moves: list[str]
    memos: list[str]
    stuck: list[int]


class Advancer:
    """Shares a call's time among its windows."""

    def __init__(self, problem: FleetProblem, seed: int, budget: Budget) -> None:
        """Raises OutOfTime if the motions of the robots take too long."""
        self._fleet = Fleet(problem, budget)
        self._budget = budget
        self._end = budget.deadline
        self._latest = self._end + _GRACE + _GRACE_PER_CELL * problem.walls.size
        budget.deadline = self._latest
        kinds = budget.run(kept_motions(self._fleet))
        self._window = new_window(self._fleet, [kind.motions for kind in kinds])
        self._legs = Legs(self._fleet, self._window, kinds)
        self._planner = WindowPlanner(self._window, seed, budget)
        memos = [read_memo(robot.memo) for robot in problem.robots]
        self._window.robots["lost"] = [memo.lost for memo in memos]
        letters = "".join(memo.moves.ljust(STEPS, "W") for memo in memos)
        self._window.moves[:] = route_of(letters).reshape(-1, STEPS)

    def advance(self, steps: int) -> NextMoves | None:
        """None if it has not found legal moves. When time runs out, the robots end their routes
        and stand still, which closures and commitments may yet forbid."""
        window = self._window
        plan = self._budget.zeros((len(window.robots), steps), window.moves.dtype)
        stuck: list[int] = []
        for done in range(0, steps, _STRIDE):
            if done and clock() > self._end:
                plan[:, done : done + STEPS] = window.moves[:, : steps - done]
                window.moves[:] = WAIT
                break
            seconds = (self._end - clock()) / math.ceil((steps - done) / _STRIDE)
            if not done:
                seconds = max(seconds, _LEAST_SECONDS + _LEAST_PER_ROBOT * len(window.robots))
            deadline = clock() + seconds
            stuck = self._find_legs(deadline, seconds)
            if not self._make_legal(done, max(self._latest, deadline)):
                return None
            self._budget.deadline = deadline
            with suppress(LimitReached):
                self._budget.run(self._planner.improve(seconds))
            stride = min(_STRIDE, steps - done)
            plan[:, done : done + stride] = window.moves[:, :stride]
            move_on(window, stride)
        memos = map(Memo, window.robots["lost"].tolist(), letters_of(window.moves))
        return NextMoves(letters_of(plan), list(map(str, memos)), stuck)

    def _find_legs(self, deadline: float, seconds: float) -> list[int]:
        """Returns the robots that are cut off."""
        lacking = self._legs.look_up()
        soon = clock() + _TABLES_SHARE * seconds
        self._budget.deadline = deadline
        with suppress(LimitReached):
            self._budget.run(until(lambda: clock() > soon, self._legs.make(lacking)))
        return self._legs.drop_unreachable()

    def _make_legal(self, done: int, deadline: float) -> bool:
        """First from the routes that the robots have, then from none."""
        fleet = self._fleet
        promises = {
            number: route_of(robot.committed[done : done + STEPS])
            for number, robot in enumerate(fleet.robots)
            if len(robot.committed) > done
        }
        self._budget.deadline = deadline
        if self._budget.run(self._planner.make_legal(promises, fleet.closures, done)):
            return True
        self._window.moves[:] = WAIT
        return self._budget.run(self._planner.make_legal(promises, fleet.closures, done))
