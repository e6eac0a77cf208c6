"""For robots that negotiation has found no route: a way out, or the reason for none."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Literal, NamedTuple

import numpy as np

from lockstep.engine.dispatch.holdings import Holdings
from lockstep.engine.dispatch.roads import Roads
from lockstep.engine.dispatch.site_fleet import Leg, SiteFleet
from lockstep.engine.dispatch.timetable import Moves, Timetable
from lockstep.engine.dispatch.way_out import JOINT_ROBOTS, as_pebbles, jointly
from lockstep.engine.runtime.budget import Work
from lockstep.engine.runtime.scheduler import at_most
from lockstep.engine.space.state_distances import descent
from lockstep.model.solutions import Unsolvable

_GIVING_UP = 20  # calls in a row, after which a robot is called blocked with no proof
_GIVING_UP_IN_TRAFFIC = 600  # the same, while those in its way are still moving
_WHOLE_TICKS = 1_000_000  # for a joint search of all stops, before one of a single stop


class Verdict(NamedTuple):
    reason: Literal["unreachable", "blocked"]
    by: Sequence[int] = ()


class Jams:
    def __init__(
        self,
        fleet: SiteFleet,
        holdings: Holdings,
        failures: list[int],
        timetable_of: Callable[[Moves], Timetable],
    ) -> None:
        self.failures = failures
        """Per robot, the calls in a row that have found it no route."""
        self.timetable: Timetable
        self._fleet = fleet
        self._holdings = holdings
        self._timetable_of = timetable_of
        self._is_small = fleet.count - len(holdings.frozen) <= JOINT_ROBOTS
        self._verdicts: dict[int, Verdict] = {}
        self._in_the_way: dict[int, list[int]] = {}

    def is_hopeless(self, number: int) -> bool:
        return number in self._verdicts

    def clear(self, number: int) -> None:
        self.failures[number] = 0
        self._verdicts.pop(number, None)

    def should_plan_all_first(self, failed: set[int]) -> bool:
        """Whether routes for only some of the work should wait a call, for a joint search.

        On one-way lanes they could lead where the rest can no longer be done.
        """
        is_at_rest = not len(self.timetable.moves)
        if not (failed and self._is_small and is_at_rest) or any(self.failures):
            return False
        for number in failed:
            self.failures[number] += 1
        return True

    def verdicts(self) -> dict[int, Verdict]:
        given_up = {
            number: Verdict("blocked", self._in_the_way.get(number, ()))
            for number, failures in enumerate(self.failures)
            if failures >= _GIVING_UP and self._has_no_end_in_sight(number)
        }
        return given_up | self._verdicts

    def _has_no_end_in_sight(self, number: int) -> bool:
        fleet = self._fleet
        firsts = self.timetable.firsts
        others = self._in_the_way.get(number) or range(fleet.count)
        is_moving = (fleet.ready[n] > 0 or firsts[n] < firsts[n + 1] for n in others)
        return self.failures[number] >= _GIVING_UP_IN_TRAFFIC or not any(is_moving)

    def free(self, numbers: list[int]) -> Work[None]:
        """For robots that have no route to their next stops."""
        fleet = self._fleet
        is_small = self._is_small
        numbers = numbers if is_small else [number for number in numbers if self.failures[number]]
        for number in numbers:
            yield from fleet.complete_legs(number, fleet.depth(number))
            if not fleet.legs[number]:
                self._verdicts[number] = yield from self._why_cut_off(number)
        numbers = [number for number in numbers if number not in self._verdicts]
        if is_small and numbers and self._may_go_wrong(numbers):
            yield from self._plan_all(numbers[0])
        for number in numbers:
            if self.failures[number] and not self.timetable.runners["stage"][number]:
                yield from self._find_way_out(number, is_small)

    def _may_go_wrong(self, numbers: list[int]) -> bool:
        """Whether one has failed, or is bound for a trap: there one stop can cost another."""
        fleet = self._fleet
        for number in numbers:
            nodes = [fleet.nodes[number], *(leg.aim.node for leg in fleet.legs[number])]
            if self.failures[number] or fleet.roads.site.is_trap[nodes].any():
                return True
        return False

    def _plan_all(self, leader: int) -> Work[None]:
        rests = self._rests()
        stages = self.timetable.runners["stage"]
        legs = {number: self._fleet.legs[number][stages[number] :] for number in rests}
        with suppress(Unsolvable):
            self._adopt(
                leader, (yield from at_most(_WHOLE_TICKS, jointly(self._fleet, rests, legs)))
            )

    def _rests(self) -> dict[int, int]:
        """The node on which each route ends."""
        fleet = self._fleet
        states = self.timetable.runners["state"].tolist()
        return {
            number: states[number] >> fleet.roads.motions(kind).shift
            for number, kind in enumerate(fleet.kinds)
            if number not in self._holdings.frozen
        }

    def _why_cut_off(self, number: int) -> Work[Verdict]:
        """By robots that cannot move, or by the layout and what is closed."""
        fleet = self._fleet
        if self._holdings.frozen:
            roads = Roads(fleet.call, fleet.roads.site, None, fleet.budget)
            alone = SiteFleet(fleet.call, roads, self._holdings, fleet.kinds, fleet.budget)
            alone.set_stops(number, fleet.ahead[number], ())
            yield from alone.complete_legs(number, 1)
            if alone.legs[number]:
                holders = {
                    place: robot
                    for place, (robot, _) in self._holdings.holders.items()
                    if robot in self._holdings.frozen
                }
                by = yield from _met_on_the_way(alone, number, fleet.nodes[number], holders)
                return Verdict("blocked", by or sorted(self._holdings.frozen))
        return Verdict("unreachable")

    def _find_way_out(self, leader: int, is_small: bool) -> Work[None]:
        fleet = self._fleet
        rests = self._rests()
        sizes = fleet.roads.site.claims.sizes
        holders = {
            place: n
            for n, node in rests.items()
            for place in sizes[fleet.kinds[n].size].needs[node].held
        }
        self._in_the_way[leader] = by = yield from _met_on_the_way(
            fleet, leader, rests[leader], holders
        )
        # A small fleet's joint search is complete, but may be too slow; so the two take turns.
        if not (is_small and self.failures[leader] % 2):
            moves = yield from as_pebbles(fleet, rests, leader)
            if self._adopt(leader, moves):
                return
        points = fleet.roads.site.lanes.points
        near = sorted(
            rests,
            key=lambda n: min(
                abs(points[rests[n]] - points[rests[each]]) for each in (leader, *by)
            ),
        )
        # A group that is too large for one call's time may do when it is smaller.
        size = JOINT_ROBOTS if is_small else 2 + self.failures[leader] % (JOINT_ROBOTS - 1)
        legs: dict[int, Sequence[Leg]] = dict.fromkeys(
            list(dict.fromkeys([leader, *by, *near]))[:size], ()
        )
        legs[leader] = fleet.legs[leader][:1]
        try:
            self._adopt(leader, (yield from jointly(fleet, rests, legs)))
        except Unsolvable:
            if len(legs) == len(rests) and not len(self.timetable.moves):
                self._verdicts[leader] = Verdict("blocked", by)

    def _adopt(self, leader: int, moves: Moves | None) -> bool:
        if moves is None:
            return False
        timetable = self._timetable_of(np.concatenate([self.timetable.moves, moves]))
        if timetable.runners["stage"][leader]:
            self.timetable = timetable
        return self.timetable is timetable


def _met_on_the_way(
    fleet: SiteFleet, number: int, origin: int, holders: dict[int, int]
) -> Work[list[int]]:
    """The holders of what the robot's shortest way to its next stop claims."""
    kind = fleet.kinds[number]
    aim = fleet.legs[number][0].aim
    motions = fleet.roads.motions(kind)
    table = yield from fleet.roads.distances(kind, aim)
    barred = fleet.roads.barred(aim.avoided, aim.node)
    met: dict[int, None] = {}
    for state, edge in descent(motions, table, barred, origin):
        places = (state >> motions.shift) + motions.claims["offset"][
            edge["first_left"] : edge["end"]
        ]
        met |= dict.fromkeys(holders[place] for place in places.tolist() if place in holders)
    return [other for other in met if other != number]
