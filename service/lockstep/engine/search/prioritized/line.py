"""Agents that wait their turn for a route, and the routes of the rest, under one horizon."""

from collections import deque
from typing import Protocol

from lockstep.engine.runtime.budget import Work
from lockstep.engine.search.conflict_log import ConflictLog, log_conflict
from lockstep.engine.space.grid import Route


class Bookings(Protocol):
    routes: dict[int, Route]

    def cancel(self, agent: int, /) -> Work[Route]: ...

    def take_over(self, agent: int, route: Route, /) -> Work[list[tuple[int, int]]]: ...


class Line:
    """What the negotiations over a reservation table share. Each adds how an agent takes a turn."""

    def __init__(self, bookings: Bookings, order: list[int], conflicts: ConflictLog) -> None:
        self.horizon = 0
        self.claims = 0
        self._bookings = bookings
        self._order = order
        self._conflicts = conflicts
        self._line: deque[int] = deque()

    @property
    def waiting(self) -> int:
        return len(self._line)

    def routes(self) -> dict[int, Route]:
        return dict(self._bookings.routes)

    def lower(self, horizon: int) -> Work[None]:
        self.horizon = horizon
        for agent, route in self.routes().items():
            if len(route) > horizon:
                yield from self._bookings.cancel(agent)
        self._line = deque(agent for agent in self._order if agent not in self._bookings.routes)

    def _claim(self, agent: int, route: Route) -> Work[list[tuple[int, int]]]:
        """Give the first in line its route. Returns whom that sends to the back, and from where."""
        self._line.popleft()
        evicted = yield from self._bookings.take_over(agent, route)
        for rival, place in evicted:
            log_conflict(self._conflicts, agent, rival, place)
            self._line.append(rival)
        return evicted
