"""A second opinion on one robot's whole work, among closures and the others' committed moves.

It follows every pose that the robot could have, step by step, until the last of those events.
At one pose, more stops served and then a longer dwell can only be better, so each keeps its best.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from lockstep.engine.runtime.budget import Work
from lockstep.model.moves import HEADINGS, STEPS, TURNS
from lockstep.model.problems import FleetProblem
from lockstep.model.robots import Robot
from lockstep.verifier.flood import Pose
from lockstep.verifier.reach import Reach
from lockstep.verifier.shapes import TURNING, WAYS, parts_of

_Place = tuple[int, int]
_Progress = tuple[int, int]
"""The stops served, and the waits made at the next."""


class _Action(NamedTuple):
    move: str
    before: set[_Place]
    after: set[_Place]
    claims: set[_Place]
    pose: Pose


def can_do_its_work(problem: FleetProblem, number: int) -> Work[bool]:
    """Whether it could, if the other robots vanished once their committed moves were made."""
    robot, reach = problem.robots[number], Reach(problem)
    start = (*robot.start, HEADINGS.index(robot.heading))
    if not (yield from reach.can_finish(robot, 0, [start])):
        return False
    poses = yield from _Timeline(problem, robot, reach).last_poses(start)
    stages = defaultdict(list)
    for pose, (stage, _) in poses.items():
        stages[stage].append(pose)
    for stage, alike in stages.items():
        if (yield from reach.can_finish(robot, stage, alike)):
            return True
    return False


def _act(robot: Robot, pose: Pose, move: str) -> _Action:
    def placed(part: int, row: int, col: int) -> set[_Place]:
        return {(row + down, col + right) for down, right in parts_of(robot)[part].tolist()}

    row, col, heading = pose
    down, right = STEPS.get(move, (0, 0))
    new_heading = (heading + TURNS.get(move, 0)) % 4
    before, after = placed(heading, row, col), placed(new_heading, row + down, col + right)
    claims = before | after
    if move in TURNS:
        claims |= placed(4 + (heading if move == "C" else new_heading), row, col)
    return _Action(move, before, after, claims, (row + down, col + right, new_heading))


class _Timeline:
    def __init__(self, problem: FleetProblem, robot: Robot, reach: Reach) -> None:
        self._problem, self._robot = problem, robot
        self._obstacles = problem.walls if robot.drive == "fixed" else reach.obstacles
        self._committed = [
            (other, (*other.start, HEADINGS.index(other.heading)))
            for other in problem.robots
            if other.committed and other is not robot
        ]

    def last_poses(self, start: Pose) -> Work[dict[Pose, _Progress]]:
        closures = self._problem.closures
        last_commitment = max(len(each.committed) for each in self._problem.robots)
        changes = {step for _, first, last in closures for step in (first, last + 1)}
        last_step = max([last_commitment, *(closure.last_step for closure in closures)])
        poses, step = {start: self._served(start, (0, 0), has_waited=False)}, 1
        while poses and step <= last_step:
            closed = {cell for cell, first, last in closures if first <= step <= last}
            others, later = self._others_in(step), dict[Pose, _Progress]()
            for pose, progress in poses.items():
                for action in self._actions(pose, step):
                    if action.claims.isdisjoint(closed) and self._is_clear(action, others):
                        served = self._served(action.pose, progress, action.move == "W")
                        later[action.pose] = max(served, later.get(action.pose, served))
                yield 5_000
            if later == poses and step > last_commitment:  # so it stays, until a closure changes
                step = min(change for change in changes if change > step)
            else:
                step += 1
            poses = later
        return poses

    def _others_in(self, step: int) -> list[_Action]:
        going = [(each, pose) for each, pose in self._committed if step <= len(each.committed)]
        actions = [_act(each, pose, each.committed[step - 1]) for each, pose in going]
        self._committed = [(each, act.pose) for (each, _), act in zip(going, actions, strict=True)]
        return actions

    def _actions(self, pose: Pose, step: int) -> Iterator[_Action]:
        ways, (rows, cols) = WAYS[self._robot.drive], self._obstacles.shape
        moves = ["W", *(HEADINGS[(pose[2] + way) % 4] for way in range(4) if ways >> way & 1)]
        if ways & TURNING:
            moves += TURNS
        for move in moves:
            if self._robot.committed[step - 1 : step] not in ("", move):
                continue
            action = _act(self._robot, pose, move)
            if not all(0 <= row < rows and 0 <= col < cols for row, col in action.claims):
                continue
            arrows = self._problem.arrows.get(move)
            is_against = arrows is not None and (arrows[pose[:2]] or arrows[action.pose[:2]])
            if not (is_against or any(self._obstacles[cell] for cell in action.claims)):
                yield action

    def _is_clear(self, own: _Action, others: list[_Action]) -> bool:
        for other in others:
            if own.claims.isdisjoint(other.claims):
                continue
            if not self._problem.following or own.move in TURNS or other.move in TURNS:
                return False
            is_head_on = STEPS[own.move] == tuple(-each for each in STEPS[other.move])
            if own.after & other.after or (is_head_on and own.after & other.before):
                return False
        return True

    def _served(self, pose: Pose, progress: _Progress, has_waited: bool) -> _Progress:
        stops, (stage, dwelt) = self._robot.stops, progress
        is_dwelling = has_waited and stage < len(stops) and stops[stage].cell == pose[:2]
        dwelt = dwelt + 1 if is_dwelling else 0
        while stage < len(stops) and stops[stage] == (pose[:2], dwelt):
            stage, dwelt = stage + 1, 0
        return stage, dwelt
