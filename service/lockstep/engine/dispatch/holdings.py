"""What the robots hold as a call begins, and when they should have passed it."""

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from lockstep.engine.dispatch.site import Site
from lockstep.engine.search.prioritized.reservation_table import FOREVER
from lockstep.engine.space.site.site_motions import LATENESS, Kind, steps_of
from lockstep.engine.space.site.touching import pieces_near
from lockstep.model.dispatches import DispatchCall, Vehicle
from lockstep.model.ids import listed, name_of


class Drive(NamedTuple):
    """Through what is released."""

    seconds: list[float]
    """Until each of its nodes is reached. How far the robot is along its edge is not known."""
    heading: float
    """At the end, or NaN."""
    first_seconds: float
    """Of the edge that it is on, in full."""


class Holdings:
    def __init__(self, call: DispatchCall, site: Site, kinds: list[Kind]) -> None:
        self._site = site
        self._robots = call.robots
        self.faults: dict[int, str] = {}
        self.drives = [self._drive(number, robot) for number, robot in enumerate(call.robots)]
        self.holders: dict[int, tuple[int, int]] = {}
        """For each place, its robot and the step by which that has left; for the last, reached."""
        looks = [self._hold(number, kinds[number]) for number in range(len(kinds))]
        for number, looked_at in enumerate(looks):
            for place in looked_at & self.holders.keys():
                self._clash(number, self.holders[place][0])
        self.frozen = self.faults.keys() | {
            n for n, robot in enumerate(call.robots) if robot.halted
        }
        """The robots that get nothing more."""
        for number in self.frozen:
            self._hold_for_ever(number, kinds[number])

    def _drive(self, number: int, robot: Vehicle) -> Drive:
        lanes = self._site.lanes
        heading = math.nan if robot.heading is None else robot.heading
        total = first = 0.0
        seconds: list[float] = []
        for ends in pairwise([robot.at, *robot.released]):
            if (lane := lanes.by_ends.get(ends)) is None:
                way = " to ".join(map(name_of, ends))
                self.faults[number] = (
                    f"robot {name_of(robot.id)} is released from {way}, which is no edge"
                )
                taken = 0.0
            elif math.isnan(taken := lanes.fixed_seconds.item(lane)):
                taken = lanes.lengths.item(lane) / min(robot.speed, lanes.max_speeds.item(lane))
                if not math.isnan(wanted := lanes.first_headings.item(lane)):
                    if robot.turn_speed and not math.isnan(heading):
                        taken += abs((wanted - heading + 180) % 360 - 180) / robot.turn_speed
                    heading = lanes.last_headings.item(lane)
            taken = min(taken, 1e12)
            first = first if seconds else taken
            total += taken if seconds else taken / 2
            seconds.append(total)
        return Drive(seconds, heading, first)

    def _pieces_of(self, number: int) -> list[int]:
        """Its node, and then one for each released edge."""
        lanes = self._site.lanes
        robot = self._robots[number]
        numbers = lanes.layout.numbers
        pieces = [numbers[robot.at]]
        for ends in pairwise([robot.at, *robot.released]):
            lane = lanes.by_ends.get(ends)
            pieces.append(numbers[ends[1]] if lane is None else lanes.pieces[lane])
        return pieces

    def _hold(self, number: int, kind: Kind) -> set[int]:
        """Returns the places that it needs others to keep off."""
        needs = self._site.claims.sizes[kind.size].needs
        looked_at: set[int] = set()
        for piece, seconds in zip(
            self._pieces_of(number), [0, *self.drives[number].seconds], strict=True
        ):
            entry = number, steps_of(LATENESS * seconds)
            looked_at |= needs[piece].looked_at
            for place in needs[piece].held:
                self._clash(number, self.holders.get(place, entry)[0])
                self.holders[place] = entry
        return looked_at

    def _clash(self, number: int, other: int) -> None:
        if number != other:
            names = listed(self._robots[each].id for each in sorted((number, other)))
            for each in (number, other):
                self.faults.setdefault(each, f"what robots {names} hold overlaps")

    def _hold_for_ever(self, number: int, kind: Kind) -> None:
        needs = self._site.claims.sizes[kind.size].needs
        for piece in self._pieces_of(number):
            self.holders.update(dict.fromkeys(needs[piece].held, (number, FOREVER)))

    def shut_lanes(self, size: int) -> np.typing.NDArray[np.int64]:
        """Per lane, a frozen robot that keeps robots of a size off it, or -1."""
        lanes = self._site.lanes
        claims = self._site.claims
        owners = np.full(len(lanes.piece_ends), -1)
        for number in self.frozen:
            robot = self._robots[number]
            reach = robot.radius + claims.radii[size]
            for ends in pairwise([robot.at, *robot.released]):
                if ends not in lanes.by_ends:
                    owners[pieces_near(lanes.segments, lanes.straight(*ends), reach)] = number
        pieces = np.array(lanes.pieces, np.int64)
        return np.maximum.reduce([owners[pieces], owners[lanes.starts], owners[lanes.ends]])
