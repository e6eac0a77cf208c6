"""Finds the distances to each robot's next two stops or goals, while time lasts."""

import hashlib
from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np

from lockstep.engine.runtime.budget import Work
from lockstep.engine.runtime.table_cache import BETWEEN_CALLS
from lockstep.engine.search.windowed.window import STEPS, Window, measure
from lockstep.engine.space.leg_tables import LEG, NO_TABLE, Box, Packed, by_manhattan, pack
from lockstep.engine.space.motions import TRAP, Motions
from lockstep.engine.space.poses import poses_on
from lockstep.engine.space.running_fleet import RunningFleet
from lockstep.engine.space.state_distances import FAR, Focus, fill_distances
from lockstep.model.cells import Cell

_WHOLE_CELLS = 8_192  # up to here a table covers the map, and serves every robot of its kind
_MARGIN = STEPS + 6  # cells round the way there, so that a short detour needs no new table
_REACH = 400  # cells from the robot; a longer way gets a new table as it goes
_DETOUR = 12  # steps that a robot may fall back before its table is no longer exact


class Wanted(NamedTuple):
    robot: int
    leg: int
    row: int
    col: int
    """Where the leg begins."""


class _Zone(NamedTuple):
    cells: Sequence[Cell]
    digest: bytes


class Legs:
    def __init__(
        self, fleet: RunningFleet, window: Window, motions: Sequence[Motions], guidance: bytes
    ) -> None:
        self._fleet = fleet
        self._window = window
        self._motions = motions
        self._guidance = guidance
        self._held: list[Packed] = []
        """The tables that the window's legs point into."""
        self._is_whole = fleet.places <= _WHOLE_CELLS
        self._zones: dict[str, _Zone] = {}
        self._parked: set[Cell] = set()

    def _goal_of(self, number: int) -> _Zone:
        """A cell of a zone on which another has ended is no aim, while there are others."""
        robot = self._fleet.robots[number]
        if robot.goal_zone is None or self._cell_of(number) in self._parked:
            return _Zone([robot.goal or self._cell_of(number)], b"")
        if robot.goal_zone not in self._zones:
            cells = self._fleet.problem.goals_of(robot)
            free = [cell for cell in cells if cell not in self._parked] or cells
            self._zones[robot.goal_zone] = _Zone(free, hashlib.sha256(repr(free).encode()).digest())
        return self._zones[robot.goal_zone]

    def _cell_of(self, number: int) -> Cell:
        place = int(self._window.robots["state"][number]) >> self._motions[number].shift
        return Cell(*divmod(place, self._fleet.cols))

    def _find_parked(self) -> None:
        problem = self._fleet.problem
        self._zones = {}
        self._parked = set()
        if problem.zones:
            zones = {zone.id: set(zone.cells) for zone in problem.zones}
            for number, stage in enumerate(self._window.robots["stage"].tolist()):
                robot = problem.robots[number]
                if stage == len(robot.stops) and robot.has_goal:
                    cell = self._cell_of(number)
                    if cell == robot.goal or cell in zones.get(robot.goal_zone or "", ()):
                        self._parked.add(cell)

    def _aims(self, number: int, stage: int) -> tuple[Sequence[Cell], str | None]:
        robot = self._fleet.robots[number]
        if stage < len(robot.stops):
            return [robot.stops[stage].cell], None
        return self._goal_of(number).cells, robot.goal_heading

    def _key(self, number: int, stage: int) -> Hashable:
        robot = self._fleet.robots[number]
        aim: Hashable
        if stage < len(robot.stops):
            aim = robot.stops[stage].cell
        else:
            cells, digest = self._goal_of(number)
            aim = digest or cells[0], robot.goal_heading
        return self._fleet.keys[number], self._guidance, aim, self._is_whole or robot.id

    def look_up(self) -> list[Wanted]:
        """Use what is kept. Returns the legs that lack a table, the most delayed robots' first."""
        window = self._window
        self._find_parked()
        wanted = self._hold_kept()
        numbers, legs, rows, cols = np.array(wanted, np.int64).reshape(-1, 4).T
        found = np.frombuffer(b"".join(packed.leg for packed in self._held), LEG)
        window.legs[numbers, legs] = found
        window.robots["legs"] = np.bincount(numbers, minlength=len(window.robots))
        measure(window)

        near = self._box(Box(rows, cols, rows, cols), STEPS)
        is_sound = (found["top"] <= near.top) & (near.bottom <= found["bottom"])
        is_sound &= (found["left"] <= near.left) & (near.right <= found["right"])
        steps = np.choose(
            legs, [window.robots[name][numbers] for name in ("first_leg", "second_leg")]
        )
        (lacking,) = (~is_sound | (steps > found["trusted"])).nonzero()
        window.legs["address"][numbers[lacking], legs[lacking]] = NO_TABLE
        by_delay = np.argsort(-window.robots["lost"][numbers[lacking]], kind="stable")
        return [wanted[index] for index in lacking[by_delay]]

    def _hold_kept(self) -> list[Wanted]:
        """A second leg is wanted only if the first may end within the window."""
        fleet = self._fleet
        wanted = []
        self._held = []
        states = self._window.robots["state"].tolist()
        for number, first in enumerate(self._window.robots["stage"].tolist()):
            robot = fleet.robots[number]
            row, col = divmod(states[number] >> self._motions[number].shift, fleet.cols)
            ends = 1 if robot.has_goal or robot.goal_heading else 0
            for stage in range(first, min(first + 2, len(robot.stops) + ends)):
                aim = self._aims(number, stage)[0][0]
                kept = BETWEEN_CALLS.get(self._key(number, stage))
                self._held.append(kept or by_manhattan(aim, fleet.cols))
                wanted.append(Wanted(number, stage - first, row, col))
                if abs(aim.row - row) + abs(aim.col - col) > STEPS:
                    break
                row, col = aim
        return wanted

    def _box(self, cells: Box, margin: int) -> Box:
        """Round some cells, of which the last row and column count too."""
        rows, cols = self._fleet.problem.walls.shape
        return Box(
            top=np.maximum(cells.top - margin, 0),
            left=np.maximum(cells.left - margin, 0),
            bottom=np.minimum(cells.bottom + margin + 1, rows),
            right=np.minimum(cells.right + margin + 1, cols),
        )

    def make(self, lacking: list[Wanted]) -> Work[None]:
        room = self._fleet.budget.spare_bytes // 2
        for wanted in lacking:
            if room < 0:
                return
            stage = int(self._window.robots["stage"][wanted.robot]) + wanted.leg
            key = self._key(wanted.robot, stage)
            packed = BETWEEN_CALLS.get(key) if self._is_whole else None
            if packed is None:
                packed = yield from self._new_table(wanted, stage)
                room -= packed.extras.nbytes
                BETWEEN_CALLS.put(key, packed, packed.extras.nbytes)
            self._held.append(packed)
            self._window.legs[wanted.robot, wanted.leg] = np.frombuffer(packed.leg, LEG)[0]

    def _new_table(self, wanted: Wanted, stage: int) -> Work[Packed]:
        fleet = self._fleet
        motions = self._motions[wanted.robot]
        cells, heading = self._aims(wanted.robot, stage)
        places = list(map(fleet.place_of, cells))
        seeds = poses_on(fleet.robots[wanted.robot], motions, places, heading)
        is_safe = motions.masks[seeds] & TRAP == 0
        seeds = seeds[is_safe] if is_safe.any() else seeds
        origin = wanted.row * fleet.cols + wanted.col
        focus = Focus() if self._is_whole else Focus(origin, fleet.cols)
        table = fleet.budget.recycled(motions.masks.shape, np.int32)
        yield from fill_distances(
            motions, table, seeds, fleet.budget, focus=focus, surcharges=self._window.surcharges
        )
        bare = by_manhattan(cells[0], fleet.cols)
        if self._is_whole:
            return pack(motions, table, Box(0, 0, *fleet.problem.walls.shape), bare, FAR)
        here = np.array([wanted.row, wanted.col])
        there = np.clip(cells[0], here - _REACH, here + _REACH)
        box = self._box(Box(*np.minimum(here, there), *np.maximum(here, there)), _MARGIN)
        steps = int(table.reshape(fleet.places, -1)[origin].min())
        return pack(motions, table, box, bare, steps + _DETOUR)

    def drop_unreachable(self) -> list[int]:
        """Forget the legs that cannot be done. Returns the robots that cannot do their first."""
        robots = self._window.robots
        measure(self._window)
        robots["legs"][robots["second_leg"] >= FAR] = 1
        (stuck,) = (robots["first_leg"] >= FAR).nonzero()
        robots["legs"][stuck] = 0
        measure(self._window)
        return stuck.tolist()
