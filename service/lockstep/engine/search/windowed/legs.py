"""Finds the distances to each robot's next two stops or goals, while time lasts."""

import hashlib
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np

from lockstep.engine.runtime.budget import Work
from lockstep.engine.search.windowed import window as w
from lockstep.engine.space import distance_cache as tables
from lockstep.engine.space.fleet import Fleet, poses_on
from lockstep.engine.space.pose_distances import FAR, NOWHERE, flood
from lockstep.engine.space.poses import Poses
from lockstep.engine.space.table_cache import BETWEEN_CALLS
from lockstep.model.cells import Cell
from lockstep.model.robots import Robot

_WHOLE_CELLS = 8_192  # up to here a table covers the map, and serves every robot of its kind
_MARGIN = w.STEPS + 6  # cells round the way there, so that a short detour needs no new table
_REACH = 400  # cells from the robot; a longer way gets a new table as it goes
_DETOUR = 12  # steps that a robot may fall back before its table is no longer exact


class Legs:
    def __init__(self, fleet: Fleet, window: w.Window, kinds: list[tuple[Hashable, Poses]]) -> None:
        self._fleet, self._window = fleet, window
        self._held: list[tables.Packed] = []
        """The tables that the window's legs point into."""
        self._kinds = kinds
        self._is_whole = fleet.cells <= _WHOLE_CELLS
        self._lefts = np.zeros((len(fleet.robots), 2), np.int64)
        self._zones = {
            zone.id: hashlib.sha256(repr(zone.cells).encode()).digest()
            for zone in fleet.problem.zones
        }

    def _aims(self, robot: Robot, stage: int) -> tuple[Sequence[Cell], str | None]:
        if stage < len(robot.stops):
            return [robot.stops[stage].cell], None
        return self._fleet.problem.goals_of(robot), robot.goal_heading

    def _key(self, robot: Robot, kind: int, stage: int) -> Hashable:
        aim = (
            robot.stops[stage].cell
            if stage < len(robot.stops)
            else (robot.goal, self._zones.get(robot.goal_zone or ""), robot.goal_heading)
        )
        return self._kinds[kind][0], aim, self._is_whole or robot.id

    def look_up(self) -> list[list[int]]:
        """Use what is kept. Returns each robot, leg and origin that lacks a table, by delay."""
        table, cols, legs, origins = self._window.robots, self._fleet.cols, [], []
        self._held = []
        for number, (robot, (pose, stage, *_, kind)) in enumerate(
            zip(self._fleet.robots, table[:, : w.KIND + 1].tolist(), strict=True)
        ):
            origin, count = divmod(pose >> self._kinds[kind][1].shift, cols), 0
            for each in range(stage, min(stage + 2, len(robot.stops) + robot.has_goal)):
                aim = self._aims(robot, each)[0][0]
                if packed := BETWEEN_CALLS.get(self._key(robot, kind, each)):
                    self._held.append(packed)
                legs.append(packed.leg if packed else tables.by_manhattan(*aim))
                origins.append((number, count, *origin))
                is_far, origin, count = (
                    abs(aim[0] - origin[0]) + abs(aim[1] - origin[1]) > w.STEPS,
                    aim,
                    count + 1,
                )
                if is_far:
                    break
            table[number, w.LEGS] = count
        wanted = np.array(origins, np.int64).reshape(-1, 4)
        numbers, counts, rows, columns = wanted.T
        found = self._window.legs[numbers, counts] = np.array(legs, np.int64).reshape(
            -1, tables.LEG
        )
        w.measure(self._window, self._lefts)
        box = self._box(rows, columns, rows, columns, w.STEPS)
        is_inside = (
            (found[:, tables.TOP] <= box[0])
            & (found[:, tables.LEFT] <= box[1])
            & (box[2] <= found[:, tables.BOTTOM])
            & (box[3] <= found[:, tables.RIGHT])
        )
        is_sound = is_inside & (self._lefts[numbers, counts] <= found[:, tables.TRUSTED])
        (lacking,) = (~is_sound).nonzero()
        self._window.legs[numbers[lacking], counts[lacking], tables.ADDRESS] = tables.NO_TABLE
        return wanted[lacking[np.argsort(-table[numbers[lacking], w.LOST], kind="stable")]].tolist()

    def _box(self, top: Any, left: Any, bottom: Any, right: Any, margin: int) -> tuple[Any, ...]:
        rows, cols = self._fleet.problem.walls.shape
        return (
            np.maximum(top - margin, 0),
            np.maximum(left - margin, 0),
            np.minimum(bottom + margin + 1, rows),
            np.minimum(right + margin + 1, cols),
        )

    def make(self, lacking: list[list[int]]) -> Work[None]:
        fleet, window = self._fleet, self._window
        room = fleet.budget.spare_bytes // 2
        for number, count, row, col in lacking:
            if room < 0:
                return
            robot, (stage, kind) = (
                fleet.robots[number],
                window.robots[number, [w.STAGE, w.KIND]].tolist(),
            )
            key, poses = self._key(robot, kind, stage + count), self._kinds[kind][1]
            packed = BETWEEN_CALLS.get(key) if self._is_whole else None
            if packed is None:
                (cells, heading), origin = self._aims(robot, stage + count), row * fleet.cols + col
                seeds = poses_on(robot, poses, list(map(fleet.cell_of, cells)), heading)
                table = fleet.budget.recycled(poses.moves.shape, np.int32)
                yield from flood(
                    poses,
                    table,
                    fleet.budget,
                    seeds,
                    np.zeros_like(seeds),
                    NOWHERE if self._is_whole else origin,
                    hasty=not self._is_whole,
                    dear=window.against,
                )
                box, trusted = self._box(0, 0, fleet.cells, fleet.cells, 0), FAR
                if not self._is_whole:
                    far_row, far_col = np.clip(
                        cells[0], (row - _REACH, col - _REACH), (row + _REACH, col + _REACH)
                    )
                    box = self._box(
                        min(row, far_row),
                        min(col, far_col),
                        max(row, far_row),
                        max(col, far_col),
                        _MARGIN,
                    )
                    trusted = (
                        int(table[origin << poses.shift : origin + 1 << poses.shift].min())
                        + _DETOUR
                    )
                packed = tables.pack(poses, table, box, cells[0], trusted)
                room -= packed.extras.nbytes
                BETWEEN_CALLS.put(key, packed, packed.extras.nbytes)
            self._held.append(packed)
            window.legs[number, count] = packed.leg

    def drop_unreachable(self) -> list[int]:
        """Forget the legs that cannot be done. Returns the robots that cannot do their first."""
        table = self._window.robots
        w.measure(self._window, self._lefts)
        table[(table[:, w.LEGS] == 2) & (self._lefts[:, 1] >= FAR), w.LEGS] = 1
        (stuck,) = ((table[:, w.LEGS] > 0) & (self._lefts[:, 0] >= FAR)).nonzero()
        table[stuck, w.LEGS] = 0
        w.measure(self._window, self._lefts)
        return stuck.tolist()
