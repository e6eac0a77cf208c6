"""Robots end on different cells, so the best matching of robots to goal cells is a lower bound.

Each pair costs what the robot would need alone. The Hungarian method finds the least sum, and the
same augmenting paths without its potentials find the least maximum.
"""

from typing import NamedTuple

import numpy as np

from lockstep.engine.runtime.budget import Budget, Work
from lockstep.engine.runtime.kernels import kernel
from lockstep.engine.runtime.kernels.arrays import I64, I64Table
from lockstep.engine.space.fleet import CELL, Fleet, poses_on
from lockstep.engine.space.pose_distances import FAR, flood
from lockstep.model.requests import Objective
from lockstep.model.solutions import Unsolvable

_BARRED = 1 << 61
_MOST_PAIRS = 16_000_000  # one augmenting path cannot pause, and may look at each
_OWNER, _BEFORE, _SLACK, _IN_TREE, _POTENTIAL = range(5)


class Matching(NamedTuple):
    bound: int
    goals: dict[int, int]


@kernel
def _augment(
    costs: I64Table, columns: I64Table, potentials: I64, row: int, adds_up: bool
) -> tuple[int, int]:
    """Match one more row. Returns its dearest pair, or _BARRED; and the columns seen."""
    column = root = costs.shape[1]
    dearest = seen = 0
    columns[_OWNER, root] = row
    for other in range(root + 1):
        columns[_SLACK, other], columns[_IN_TREE, other] = _BARRED, False
    while columns[_OWNER, column] >= 0:
        row, columns[_IN_TREE, column], least, seen = (
            columns[_OWNER, column],
            True,
            _BARRED,
            seen + 1,
        )
        nearest = root
        for other in range(root):
            if not columns[_IN_TREE, other]:
                slack = costs[row, other] - potentials[row] - columns[_POTENTIAL, other]
                if costs[row, other] < _BARRED and slack < columns[_SLACK, other]:
                    columns[_SLACK, other], columns[_BEFORE, other] = slack, column
                if columns[_SLACK, other] < least + (
                    columns[_OWNER, other] < 0 and least < _BARRED
                ):
                    least, nearest = columns[_SLACK, other], other
        if least == _BARRED:
            return _BARRED, seen
        for other in range(root + 1 if adds_up else 0):
            if columns[_IN_TREE, other]:
                potentials[columns[_OWNER, other]] += least
                columns[_POTENTIAL, other] -= least
            elif columns[_SLACK, other] < _BARRED:
                columns[_SLACK, other] -= least
        column, dearest = nearest, max(dearest, least)
    while column != root:
        columns[_OWNER, column], column = (
            columns[_OWNER, columns[_BEFORE, column]],
            columns[_BEFORE, column],
        )
    return dearest, seen


def _assign(costs: I64Table, robots: list[int], adds_up: bool) -> Work[I64]:
    """Each row's column."""
    columns, potentials = (
        np.zeros((5, costs.shape[1] + 1), np.int64),
        np.zeros(len(costs), np.int64),
    )
    columns[_OWNER] = -1
    for row in range(len(costs)):
        dearest, seen = _augment(costs, columns, potentials, row, adds_up)
        if dearest == _BARRED:  # these robots have fewer cells among them than they are
            raise Unsolvable(
                "matching",
                "blocked",
                [robots[each] for each in columns[_OWNER, columns[_IN_TREE] > 0]],
                "room",
            )
        yield 500 + seen * costs.shape[1] // 2
    return np.argsort(columns[_OWNER, :-1])[-len(costs) :]


def match_goals(
    fleet: Fleet, alone: list[int], objective: Objective, budget: Budget
) -> Work[Matching | None]:
    """None if there is nothing to choose, or too much. `alone` is what each robot needs."""
    robots = [number for number, robot in enumerate(fleet.robots) if robot.has_goal]
    kinds = {(robot.goal, robot.goal_zone): robot for robot in fleet.robots if robot.has_goal}
    goals = {kind: np.array(fleet.goals_of(robot)) for kind, robot in kinds.items()}
    cells = np.unique(np.concatenate([np.zeros(0, np.int64), *goals.values()]))
    if len(robots) * len(cells) > _MOST_PAIRS:
        return None
    costs = budget.zeros((len(robots), len(cells)), np.int64)
    for row, number in zip(costs, robots, strict=True):
        robot = fleet.robots[number]
        own = goals[robot.goal, robot.goal_zone]
        steps = (
            (yield from _steps_to(fleet, number, own)) if len(own) > 1 else np.zeros(1, np.int64)
        )
        row.fill(_BARRED)
        row[np.searchsorted(cells, own)] = np.where(
            steps < FAR, np.maximum(steps, alone[number]), _BARRED
        )
    chosen = yield from _assign(costs, robots, objective == "sum_of_costs")
    paid = costs[np.arange(len(robots)), chosen]
    if objective == "sum_of_costs":
        bound = sum(alone) + int(paid.sum()) - sum(alone[number] for number in robots)
    else:
        bound = max(int(paid.max()), *alone)
    # Of the matchings that could meet a makespan, the least sum of squares crosses least.
    if objective == "makespan" and bound < 1 << 20:
        is_late = costs > bound
        np.square(costs, out=costs)[is_late] = _BARRED
        chosen = yield from _assign(costs, robots, adds_up=True)
    return Matching(bound, dict(zip(robots, cells[chosen].tolist(), strict=True)))


def _steps_to(fleet: Fleet, number: int, cells: I64) -> Work[I64]:
    """A lower bound on the robot's arrival, if it ends on each of the cells."""
    robot, start, base = fleet.robots[number], fleet.start_of(fleet.robots[number]), 0
    poses, origins = (yield from fleet.poses(robot)), np.array([start])
    if robot.stops:
        errand = yield from fleet.errand(number)
        origins = poses_on(robot, poses, [errand.stops[-1, CELL]])
        onward = errand.left[-1, origins]
        base = max(0, int(errand.left[0, start]) - int(onward[onward < FAR].max()))
    table = fleet.budget.zeros(len(poses.moves), np.int32)
    yield from flood(
        poses, table, fleet.budget, origins, np.full_like(origins, base), backwards=False
    )
    ends, steps = (
        poses_on(robot, poses, cells.tolist(), robot.goal_heading),
        np.full(len(cells), FAR),
    )
    np.minimum.at(steps, np.searchsorted(cells, ends >> poses.shift), table[ends])
    return steps
