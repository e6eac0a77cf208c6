"""Robots by number, with their motions and work: all that the router and the joint search ask."""

from abc import ABC, abstractmethod
from typing import Annotated

import numpy as np

from lockstep.engine.runtime.budget import Budget, Work
from lockstep.engine.runtime.kernels.arrays import I64
from lockstep.engine.runtime.kernels.records import Rows, record, rows_of
from lockstep.engine.space.grid import Route, trimmed
from lockstep.engine.space.motions import Motions
from lockstep.engine.space.state_distances import NOWHERE
from lockstep.engine.space.tasks import Stops, Task, Walked, walk

CLOSURE = record(place=np.int64, first=np.int64, last=np.int64)
FOR_GOOD = 1 << 29
"""The last step of a closure that never ends. It must begin in step 1."""
Closures = Annotated[Rows, rows_of(CLOSURE)]


class Movers(ABC):
    """As it stands here, no robot has a goal and nothing is closed."""

    finishes_dwells = False
    closures: Closures = np.zeros(0, CLOSURE)

    def __init__(self, count: int, places: int, budget: Budget) -> None:
        self.count = count
        self.places = places
        self.budget = budget

    @abstractmethod
    def start_of(self, number: int) -> int: ...

    @abstractmethod
    def stops_of(self, number: int) -> Stops: ...

    @abstractmethod
    def committed_of(self, number: int) -> Route: ...

    @abstractmethod
    def motions(self, number: int) -> Work[Motions]: ...

    @abstractmethod
    def task(self, number: int, pin: int = NOWHERE) -> Work[Task]:
        """`pin` narrows its zone to one place."""

    def has_goal(self, number: int) -> bool:
        return False

    def only_goal_of(self, number: int) -> int:
        """NOWHERE if it has a choice."""
        return NOWHERE

    def ends(self, number: int, pin: int = NOWHERE) -> Work[I64]:
        """The states in which it may end, or none if they are many. `pin` narrows a zone."""
        yield 0
        return np.zeros(0, np.int64)

    def walk(self, number: int, route: Route) -> Work[Walked]:
        motions = yield from self.motions(number)
        return walk(motions, self.stops_of(number), self.start_of(number), route)

    def can_follow(self, number: int, route: Route) -> Work[bool]:
        """Whether the robot could make these moves and then rest, if it were alone."""
        committed = self.committed_of(number).tobytes()
        if not route.tobytes().ljust(len(committed), b"\0").startswith(committed):
            return False
        walked = yield from self.walk(number, route)
        cuts_dwell = self.finishes_dwells and walked.last_cut > len(committed)
        return walked.steps == len(route) and not cuts_dwell

    def is_finished_by(self, number: int, route: Route) -> Work[bool]:
        if not (yield from self.can_follow(number, route)):
            return False
        walked = yield from self.walk(number, route)
        task = yield from self.task(number)
        return walked.stage == len(task.stops) and task.left[-1, walked.state] == 0

    def timed(self, number: int, route: Route) -> Work[tuple[Route, int]]:
        """The route without the waits that follow its last move and dwell, and its arrival."""
        done = (yield from self.walk(number, route)).done
        route = route[: max(done, len(trimmed(route)))]
        return route, len(route) if self.has_goal(number) else done
