"""A second opinion on "cannot reach", by the verifier's own flood.

Walls, arrows and fixed robots are all that it knows. `timed_reach` adds what comes and goes.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from lockstep.engine.runtime.budget import Work
from lockstep.engine.runtime.kernels.arrays import U8
from lockstep.model.cells import Cell
from lockstep.model.moves import HEADINGS
from lockstep.model.problems import BodyProblem, FleetProblem
from lockstep.model.robots import Robot
from lockstep.verifier.flood import Ground, Pose, covers_any, flood, parts_from, totals_of
from lockstep.verifier.shapes import WAYS, parts_of


def can_cover_a_target(problem: BodyProblem) -> Work[bool]:
    rows, cols = problem.box
    parts = parts_from([np.argwhere(problem.body[problem.box])])
    no_arrows = np.zeros(problem.walls.size, np.uint8)
    ground = Ground(totals_of(problem.walls), no_arrows, WAYS["slide"], parts)
    reached = yield from flood(ground, [(rows.start, cols.start, 0)])
    del ground
    return (yield from covers_any(problem.targets, parts, reached))


class Reach:
    def __init__(self, problem: FleetProblem) -> None:
        self._problem, self._cols = problem, problem.walls.shape[1]
        self.obstacles = problem.walls.copy()
        for robot in problem.robots:
            if robot.drive == "fixed":
                self.obstacles[tuple((robot.footprint(robot.heading) + robot.start).T)] = True
        self._totals = totals_of(self.obstacles)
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
        parts = parts_from(parts_of(robot))
        return flood(Ground(self._totals, self._forbidden, WAYS[robot.drive], parts), poses)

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
