"""A fleet's next moves: a window of routes is improved for as long as time lasts, and moved on."""

import hashlib
import re
from collections.abc import Hashable, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from lockstep.engine.fleet.legs import Legs
from lockstep.engine.runtime.budget import Budget, LimitReached, Work
from lockstep.engine.runtime.clock import clock
from lockstep.engine.runtime.kernels.arrays import I64, U8
from lockstep.engine.runtime.scheduler import until
from lockstep.engine.search.windowed import pushing, queues
from lockstep.engine.search.windowed import window as w
from lockstep.engine.search.windowed.cheapest import new_search
from lockstep.engine.search.windowed.lanes import against_lanes
from lockstep.engine.space.distance_cache import LEG, NO_TABLE
from lockstep.engine.space.fleet import Fleet, kind_of
from lockstep.engine.space.grid import Plan
from lockstep.engine.space.poses import Poses
from lockstep.engine.space.table_cache import BETWEEN_CALLS
from lockstep.model.moves import LETTERS, SPELLING
from lockstep.model.problems import FleetProblem

_STRIDE = 5  # of a window's moves are made; the rest were its view ahead
_MEMO = re.compile(f"([0-9]{{1,4}}):([{LETTERS}]{{0,{w.STEPS}}})")
_MOST_LOST = 9_999
_NUMBERING = bytes.maketrans(LETTERS.encode(), bytes(range(len(LETTERS))))
_TABLES_SHARE = 0.7  # of the time; a robot without a table heads straight for its stop
_LEAST_SECONDS, _LEAST_PER_ROBOT = 0.005, 15e-6  # with less, a fleet would stand still for ever
_GRACE, _GRACE_PER_CELL = 0.04, 50e-9  # seconds past the limit, for the first window to be legal
_REPAIR_ROUNDS = 8  # each tries other tolls; then an exact search takes over
_FRUITLESS_ROUNDS = 60  # after these, more time is unlikely to find a gain
_WEIGHT = 32  # of a robot that has lost no step
_PATIENCE = 80  # lost steps that double it; it grows with their square, so that none starves
_HEAT = 8  # in lost steps of an undelayed robot, sixteenths: what a chain may lose at first


class NextMoves(NamedTuple):
    moves: list[str]
    memos: list[str]
    stuck: list[int]


class Advancer:
    def __init__(self, problem: FleetProblem, seed: int, budget: Budget) -> None:
        """Raises OutOfTime if the poses of the robots take too long. Those made so far are kept."""
        self._fleet, self._budget, robots = Fleet(problem, budget), budget, problem.robots
        self._end = budget.deadline
        budget.deadline = self._latest = self._end + _GRACE + _GRACE_PER_CELL * problem.walls.size
        self._closures = self._fleet.closures
        digest = hashlib.sha256(np.packbits(self._fleet.obstacles).data)
        digest.update(np.packbits(problem.walls).data)
        for move, mask in sorted(problem.arrows.items()):
            digest.update(move.encode() + np.packbits(mask).tobytes())
        floor = digest.digest(), problem.walls.shape
        self._random = np.random.default_rng(seed)
        self._search, self._chain = (
            new_search(len(robots), seed, budget),
            pushing.new_chain(len(robots)),
        )
        numbers: dict[Hashable, int] = {}
        kinds: list[tuple[Hashable, Poses]] = []
        rows, routes, first_stop = [], [], 0
        for robot in robots:
            kind = kind_of(robot)
            if numbers.setdefault(kind, len(kinds)) == len(kinds):
                key = hashlib.sha256(repr((floor, kind)).encode()).digest()
                if (poses := BETWEEN_CALLS.get(key)) is None:
                    poses = budget.run(self._fleet.poses(robot))
                    BETWEEN_CALLS.put(key, poses, poses.moves.nbytes)
                kinds.append((key, poses))
            memo, stage = _MEMO.fullmatch(robot.memo), 0
            while robot.stops[stage : stage + 1] and robot.stops[stage] == (robot.start, 0):
                stage += 1
            rows.append(
                (
                    self._fleet.start_of(robot),
                    stage,
                    0,
                    int(memo[1]) if memo else 0,
                    numbers[kind],
                    first_stop,
                    len(robot.stops),
                )
            )
            routes.append((memo[2] if memo else "").ljust(w.STEPS, "W"))
            first_stop += len(robot.stops)
        self._window = self._new_window([poses for _, poses in kinds], rows, "".join(routes))
        self._legs = Legs(self._fleet, self._window, kinds)

    def _new_window(
        self, kinds: list[Poses], rows: Sequence[tuple[int, ...]], routes: str
    ) -> w.Window:
        fleet, budget, table = (
            self._fleet,
            self._budget,
            np.zeros((len(rows), w.COLUMNS), np.int64),
        )
        table[:, : w.COMMITTED] = rows
        firsts = np.cumsum(
            [(0, 0), *((len(each.moves), len(each.offsets)) for each in kinds)], axis=0
        )
        stops = [
            (row * fleet.cols + col, dwell)
            for robot in fleet.robots
            for (row, col), dwell in robot.stops
        ]
        sides = np.array([max(map(len, (robot.shape, *robot.shape))) for robot in fleet.robots])
        reach = w.STEPS + 2 * sides  # each robot's claims lie in a diamond of about this radius
        slots = 1 + min(fleet.cells, 2 * int(reach @ reach) + len(fleet.problem.closures))
        return w.Window(
            table,
            _numbered(routes).reshape(-1, w.STEPS),
            np.full((len(rows), 2, LEG), NO_TABLE),
            np.array(stops, np.int64).reshape(-1, 2),
            np.array(
                [
                    (each.shift, *first, *each.firsts)
                    for each, first in zip(kinds, firsts, strict=False)
                ]
            ),
            np.concatenate(
                [each.moves for each in kinds],
                out=budget.recycled((int(firsts[-1, 0]),), np.uint8),
            ),
            np.concatenate([each.offsets for each in kinds]),
            against_lanes(fleet.obstacles),
            fleet.cols,
            fleet.problem.following,
            budget.zeros(fleet.cells, np.int32),
            budget.recycled((slots, 2 * w.STEPS + 1), np.int32),
            np.zeros(1, np.int64),
        )

    def advance(self, steps: int) -> NextMoves | None:
        """None if it has not found legal moves. When time runs out, the robots end their routes
        and stand still, which closures and commitments may yet forbid."""
        window, budget, end = self._window, self._budget, self._end
        plan, stuck = budget.zeros((len(window.robots), steps), np.uint8), []
        for done in range(0, steps, _STRIDE):
            if done and clock() > end:
                plan[:, done : done + w.STEPS] = window.moves[:, : steps - done]
                window.moves[:] = 0
                break
            seconds = (end - clock()) / -((done - steps) // _STRIDE)
            if not done:
                seconds = max(seconds, _LEAST_SECONDS + _LEAST_PER_ROBOT * len(window.robots))
            budget.deadline = clock() + seconds
            lacking, soon = self._legs.look_up(), clock() + _TABLES_SHARE * seconds
            with suppress(LimitReached):
                budget.run(until(lambda: clock() > soon, self._legs.make(lacking)))  # noqa: B023
            stuck = self._legs.drop_unreachable()
            self._weigh()
            soft, budget.deadline = budget.deadline, max(self._latest, budget.deadline)
            if not (self._begin(done) or self._begin(done, afresh=True)):
                return None
            budget.deadline = soft
            queues.inherit(window, np.zeros((len(window.robots), 2), np.int64))
            with suppress(LimitReached):
                budget.run(self._improve(seconds))
            plan[:, done : done + _STRIDE] = window.moves[:, : min(_STRIDE, steps - done)]
            w.move_on(window, min(_STRIDE, steps - done))
        memos = zip(
            np.minimum(window.robots[:, w.LOST], _MOST_LOST).tolist(),
            _spelled(window.moves),
            strict=True,
        )
        return NextMoves(
            _spelled(plan),
            [f"{lost}:{moves.rstrip('W')}" for lost, moves in memos],
            stuck,
        )

    def _weigh(self) -> None:
        table = self._window.robots
        waited = np.minimum(table[:, w.LOST], _MOST_LOST) / _PATIENCE
        table[:, w.WEIGHT] = table[:, w.THRUST] = _WEIGHT * (1 + waited**2)

    def _begin(self, done: int, afresh: bool = False) -> bool:
        """Make the routes legal. Returns whether they are."""
        window, fleet = self._window, self._fleet
        window.moves[:] *= not afresh
        promises = {
            number: _numbered(robot.committed[done : done + w.STEPS])
            for number, robot in enumerate(fleet.robots)
            if robot.committed
        }
        for number, promise in promises.items():
            window.robots[number, w.COMMITTED], window.moves[number, : len(promise)] = (
                len(promise),
                promise,
            )
        window.slots[:], window.holders[0], window.used[0] = 0, w.NOBODY, 1
        cells, firsts, lasts = (self._closures - (0, done, done)).T
        closures = np.column_stack([cells, firsts.clip(min=1), lasts.clip(max=w.STEPS)])
        w.close(window, closures[closures[:, 1] <= closures[:, 2]])
        pushing.adopt(window, self._chain)
        if any(
            not np.array_equal(window.moves[number, : len(promise)], promise)
            for number, promise in promises.items()
        ):
            return False
        for _ in range(_REPAIR_ROUNDS):
            self._budget.run(self._round(self._chain.waiting.nonzero()[0], 0))
        return not self._chain.waiting.any()

    def _improve(self, seconds: float) -> Work[None]:
        table, fruitless = self._window.robots, 0
        while fruitless < _FRUITLESS_ROUNDS and table[:, w.COST].any():
            (order,) = table[:, w.COST].nonzero()
            self._random.shuffle(order)
            heat = (
                _HEAT
                * _WEIGHT
                * max(0, 1.25 * (self._budget.deadline - clock()) / max(seconds, 1e-9) - 0.25)
            )
            fruitless = 0 if (yield from self._round(order, int(heat))) else fruitless + 1

    def _round(self, order: I64, heat: int) -> Work[int]:
        """Returns how many robots gained."""
        turn = total = 0
        while turn < len(order):
            turn, gains, nodes = pushing.improve(
                self._window, self._search, self._chain, order, turn, heat
            )
            total += gains
            self._budget.count(nodes)
            yield 32 * nodes
        return total


def _numbered(letters: str) -> U8:
    return np.frombuffer(letters.encode().translate(_NUMBERING), np.uint8).copy()


def _spelled(plan: Plan) -> list[str]:
    text, steps = plan.tobytes().translate(SPELLING).decode(), plan.shape[1]
    return [text[first : first + steps] for first in range(0, len(text), steps)]
