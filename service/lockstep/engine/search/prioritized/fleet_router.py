"""A fleet's routes that do not collide, and the means to find one more."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from lockstep.engine.runtime.budget import SLICE, Work
from lockstep.engine.runtime.heap import doubled
from lockstep.engine.runtime.kernels.arrays import I64
from lockstep.engine.search.incumbent import Incumbent
from lockstep.engine.search.prioritized import claims, pose_sipp
from lockstep.engine.search.prioritized.claims import Visits
from lockstep.engine.search.prioritized.pose_sipp import (
    EXACT,
    IGNORED,
    LATEST,
    NEEDS_ROOM,
    Trip,
)
from lockstep.engine.search.prioritized.reservation_table import (
    END,
    doubled_table,
    new_reservation_table,
    want,
)
from lockstep.engine.space.fleet import Fleet, poses_on
from lockstep.engine.space.grid import Grid, Route, trimmed
from lockstep.engine.space.pose_distances import FAR, NOWHERE
from lockstep.model.moves import LETTERS
from lockstep.model.requests import Objective
from lockstep.model.solutions import Unsolvable

_CALL_TICKS = 3_000  # Python's share of each operation
_MOST_ENDS = 1_000  # poses; a larger zone is sure to have room


class CutOff(Exception):
    """A robot has no route, even with only closures, commitments and fixed robots in its way."""

    def __init__(self, robot: int) -> None:
        self.robot = robot


class Booking(NamedTuple):
    route: Route
    arrival: int
    visits: Visits


class _Outset(NamedTuple):
    """A robot as its committed moves leave it."""

    pose: int
    stage: int
    dwelt: int
    moves: Route


class FleetRouter:
    def __init__(self, fleet: Fleet, objective: Objective) -> None:
        self.fleet, self.budget, self.objective = fleet, fleet.budget, objective
        self.bookings: dict[int, Booking] = {}
        self.routes: dict[int, Route] = {}
        self.distances = [0] * len(fleet.robots)
        """What each robot needs alone under the objective, once it has been measured."""
        self.pins: dict[int, int] = {}
        """For some robots, the one cell of their zones that they are to end on."""
        self.search = pose_sipp.new_pose_search(len(fleet.robots), fleet.cells, self.budget)
        self._table = new_reservation_table(
            fleet.cells, Grid(np.zeros(0, np.uint8), fleet.cols), self.budget
        )
        self._latest = self.budget.zeros(fleet.cells, np.int32)
        self._outsets: list[_Outset] = []
        self._ends: dict[tuple[int, int], I64] = {}
        self._measured: set[int] = set()

    def commit(self) -> Work[None]:
        """Reserve the closures and the committed moves. Raises Unsolvable if those conflict."""
        fleet, count = self.fleet, len(self.fleet.robots)
        closures = [
            (fleet.cell_of(cell), first, last) for cell, first, last in fleet.problem.closures
        ]
        yield from self._reserve(claims.closed_visits(closures), 2 * count)
        for number, robot in enumerate(fleet.robots):
            poses, moves = (
                (yield from fleet.poses(robot)),
                np.array(list(map(LETTERS.index, robot.committed)), np.uint8),
            )
            made, pose, stage, dwelt, _ = claims.walk(
                poses, fleet.stops_of(robot), fleet.start_of(robot), moves
            )
            yield _CALL_TICKS + len(moves)
            if made < len(moves):
                raise Unsolvable("sipp", "blocked", [number], "committed")
            self._outsets.append(_Outset(pose, stage, dwelt, moves))
            if made:
                visits = yield from self._visits_of(number, fleet.start_of(robot), moves, 0)
                visits[:, END] = np.minimum(visits[:, END], 2 * made)
                if rivals := self._rivals(visits):
                    robots = [number, *(owner - count for owner in rivals if owner < 2 * count)]
                    raise Unsolvable("sipp", "blocked", robots, "committed")
                yield from self._reserve(visits, count + number)

    def want_goal(self, number: int, time: int) -> Work[None]:
        """Ask the others to keep off the robot's goal from `time` on."""
        if goal := self.fleet.robots[number].goal:
            self._table = yield from want(self._table, self.fleet.cell_of(goal), time, self.budget)

    def measure(self, number: int) -> Work[int]:
        """What the robot needs alone. Raises CutOff if nothing would do."""
        if number not in self._measured:
            route = yield from self.lone_route(number)
            if route is None:
                raise CutOff(number)
            self._measured.add(number)
            arrival = (yield from self.booking_of(number, route)).arrival
            self.distances[number] = len(route) if self.objective == "makespan" else arrival
            yield from self.want_goal(number, arrival)
        return self.distances[number]

    def lone_route(self, number: int) -> Work[Route | None]:
        return self._search(number, NOWHERE, LATEST - 1, 1 << 62, IGNORED, EXACT, 0)

    def find(
        self, number: int, deadline: int, patience: int, price: int, greed: int, trespass: int = 0
    ) -> Work[Route | None]:
        """A new route that arrives by `deadline`, if it is found within `patience` nodes."""
        if (yield from self.measure(number)) > deadline:
            return None
        pin = self.pins.get(number, NOWHERE)
        route = yield from self._search(
            number, pin, min(deadline, LATEST - 1), patience, price, greed, trespass
        )
        return (
            route
            if route is None or self.objective != "makespan" or len(route) <= deadline
            else None
        )

    def _search(
        self,
        number: int,
        pin: int,
        deadline: int,
        patience: int,
        price: int,
        greed: int,
        trespass: int,
    ) -> Work[Route | None]:
        robot, outset = self.fleet.robots[number], self._outsets[number]
        errand = yield from self.fleet.errand(number, pin)
        if errand.left[outset.stage, outset.pose] >= FAR:
            return None
        if len(self.search.newest) < errand.left.size:
            self.search = self.search._replace(
                newest=self.budget.zeros(errand.left.size, np.uint32)
            )
        if (number, pin) not in self._ends:
            goals = [pin] if pin != NOWHERE else self.fleet.goals_of(robot)
            self._ends[number, pin] = poses_on(
                robot, errand.poses, goals if len(goals) <= _MOST_ENDS else [], robot.goal_heading
            )
        ends_free = self.objective == "sum_of_costs" and not errand.has_goal
        rules = self.fleet.problem.following, ends_free, robot.goal is None and price != IGNORED
        trip = Trip(
            number, *outset[:3], len(outset.moves), deadline, price, greed, trespass, *rules
        )
        pose_sipp.begin(self.search, self._table, errand, trip, self._ends[number, pin])
        while self.search.queue.size[0] and patience > 0:
            node, expanded, ticks = pose_sipp.advance(
                self.search, self._table, errand, trip, SLICE, patience
            )
            self.budget.count(expanded)
            patience -= expanded
            yield ticks + _CALL_TICKS
            if node >= 0:
                route = self.budget.zeros(int(self.search.nodes[node, pose_sipp.ARRIVE]), np.uint8)
                route[: trip.time] = outset.moves
                pose_sipp.trace(self.search.nodes, node, route)
                return (yield from self.without_last_waits(number, route))
            if node == NEEDS_ROOM:
                nodes = yield from self.budget.grown(self.search.nodes, 2 * len(self.search.nodes))
                self.search = self.search._replace(
                    nodes=nodes, queue=(yield from doubled(self.search.queue, self.budget))
                )
        return None

    def without_last_waits(self, number: int, route: Route) -> Work[Route]:
        """Those of a dwell stay."""
        fleet, robot = self.fleet, self.fleet.robots[number]
        poses = yield from fleet.poses(robot)
        *_, done = claims.walk(poses, fleet.stops_of(robot), fleet.start_of(robot), route)
        return route[: max(done, len(trimmed(route)))]

    def booking_of(self, number: int, route: Route) -> Work[Booking]:
        robot, outset, arrival = self.fleet.robots[number], self._outsets[number], len(route)
        if not robot.has_goal:
            poses = yield from self.fleet.poses(robot)
            arrival = claims.walk(
                poses, self.fleet.stops_of(robot), self.fleet.start_of(robot), route
            )[-1]
        return Booking(
            route,
            arrival,
            (yield from self._visits_of(number, outset.pose, route, len(outset.moves))),
        )

    def _visits_of(self, number: int, pose: int, route: Route, first: int) -> Work[Visits]:
        poses = yield from self.fleet.poses(self.fleet.robots[number])
        widest = int(poses.firsts[1 + 2 * poses.shift] - poses.firsts[2 * poses.shift])
        room = self.budget.zeros(((int(np.count_nonzero(route)) + 1) * widest, 5), np.int32)
        count = claims.list_visits(
            poses, pose, route, first, self.fleet.problem.following, self._latest, room
        )
        yield _CALL_TICKS + 2 * len(room) + len(route) // 8
        visits = self.budget.zeros((count, 5), np.int32)
        visits[:] = room[:count]
        return visits

    def _reserve(self, visits: Visits, owner: int) -> Work[None]:
        yield 1_000 + 6 * len(visits)
        while len(visits := visits[claims.reserve(self._table, visits, owner) :]):
            self._table = yield from doubled_table(self._table, self.budget)

    def _rivals(self, visits: Visits) -> dict[int, int]:
        met_at = np.zeros(2 * len(self.distances) + 1, np.int32)
        claims.find_rivals(self._table, visits, met_at)
        return {owner: int(met_at[owner]) - 1 for owner in met_at.nonzero()[0].tolist()}

    def rivals_of(self, number: int, booking: Booking) -> dict[int, int]:
        """The booked robots that stand in the way, each with a cell where it does."""
        return {
            other: cell for other, cell in self._rivals(booking.visits).items() if other != number
        }

    def place(self, number: int, booking: Booking) -> Work[None]:
        yield from self._reserve(booking.visits, number)
        self.bookings[number], self.routes[number] = booking, booking.route

    def book(self, number: int, route: Route) -> Work[None]:
        yield from self.place(number, (yield from self.booking_of(number, route)))

    def cancel(self, number: int) -> Work[Route]:
        claims.release(self._table, visits := self.bookings.pop(number).visits)
        yield 1_000 + 6 * len(visits)
        return self.routes.pop(number)

    def replace_all(self, bookings: Mapping[int, Booking]) -> Work[None]:
        for number in list(self.bookings):
            yield from self.cancel(number)
        for number, booking in bookings.items():
            yield from self.place(number, booking)

    def take_over(self, number: int, route: Route) -> Work[list[tuple[int, int]]]:
        """Book the route, and cancel those in its way. Returns whom it met, and where."""
        booking = yield from self.booking_of(number, route)
        rivals = self.rivals_of(number, booking)
        for rival in rivals:
            yield from self.cancel(rival)
        yield from self.place(number, booking)
        return list(rivals.items())

    def offer(self, best: Incumbent, algorithm: str) -> Work[None]:
        """Every robot must have its route."""
        plan = self.budget.zeros((len(self.routes), max(map(len, self.routes.values()))), np.uint8)
        for number, route in self.routes.items():
            plan[number, : len(route)] = route
        best.offer(plan, algorithm, np.array([each.arrival for each in self.bookings.values()]))
        yield 100 * len(plan) + plan.size // 16
