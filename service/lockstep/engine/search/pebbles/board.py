"""Robots on the places of a graph, and the moves that they have made, one at a time."""

from collections import deque
from collections.abc import Callable, Collection, Iterable, Mapping
from itertools import pairwise

from lockstep.engine.runtime.budget import Work
from lockstep.engine.search.pebbles.one_robot import OneRobot, Step
from lockstep.engine.search.pebbles.sides import TICKS_PER_PLACE, Neighbours, Sides


class Board:
    def __init__(self, neighbours: Neighbours, places: Mapping[int, int]) -> None:
        """`places` has each robot's. Every edge must go both ways."""
        self.neighbours = neighbours
        self.places = dict(places)
        self.moves: list[tuple[int, int]] = []
        """Each robot that has moved, and where to."""
        self._standing = {place: robot for robot, place in places.items()}
        self._sides = Sides(neighbours)

    def copy(self) -> "Board":
        """With no moves yet."""
        return Board(self.neighbours, self.places)

    def replay(self, moves: Iterable[tuple[int, int]]) -> None:
        for robot, place in moves:
            self._move(robot, place)

    def distances(self, origins: Iterable[int]) -> Work[dict[int, int]]:
        """Of the places that can be reached, nearest first."""
        distances = dict.fromkeys(origins, 0)
        line = deque(distances)
        while line:
            place = line.popleft()
            for near in self.neighbours[place]:
                if near not in distances:
                    distances[near] = distances[place] + 1
                    line.append(near)
                    if len(distances) % 1024 == 0:
                        yield 300 * TICKS_PER_PLACE
        yield len(distances) % 1024 * TICKS_PER_PLACE // 3
        return distances

    def settle(self, robot: int) -> None:
        """Make a wall of a robot where it stands."""
        place = self.places.pop(robot)
        del self._standing[place]
        around = {
            near: [each for each in self.neighbours[near] if each != place]
            for near in self.neighbours[place]
        }
        self.neighbours = {**self.neighbours, **around, place: []}
        self._sides = Sides(self.neighbours)

    def bring(self, robot: int, aim: int, clear_towards: int | None = None) -> Work[bool]:
        """Returns whether it could. With `clear_towards`, nobody is left cut off from that place
        by the robot on its aim."""
        start = self.places[robot]
        if start not in self._sides.numbers:
            self._sides = Sides(self.neighbours)
            yield from self._sides.explore(start)
        sides = self._sides
        if aim not in sides.numbers:
            return False
        obstacles = [each for each in self._standing if each != start and each in sides.numbers]
        if clear_towards not in sides.numbers:
            clear_towards = None
        if start == aim and (
            clear_towards is None
            or all(sides.side(aim, each) == sides.side(aim, clear_towards) for each in obstacles)
        ):
            return True
        distances = yield from self.distances([aim])
        way = yield from OneRobot(sides, obstacles).way(start, distances, clear_towards)
        if way is None:
            return False
        to_come = {step.target for step in way}
        for step, onward in zip(way, [*way[1:], None], strict=True):
            if onward or clear_towards is None:
                yield from self._make_room(step, onward, to_come)
                self._move(robot, step.target)
                to_come.discard(step.target)
        return True

    def _make_room(self, step: Step, onward: Step | None, to_come: Collection[int]) -> Work[None]:
        """Clear the step's target, and leave as many on the onward side as that step expects."""
        sides = self._sides
        gate = step.target
        side = sides.side(gate, onward.target if onward else step.origin)
        entered = sides.side(step.origin, gate)

        def is_onward(place: int) -> bool:
            return sides.side(gate, place) == side

        is_cut = onward is not None and sides.size(side) < len(sides.numbers) - 1
        while True:
            sources = [gate] if gate in self._standing else []
            wants_onward = None
            if onward and is_cut:
                others = [each for each in self._standing if each in sides.numbers]
                others = [each for each in others if each not in (step.origin, gate)]
                surplus = sum(map(is_onward, others)) - onward.ahead
                wants_onward = surplus < 0
                if surplus and not sources:
                    sources = [
                        each
                        for each in others
                        if is_onward(each) != wants_onward
                        and sides.side(step.origin, each) == entered
                    ]
                yield len(others) * TICKS_PER_PLACE
            if not sources:
                return

            def is_hole(place: int, wants: bool | None = wants_onward) -> bool:
                return place != gate and wants in (None, is_onward(place))

            yield from self._shift(sources, step.origin, is_hole, to_come)

    def _shift(
        self,
        sources: list[int],
        wall: int,
        is_hole: Callable[[int], bool],
        to_come: Collection[int],
    ) -> Work[None]:
        """Empty one of the sources into a near hole, off the robot's way if that is not far. Each
        robot between moves up to where the one before it stood."""
        parents = dict.fromkeys([*sources, wall], wall)
        line = deque(sources)
        hole = None
        patience = 12  # places
        while line and patience:
            place = line.popleft()
            if place not in self._standing and is_hole(place):
                if place not in to_come:
                    hole = place
                    break
                hole = place if hole is None else hole
            if hole is not None:
                patience -= 1
            for near in self.neighbours[place]:
                if near not in parents:
                    parents[near] = place
                    line.append(near)
        assert hole is not None
        stretch = [hole]
        while (place := parents[stretch[-1]]) != wall:
            stretch.append(place)
            if place in self._standing:
                robot = self._standing[place]
                for _, target in pairwise(reversed(stretch)):
                    self._move(robot, target)
                stretch = [place]
        yield len(parents) * TICKS_PER_PLACE

    def _move(self, robot: int, place: int) -> None:
        del self._standing[self.places[robot]]
        self._standing[place] = robot
        self.places[robot] = place
        self.moves.append((robot, place))
