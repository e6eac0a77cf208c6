"""Keeps one robot's fault from stopping the others."""

from lockstep.model.advances import Stuck
from lockstep.model.cells import Cell, why_not_floor
from lockstep.model.ids import name_of
from lockstep.model.problems import FleetProblem
from lockstep.model.robots import Robot


class Isolation:
    def __init__(self, problem: FleetProblem, isolates: bool) -> None:
        self._problem = problem
        self.frozen: dict[int, str] = {}
        """The robots that stay still, each with the cause."""
        self._shapeless: set[int] = set()
        self._cut_short: dict[int, tuple[int, str]] = {}
        for fault in problem.faults:
            if fault.sound_stops is not None:
                self._cut_short[fault.robot] = fault.sound_stops, fault.error.detail
                continue
            if fault.error.faults[0].pointer.endswith("/shape"):
                self._shapeless.add(fault.robot)
            for number in (fault.robot, fault.rival):
                if number is not None:
                    self.frozen.setdefault(number, fault.error.detail)
        if isolates:
            self._freeze_the_closed_in()

    def _cells_of(self, number: int) -> list[Cell]:
        robot = self._problem.robots[number]
        offsets = [Cell(0, 0)] if number in self._shapeless else robot.offsets(robot.heading)
        return [Cell(robot.start.row + down, robot.start.col + right) for down, right in offsets]

    def _freeze_the_closed_in(self) -> None:
        closed = {each.cell for each in self._problem.closures if each.first_step == 1}
        for number, robot in enumerate(self._problem.robots if closed else ()):
            if cells := closed.intersection(self._cells_of(number)):
                detail = f"robot {name_of(robot.id)} stands on a closed cell ({min(cells)})"
                self.frozen.setdefault(number, detail)

    @property
    def numbers(self) -> list[int]:
        """Of the robots that go on."""
        return [n for n in range(len(self._problem.robots)) if n not in self.frozen]

    def unfit_ids(self) -> set[str]:
        """Of the robots that may take no order, since their own work is at fault."""
        return {self._problem.robots[number].id for number in self._cut_short}

    def sound_problem(self) -> FleetProblem:
        """The robots that go on, and after them a fixed one on each cell of the others."""
        problem = self._problem
        if not (self.frozen or self._cut_short):
            return problem
        robots = [
            problem.robots[n].with_only_stops(self._cut_short[n][0])
            if n in self._cut_short
            else problem.robots[n]
            for n in self.numbers
        ]
        owners = {cell: number for number in self.frozen for cell in self._cells_of(number)}
        walls = [
            Robot(problem.robots[number].id, cell, drive="fixed")
            for cell, number in owners.items()
            if not why_not_floor(problem.walls, cell)
        ]
        closures = tuple(each for each in problem.closures if each.cell not in owners)
        return problem.but(robots=(*robots, *walls), closures=closures, faults=())

    def stuck(self, number: int, served: int) -> Stuck | None:
        """For a robot that has served so many stops."""
        sound_stops, detail = self._cut_short.get(number, (None, ""))
        if number in self.frozen or served == sound_stops:
            return Stuck(
                self._problem.robots[number].id, "invalid", self.frozen.get(number, detail)
            )
        return None
