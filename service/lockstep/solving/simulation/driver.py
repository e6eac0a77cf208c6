"""One simulated robot: it drives what is released, runs late, and works at its stops."""

import random
from collections import Counter

from lockstep.model.dispatches import Vehicle
from lockstep.model.driving import seconds_to_drive, stance_after, stance_of
from lockstep.model.layouts import Layout
from lockstep.model.workdays import Trip

_SECONDS_BETWEEN_STALLS = 120  # of driving, at a lateness of 1
_STALL_SECONDS = 5, 15
_MOST_TRIPS = 2_000  # that are kept for a picture


class Driver:
    def __init__(self, robot: Vehicle, layout: Layout, lateness: float, seed: float) -> None:
        self.robot = robot
        self.served = 0
        self.trips: list[Trip] = []
        self.waits: Counter[str] = Counter()
        self._layout = layout
        self._lateness = lateness
        self._random = random.Random(seed)
        self._time = 0.0
        """Up to which its doings are counted."""
        self._finish: float | None = None
        """Of the edge or the stop in hand."""

    def run_until(self, now: float) -> bool:
        """Returns whether it has reached a node or served a stop."""
        has_got_on = False
        while self.robot.released or self._is_at_stop():
            if self._finish is None:
                self._finish = self._time + self._begin()
            if self._finish > now:
                self._forecast_dwell(self._finish - now)
                return has_got_on
            self._end(self._finish)
            has_got_on = True
        if self.robot.stops:
            self.waits[self.robot.at] += now - self._time  # type: ignore[assignment]
        self._time = now
        return has_got_on

    def _is_at_stop(self) -> bool:
        return bool(self.robot.stops) and self.robot.stops[0].node == self.robot.at

    def _begin(self) -> float:
        """Returns how long the next edge or stop will take."""
        robot = self.robot
        if not robot.released:
            return robot.stops[0].dwell or 0
        lane = self._layout.lanes_for(robot.type)[robot.at, robot.released[0]]
        return self._late(
            seconds_to_drive(self._layout, robot, stance_of(self._layout, robot), lane)
        )

    def _late(self, seconds: float) -> float:
        rng = self._random
        stalls = rng.random() < self._lateness * seconds / _SECONDS_BETWEEN_STALLS
        stall = rng.uniform(*_STALL_SECONDS) if stalls else 0
        return seconds * (1 + self._lateness * rng.random()) + stall

    def _forecast_dwell(self, seconds: float) -> None:
        if not self.robot.released:
            stop, *later = self.robot.stops
            self.robot = self.robot._replace(stops=[stop._replace(dwell=seconds), *later])

    def _end(self, time: float) -> None:
        robot = self.robot
        if robot.released:
            end, *released = robot.released
            if len(self.trips) < _MOST_TRIPS:
                self.trips.append(Trip(robot.at, end, self._time, time))
            lane = self._layout.lanes_for(robot.type)[robot.at, end]
            heading = stance_after(self._layout, lane, robot.heading).heading
            self.robot = robot._replace(
                at=end, came_from=robot.at, released=released, heading=heading
            )
        else:
            self.robot = robot._replace(stops=robot.stops[1:])
            self.served += 1
        self._time = time
        self._finish = None
