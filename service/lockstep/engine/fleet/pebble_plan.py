"""Routes for one-cell robots on two-way floor, by moving them as pebbles.

Each move can be undone, so serving one stop never puts another out of reach. A turn claims no other
cell, so any drive can follow. Each move is made as soon as those before it on its cell allow.
"""

import random
from collections import deque
from collections.abc import Collection, Iterable

import numpy as np

from lockstep.engine.runtime.budget import Work
from lockstep.engine.search.pebbles.board import Board
from lockstep.engine.search.pebbles.goals import bring_home
from lockstep.engine.search.pebbles.sides import TICKS_PER_PLACE
from lockstep.engine.space.fleet import Fleet
from lockstep.engine.space.grid import Route, route_of
from lockstep.engine.space.poses import straight_moves, turns
from lockstep.model.moves import HEADINGS, STEPS
from lockstep.model.robots import Robot

_TURNS = ("", "C", "CC", "A")  # by quarters clockwise


def is_pebble(robot: Robot) -> bool:
    return robot.drive != "fixed" and not robot.committed and len(robot.footprint()) == 1


class PebblePlan:
    def __init__(self, fleet: Fleet, walled: Collection[int] = ()) -> None:
        """Other robots, closures and the `walled` places are walls to the pebbles."""
        self._fleet = fleet
        self._is_open = ~fleet.obstacles.reshape(-1)
        self._is_open[fleet.closures["place"]] = False
        self._is_open[list(walled)] = False
        for robot in fleet.robots:
            if not is_pebble(robot):
                self._is_open[(robot.footprint(robot.heading) + robot.start) @ (fleet.cols, 1)] = (
                    False
                )
        self.is_whole = False
        """Whether the board has all the floor that its robots could reach."""
        self.board = Board({}, {})
        self._timed = 0  # of the board's moves
        self._routes: dict[int, list[str]] = {}
        self._places: dict[int, int] = {}
        self._headings: dict[int, str] = {}
        self._stages: dict[int, int] = {}
        self._free_from: dict[int, int] = {}

    def lay_out(self, origins: Iterable[int], most: int) -> Work[None]:
        """Put on the board about so many places round the origins, and the robots on them."""
        fleet = self._fleet
        neighbours: dict[int, list[int]] = {}
        line = deque(place for place in origins if self._is_open[place])
        while line and len(neighbours) < most:
            if (place := line.popleft()) not in neighbours:
                neighbours[place] = self._neighbours_of(place)
                line += neighbours[place]
                if len(neighbours) % 64 == 0:
                    yield 200 * TICKS_PER_PLACE
        self.is_whole = all(place in neighbours for place in line)
        if not self.is_whole:
            for around in neighbours.values():
                around[:] = [near for near in around if near in neighbours]
        for number, robot in enumerate(fleet.robots):
            if (place := fleet.place_of(robot.start)) in neighbours:
                self._places[number] = place
                self._headings[number] = robot.heading
                self._routes[number] = []
                self._stages[number] = 0
                self._serve(number)
        self.board = Board(neighbours, self._places)

    def _neighbours_of(self, place: int) -> list[int]:
        rows, cols = self._fleet.problem.walls.shape
        row, col = divmod(place, cols)
        arrows = self._fleet.problem.arrows
        around = []
        for way, both_ways in zip(HEADINGS, ("UD", "LR") * 2, strict=True):
            down, right = STEPS[way]
            cell = row + down, col + right
            if 0 <= cell[0] < rows and 0 <= cell[1] < cols:
                near = place + down * cols + right
                masks = [arrows[each] for each in both_ways if each in arrows]
                if self._is_open[near] and not any(mask[row, col] or mask[cell] for mask in masks):
                    around.append(near)
        return around

    def next_stop(self, number: int) -> int | None:
        stops = self._fleet.robots[number].stops[self._stages[number] :]
        return self._fleet.place_of(stops[0].cell) if stops else None

    def serve_next(self, number: int) -> Work[bool]:
        """Bring a robot to its next stop. Returns whether that can be done on this board."""
        aim = self.next_stop(number)
        assert aim is not None
        could = yield from self.board.bring(number, aim)
        yield from self._time_moves()
        return could

    def serve_all(self) -> Work[list[int]]:
        """Those who have done least go first. Returns the robots that have a stop out of reach."""
        failed: list[int] = []
        while busy := [
            n for n in self._routes if n not in failed and self.next_stop(n) is not None
        ]:
            number = min(busy, key=lambda each: len(self._routes[each]))
            if not (yield from self.serve_next(number)):
                failed.append(number)
        return failed

    def end_on_goals(self, numbers: Iterable[int], rng: random.Random) -> Work[bool]:
        """Returns whether these robots could. If not, nobody moves."""
        numbers = list(numbers)
        goals = {n: self._fleet.goals_of(n) for n in numbers if self._fleet.robots[n].has_goal}
        trial = self.board.copy()
        if not (yield from bring_home(trial, goals, rng)):
            return False
        self.board.replay(trial.moves)
        yield from self._time_moves()
        for number in numbers:
            robot = self._fleet.robots[number]
            if robot.goal_heading and turns(robot):
                self._turn(number, [robot.goal_heading])
        return True

    def routes(self) -> dict[int, Route]:
        """They are legal together at any moment, and leave the unmoved robots alone."""
        return {number: route_of("".join(moves)) for number, moves in self._routes.items() if moves}

    def _time_moves(self) -> Work[None]:
        moves = self.board.moves[self._timed :]
        self._timed += len(moves)
        for number, place in moves:
            self._drive(number, place)
        yield len(moves) * 2 * TICKS_PER_PLACE

    def _drive(self, number: int, place: int) -> None:
        fleet = self._fleet
        route = self._routes[number]
        origin = self._places[number]
        change = place - origin
        way = {-1: "L", 1: "R", -fleet.cols: "U", fleet.cols: "D"}[change]
        drive = fleet.robots[number].drive
        self._turn(number, [each for each in HEADINGS if way in straight_moves(drive, each)])
        route += "W" * (self._free_from.get(place, 0) - len(route))
        route.append(way)
        self._free_from[origin] = len(route) - 1 if fleet.problem.following else len(route)
        self._places[number] = place
        self._serve(number)

    def _turn(self, number: int, headings: list[str]) -> None:
        """To whichever of these is nearest."""
        now = HEADINGS.index(self._headings[number])
        ways = {each: _TURNS[(HEADINGS.index(each) - now) % 4] for each in headings}
        self._headings[number] = min(ways, key=lambda each: len(ways[each]))
        self._routes[number] += ways[self._headings[number]]

    def _serve(self, number: int) -> None:
        while self.next_stop(number) == self._places[number]:
            self._routes[number] += (
                "W" * self._fleet.robots[number].stops[self._stages[number]].dwell
            )
            self._stages[number] += 1


def pebble_routes(fleet: Fleet, seed: int) -> Work[dict[int, Route] | None]:
    """A route for every robot, or None."""
    plan = PebblePlan(fleet)
    movers = [number for number, robot in enumerate(fleet.robots) if is_pebble(robot)]
    yield from plan.lay_out((fleet.place_of(fleet.robots[n].start) for n in movers), fleet.places)
    if len(plan.board.places) < len(movers) or (yield from plan.serve_all()):
        return None
    if not (yield from plan.end_on_goals(movers, random.Random(seed))):
        return None
    return dict.fromkeys(range(len(fleet.robots)), np.zeros(0, np.uint8)) | plan.routes()
