"""One simulated robot: it drives what is released, runs late, works at its stops and charges."""

import random
from collections import defaultdict

from lockstep.model.dispatches import SiteStop, Vehicle
from lockstep.model.driving import STEERING, first_turn, seconds_to_drive, stance_after, stance_of
from lockstep.model.layouts import Edge, Layout
from lockstep.model.workdays import Activity, Trip

_SECONDS_BETWEEN_STALLS = 120  # of driving, at a lateness of 1
_STALL_SECONDS = 5, 15
_MOST_TRIPS = 2_000  # that are kept for a picture


class Driver:
    def __init__(self, robot: Vehicle, layout: Layout, lateness: float, seed: float) -> None:
        self.robot = robot
        self.is_wanted = False
        """Whether it has somewhere to go that is not yet among its stops."""
        self.served: list[tuple[float, SiteStop]] = []
        self.trips: list[Trip] = []
        self.waits: defaultdict[str, float] = defaultdict(float)
        self.times: defaultdict[Activity, float] = defaultdict(float)
        self._layout = layout
        self._lateness = lateness
        self._random = random.Random(seed)
        self._time = 0.0
        """Up to which its doings are counted."""
        self._task: tuple[float, float] | None = None
        """When the edge or the stop in hand was begun, and when it will be done."""
        self._is_rolling = False

    def run_until(self, now: float) -> bool:
        """Returns whether it has reached a node or served a stop."""
        has_got_on = False
        while (activity := self._activity()) in ("driving", "working"):
            begun, finish = self._task or (self._time, self._time + self._duration())
            if finish <= now and self._is_rolling and (braking := self._braking()):
                finish += braking
                self._is_rolling = False
            self._task = begun, finish
            self._spend(activity, min(finish, now))
            if finish > now:
                self._forecast_dwell(finish - now)
                return has_got_on
            self._end(begun)
            has_got_on = True
        self._spend(activity, now)
        return has_got_on

    def _activity(self) -> Activity:
        robot = self.robot
        if robot.halted:
            return "idle"
        if robot.released:
            return "driving"
        if robot.stops and robot.stops[0].node == robot.at:
            return "charging" if robot.stops[0].charge else "working"
        return "waiting" if robot.stops or self.is_wanted else "idle"

    def _spend(self, activity: Activity, until: float) -> None:
        """A battery runs down at one rate, whatever the robot does."""
        seconds = until - self._time
        self._time = until
        self.times[activity] += seconds
        if activity == "waiting":
            self.waits[self.robot.at] += seconds
        if battery := self.robot.battery:
            rate = 1 / battery.charge_time if activity == "charging" else -1 / battery.runtime
            level = min(max(battery.level + rate * seconds, 0), 1)
            is_halted = self.robot.halted or level == 0
            self.robot = self.robot._replace(
                battery=battery._replace(level=level), halted=is_halted
            )

    def _lane(self, start: str, end: str) -> Edge:
        return self._layout.lanes_for(self.robot.type)[start, end]

    def _duration(self) -> float:
        """Of the next edge or stop."""
        robot = self.robot
        if not robot.released:
            return robot.stops[0].dwell or 0
        lane = self._lane(robot.at, robot.released[0])
        seconds = seconds_to_drive(self._layout, robot, stance_of(self._layout, robot), lane)
        starting = 0 if self._is_rolling else self._lost_by_a_change_of_speed(lane)
        self._is_rolling = True
        return starting + self._late(seconds)

    def _braking(self) -> float:
        """At the end of its edge. Nothing, if it can drive straight on."""
        robot = self.robot
        if not (robot.acceleration and robot.released):
            return 0
        lane = self._lane(robot.at, robot.released[0])
        if len(robot.released) > 1:
            stance = stance_after(self._layout, lane, robot.heading)
            onward = self._lane(lane.end, robot.released[1])
            if abs(first_turn(self._layout, stance, onward)) <= STEERING:
                return 0
        return self._lost_by_a_change_of_speed(lane)

    def _lost_by_a_change_of_speed(self, lane: Edge) -> float:
        robot = self.robot
        speed = min(robot.speed, lane.max_speed or robot.speed)
        return speed / robot.acceleration / 2 if robot.acceleration else 0

    def _late(self, seconds: float) -> float:
        rng = self._random
        stalls = rng.random() < self._lateness * seconds / _SECONDS_BETWEEN_STALLS
        stall = rng.uniform(*_STALL_SECONDS) if stalls else 0
        return seconds * (1 + self._lateness * rng.random()) + stall

    def _forecast_dwell(self, seconds: float) -> None:
        if not self.robot.released:
            stop, *later = self.robot.stops
            self.robot = self.robot._replace(stops=[stop._replace(dwell=seconds), *later])

    def _end(self, begun: float) -> None:
        robot = self.robot
        if robot.released:
            end, *released = robot.released
            if len(self.trips) < _MOST_TRIPS:
                self.trips.append(Trip(robot.at, end, begun, self._time))
            heading = stance_after(self._layout, self._lane(robot.at, end), robot.heading).heading
            self.robot = robot._replace(
                at=end, came_from=robot.at, released=released, heading=heading
            )
        else:
            self.served.append((self._time, robot.stops[0]))
            self.robot = robot._replace(stops=robot.stops[1:])
        self._task = None
