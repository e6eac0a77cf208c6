"""A fleet's next moves: a window of routes is improved for as long as time lasts, and moved on."""

import math
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from lockstep.engine.fleet import jams
from lockstep.engine.fleet.far_sight import FarSight
from lockstep.engine.fleet.memos import Memo, read_memo, written
from lockstep.engine.fleet.standing import places_in, robots_after
from lockstep.engine.runtime.budget import Budget, Work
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
_LEAST_SECONDS, _LEAST_PER_ROBOT = 0.005, 15e-6  # with less, a fleet would stand still for ever
_GRACE, _GRACE_PER_CELL = 0.04, 50e-9  # seconds past the limit, for the first window to be legal
_COUNTS = ["lost", "stalled", "behind", "queued"]  # of the window, that memos keep


class NextMoves(NamedTuple):
    moves: list[str]
    memos: list[str]
    cut_off: list[int]
    blocked: jams.Blocked


class Advancer:
    """Shares a call's time among its windows."""

    def __init__(self, problem: FleetProblem, seed: int, budget: Budget) -> None:
        """Raises OutOfTime if the motions of the robots take too long."""
        self._fleet = fleet = RunningFleet(problem, budget)
        self._budget = budget
        self._latest = budget.extended(_GRACE + _GRACE_PER_CELL * problem.walls.size)
        motions = self._latest.run(fleet.all_motions())
        budget.share(_FLOWS_SHARE).try_to_run(learn_flows(fleet, motions[0]))
        guidance = guidance_of(fleet)
        self._window = window = new_window(fleet, motions, guidance.surcharges)
        self._legs = Legs(fleet, window, motions, guidance.key)
        self._planner = WindowPlanner(window, seed, budget)
        self._epibt = Epibt(fleet, window, seed) if fleet.is_dense else None
        memos = [read_memo(robot.memo) for robot in problem.robots]
        self._recall(memos)
        self._far = FarSight(fleet, window, seed, budget, self._latest)
        self._whole = self._far.whole
        routes = {
            number: route_of(memo.whole_route)
            for number, memo in enumerate(memos)
            if memo.whole_route
        }
        self._latest.try_to_run(self._whole.add(fleet, routes))  # those that can still be driven

    def _recall(self, memos: list[Memo]) -> None:
        window = self._window
        for name in _COUNTS:
            window.robots[name] = list(map(attrgetter(name), memos))
        letters = "".join(memo.moves.ljust(STEPS, "W") for memo in memos)
        window.moves[:] = route_of(letters).reshape(-1, STEPS)

    def advance(self, steps: int) -> NextMoves | None:
        """None if it has not found legal moves. When time runs out, the robots end their routes
        and stand still, which closures and commitments may yet forbid."""
        window = self._window
        plan = self._budget.zeros((len(window.robots), steps), window.moves.dtype)
        cut_off: list[int] = []
        full_stride = 1 if self._epibt else STRIDE
        for done in range(0, steps, full_stride):
            if done and self._budget.is_spent:
                self._run_out(plan[:, done:])
                break
            share = 1 / math.ceil((steps - done) / full_stride)
            least = 0 if done else _LEAST_SECONDS + _LEAST_PER_ROBOT * len(window.robots)
            cut_off = self._find_legs(self._budget.share(share, least))
            self._far.see_to(done, cut_off)
            budget = self._budget.share(share, least)
            if not self._make_legal(done, self._latest.share(1, budget.seconds_left)):
                return None
            self._improve(done, budget)
            stride = min(full_stride, steps - done)
            plan[:, done : done + stride] = window.moves[:, :stride]
            move_on(window, stride)
            self._whole.move_on(stride)
        return NextMoves(letters_of(plan), self._memos(), cut_off, self._far.blocked)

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

    def _find_legs(self, budget: Budget) -> list[int]:
        """Returns the robots that are cut off."""
        window = self._window
        window.robots["wait_at"] = 0
        window.robots["keep_off"] = 0
        window.robots["stands_aside"] = False
        lacking = self._legs.look_up()
        budget.share(_TABLES_SHARE).try_to_run(self._legs.make(lacking))
        cut_off = self._legs.drop_unreachable()
        admit(self._fleet, window, places_in(window))
        return cut_off

    def _make_legal(self, done: int, budget: Budget) -> bool:
        """From the routes that the robots have; then from none; then with less and less to keep."""
        if budget.run(self._legalise(done)):
            return True
        self._window.moves[:] = WAIT
        if budget.run(self._legalise(done)):
            return True
        self._far.give_up()
        self._window.moves[:] = WAIT
        if budget.run(self._legalise(done)):
            return True
        return budget.run(self._legalise(done, cuts_dwells=True))

    def _legalise(self, done: int, cuts_dwells: bool = False) -> Work[bool]:
        fleet = self._fleet
        promises = {
            number: route_of(robot.committed[done : done + STEPS])
            for number, robot in enumerate(fleet.robots)
            if len(robot.committed) > done
        }
        routes = {number: route[:STEPS] for number, route in self._whole.routes.items()}
        if self._far.is_planned:
            moves = np.full_like(self._window.moves, WAIT)
            for number, route in routes.items():
                moves[number, : len(route)] = route
            routes = dict(enumerate(moves))
        return self._planner.make_legal(promises | routes, fleet.closures, done, cuts_dwells)

    def _improve(self, done: int, budget: Budget) -> None:
        if self._epibt and not self._far.is_planned:
            improving = self._epibt.improve(places_in(self._window), done, budget)
            budget.extended(math.inf).run(improving)  # it ends itself, with its best moves
        else:
            budget.try_to_run(self._planner.improve(budget))

    def _run_out(self, rest: Route) -> None:
        """Each robot ends its window. Only if all have whole routes can they go on beyond it."""
        window = self._window
        steps = rest.shape[1]
        rest[:, :STEPS] = window.moves[:, :steps]
        window.moves[:] = WAIT
        if self._far.is_planned:
            for number, route in self._whole.routes.items():
                rest[number, : len(route)] = route[:steps]
        if self._far.is_planned or steps <= STEPS - STRIDE:
            self._whole.move_on(steps)
        else:
            self._whole.drop()

    def _memos(self) -> list[str]:
        window = self._window
        routes = {
            number: letters_of(route[np.newaxis])[0] for number, route in self._whole.routes.items()
        }
        rows = zip(window.robots[_COUNTS].tolist(), letters_of(window.moves), strict=True)
        return [
            written(
                Memo(
                    lost=lost,
                    stalled=stalled,
                    behind=behind,
                    queued=queued,
                    moves=moves,
                    whole_route=routes.get(number, ""),
                )
            )
            for number, ((lost, stalled, behind, queued), moves) in enumerate(rows)
        ]
