"""A day's work: a manager calls `dispatch` twice a second, and robots drive what it releases."""

import random
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from lockstep.model.dispatches import DispatchCall, SiteOrder, Vehicle
from lockstep.model.layouts import Layout
from lockstep.model.orders import MAX_ORDERS
from lockstep.model.workdays import Workday
from lockstep.settings import Settings
from lockstep.solving.dispatching import dispatch
from lockstep.solving.simulation.driver import Driver
from lockstep.solving.simulation.gates import Gates
from lockstep.solving.simulation.work import Demand, Work, dealt

POLL_SECONDS = 0.5
_LONGEST_SILENCE = 3  # seconds; a call in which nothing has changed seldom releases anything


class Conditions(NamedTuple):
    minutes: float
    lateness: float
    seed: int
    time_limit_ms: int

    @property
    def polls(self) -> int:
        return round(60 * self.minutes / POLL_SECONDS)


class Shift(NamedTuple):
    """All that decides one day."""

    layout: Layout
    robots: Sequence[Vehicle]
    work: Work
    conditions: Conditions
    closed_nodes: Sequence[str] = ()


class Day:
    def __init__(self, shift: Shift, settings: Settings) -> None:
        layout, conditions = shift.layout, shift.conditions
        rng = random.Random(conditions.seed)
        self._shift = shift
        self._settings = settings
        self._drivers = [
            Driver(each, layout, conditions.lateness, rng.random()) for each in shift.robots
        ]
        self._dealers = [random.Random(rng.random()) for _ in shift.robots]
        self._gates = Gates(layout, conditions.lateness, rng.random())
        self._demand = Demand(shift.work.streams, layout, conditions.seed)
        self._orders: list[SiteOrder] = []
        self._now = 0.0
        self._next_call = 0.0
        self._lowest_levels: list[float] = []
        self._stuck: list[str] = []

    def poll(self) -> None:
        """Call if that could help, and let half a second pass."""
        now = self._now
        fresh = self._demand.orders_until(now)
        self._orders += fresh
        if fresh or now >= self._next_call or self._gates.opens_between(now - POLL_SECONDS, now):
            self._call()
        self._now += POLL_SECONDS
        for driver in self._drivers:
            if driver.run_until(self._now):
                self._next_call = self._now
        levels = (each.robot.battery.level for each in self._drivers if each.robot.battery)
        self._lowest_levels = sorted([*self._lowest_levels, *levels])[:1]

    def _call(self) -> None:
        shift, now = self._shift, self._now
        robots = []
        for driver, dealer in zip(self._drivers, self._dealers, strict=True):
            robot = driver.robot
            if sources := shift.work.errands.get(robot.type):
                robot = dealt(robot, sources, shift.layout, dealer)
            robots.append(robot._replace(permits=self._gates.permits_of(robot.id, now)))
        call = DispatchCall(
            layout=shift.layout,
            robots=robots,
            orders=self._orders[:MAX_ORDERS],
            closed_nodes=shift.closed_nodes,
            now=now,
            time_limit_ms=shift.conditions.time_limit_ms,
            seed=shift.conditions.seed,
        )
        reply = dispatch(call, self._settings, waits=True)
        self._orders[:MAX_ORDERS] = reply.orders
        self._gates.hear(reply.routes, now)
        self._stuck = [f"{each.reason}: {each.detail}" for each in reply.stuck]
        self._stuck += [f"{each.reason}: {each.detail}" for each in reply.stuck_orders[:1]]
        is_unsettled = False
        for driver, robot, route in zip(self._drivers, reply.robots, reply.routes, strict=True):
            driver.robot = robot
            driver.is_wanted = route.waiting is not None
            is_unsettled |= route.waiting in ("time", "robot") and not route.nodes
        self._next_call = now + (0 if is_unsettled else _LONGEST_SILENCE)

    def result(self) -> Workday:
        waits: defaultdict[str, float] = defaultdict(float)
        fates = dict(self._demand.fates)
        for driver in self._drivers:
            for node, seconds in driver.waits.items():
                waits[node] += seconds
            for moment, stop in driver.served:
                if stop.order in fates and stop.loaded:
                    fates[stop.order] = fates[stop.order]._replace(finished=moment)
        return Workday(
            robots=self._shift.robots,
            seconds=self._now,
            stops_served=sum(len(driver.served) for driver in self._drivers),
            waits=waits,
            times=[driver.times for driver in self._drivers],
            trips=[driver.trips for driver in self._drivers],
            orders=list(fates.values()),
            lowest_battery=min(self._lowest_levels, default=None),
            stuck=self._stuck,
        )
