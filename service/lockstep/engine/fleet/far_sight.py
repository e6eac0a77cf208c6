"""A window cannot see through a jam. So a small fleet is planned whole, and in a larger one each
robot that stalls or is in danger gets a whole route as its way out."""

import random
from collections.abc import Mapping

from lockstep.engine.fleet import jams
from lockstep.engine.fleet.small_fleet import is_small, small_plan
from lockstep.engine.fleet.standing import endangered, fleet_after
from lockstep.engine.fleet.whole_routes import WholeRoutes
from lockstep.engine.runtime.budget import Budget, Work
from lockstep.engine.search.windowed.window import Window
from lockstep.engine.space.fleet import Fleet
from lockstep.engine.space.grid import Route
from lockstep.engine.space.running_fleet import RunningFleet

_WHOLE_SHARE, _LATER_WHOLE_SHARE = 0.8, 0.2  # for a small fleet's plan, in the first window or not
_LEAST_WHOLE_SECONDS = 0.004
_JAMS_SHARE = 0.5  # of the time that is left, for ways out


class FarSight:
    def __init__(
        self, fleet: RunningFleet, window: Window, seed: int, budget: Budget, latest: Budget
    ) -> None:
        """`latest` ends a little after the budget, and is for work that must not be dropped."""
        self._fleet = fleet
        self._window = window
        self._budget = budget
        self._latest = latest
        # A search that failed in the last call should not fail in the same way again.
        salt = int(window.robots["lost"].sum() + window.robots["state"].sum())
        self._random = random.Random(seed + salt)
        self.whole = WholeRoutes(window.booked_until)
        self.is_planned = False
        """Whether whole routes do all the work."""
        self.blocked: jams.Blocked = {}

    def give_up(self) -> None:
        self.whole.drop()
        self.is_planned = False

    def see_to(self, done: int, cut_off: list[int]) -> None:
        """`done` is the number of steps that this call has made so far."""
        if self.is_planned:
            return
        robots = self._window.robots
        is_stalled = robots["stalled"] >= jams.patience_of(self._fleet)
        if is_small(self._fleet) and not (done and self.whole.routes):
            self.is_planned = self._plan_whole(done, cut_off)
            if self.is_planned:
                self.blocked = {}
                return
            if not self.whole.routes:
                is_stalled = robots["left"] > 0
        self.blocked = {
            number: others
            for number, others in self.blocked.items()
            if is_stalled[number] and number not in self.whole.routes
        }
        stalled = jams.longest_first(is_stalled.nonzero()[0], robots["stalled"])
        leaders = [
            number
            for number in (*endangered(self._fleet, self._window, done), *stalled)
            if number not in self.whole.routes and number not in self.blocked
        ]
        if leaders:
            self._free(leaders, done, cut_off)

    def _plan_whole(self, done: int, cut_off: list[int]) -> bool:
        """Returns whether all the work is planned."""
        if done:
            budget = self._budget.share(_LATER_WHOLE_SHARE)
        else:
            budget = self._budget.share(_WHOLE_SHARE, _LEAST_WHOLE_SECONDS)
        spare = self._latest.seconds_left - budget.seconds_left
        fleet = fleet_after(self._fleet, self._window, done, idle=cut_off)
        plan = small_plan(fleet, self.whole.routes, self._random, budget, self._latest)
        if plan is None:
            return False
        self.whole.drop()
        is_followed = self._latest.share(1, spare).try_to_run(self._follow(fleet, plan.routes))
        return plan.is_whole and bool(is_followed)

    def _follow(self, fleet: Fleet, routes: Mapping[int, Route]) -> Work[bool]:
        trimmed = {}
        for number, route in routes.items():
            trimmed[number], _ = yield from fleet.timed(number, route)
        return not any(map(len, trimmed.values())) or (yield from self.whole.add(fleet, trimmed))

    def _free(self, leaders: list[int], done: int, cut_off: list[int]) -> None:
        fleet = fleet_after(self._fleet, self._window, done, idle=cut_off)
        grace = self._latest.seconds_left - max(self._budget.seconds_left, 0)
        budget = self._budget.share(_JAMS_SHARE, 0 if done else grace / 2)
        stalls = self._window.robots["stalled"]
        budget.try_to_run(jams.free(fleet, leaders, stalls, self.whole, self.blocked, self._random))
