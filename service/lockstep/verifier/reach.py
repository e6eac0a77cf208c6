"""A second opinion on "cannot reach": a plain flood that shares no code with the searches.

Walls, arrows and fixed robots are all that it knows. `timed_reach` adds what comes and goes.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from lockstep.engine.runtime.budget import SLICE, Work
from lockstep.engine.runtime.kernels import inline, kernel
from lockstep.engine.runtime.kernels.arrays import I64, U8, U32, I32Table, I64Table, signed
from lockstep.model.cells import Cell
from lockstep.model.moves import HEADINGS
from lockstep.model.problems import FleetProblem
from lockstep.model.robots import Robot
from lockstep.verifier.shapes import TURNING, WAYS, parts_of

Pose = tuple[int, int, int]
"""A row, a column, and a heading in quarter turns from up."""

_DOWN, _RIGHT = np.array([[-1, 0, 1, 0], [0, 1, 0, -1]])


class _Ground(NamedTuple):
    totals: I32Table
    """The obstacles above and to the left of each corner, so that a clear box costs one look."""
    forbidden: U8
    """Per cell, a bit for each direction that its arrow forbids."""
    ways: int
    cells: I64Table
    firsts: I64
    """Where in `cells` each of the robot's parts begins."""
    boxes: I64Table
    """Per part: its top, left, bottom and right."""


@inline
def _obstacles_in(totals: I32Table, top: int, left: int, bottom: int, right: int) -> int:
    above = totals[top, right + 1] - totals[top, left]
    return totals[bottom + 1, right + 1] - totals[bottom + 1, left] - above


@inline
def _fits(ground: _Ground, part: int, row: int, col: int) -> tuple[bool, int]:
    """Whether a part is on the map and clear there, and the cells that it looked at."""
    totals, box = ground.totals, ground.boxes[part]
    top, left, bottom, right = row + box[0], col + box[1], row + box[2], col + box[3]
    if top < 0 or left < 0 or bottom + 1 >= totals.shape[0] or right + 1 >= totals.shape[1]:
        return False, 1
    if not _obstacles_in(totals, top, left, bottom, right):
        return True, 1
    first, end = ground.firsts[part], ground.firsts[part + 1]
    for index in range(first, end):
        at_row, at_col = row + ground.cells[index, 0], col + ground.cells[index, 1]
        if _obstacles_in(totals, at_row, at_col, at_row, at_col):
            return False, 1 + index - first
    return True, end - first


@kernel
def _flood(ground: _Ground, reached: U8, queue: U32, head: int, tail: int) -> tuple[int, int]:
    """Go on for a slice. `reached` has a bit per heading, and `queue` holds cell × 4 + heading."""
    cols, ticks = ground.totals.shape[1] - 1, 0
    while head < tail and ticks < SLICE:
        cell, heading = divmod(signed(queue[head]), 4)
        row, col = divmod(cell, cols)
        head += 1
        for move in range(6):
            if move < 4:
                if not ground.ways >> (move - heading) % 4 & 1:
                    continue
                new_row, new_col = row + _DOWN[move], col + _RIGHT[move]
                new_heading = part = heading
            elif ground.ways & TURNING:
                new_row, new_col = row, col
                new_heading = (heading + (1 if move == 4 else 3)) % 4
                part = 4 + (heading if move == 4 else new_heading)
            else:
                continue
            fits, looked_at = _fits(ground, part, new_row, new_col)
            ticks += looked_at
            new_cell = new_row * cols + new_col
            if not fits or reached[new_cell] >> new_heading & 1:
                continue
            if not (ground.forbidden[cell] | ground.forbidden[new_cell]) >> move & 1:
                reached[new_cell] |= 1 << new_heading
                queue[tail] = 4 * new_cell + new_heading
                tail += 1
    return head, tail


class Reach:
    def __init__(self, problem: FleetProblem) -> None:
        self._problem, self._cols = problem, problem.walls.shape[1]
        self.obstacles = problem.walls.copy()
        for robot in problem.robots:
            if robot.drive == "fixed":
                self.obstacles[tuple((robot.footprint(robot.heading) + robot.start).T)] = True
        self._totals = np.pad(self.obstacles, (1, 0)).astype(np.int32)
        for axis in (0, 1):
            self._totals.cumsum(axis, out=self._totals)
        self._forbidden = np.zeros(problem.walls.size, np.uint8)
        for move, cells in problem.arrows.items():
            self._forbidden[cells.reshape(-1)] |= 1 << HEADINGS.index(move)

    def cut_off(self, robots: Sequence[Robot], found: set[str]) -> Work[None]:
        """Add to `found` the ids of those that cannot reach their next stop, or else their goal.

        What one robot can reach holds all that another can reach from inside it, so robots of one
        kind share floods.
        """
        kinds = defaultdict(list)
        for robot in robots:
            kinds[tuple(robot.shape), robot.drive].append(robot)
        for alike in kinds.values():
            rows, cols, headings = np.array(list(map(_pose_of, alike))).T
            cells = rows * self._cols + cols
            is_open = np.ones(len(alike), np.bool_)
            for index, first in enumerate(alike):
                if not is_open[index]:
                    continue
                reached = yield from self._from(first, [_pose_of(first)])
                for inside in np.flatnonzero(is_open & (reached[cells] >> headings & 1 > 0)):
                    if not self._arrivals(alike[inside], 0, reached):
                        found.add(alike[inside].id)
                        is_open[inside] = False
                    yield 500

    def can_finish(self, robot: Robot, stage: int, poses: Iterable[Pose]) -> Work[bool]:
        """Whether from any of the poses it could serve its stops from `stage` on, and end."""
        poses = list(poses)
        for each in range(stage, len(robot.stops) + 1):
            poses = self._arrivals(robot, each, (yield from self._from(robot, poses)))
        return bool(poses)

    def _from(self, robot: Robot, poses: list[Pose]) -> Work[U8]:
        parts = parts_of(robot)
        boxes = [[*part.min(axis=0, initial=0), *part.max(axis=0, initial=0)] for part in parts]
        ground = _Ground(
            totals=self._totals,
            forbidden=self._forbidden,
            ways=WAYS[robot.drive],
            cells=np.ascontiguousarray(np.concatenate(parts)),
            firsts=np.cumsum([0, *map(len, parts)]),
            boxes=np.array(boxes),
        )
        reached = np.zeros(self.obstacles.size, np.uint8)
        queue = np.empty(4 * len(reached), np.uint32)  # pages are taken only as it fills
        for place, (row, col, heading) in enumerate(poses):
            reached[row * self._cols + col] |= 1 << heading
            queue[place] = 4 * (row * self._cols + col) + heading
        head, tail = 0, len(poses)
        while head < tail:
            head, tail = _flood(ground, reached, queue, head, tail)
            yield SLICE
        return reached

    def _holds(self, reached: U8, pose: Pose) -> bool:
        row, col, heading = pose
        return bool(reached[row * self._cols + col] >> heading & 1)

    def _arrivals(self, robot: Robot, stage: int, reached: U8) -> list[Pose]:
        """The reached poses on a stop, or after the last stop those in which it may end."""
        headings: Iterable[int] = range(4)
        if stage < len(robot.stops):
            cells: Sequence[Cell] = [robot.stops[stage].cell]
        else:
            if robot.goal_heading:
                headings = [HEADINGS.index(robot.goal_heading)]
            cells = self._problem.goals_of(robot)
            if not cells:
                facing = reached & sum(1 << heading for heading in headings)
                cells = [Cell(*divmod(int(facing.argmax()), self._cols))]
        poses = ((row, col, heading) for row, col in cells for heading in headings)
        return [pose for pose in poses if self._holds(reached, pose)]


def _pose_of(robot: Robot) -> Pose:
    return *robot.start, HEADINGS.index(robot.heading)
