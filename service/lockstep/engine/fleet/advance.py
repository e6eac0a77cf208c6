"""A fleet's next moves: a window of routes is improved for as long as time lasts, and moved on."""

import math
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from lockstep.engine.fleet.jams import Jams, is_small, patience_of
from lockstep.engine.fleet.memos import Memo, read_memo, written
from lockstep.engine.fleet.standing import endangered, fleet_after, places_in, robots_after
from lockstep.engine.runtime.budget import Budget, LimitReached
from lockstep.engine.runtime.clock import clock
from lockstep.engine.runtime.scheduler import until
from lockstep.engine.search.windowed.epibt import Epibt
from lockstep.engine.search.windowed.legs import Legs
from lockstep.engine.search.windowed.planner import WindowPlanner
from lockstep.engine.search.windowed.stations import admit
from lockstep.engine.search.windowed.window import STEPS, move_on, new_window
from lockstep.engine.space.grid import Route, letters_of, route_of
from lockstep.engine.space.guidance import guidance_of, learn_flows
from lockstep.engine.space.running_fleet import RunningFleet
from lockstep.model.cells import Mask
from lockstep.model.moves import WAIT
from lockstep.model.problems import FleetProblem
from lockstep.model.robots import closures_after

STRIDE = 5  # of a window's moves are made; the rest were its view ahead
_TABLES_SHARE = 0.7  # of the time; a robot without a table heads straight for its stop
_FLOWS_SHARE = 0.6  # of a call's time, until the flows of a crowded floor are known
_WHOLE_SHARE = 0.8  # of a call's time, for a small fleet's whole plan
_JAMS_SHARE = 0.5  # of the time that is left, for ways out
_LEAST_SECONDS, _LEAST_PER_ROBOT = 0.005, 15e-6  # with less, a fleet would stand still for ever
_GRACE, _GRACE_PER_CELL = 0.04, 50e-9  # seconds past the limit, for the first window to be legal
_COUNTS = Memo._fields[:4]


class NextMoves(NamedTuple):
    moves: list[str]
    memos: list[str]
    cut_off: list[int]
    blocked: dict[int, list[int]]
    """Some robots, each with those in its way."""


class Advancer:
    """Shares a call's time among its windows."""

    def __init__(self, problem: FleetProblem, seed: int, budget: Budget) -> None:
        """Raises OutOfTime if the motions of the robots take too long."""
        self._fleet = fleet = RunningFleet(problem, budget)
        self._budget = budget
        self._end = budget.deadline
        self._latest = self._end + _GRACE + _GRACE_PER_CELL * problem.walls.size
        budget.deadline = self._latest
        self._motions = budget.run(fleet.all_motions())
        soon = clock() + _FLOWS_SHARE * (self._end - clock())
        budget.run(until(lambda: clock() > soon, learn_flows(fleet, self._motions[0])))
        guidance = guidance_of(fleet)
        self._window = window = new_window(fleet, self._motions, guidance.surcharges)
        self._legs = Legs(fleet, window, self._motions, guidance.key)
        self._planner = WindowPlanner(window, seed, budget)
        self._patience = patience_of(fleet)
        self._epibt = Epibt(fleet, window, seed) if fleet.is_dense else None
        self._is_planned = False
        """Whether whole routes do all the work."""

        memos = [read_memo(robot.memo) for robot in problem.robots]
        for name, counts in zip(_COUNTS, zip(*memos, strict=True), strict=False):
            window.robots[name] = counts
        letters = "".join(memo.moves.ljust(STEPS, "W") for memo in memos)
        window.moves[:] = route_of(letters).reshape(-1, STEPS)
        routes = {n: route_of(memo.whole_route) for n, memo in enumerate(memos) if memo.whole_route}
        # A search that failed in the last call should not fail in the same way again.
        salt = int(window.robots["lost"].sum() + window.robots["state"].sum())
        self._jams = Jams(routes, window.booked_until, seed + salt, budget)

    def advance(self, steps: int) -> NextMoves | None:
        """None if it has not found legal moves. When time runs out, the robots end their routes
        and stand still, which closures and commitments may yet forbid."""
        window = self._window
        plan = self._budget.zeros((len(window.robots), steps), window.moves.dtype)
        cut_off: list[int] = []
        with suppress(LimitReached):
            self._budget.run(self._jams.check_routes(self._fleet))
        full_stride = 1 if self._epibt else STRIDE
        for done in range(0, steps, full_stride):
            if done and clock() > self._end:
                self._run_out(plan[:, done:])
                break
            windows_left = math.ceil((steps - done) / full_stride)
            cut_off = self._find_legs(self._deadline(done, windows_left))
            self._see_to_jams(done, cut_off)
            deadline = self._deadline(done, windows_left)
            if not self._make_legal(done, max(self._latest, deadline)):
                return None
            self._improve(done, deadline)
            stride = min(full_stride, steps - done)
            plan[:, done : done + stride] = window.moves[:, :stride]
            move_on(window, stride)
            self._jams.move_on(stride)
        return NextMoves(letters_of(plan), self._memos(), cut_off, self._jams.blocked)

    def has_reached_a_stop(self) -> Mask:
        """Per robot: whether it has served one, or stands on its first."""
        window = self._window
        members = window.roster.members
        firsts = np.append(window.roster.stops["place"], -1)[members["first_stop"]]
        return (window.robots["stage"] > 0) | (places_in(window) == firsts)

    def problem_after(self, steps: int, memos: list[str], without_stops: list[int]) -> FleetProblem:
        problem = self._fleet.problem
        robots = robots_after(self._fleet, self._window, steps, memos)
        for number in without_stops:
            robots[number] = robots[number].with_stops(())
        return problem.but(robots=tuple(robots), closures=closures_after(problem.closures, steps))

    def _improve(self, done: int, deadline: float) -> None:
        if self._epibt and not self._is_planned:
            self._budget.deadline = math.inf  # it ends itself, with its best moves
            self._budget.run(self._epibt.improve(places_in(self._window), done, deadline))
        else:
            self._budget.deadline = deadline
            with suppress(LimitReached):
                self._budget.run(self._planner.improve(deadline - clock()))

    def _deadline(self, done: int, windows_left: int) -> float:
        seconds = (self._end - clock()) / windows_left
        if not done:
            seconds = max(seconds, _LEAST_SECONDS + _LEAST_PER_ROBOT * len(self._window.robots))
        return clock() + seconds

    def _run_out(self, rest: Route) -> None:
        """Each robot ends its window. Only if all have whole routes can they go on beyond it."""
        window = self._window
        steps = rest.shape[1]
        rest[:, :STEPS] = window.moves[:, :steps]
        window.moves[:] = WAIT
        if self._is_planned:
            for number, route in self._jams.routes.items():
                rest[number, : len(route)] = route[:steps]
        if self._is_planned or steps <= STEPS - STRIDE:
            self._jams.move_on(steps)
        else:
            self._jams.drop_routes()

    def _find_legs(self, deadline: float) -> list[int]:
        """Returns the robots that are cut off."""
        window = self._window
        window.robots["wait_at"] = window.robots["keep_off"] = 0
        window.robots["stands_aside"] = False
        lacking = self._legs.look_up()
        soon = clock() + _TABLES_SHARE * (deadline - clock())
        self._budget.deadline = deadline
        with suppress(LimitReached):
            self._budget.run(until(lambda: clock() > soon, self._legs.make(lacking)))
        cut_off = self._legs.drop_unreachable()
        admit(self._fleet, window, places_in(window))
        return cut_off

    def _see_to_jams(self, done: int, cut_off: list[int]) -> None:
        jams = self._jams
        robots = self._window.robots
        if self._is_planned:
            return
        seconds = max(self._end - clock(), 0 if done else _LEAST_SECONDS)
        wants_plan = is_small(self._fleet) and not (done and jams.routes)
        if wants_plan:
            share = _WHOLE_SHARE if not done else _WHOLE_SHARE / 4
            fleet = fleet_after(self._fleet, self._window, done, idle=cut_off)
            self._is_planned = jams.plan_all(fleet, clock() + share * seconds, self._latest)
            if self._is_planned:
                jams.blocked = {}
                return
        is_stalled = robots["stalled"] >= self._patience
        if wants_plan and not jams.routes:
            is_stalled = robots["left"] > 0
        jams.blocked = {number: by for number, by in jams.blocked.items() if is_stalled[number]}
        (stalled,) = is_stalled.nonzero()
        by_stall = stalled[np.argsort(-robots["stalled"][stalled], kind="stable")].tolist()
        leaders = [*endangered(self._fleet, self._window, done), *by_stall]
        if leaders := [n for n in leaders if n not in jams.routes and n not in jams.blocked]:
            fleet = fleet_after(self._fleet, self._window, done, idle=cut_off)
            grace = 0 if done else (self._latest - max(self._end, clock())) / 2
            self._budget.deadline = clock() + max(_JAMS_SHARE * (self._end - clock()), grace)
            with suppress(LimitReached):
                self._budget.run(jams.free(fleet, leaders, robots["stalled"]))

    def _make_legal(self, done: int, deadline: float) -> bool:
        """From the routes that the robots have; then from none; then with less and less to keep."""
        self._budget.deadline = deadline
        if self._try_window(done):
            return True
        self._window.moves[:] = WAIT
        if self._try_window(done):
            return True
        self._jams.drop_routes()
        self._is_planned = False
        self._window.moves[:] = WAIT
        return self._try_window(done) or self._try_window(done, cuts_dwells=True)

    def _try_window(self, done: int, cuts_dwells: bool = False) -> bool:
        fleet = self._fleet
        promises = {
            number: route_of(robot.committed[done : done + STEPS])
            for number, robot in enumerate(fleet.robots)
            if len(robot.committed) > done
        }
        everyone = range(len(fleet.robots)) if self._is_planned else ()
        for number in (*everyone, *self._jams.routes):
            route = self._jams.routes.get(number, np.zeros(0, np.uint8))[:STEPS]
            promises[number] = np.pad(route, (0, STEPS - len(route))) if everyone else route
        legalising = self._planner.make_legal(promises, fleet.closures, done, cuts_dwells)
        return self._budget.run(legalising)

    def _memos(self) -> list[str]:
        window = self._window
        routes = [""] * len(window.robots)
        for number, route in self._jams.routes.items():
            (routes[number],) = letters_of(route[np.newaxis])
        counts = (window.robots[name].tolist() for name in _COUNTS)
        return list(map(written, map(Memo, *counts, letters_of(window.moves), routes)))
