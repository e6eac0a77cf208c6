"""A day's work: robots are dealt stops, and a manager calls `dispatch` twice a second."""

import random
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from lockstep.model.advances import Stuck
from lockstep.model.dispatches import DispatchCall, SiteStop, Vehicle
from lockstep.model.layouts import Layout
from lockstep.model.workdays import Workday
from lockstep.settings import Settings
from lockstep.solving.dispatching import dispatch
from lockstep.solving.simulation.driver import Driver

POLL_SECONDS = 0.5
_LONGEST_SILENCE = 3  # seconds; a call in which nothing has changed seldom releases anything
_STOPS_AHEAD = 2


class Conditions(NamedTuple):
    lateness: float
    seed: int
    time_limit_ms: int


class Day:
    def __init__(
        self,
        layout: Layout,
        robots: Sequence[Vehicle],
        sources: Sequence[Sequence[SiteStop]],
        conditions: Conditions,
        settings: Settings,
    ) -> None:
        """A job is one stop from each of the `sources`."""
        rng = random.Random(conditions.seed)
        self._layout = layout
        self._robots = robots
        self._sources = sources
        self._conditions = conditions
        self._settings = settings
        self._drivers = [Driver(each, layout, conditions.lateness, rng.random()) for each in robots]
        self._dealers = [random.Random(rng.random()) for _ in robots]
        self._now = 0.0
        self._next_call = 0.0
        self._stuck: Sequence[Stuck] = ()

    def poll(self) -> None:
        """Call if that could help, and let half a second pass."""
        if self._now >= self._next_call:
            self._call()
        self._now += POLL_SECONDS
        for driver in self._drivers:
            if driver.run_until(self._now):
                self._next_call = self._now

    def _call(self) -> None:
        for driver, dealer in zip(self._drivers, self._dealers, strict=True):
            self._deal(driver, dealer)
        call = DispatchCall(
            self._layout,
            [driver.robot for driver in self._drivers],
            time_limit_ms=self._conditions.time_limit_ms,
            seed=self._conditions.seed,
        )
        reply = dispatch(call, self._settings, waits=True)
        self._stuck = reply.stuck
        for driver, robot in zip(self._drivers, reply.robots, strict=True):
            driver.robot = robot
        has_no_route = any(
            not route.nodes and robot.stops[0].node != robot.at
            for robot, route in zip(reply.robots, reply.routes, strict=True)
        )
        self._next_call = self._now + (0 if has_no_route and not reply.stuck else _LONGEST_SILENCE)

    def _deal(self, driver: Driver, dealer: random.Random) -> None:
        stops = list(driver.robot.stops)
        while len(stops) < _STOPS_AHEAD:
            for source in self._sources:
                last = stops[-1] if stops else SiteStop(driver.robot.at)
                picks = dealer.sample(source, min(2, len(source)))
                stops.append(
                    next((each for each in picks if not self._is_at(last, each)), picks[0])
                )
        driver.robot = driver.robot._replace(stops=stops)

    def _is_at(self, last: SiteStop, stop: SiteStop) -> bool:
        return last[:2] == stop[:2] or last.node in self._layout.members.get(stop.zone or "", ())

    @property
    def stops_served(self) -> int:
        return sum(driver.served for driver in self._drivers)

    def result(self) -> Workday:
        return Workday(
            robots=self._robots,
            seconds=self._now,
            stops_served=self.stops_served,
            waits=sum((driver.waits for driver in self._drivers), Counter()),
            trips=[driver.trips for driver in self._drivers],
            stuck=self._stuck,
        )
