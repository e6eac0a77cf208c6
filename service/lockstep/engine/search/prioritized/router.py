"""Routes that do not collide, and the means to find one more."""

import numpy as np

from lockstep.engine.runtime.budget import SLICE, Budget, Work
from lockstep.engine.search.incumbent import Incumbent
from lockstep.engine.search.prioritized.ghost_visits import book, cancel, next_clash
from lockstep.engine.search.prioritized.reservation_table import NOBODY, new_reservation_table, want
from lockstep.engine.search.prioritized.sipp import (
    Trip,
    advance,
    begin,
    enlarged,
    needs_room,
    new_search,
    route_to,
)
from lockstep.engine.space.components import Instance
from lockstep.engine.space.grid import Plan, Route
from lockstep.engine.space.reverse_astar import aim, new_reverse_astar


class Router:
    def __init__(self, instance: Instance, distances: list[int], budget: Budget) -> None:
        self.budget = budget
        self.distances = distances
        self.grid = instance.grid
        self.starts: list[int] = instance.starts.tolist()
        self.goals: list[int] = instance.goals.tolist()
        self.routes: dict[int, Route] = {}
        self.reverse = new_reverse_astar(instance.grid, instance.size, budget)
        self.table = new_reservation_table(len(instance.grid.exits), budget)
        self.search = new_search(len(instance.grid.exits), len(self.starts), budget)
        self._aimed_at: int | None = None

    def shield_goals(self) -> Work[None]:
        """Let agents prefer routes that leave the others in peace once those have arrived."""
        for goal, arrival in zip(self.goals, self.distances, strict=True):
            self.table = yield from want(self.table, goal, arrival, self.budget)

    def book(self, agent: int, route: Route) -> Work[None]:
        start = self.starts[agent]
        self.table = yield from book(self.table, self.grid, agent, start, route, self.budget)
        self.routes[agent] = route

    def cancel(self, agent: int) -> Work[Route]:
        route = self.routes.pop(agent)
        yield from cancel(self.table, self.grid, self.starts[agent], route)
        return route

    def take_over(self, agent: int, route: Route) -> Work[list[tuple[int, int]]]:
        """Book the route, and cancel those in its way. Returns whom it met, and where."""
        cell = self.starts[agent]
        time = 0
        evicted = []
        while True:
            cell, time, rival = yield from next_clash(self.table, self.grid, route, cell, time)
            if rival == NOBODY:
                break
            evicted.append((rival, cell))
            yield from self.cancel(rival)
        yield from self.book(agent, route)
        return evicted

    def find(self, agent: int, deadline: int, patience: int, rank: int = 0) -> Work[Route | None]:
        """A new route that arrives by `deadline`, if `patience` ticks of search find one."""
        trip = Trip(
            agent=agent,
            start=self.starts[agent],
            goal=self.goals[agent],
            deadline=deadline,
            rank=rank,
        )
        goal_free = begin(self.search, self.table, trip, self.distances[agent])
        if goal_free <= deadline and self._aimed_at != agent:
            self._aimed_at = None
            yield from aim(self.reverse, trip.start, trip.goal)
            self._aimed_at = agent
        while self.search.queue.size[0] and patience > 0:
            most = min(SLICE, patience)
            node, expanded, ticks = advance(self.search, self.table, self.reverse, trip, most)
            patience -= ticks
            self.budget.count(expanded)
            yield ticks
            if node >= 0:
                return (yield from route_to(self.search, self.grid, node, self.budget))
            if needs_room(node):
                self.search = yield from enlarged(self.search, self.budget)
        return None

    def offer(self, best: Incumbent, algorithm: str) -> Work[None]:
        best.offer((yield from self.plan_of(self.routes)), algorithm)

    def plan_of(self, routes: dict[int, Route]) -> Work[Plan]:
        """A route for every agent, as one plan."""
        steps = max(map(len, routes.values()))
        plan = self.budget.zeros((len(self.starts), steps), np.uint8)
        for agent, route in routes.items():
            plan[agent, : len(route)] = route
            if steps > 256:
                yield len(route) // 16
        return plan
