"""A fleet as the searches see it. Its tables are made on demand, and kept while they fit."""

from collections import OrderedDict
from collections.abc import Hashable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from lockstep.engine.runtime.budget import Budget, Work
from lockstep.engine.runtime.kernels import inline
from lockstep.engine.runtime.kernels.arrays import I64, I32Table, I64Table
from lockstep.engine.space.pose_distances import NOWHERE, flood
from lockstep.engine.space.poses import Poses, poses_of, turns
from lockstep.model.cells import Cell
from lockstep.model.moves import HEADINGS, WAIT
from lockstep.model.problems import FleetProblem
from lockstep.model.robots import Robot

CELL, DWELL = range(2)
_KEPT_SHARE = 0.6  # of the memory; the searches need the rest
_KEPT_KINDS_SHARE = 0.1
_FEW_BYTES = 16 << 20  # these stay in the processor's cache


class Errand(NamedTuple):
    """What one robot has to do. Its stage is the number of stops that it has served."""

    poses: Poses
    stops: I64Table
    left: I32Table
    """(stages, poses): a lower bound on the steps to its arrival; in the last stage, to its end."""
    has_goal: bool


@inline
def serve(stops: I64Table, cell: int, stage: int, dwelt: int, waits: bool) -> tuple[int, int]:
    """The stage and the waits made for its stop, after a step that ends on `cell`."""
    dwelt = dwelt + 1 if waits and stage < len(stops) and stops[stage, CELL] == cell else 0
    while stage < len(stops) and stops[stage, CELL] == cell and stops[stage, DWELL] == dwelt:
        stage, dwelt = stage + 1, 0
    return stage, dwelt


def kind_of(robot: Robot) -> Hashable:
    """Equal for robots that have the same poses."""
    return tuple(robot.shape), robot.drive, None if turns(robot) else robot.heading


class Fleet:
    def __init__(self, problem: FleetProblem, budget: Budget) -> None:
        self.problem, self.robots, self.budget = problem, problem.robots, budget
        self.cols, self.cells = problem.walls.shape[1], problem.walls.size
        self.obstacles = problem.walls
        if fixed := [robot for robot in self.robots if robot.drive == "fixed"]:
            self.obstacles = problem.walls.copy()
            for robot in fixed:
                self.obstacles[tuple((robot.footprint(robot.heading) + robot.start).T)] = True
        self._kinds: OrderedDict[Hashable, Poses] = OrderedDict()
        self._errands: OrderedDict[tuple[int, int], Errand] = OrderedDict()
        self._room = int(_KEPT_SHARE * budget.spare_bytes)
        stages = sum((len(robot.stops) + 1) * 4 ** turns(robot) for robot in self.robots)
        self.is_hasty = 4 * self.cells * stages > 2 * self._room  # few tables would be used twice
        if self.is_hasty:
            self._room = min(self._room, _FEW_BYTES)
        self._most_kinds = 1 + int(_KEPT_KINDS_SHARE * budget.spare_bytes) // (4 * self.cells)

    @cached_property
    def closures(self) -> I64Table:
        """A row each: the cell, and its first and last closed step."""
        closures = self.problem.closures
        rows = [(row * self.cols + col, first, last) for (row, col), first, last in closures]
        return np.array(rows, np.int64).reshape(-1, 3)

    def cell_of(self, cell: Cell) -> int:
        return cell.row * self.cols + cell.col

    def start_of(self, robot: Robot) -> int:
        cell = self.cell_of(robot.start)
        return 4 * cell + HEADINGS.index(robot.heading) if turns(robot) else cell

    def stops_of(self, robot: Robot) -> I64Table:
        stops = [(self.cell_of(cell), dwell) for cell, dwell in robot.stops]
        return np.array(stops, np.int64).reshape(-1, 2)

    def goals_of(self, robot: Robot) -> list[int]:
        return list(map(self.cell_of, self.problem.goals_of(robot)))

    def poses(self, robot: Robot) -> Work[Poses]:
        """A robot that is fixed is a wall to the others."""
        kind = kind_of(robot)
        if kind not in self._kinds:
            walls = self.problem.walls if robot.drive == "fixed" else self.obstacles
            while len(self._kinds) >= self._most_kinds:
                self._kinds.popitem(last=False)
            self._kinds[kind] = yield from poses_of(robot, walls, self.problem.arrows, self.budget)
        self._kinds.move_to_end(kind)
        return self._kinds[kind]

    def errand(self, number: int, goal: int = NOWHERE) -> Work[Errand]:
        """A robot's errand. `goal` narrows its zone to one cell."""
        if (key := (number, goal)) not in self._errands:
            robot = self.robots[number]
            self._errands[key] = yield from self._measured(
                robot, [goal] if goal != NOWHERE else self.goals_of(robot)
            )
        self._errands.move_to_end(key)
        return self._errands[key]

    def _new_table(self, shape: tuple[int, int]) -> I32Table:
        size = 4 * shape[0] * shape[1]
        while self._room < size and self._errands:
            self._room += self._errands.popitem(last=False)[1].left.nbytes
        self._room -= size
        return self.budget.recycled(shape, np.int32)

    def _measured(self, robot: Robot, goals: list[int]) -> Work[Errand]:
        poses, stops = (yield from self.poses(robot)), self.stops_of(robot)
        left = self._new_table((len(stops) + 1, len(poses.moves)))
        origins = [self.cell_of(robot.start), *stops[:, CELL].tolist()]
        if goals or robot.goal_heading:
            ends = poses_on(robot, poses, goals or range(self.cells), robot.goal_heading)
            yield from flood(
                poses,
                left[-1],
                self.budget,
                ends,
                np.zeros_like(ends),
                origins[-1] if goals else NOWHERE,
                hasty=self.is_hasty and bool(goals),
            )
        else:
            left[-1] = 0
        for stage in reversed(range(len(stops))):
            seeds = poses_on(robot, poses, [origins[stage + 1]])
            onward = left[stage + 1, seeds] * bool(goals or stage + 1 < len(stops))
            yield from flood(
                poses,
                left[stage],
                self.budget,
                seeds,
                onward + stops[stage, DWELL],
                origins[stage],
                hasty=self.is_hasty,
            )
        return Errand(poses, stops, left, bool(goals))


def poses_on(robot: Robot, poses: Poses, cells: Sequence[int], heading: str | None = None) -> I64:
    """The poses that fit with the pivot on one of the cells, facing one way or any."""
    headings = HEADINGS if turns(robot) else robot.heading
    turned = np.array([n for n, each in enumerate(headings) if heading in (None, each)], np.int64)
    found = (np.array(cells, np.int64)[:, None] << poses.shift | turned).reshape(-1)
    return found[poses.moves[found] >> WAIT & 1 > 0]
