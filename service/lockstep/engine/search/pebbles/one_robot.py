"""The way for one robot, with all others as movable obstacles (Papadimitriou et al. 1994).

While the robot stands on a place, the obstacles on one of its sides can take any places there. So
only their count matters. A node is a step and the count on the side that it enters, and the search
finds a way whenever moving one robot at a time into a free place can bring it there.
"""

import heapq
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from lockstep.engine.runtime.budget import Work
from lockstep.engine.search.pebbles.sides import TICKS_PER_PLACE, Side, Sides

_TICKS_PER_NODE = 12 * TICKS_PER_PLACE


class Step(NamedTuple):
    origin: int
    target: int
    ahead: int
    """The obstacles on the side of `origin` that holds `target`."""


class OneRobot:
    def __init__(self, sides: Sides, obstacles: list[int]) -> None:
        self._sides = sides
        self._obstacles = sides.sorted_numbers(obstacles)

    def way(
        self, start: int, distances: Mapping[int, int], clear_towards: int | None
    ) -> Work[list[Step] | None]:
        """To the place whose distance is 0. With `clear_towards`, all obstacles must end on the
        side of that place; the way then has one more step, which is only to be made room for."""
        sides = self._sides
        queue: list[tuple[int, int, Step, Step | None]] = []
        for near in sides.neighbours[start]:
            side = sides.side(start, near)
            step = Step(start, near, sides.count(side, self._obstacles))
            if step.ahead < sides.size(side):
                heapq.heappush(queue, (distances[near], 0, step, None))
        parents: dict[Step, Step | None] = {}
        while queue:
            _, cost, step, parent = heapq.heappop(queue)
            if step in parents:
                continue
            parents[step] = parent
            if not distances[step.target] and (ending := self._ending(step, clear_towards)):
                return [*_steps_before(step, parents), *ending]
            for near in sides.neighbours[step.target]:
                side = sides.side(step.target, near)
                now = sides.count(side, self._obstacles)
                room = sides.size(side) - 1
                for ahead in self._counts(step, side):
                    onward = Step(step.target, near, ahead)
                    if ahead <= room and onward not in parents:
                        # Each obstacle that is on the wrong side is pushed about as far.
                        total = cost + 1 + abs(ahead - now)
                        heapq.heappush(queue, (total + 2 * distances[near], total, onward, step))
            yield _TICKS_PER_NODE
        return None

    def _ending(self, step: Step, clear_towards: int | None) -> list[Step]:
        if clear_towards is None:
            return [step]
        everyone = len(self._obstacles)
        if everyone in self._counts(step, self._sides.side(step.target, clear_towards)):
            return [step, Step(step.target, clear_towards, everyone)]
        return []

    def _counts(self, step: Step, side: Side) -> range:
        """How many obstacles there can be on a side of the step's target, once it is made."""
        sides = self._sides
        entered = sides.size(sides.side(step.origin, step.target))
        shared = sides.size(side)  # its places on the side that was entered
        behind = 0
        if side == sides.side(step.target, step.origin):
            shared -= len(sides.numbers) - entered
            behind = len(self._obstacles) - step.ahead
        fewest = max(0, step.ahead - (entered - 1 - shared))
        return range(behind + fewest, behind + min(step.ahead, shared) + 1)


def _steps_before(step: Step, parents: Mapping[Step, Step | None]) -> Iterator[Step]:
    trail = []
    while parent := parents[step]:
        trail.append(step := parent)
    return reversed(trail)
