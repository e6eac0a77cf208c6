"""The way out of a jam: whole routes that bring one robot to its next stop, or to its goal."""

import random
from collections.abc import Collection
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from lockstep.engine.fleet.group_plan import GroupPlan
from lockstep.engine.fleet.pebble_plan import PebblePlan, is_pebble
from lockstep.engine.runtime.budget import Work
from lockstep.engine.runtime.kernels.arrays import I64
from lockstep.engine.runtime.scheduler import at_most
from lockstep.engine.search.prioritized.fleet_router import CutOff, FleetRouter
from lockstep.engine.space.fleet import Fleet
from lockstep.engine.space.grid import Route
from lockstep.engine.space.running_fleet import RunningFleet
from lockstep.model.robots import Robot
from lockstep.model.solutions import Unsolvable

LONGEST_WAIT = 1_000
"""Steps. The end of a closure or a dwell that is further off is not in sight."""
_FIRST_BOARD = 200  # places beside those of the robot's way; it grows until there is room enough
_GROUP = 12  # robots that may give way, beside those that stand on the way
_TICKS_PER_ROBOT = 1_000_000  # of one negotiation; the next call tries another seed


class Attempt(NamedTuple):
    routes: dict[int, Route]
    """Empty if it has found none."""
    in_the_way: list[int]
    is_hopeless: bool = False


def _first_task(robot: Robot) -> Robot:
    return robot.with_only_stops(1) if robot.stops else robot


def _bystander(robot: Robot) -> Robot:
    """It finishes a dwell that it has begun, and goes back to a goal that it has reached."""
    if robot.stops:
        return robot.with_only_stops(1 if robot.stops[0].cell == robot.start else 0)
    return robot


class WayOut:
    def __init__(self, fleet: Fleet, leader: int, booked: Collection[int], seed: int) -> None:
        """`booked` are the places of other whole routes, which it keeps off."""
        self._fleet = fleet
        self._leader = leader
        self._booked = booked
        self._seed = seed
        self.in_the_way: list[int] = []
        """The robots that stand on the leader's own way, once that is known."""

    def find(self) -> Work[Attempt]:
        fleet = self._fleet
        if (way := (yield from self._lone_way())) is None:
            return Attempt({}, [], is_hopeless=True)
        others = [n for n in range(len(fleet.robots)) if n != self._leader]
        is_on_way = np.isin(fleet.places_under(others), way)
        sizes = [len(fleet.robots[number].footprint()) for number in others]
        self.in_the_way = np.unique(np.repeat(others, sizes)[is_on_way]).tolist()
        if is_pebble(fleet.robots[self._leader]):
            if routes := (yield from self._as_pebbles(way)):
                return Attempt(routes, self.in_the_way)
            if self._pebbles_are_exact():
                return Attempt({}, self.in_the_way, is_hopeless=True)
        return (yield from self._by_negotiation(way))

    def _lone_way(self) -> Work[I64 | None]:
        """The places that the leader would claim, if only fixed robots were there."""
        fleet = self._fleet
        robots = (
            _first_task(fleet.robots[self._leader]),
            *(each for each in fleet.robots if each.drive == "fixed"),
        )
        router = FleetRouter(
            RunningFleet(fleet.problem.but(robots=robots), fleet.budget), "makespan"
        )
        try:
            yield from router.commit()
        except Unsolvable:
            return None
        if (route := (yield from router.lone_route(0))) is None:
            return None
        dwell = sum(stop.dwell for stop in robots[0].stops) + len(robots[0].committed)
        if len(route) - np.count_nonzero(route) > LONGEST_WAIT + dwell:
            return None
        return (yield from router.booking_of(0, route)).visits["place"].astype(np.int64)

    def _pebbles_are_exact(self) -> bool:
        """Whether no search could do what they cannot. With following, a full ring can turn."""
        problem = self._fleet.problem
        has_stop = bool(problem.robots[self._leader].stops)
        is_plain = not (problem.arrows or problem.closures or self._booked or problem.following)
        return (
            has_stop
            and is_plain
            and all(is_pebble(r) or r.drive == "fixed" for r in problem.robots)
        )

    def _as_pebbles(self, way: I64) -> Work[dict[int, Route]]:
        fleet = self._fleet
        most = len(way) + _FIRST_BOARD
        while True:
            plan = PebblePlan(fleet, self._booked)
            yield from plan.lay_out(way.tolist(), most)
            board = plan.board
            if self._leader not in board.places:
                return {}
            if fleet.robots[self._leader].stops:
                is_done = plan.next_stop(self._leader) is not None and (
                    yield from plan.serve_next(self._leader)
                )
            else:  # goals can lie behind each other, so all that are near are filled together
                numbers = [
                    number
                    for number in board.places
                    if not fleet.robots[number].stops
                    and any(goal in board.neighbours for goal in fleet.goals_of(number))
                ]
                is_done = yield from plan.end_on_goals(numbers, random.Random(self._seed))
            if is_done or plan.is_whole:
                return plan.routes() if is_done else {}
            most *= 4

    def _by_negotiation(self, way: I64) -> Work[Attempt]:
        """The nearest robots may give way, and the rest are walls."""
        fleet = self._fleet
        cells = np.column_stack(np.divmod(way[:: 1 + len(way) // 64], fleet.cols))
        starts = np.array([robot.start for robot in fleet.robots])
        nearest = np.argsort(abs(starts[:, None] - cells).sum(axis=2).min(axis=1))[:_GROUP].tolist()
        committed = [number for number, robot in enumerate(fleet.robots) if robot.committed]
        members = [
            number
            for number in dict.fromkeys([self._leader, *self.in_the_way, *nearest, *committed])
            if fleet.robots[number].drive != "fixed"
            if not any(place in self._booked for place in fleet.places_under([number]).tolist())
        ]
        if self._leader not in members:
            return Attempt({}, self.in_the_way)
        walls = fleet.problem.walls.copy()
        outsiders = sorted(set(range(len(fleet.robots))) - set(members))
        walls.reshape(-1)[[*self._booked, *fleet.places_under(outsiders)]] = True
        robots = [_bystander(fleet.robots[number]) for number in members]
        robots[0] = _first_task(fleet.robots[self._leader])
        if robots[0].stops:  # it may well end on another's goal
            robots[1:] = [
                replace(each, goal=None, goal_zone=None, goal_heading=None) for each in robots[1:]
            ]
        group = RunningFleet(fleet.problem.but(walls=walls, robots=tuple(robots)), fleet.budget)
        plan = GroupPlan(group, self._seed)
        try:
            yield from at_most(_TICKS_PER_ROBOT * len(members), plan.find({}))
        except (CutOff, Unsolvable):
            is_all = not self._booked and all(fleet.robots[n].drive == "fixed" for n in outsiders)
            return Attempt({}, self.in_the_way, is_hopeless=is_all)
        routes = {
            members[index]: route for index, route in (plan.routes or {}).items() if len(route)
        }
        return Attempt(routes, self.in_the_way)
