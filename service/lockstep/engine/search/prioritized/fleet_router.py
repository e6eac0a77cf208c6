"""A fleet's routes that do not collide, and the means to find one more."""

from collections.abc import Mapping
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from lockstep.engine.runtime.budget import SLICE, Work
from lockstep.engine.search.incumbent import Incumbent
from lockstep.engine.search.prioritized import fleet_sipp
from lockstep.engine.search.prioritized.fleet_sipp import EXACT, NEEDS_ROOM, Trip
from lockstep.engine.search.prioritized.reservation_table import (
    doubled_table,
    new_reservation_table,
    want,
)
from lockstep.engine.search.prioritized.tolls import IGNORED, LATEST, Traffic, new_grudges
from lockstep.engine.search.prioritized.visits import (
    VISIT,
    Visits,
    closed_visits,
    find_rivals,
    list_visits,
    release,
    reserve,
)
from lockstep.engine.space.grid import Route
from lockstep.engine.space.movers import Movers
from lockstep.engine.space.state_distances import FAR, NOWHERE
from lockstep.engine.space.tasks import Task, Walked
from lockstep.model.requests import Objective
from lockstep.model.solutions import Unsolvable

AnyMovers = TypeVar("AnyMovers", bound=Movers)
_CALL_TICKS = 3_000  # Python's share of each operation


class CutOff(Exception):
    """A robot has no route, even with only closures, commitments and fixed robots in its way."""

    def __init__(self, robot: int) -> None:
        self.robot = robot


class Terms(NamedTuple):
    """How to search. The defaults find the best route of a robot that is alone."""

    price: int = IGNORED
    """The toll for meeting a robot, in steps; or IGNORED, or HARD."""
    greed: int = EXACT
    crossing_toll: int = 0
    """For crossing a goal whose robot would like to rest there by then."""
    patience: int = 1 << 62
    """The nodes after which it gives up."""


class Booking(NamedTuple):
    route: Route
    arrival: int
    visits: Visits


class FleetRouter(Generic[AnyMovers]):
    """In its table a robot's route is owned by its number, its commitment by that plus the number
    of robots, and the closures by twice the number of robots."""

    def __init__(self, fleet: AnyMovers, objective: Objective) -> None:
        self.fleet = fleet
        self.budget = fleet.budget
        self.objective = objective
        self.bookings: dict[int, Booking] = {}
        self.routes: dict[int, Route] = {}
        self.distances = [0] * fleet.count
        """What each robot needs alone under the objective, once it has been measured."""
        self.pins: dict[int, int] = {}
        """For some robots, the one place of their zones that they are to end on."""
        self.grudges = new_grudges(fleet.count, fleet.places, self.budget)
        self._search = fleet_sipp.new_search(self.budget)
        self._table = new_reservation_table(fleet.places, self.budget)
        self._latest = self.budget.zeros(2 * fleet.places, np.int32)
        self._outsets: list[Walked] = []
        """Each robot as its committed moves leave it."""
        self._measured: set[int] = set()

    def commit(self) -> Work[None]:
        """Reserve the closures and the committed moves. Raises Unsolvable if those conflict."""
        fleet = self.fleet
        count = fleet.count
        yield from self._reserve(closed_visits(fleet.closures), 2 * count)
        for number in range(count):
            moves = fleet.committed_of(number)
            outset = yield from fleet.walk(number, moves)
            yield _CALL_TICKS + len(moves)
            if outset.steps < len(moves):
                raise Unsolvable("sipp", "blocked", [number], "committed")
            self._outsets.append(outset)
            if outset.steps:
                visits = yield from self._visits_of(number, fleet.start_of(number), moves, 0)
                visits["end"] = np.minimum(visits["end"], 2 * outset.steps)
                if rivals := self._rivals(visits):
                    robots = [number, *(owner - count for owner in rivals if owner < 2 * count)]
                    raise Unsolvable("sipp", "blocked", robots, "committed")
                yield from self._reserve(visits, count + number)

    def want_goal(self, number: int, time: int) -> Work[None]:
        """Ask the others to keep off the robot's goal from `time` on."""
        if (goal := self.fleet.only_goal_of(number)) != NOWHERE:
            self._table = yield from want(self._table, goal, time, self.budget)

    def measure(self, number: int) -> Work[int]:
        """What the robot needs alone. Raises CutOff if nothing would do."""
        if number not in self._measured:
            route = yield from self.lone_route(number)
            if route is None:
                raise CutOff(number)
            self._measured.add(number)
            _, arrival = yield from self.fleet.timed(number, route)
            self.distances[number] = len(route) if self.objective == "makespan" else arrival
            yield from self.want_goal(number, arrival)
        return self.distances[number]

    def lone_route(self, number: int) -> Work[Route | None]:
        return self._route(number, NOWHERE, LATEST, Terms())

    def find(self, number: int, deadline: int, terms: Terms) -> Work[Route | None]:
        """A new route that arrives by `deadline`."""
        if (yield from self.measure(number)) > deadline:
            return None
        route = yield from self._route(number, self.pins.get(number, NOWHERE), deadline, terms)
        is_late = route is not None and self.objective == "makespan" and len(route) > deadline
        return None if is_late else route

    def _route(self, number: int, pin: int, deadline: int, terms: Terms) -> Work[Route | None]:
        fleet = self.fleet
        outset = self._outsets[number]
        task = yield from fleet.task(number, pin)
        if task.left[outset.stage, outset.state] >= FAR:
            return None
        self._search = fleet_sipp.with_room_for(self._search, task, self.budget)
        trip = Trip(
            state=outset.state,
            stage=outset.stage,
            dwelt=outset.dwelt,
            time=outset.steps,
            deadline=min(deadline, LATEST - 1),
            least_cost=self._least_cost(number, task),
            greed=terms.greed,
            crossing_toll=terms.crossing_toll,
            ends_free=self.objective == "sum_of_costs" and not task.has_goal,
            parks=fleet.only_goal_of(number) == NOWHERE and terms.price != IGNORED,
        )
        ends = yield from fleet.ends(number, pin)
        traffic = Traffic(self._table, self.grudges, number, terms.price)
        fleet_sipp.begin(self._search, traffic, task, trip, ends)
        patience = terms.patience
        while self._search.queue.size[0] and patience > 0:
            node, expanded, ticks = fleet_sipp.advance(
                self._search, traffic, task, trip, SLICE, patience
            )
            self.budget.count(expanded)
            patience -= expanded
            yield ticks + _CALL_TICKS
            if node >= 0:
                route = self.budget.zeros(int(self._search.nodes["arrival"][node]), np.uint8)
                if trip.time:
                    route[: trip.time] = fleet.committed_of(number)
                fleet_sipp.trace(self._search, task, node, route)
                return (yield from fleet.timed(number, route))[0]
            if node == NEEDS_ROOM:
                self._search = yield from fleet_sipp.enlarged(self._search, self.budget)
        return None

    def _least_cost(self, number: int, task: Task) -> int:
        return 0

    def booking_of(self, number: int, route: Route) -> Work[Booking]:
        """The route must be legal, and begin with the committed moves."""
        outset = self._outsets[number]
        route, arrival = yield from self.fleet.timed(number, route)
        visits = yield from self._visits_of(number, outset.state, route, outset.steps)
        return Booking(route, arrival, visits)

    def _visits_of(self, number: int, state: int, route: Route, step: int) -> Work[Visits]:
        motions = yield from self.fleet.motions(number)
        most = (int(np.count_nonzero(route)) + 1) * motions.most_claims
        room = self.budget.zeros(most, VISIT)
        count = list_visits(motions, state, route, step, self._latest, room)
        yield _CALL_TICKS + 2 * len(room) + len(route) // 8
        visits = self.budget.zeros(count, VISIT)
        visits.view(np.uint8)[:] = room[:count].view(np.uint8)  # ten times as quick as by fields
        return visits

    def _reserve(self, visits: Visits, owner: int) -> Work[None]:
        yield 1_000 + 6 * len(visits)
        while len(visits := visits[reserve(self._table, visits, owner) :]):
            self._table = yield from doubled_table(self._table, self.budget)

    def _rivals(self, visits: Visits) -> dict[int, int]:
        met_at = np.zeros(2 * len(self.distances) + 1, np.int32)
        find_rivals(self._table, visits, met_at)
        return {owner: int(met_at[owner]) - 1 for owner in met_at.nonzero()[0].tolist()}

    def rivals_of(self, number: int, booking: Booking) -> dict[int, int]:
        """The owners of what stands in the way, each with a place where it does."""
        rivals = self._rivals(booking.visits)
        rivals.pop(number, None)
        return rivals

    def place(self, number: int, booking: Booking) -> Work[None]:
        yield from self._reserve(booking.visits, number)
        self.bookings[number] = booking
        self.routes[number] = booking.route

    def cancel(self, number: int) -> Work[Route]:
        visits = self.bookings.pop(number).visits
        release(self._table, visits)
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
