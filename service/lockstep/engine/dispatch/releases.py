"""From a timetable to what each robot may drive now, and what it is expected to drive after."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lockstep.engine.dispatch.holdings import Drive
from lockstep.engine.dispatch.site_fleet import SiteFleet
from lockstep.engine.dispatch.timetable import Timetable
from lockstep.engine.search.prioritized.reservation_table import NOBODY
from lockstep.engine.space.site.site_motions import LATENESS, STEP_SECONDS
from lockstep.model.dispatches import MAX_RELEASED, Forecast, SiteStop


class Release(NamedTuple):
    nodes: list[str]
    """The new ones."""
    moves: int
    waits_for: int = NOBODY
    is_void: bool = False
    """Whether the rest of the route breaks a rule, as after a change of stops."""


class Releaser:
    def __init__(self, fleet: SiteFleet, timetable: Timetable) -> None:
        self._call = fleet.call
        self._lanes = lanes = fleet.roads.site.lanes
        moves = timetable.moves
        self._firsts = timetable.firsts.tolist()
        self._after = moves["after"]
        self._steps = moves["end"] - moves["begin"]
        links = lanes.link_firsts[moves["origin"]] + moves["move"] - 1
        sizes = np.diff(lanes.lane_firsts)[links]
        self._node_firsts = np.concatenate([[0], sizes.cumsum()])
        owners = np.repeat(np.arange(len(moves)), sizes)
        within = np.arange(len(owners)) - self._node_firsts[owners]
        self._names = lanes.names[
            lanes.ends[lanes.link_lanes[lanes.lane_firsts[links][owners] + within]]
        ]
        steps = moves["begin"][owners] + self._steps[owners] * (within + 1) / sizes[owners]
        self._seconds = (steps * (STEP_SECONDS / LATENESS)).round(2)
        self._to_next_stop = np.bincount(moves["robot"][moves["stage"] == 0], minlength=fleet.count)

    def release(self, number: int, stop: SiteStop | None, drive: Drive) -> Release:
        """`stop` is the robot's next, or the first of the order that it heads for."""
        call = self._call
        robot = call.robots[number]
        targets = call.nodes_of(stop) if stop else frozenset()
        # The edge that it is on does not count, since it may be almost at its end.
        ahead = drive.seconds[-1] - drive.seconds[0] if drive.seconds else None
        nodes: list[str] = []
        end = robot.end
        first = self._firsts[number]
        for index in range(first, self._firsts[number + 1]):
            if end in targets or (ahead is not None and ahead >= call.lookahead):
                return Release(nodes, index - first)
            if (after := self._after.item(index)) != NOBODY:
                return Release(nodes, index - first, after)
            way = self._names[self._node_firsts[index] : self._node_firsts[index + 1]].tolist()
            if len(robot.released) + len(nodes) + len(way) > MAX_RELEASED:
                return Release(nodes, index - first)
            avoided = [*robot.avoid, *((stop and stop.avoid) or ())]
            if not targets.isdisjoint(way[:-1]) or self._enters(
                avoided, way[:-1] if way[-1] in targets else way
            ):
                return Release(nodes, index - first, is_void=True)
            nodes += way
            end = way[-1]
            ahead = (
                0 if ahead is None else ahead + self._steps.item(index) * STEP_SECONDS / LATENESS
            )
        return Release(nodes, self._firsts[number + 1] - first)

    def _enters(self, zones: Sequence[str], nodes: list[str]) -> bool:
        return any(not self._call.layout.members[zone].isdisjoint(nodes) for zone in zones)

    def forecast(self, number: int, drive: Drive, release: Release, is_at_stop: bool) -> Forecast:
        robots = self._call.robots
        count = (
            release.moves
            if is_at_stop or release.is_void
            else max(self._to_next_stop.item(number), release.moves)
        )
        first = self._firsts[number]
        part = slice(self._node_firsts[first], self._node_firsts[first + count])
        return Forecast(
            id=robots[number].id,
            nodes=[*robots[number].released, *self._names[part].tolist()],
            seconds=[
                *(round(each, 2) for each in drive.seconds),
                *np.maximum(self._seconds[part], round(sum(drive.seconds[-1:]), 2)).tolist(),
            ],
            waits_for=None if release.waits_for == NOBODY else [robots[release.waits_for].id],
        )
