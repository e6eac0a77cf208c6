"""One call: the routes that came in memos are brought up to date, mended, improved and released."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from lockstep.engine.dispatch.holdings import Holdings
from lockstep.engine.dispatch.jams import Jams
from lockstep.engine.dispatch.memos import MOST_MOVES, Memo, read_memo, written
from lockstep.engine.dispatch.orders import OrderPicker
from lockstep.engine.dispatch.planner import Planner
from lockstep.engine.dispatch.releases import Release, Releaser
from lockstep.engine.dispatch.roads import Roads
from lockstep.engine.dispatch.site import Site
from lockstep.engine.dispatch.site_fleet import SiteFleet
from lockstep.engine.dispatch.site_router import SiteRouter
from lockstep.engine.dispatch.timetable import (
    MOVE,
    RUNNER,
    Moves,
    Timetable,
    held_places,
    moves_along,
    timetable_of,
)
from lockstep.engine.runtime.budget import Budget, LimitReached, Work
from lockstep.engine.runtime.clock import clock
from lockstep.engine.search.assignment import mark_of
from lockstep.engine.space.roster import Roster, new_roster
from lockstep.engine.space.site.site_motions import Kind
from lockstep.model.dispatches import DispatchCall, Forecast, SiteStop, Vehicle

_ORDERS_SHARE = 0.4  # of the time that is left, each
_JAMS_SHARE = 0.4
_LEAST_SECONDS = 0.015  # for new routes; with less, a large fleet would never get any
_LEAST_SECONDS_PER_EDGE = 120e-9  # for a few floods, since one that is cut short is lost


class Outcome(NamedTuple):
    robots: list[Vehicle]
    routes: list[Forecast]
    given: set[int]
    """The orders."""


class Dispatcher:
    def __init__(self, call: DispatchCall, site: Site, kinds: list[Kind], budget: Budget) -> None:
        self._call = call
        self._budget = budget
        self._end = budget.deadline
        edges = max(len(each.edges) for each in site.motions.values())
        self._least_seconds = max(_LEAST_SECONDS, _LEAST_SECONDS_PER_EDGE * edges)
        self.holdings = holdings = Holdings(call, site, kinds)
        self._fleet = fleet = SiteFleet(
            call, Roads(call, site, holdings, budget), holdings, kinds, budget
        )
        self._layout = call.layout.digest.hex()[:8]
        self._memos = [
            read_memo(robot.memo, self._layout, node)
            for robot, node in zip(call.robots, fleet.nodes, strict=True)
        ]
        self._movers = [number for number in range(fleet.count) if number not in holdings.frozen]
        self._places = held_places(fleet.places, holdings.holders)
        self._ages = np.array([memo.age for memo in self._memos])
        self._seed = call.seed + int(self._ages.sum())  # so that a failed try is not repeated
        self.orders = OrderPicker(
            fleet, self._movers, [memo.order for memo in self._memos], self._seed
        )
        self.jams = Jams(fleet, holdings, [memo.failures for memo in self._memos], self._timetable)

    def dispatch(self) -> Outcome:
        fleet = self._fleet
        self._run(self.orders.pick(), _ORDERS_SHARE)
        for number in self._movers:
            fleet.set_stops(number, self._stops_of(number), self._memos[number].aims)
        timetable = self.jams.timetable = self._timetable(self._moves_in_memos())
        self._run(
            self.jams.free(
                [n for n in self._lacking(timetable) if not timetable.runners["stage"][n]]
            ),
            _JAMS_SHARE,
        )
        timetable = self.jams.timetable

        router = SiteRouter(fleet, "sum_of_costs")
        self._budget.deadline = np.inf
        self._budget.run(router.load(self._roster(), timetable, self.holdings))
        planner = Planner(router, timetable.runners["stage"], self._ages, self._seed)
        self._run(self._plan(planner, timetable), 1)
        if self.jams.should_plan_all_first(planner.failed):
            return self._outcome(timetable)
        for number in self._movers:
            fleet.cut_legs(number, planner.stages[number])
            if planner.stages[number] or not fleet.ahead[number]:
                self.jams.clear(number)
            elif number in planner.failed:
                self.jams.failures[number] += 1
        return self._outcome(self._timetable(moves_along(planner.routes)))

    def stops_ahead(self, number: int) -> Sequence[SiteStop]:
        return self._fleet.ahead[number]

    def _run(self, work: Work[None], share: float) -> None:
        self._budget.deadline = clock() + share * max(self._end - clock(), self._least_seconds)
        with suppress(LimitReached):
            self._budget.run(work)

    def _stops_of(self, number: int) -> Sequence[SiteStop]:
        index = self.orders.picks.get(number)
        return self._call.robots[number].stops if index is None else self._call.orders[index].stops

    def _moves_in_memos(self) -> Moves:
        packed = np.frombuffer(b"".join(memo.moves for memo in self._memos), "<u4")
        moves = np.zeros(len(packed), MOVE)
        moves["robot"] = np.repeat(
            np.arange(len(self._memos)), [len(memo.moves) // 4 for memo in self._memos]
        )
        moves["move"] = packed & 0xFF
        moves["begin"] = packed >> 8
        return moves

    def _roster(self) -> Roster:
        fleet = self._fleet
        stops = [[(leg.aim.node, leg.dwell) for leg in legs] for legs in fleet.legs]
        return new_roster(fleet.starts, stops, list(map(fleet.roads.motions, fleet.kinds)))

    def _timetable(self, moves: Moves) -> Timetable:
        runners = np.zeros(self._fleet.count, RUNNER)
        runners["state"] = self._fleet.starts
        runners["ready"] = self._fleet.ready
        runners["has_ended"][list(self.holdings.frozen)] = True
        return timetable_of(self._roster(), moves, runners, self._places)

    def _lacking(self, timetable: Timetable) -> list[int]:
        """The robots whose routes reach too few stops, the most pressing first."""
        fleet = self._fleet
        stages = timetable.runners["stage"].tolist()
        numbers = [n for n in self._movers if stages[n] < fleet.depth(n)]
        # One that fails again and again takes turns with the others, or it would starve them.
        return sorted(
            numbers,
            key=lambda n: (stages[n], self.jams.failures[n] > 0, (n + self._seed) % fleet.count),
        )

    def _plan(self, planner: Planner, timetable: Timetable) -> Work[None]:
        lacking = self._lacking(timetable)
        yield from planner.extend([n for n in lacking if not self.jams.is_hopeless(n)])
        has_moves = np.diff(timetable.firsts) > 0
        idle = [
            number for number in self._movers if has_moves[number] and not self._fleet.ahead[number]
        ]
        yield from planner.improve(timetable.runners["waited"], idle)

    def _outcome(self, timetable: Timetable) -> Outcome:
        call = self._call
        releaser = Releaser(self._fleet, timetable)
        packed = (timetable.moves["begin"] << 8 | timetable.moves["move"]).astype("<u4").tobytes()
        firsts = timetable.firsts.tolist()
        outcome = Outcome([], [], set())
        for number, robot in enumerate(call.robots):
            stops = self._stops_of(number)
            drive = self.holdings.drives[number]
            release = releaser.release(number, stops[0] if stops else None, drive)
            robot = robot._replace(released=[*robot.released, *release.nodes])
            is_at_stop = bool(stops) and robot.end in call.nodes_of(stops[0])
            if is_at_stop:
                robot = robot._replace(stops=self._reached(number, robot.end, outcome.given))
            moves = packed[4 * (firsts[number] + release.moves) : 4 * firsts[number + 1]]
            outcome.robots.append(
                robot._replace(memo=self._memo(number, robot, release, moves, is_at_stop))
            )
            outcome.routes.append(releaser.forecast(number, drive, release, is_at_stop))
        return outcome

    def _reached(self, number: int, node: str, given: set[int]) -> Sequence[SiteStop]:
        """The robot's stops, once its release reaches the first."""
        stops = self._stops_of(number)
        if (index := self.orders.picks.get(number)) is not None:
            given.add(index)
            stops = [stop._replace(order=self._call.orders[index].id) for stop in stops]
        return stops if stops[0].node else [stops[0]._replace(node=node, zone=None), *stops[1:]]

    def _memo(
        self, number: int, robot: Vehicle, release: Release, moves: bytes, is_at_stop: bool
    ) -> str:
        index = self.orders.picks.get(number)
        memo = Memo(
            age=0 if is_at_stop or not self._stops_of(number) else self._memos[number].age + 1,
            failures=self.jams.failures[number],
            order="-" if index is None or robot.stops else mark_of(self._call.orders[index].id),
            aims=tuple(leg.aim.node for leg in self._fleet.legs[number]),
            moves=b"" if release.is_void else moves[: 4 * MOST_MOVES],
        )
        return written(memo, self._layout, self._call.layout.numbers[robot.end])
