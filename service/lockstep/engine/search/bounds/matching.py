"""Robots end on different cells, so the best matching of robots to goal cells is a lower bound.

Each pair costs what the robot would need alone. The Hungarian method finds the least sum, and the
same augmenting paths without its potentials find the least maximum.
"""

from typing import Annotated, NamedTuple

import numpy as np

from lockstep.engine.runtime.budget import Budget, Work
from lockstep.engine.runtime.kernels import inline, kernel
from lockstep.engine.runtime.kernels.arrays import I64, I64Table
from lockstep.engine.runtime.kernels.records import Rows, record, rows_of
from lockstep.engine.space.fleet import Fleet
from lockstep.engine.space.motions import places_of
from lockstep.engine.space.poses import poses_on
from lockstep.engine.space.state_distances import FAR, fill_distances
from lockstep.model.requests import Objective
from lockstep.model.solutions import Unsolvable

_BARRED = 1 << 61
_MOST_PAIRS = 16_000_000  # one augmenting path cannot pause, and may look at each
_FREE = -1
_COLUMN = record(
    owner=np.int32,  # the row that it is matched to
    before=np.int32,  # the column before it on the augmenting path
    slack=np.int64,
    potential=np.int64,
    is_in_tree=np.bool_,
)
_Columns = Annotated[Rows, rows_of(_COLUMN)]
"""The last is the root, which owns the row that is being matched."""


class Matching(NamedTuple):
    bound: int
    goals: dict[int, int]


@inline
def _relax(costs: I64, potential: int, columns: _Columns, origin: int) -> tuple[int, int]:
    """Add the row of a column to the tree. Returns the nearest column outside, and its slack."""
    nearest = len(costs)
    least = _BARRED
    for other in range(len(costs)):
        column = columns[other]
        if column.is_in_tree:
            continue
        slack = costs[other] - potential - column.potential
        if costs[other] < _BARRED and slack < column.slack:
            column.slack = slack
            column.before = origin
        wins_tie = column.slack == least < _BARRED and column.owner == _FREE
        if column.slack < least or wins_tie:
            least = column.slack
            nearest = other
    return nearest, least


@kernel
def _augment(
    costs: I64Table, columns: _Columns, potentials: I64, row: int, adds_up: bool
) -> tuple[bool, int]:
    """Match one more row. Returns whether that could be done, and the columns seen."""
    current = root = costs.shape[1]
    seen = 0
    columns[root].owner = row
    for column in columns:
        column.slack = _BARRED
        column.is_in_tree = False
    while columns[current].owner != _FREE:
        columns[current].is_in_tree = True
        owner = columns[current].owner
        seen += 1
        current, least = _relax(costs[owner], potentials[owner], columns, current)
        if least == _BARRED:
            return False, seen
        if adds_up:
            for column in columns:
                if column.is_in_tree:
                    potentials[column.owner] += least
                    column.potential -= least
                elif column.slack < _BARRED:
                    column.slack -= least
    while current != root:
        before = columns[current].before
        columns[current].owner = columns[before].owner
        current = before
    return True, seen


def _assign(costs: I64Table, robots: list[int], adds_up: bool) -> Work[I64]:
    """Each row's column."""
    columns = np.zeros(costs.shape[1] + 1, _COLUMN)
    columns["owner"] = _FREE
    potentials = np.zeros(len(costs), np.int64)
    for row in range(len(costs)):
        is_matched, seen = _augment(costs, columns, potentials, row, adds_up)
        if not is_matched:  # these robots have fewer cells among them than they are
            crowded = [robots[each] for each in columns["owner"][columns["is_in_tree"]]]
            raise Unsolvable("matching", "blocked", crowded, "room")
        yield 500 + seen * costs.shape[1] // 2
    return np.argsort(columns["owner"][:-1])[-len(costs) :]


def match_goals(
    fleet: Fleet, alone: list[int], objective: Objective, budget: Budget
) -> Work[Matching | None]:
    """None if there is nothing to choose, or too much. `alone` is what each robot needs."""
    robots = [number for number, robot in enumerate(fleet.robots) if robot.has_goal]
    kinds = {(fleet.robots[each].goal, fleet.robots[each].goal_zone): each for each in robots}
    goals = {kind: np.array(fleet.goals_of(number)) for kind, number in kinds.items()}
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
    robot = fleet.robots[number]
    motions = yield from fleet.motions(number)
    start = fleet.start_of(number)
    origins = np.array([start])
    so_far = 0
    if robot.stops:
        task = yield from fleet.task(number)
        origins = poses_on(robot, motions, task.stops["place"][-1:])
        onward = task.left[-1, origins]
        so_far = max(0, int(task.left[0, start]) - int(onward[onward < FAR].max()))
    table = fleet.budget.zeros(len(motions.masks), np.int32)
    values = np.full_like(origins, so_far)
    yield from fill_distances(motions, table, origins, fleet.budget, values=values, backwards=False)
    ends = poses_on(robot, motions, cells, robot.goal_heading)
    steps = np.full(len(cells), FAR)
    np.minimum.at(steps, np.searchsorted(cells, places_of(motions, ends)), table[ends])
    return steps
