"""A fleet as the searches see it: robots by number. Tables are made on demand, and kept while they
fit. A search that holds one can go on reading it after that."""

from collections.abc import Hashable, Iterable, Sequence
from functools import cached_property

import numpy as np

from lockstep.engine.runtime.budget import Budget, Work
from lockstep.engine.runtime.kernels.arrays import I32, I64
from lockstep.engine.runtime.table_cache import TableCache
from lockstep.engine.space.grid import Route, route_of
from lockstep.engine.space.motions import Motions
from lockstep.engine.space.movers import CLOSURE, Closures, Movers
from lockstep.engine.space.poses import Kind, kind_of, motions_of, pose_of, poses_on, turns
from lockstep.engine.space.roster import Roster, new_roster
from lockstep.engine.space.state_distances import FAR, NOWHERE, Focus, fill_distances
from lockstep.engine.space.tasks import STOP, Stops, Task
from lockstep.model.cells import Cell
from lockstep.model.problems import FleetProblem

_KEPT_SHARE = 0.6  # of the memory; the searches need the rest
_KEPT_KINDS_SHARE = 0.1
_FEW_BYTES = 16 << 20  # these stay in the processor's cache
_MOST_ENDS = 1_000  # cells; a larger zone is sure to have room


class Fleet(Movers):
    def __init__(self, problem: FleetProblem, budget: Budget) -> None:
        super().__init__(len(problem.robots), problem.walls.size, budget)
        self.problem = problem
        self.robots = problem.robots
        self.cols = problem.walls.shape[1]
        self.obstacles = problem.walls
        """A robot that is fixed is a wall to the others."""
        if fixed := [robot for robot in self.robots if robot.drive == "fixed"]:
            self.obstacles = problem.walls.copy()
            for robot in fixed:
                self.obstacles[tuple((robot.footprint(robot.heading) + robot.start).T)] = True
        self._room = int(_KEPT_SHARE * budget.spare_bytes)
        self._kinds = TableCache(int(_KEPT_KINDS_SHARE * budget.spare_bytes))
        self._ends: dict[Hashable, I64] = {}
        self._stops: dict[int, Stops] = {}

    @cached_property
    def floor_cells(self) -> int:
        return self.places - int(np.count_nonzero(self.problem.walls))

    @cached_property
    def is_large(self) -> bool:
        """Whether few of its tables could be kept until they are used again. Then they are only
        exact near the straight way."""
        stages = sum((len(robot.stops) + 1) * (4 if turns(robot) else 1) for robot in self.robots)
        return 4 * self.places * stages > 2 * self._room

    @cached_property
    def _tasks(self) -> TableCache:
        return TableCache(min(self._room, _FEW_BYTES) if self.is_large else self._room)

    @cached_property
    def closures(self) -> Closures:
        closures = self.problem.closures
        rows = [(row * self.cols + col, first, last) for (row, col), first, last in closures]
        return np.array(rows, CLOSURE)

    def place_of(self, cell: Cell) -> int:
        return cell.row * self.cols + cell.col

    def places_under(self, numbers: Iterable[int]) -> I64:
        """All that some robots cover at first, robot by robot."""
        robots = [self.robots[number] for number in numbers]
        footprints = [robot.footprint(robot.heading) for robot in robots]
        starts = np.array([self.place_of(robot.start) for robot in robots], np.int64)
        offsets = np.concatenate([np.zeros((0, 2), np.int64), *footprints]) @ (self.cols, 1)
        return offsets + np.repeat(starts, list(map(len, footprints)))

    def floor_around(self, place: int) -> list[int]:
        row, col = divmod(place, self.cols)
        around = [place - self.cols] if row else []
        if place + self.cols < self.places:
            around.append(place + self.cols)
        if col:
            around.append(place - 1)
        if col + 1 < self.cols:
            around.append(place + 1)
        return [near for near in around if not self.obstacles.item(near)]

    def roster(self, motions: Sequence[Motions]) -> Roster:
        cols = self.cols
        stops = [
            [(row * cols + col, dwell) for (row, col), dwell in each.stops] for each in self.robots
        ]
        return new_roster([pose_of(robot, cols) for robot in self.robots], stops, motions)

    def start_of(self, number: int) -> int:
        return pose_of(self.robots[number], self.cols)

    def stops_of(self, number: int) -> Stops:
        if number not in self._stops:
            rows = [(self.place_of(cell), dwell) for cell, dwell in self.robots[number].stops]
            self._stops[number] = np.array(rows, STOP)
        return self._stops[number]

    def goals_of(self, number: int) -> list[int]:
        """The places on which it may end; none if it may end anywhere."""
        return list(map(self.place_of, self.problem.goals_of(self.robots[number])))

    def has_goal(self, number: int) -> bool:
        return self.robots[number].has_goal

    def only_goal_of(self, number: int) -> int:
        goal = self.robots[number].goal
        return self.place_of(goal) if goal else NOWHERE

    def committed_of(self, number: int) -> Route:
        return route_of(self.robots[number].committed)

    def motions(self, number: int) -> Work[Motions]:
        kind = kind_of(self.robots[number])
        if (motions := self._kinds.get(kind)) is None:
            motions = yield from self._new_motions(number, kind)
            self._kinds.put(kind, motions, motions.masks.nbytes)
        return motions

    def _new_motions(self, number: int, kind: Kind) -> Work[Motions]:
        walls = self.problem.walls if self.robots[number].drive == "fixed" else self.obstacles
        return motions_of(kind, walls, self.problem, self.budget)

    def ends(self, number: int, pin: int = NOWHERE) -> Work[I64]:
        if (number, pin) not in self._ends:
            robot = self.robots[number]
            if pin != NOWHERE:
                goals = [pin]
            else:
                is_few = len(self.problem.goals_of(robot)) <= _MOST_ENDS
                goals = self.goals_of(number) if is_few else []
            motions = yield from self.motions(number)
            self._ends[number, pin] = poses_on(robot, motions, goals, robot.goal_heading)
        return self._ends[number, pin]

    def task(self, number: int, pin: int = NOWHERE) -> Work[Task]:
        if (task := self._tasks.get((number, pin))) is None:
            task = yield from self._new_task(number, pin)
            self._tasks.put((number, pin), task, task.left.nbytes)
        return task

    def bytes_of_task(self, number: int, motions: Motions) -> int:
        return 4 * (len(self.robots[number].stops) + 1) * len(motions.masks)

    def fill_stage(
        self, number: int, stage: int, table: I32, onward: I32, focus: Focus, pin: int = NOWHERE
    ) -> Work[None]:
        """One table of a robot's task. `onward` is that of the next stage, if there is one."""
        robot = self.robots[number]
        motions = yield from self.motions(number)
        stops = self.stops_of(number)
        if stage < len(stops):
            seeds = poses_on(robot, motions, [stops["place"].item(stage)])
            values = np.full_like(seeds, stops["dwell"][stage])
            if robot.has_goal or stage + 1 < len(stops):
                values += onward[seeds]
            else:  # it has arrived, however it must then face
                values[onward[seeds] >= FAR] = FAR
            yield from fill_distances(
                motions, table, seeds, self.budget, values=values, focus=focus
            )
        elif robot.has_goal or robot.goal_heading:
            goals = self.goals_of(number) if pin == NOWHERE else [pin]
            ends = poses_on(robot, motions, goals or np.arange(self.places), robot.goal_heading)
            focus = focus if goals else Focus()
            yield from fill_distances(motions, table, ends, self.budget, focus=focus)
        else:
            yield from self._fill_without_goal(number, motions, table)

    def _new_task(self, number: int, pin: int) -> Work[Task]:
        robot = self.robots[number]
        motions = yield from self.motions(number)
        stops = self.stops_of(number)
        origins = [self.place_of(robot.start), *stops["place"].tolist()]
        self._tasks.make_room(self.bytes_of_task(number, motions))
        left = self.budget.recycled((len(origins), len(motions.masks)), np.int32)
        for stage in reversed(range(len(origins))):
            focus = Focus(origins[stage], self.cols if self.is_large else 0)
            onward = left[min(stage + 1, len(stops))]
            yield from self.fill_stage(number, stage, left[stage], onward, focus, pin)
        return Task(
            motions=motions,
            stops=stops,
            left=left,
            has_goal=robot.has_goal,
            finishes_dwells=self.finishes_dwells,
            barred=np.zeros((0, 0), np.uint8),
        )

    def _fill_without_goal(self, number: int, motions: Motions, table: I32) -> Work[None]:
        table[:] = 0
        yield 0
