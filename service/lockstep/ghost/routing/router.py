"""A region's routes that do not collide, and the means to find one more."""

import numpy as np

from lockstep.budget import SLICE, Budget, Work
from lockstep.ghost.floor import Plan, Route
from lockstep.ghost.regions import Region
from lockstep.ghost.routing.guide import aim, new_guide
from lockstep.ghost.routing.intervals import (
    Trip,
    advance,
    begin,
    enlarged,
    needs_room,
    new_search,
    route_to,
)
from lockstep.ghost.routing.timetable import NOBODY, book, cancel, new_timetable, next_clash, want


class Router:
    def __init__(self, region: Region, budget: Budget) -> None:
        self.region, self.budget = region, budget
        self.starts: list[int] = region.starts.tolist()
        self.goals: list[int] = region.goals.tolist()
        self.routes: dict[int, Route] = {}
        self.guide = new_guide(region.floor, region.size, budget)
        self.table = new_timetable(region.floor, budget)
        self.search = new_search(len(region.floor.exits), len(self.starts), budget)
        self._distances = region.distances
        self._aimed_at: int | None = None

    def distance(self, agent: int) -> Work[int]:
        """The steps that the agent would need if it were alone."""
        if agent not in self._distances:
            yield from self._aim(agent)
        return self._distances[agent]

    def _aim(self, agent: int) -> Work[None]:
        if self._aimed_at != agent:
            self._aimed_at = agent
            self._distances[agent] = yield from aim(
                self.guide, self.starts[agent], self.goals[agent]
            )

    def shield_goal(self, agent: int) -> Work[None]:
        """Let the other agents prefer routes that leave this one in peace once it has arrived."""
        arrival = yield from self.distance(agent)
        self.table = yield from want(self.table, self.goals[agent], arrival, self.budget)

    def book(self, agent: int, route: Route) -> Work[None]:
        self.table = yield from book(self.table, agent, self.starts[agent], route, self.budget)
        self.routes[agent] = route

    def cancel(self, agent: int) -> Work[Route]:
        route = self.routes.pop(agent)
        yield from cancel(self.table, self.starts[agent], route)
        return route

    def take_over(self, agent: int, route: Route) -> Work[list[tuple[int, int]]]:
        """Book the route, and cancel those in its way. Returns whom it met, and where."""
        cell, time, evicted = self.starts[agent], 0, []
        while True:
            cell, time, rival = yield from next_clash(self.table, route, cell, time)
            if rival == NOBODY:
                break
            evicted.append((rival, cell))
            yield from self.cancel(rival)
        yield from self.book(agent, route)
        return evicted

    def find(self, agent: int, deadline: int, patience: int, rank: int = 0) -> Work[Route | None]:
        """A new route that arrives by `deadline`, if `patience` ticks of search find one."""
        trip = Trip(agent, self.starts[agent], self.goals[agent], deadline, rank)
        goal_free = begin(self.search, self.table, trip, (yield from self.distance(agent)))
        if goal_free <= deadline:
            yield from self._aim(agent)
        while self.search.queue.size[0] and patience > 0:
            most = min(SLICE, patience)
            node, ticks = advance(self.search, self.table, self.guide, trip, goal_free, most)
            patience -= ticks
            self.region.tally.expanded += ticks // 32
            yield ticks
            if node >= 0:
                return (yield from route_to(self.search, self.table, node, self.budget))
            if needs_room(node):
                self.search = yield from enlarged(self.search, self.budget)
        return None

    def plan_of(self, routes: dict[int, Route]) -> Work[Plan]:
        """A route for every agent, as one plan."""
        steps = max(map(len, routes.values()))
        plan = self.budget.zeros((len(self.starts), steps), np.uint8)
        for agent, route in routes.items():
            plan[agent, : len(route)] = route
            if steps > 256:
                yield len(route) // 16
        return plan
