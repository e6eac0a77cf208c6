"""The robots of a call as the router sees them. Each begins at the end of its release."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lockstep.engine.dispatch.holdings import Holdings
from lockstep.engine.dispatch.roads import Aim, Roads
from lockstep.engine.runtime.budget import Budget, Work
from lockstep.engine.space.grid import Route
from lockstep.engine.space.motions import Motions
from lockstep.engine.space.movers import Movers
from lockstep.engine.space.site.site_motions import LATENESS, Kind, steps_of
from lockstep.engine.space.state_distances import FAR, NOWHERE, descent
from lockstep.engine.space.tasks import STOP, Stops, Task
from lockstep.model.dispatches import DispatchCall, SiteStop

_LEAST_DWELL = 0.5  # seconds, until the client can have dropped a stop
_SMALL_SITE = 500  # nodes; up to here any resting robot is in the way, so routes reach further
_MOST_LEGS = 3
_BUSY = 3  # stops to a node, of robots and orders together
_CANDIDATES = 6  # of a zone's nodes, before all are searched at once
CHANGE_OVER = 6  # seconds, for one robot to leave a stop and the next to come


class Leg(NamedTuple):
    aim: Aim
    dwell: int


class SiteFleet(Movers):
    finishes_dwells = True

    def __init__(
        self,
        call: DispatchCall,
        roads: Roads,
        holdings: Holdings,
        kinds: list[Kind],
        budget: Budget,
    ) -> None:
        super().__init__(len(kinds), roads.site.claims.places, budget)
        self.call = call
        self.roads = roads
        self.kinds = kinds
        self.nodes = [call.layout.numbers[robot.end] for robot in call.robots]
        self.starts = [
            node << 2 | (0 if math.isnan(drive.heading) else round(drive.heading / 90) % 4)
            if kind.turn_speed < math.inf
            else node
            for node, drive, kind in zip(self.nodes, holdings.drives, kinds, strict=True)
        ]
        self._arrivals = [steps_of(LATENESS * sum(drive.seconds[-1:])) for drive in holdings.drives]
        self.ready = list(self._arrivals)
        """The step from which each can drive on."""
        self.ahead: list[Sequence[SiteStop]] = [()] * self.count
        """The stops that lie beyond its release."""
        self.legs: list[list[Leg]] = [[] for _ in kinds]
        """For the first few of those."""
        self._least_legs = 2 if len(call.layout.nodes) <= _SMALL_SITE else 1
        work = [
            *(robot.stops for robot in call.robots),
            *(order.stops for order in call.orders[: 2 * self.count]),
        ]
        demands = Counter(stop[:2] for stops in work for stop in stops[:_MOST_LEGS])
        self._busy = {
            place
            for place, demand in demands.items()
            if demand >= _BUSY and demand >= _BUSY * len(call.nodes_of(SiteStop(*place)))
        }
        self._loads: Counter[int] = Counter()
        self._tasks: dict[int, Task] = {}

    def set_stops(self, number: int, stops: Sequence[SiteStop], chosen: Sequence[int]) -> None:
        """`chosen` has the nodes that it meant to take in zones. A zone with none ends its legs."""
        call = self.call
        end = call.robots[number].end
        self.ready[number] = self._arrivals[number]
        while stops and end in call.nodes_of(stops[0]):
            self.ready[number] += steps_of(max(stops[0].dwell or 0, _LEAST_DWELL))
            self._loads[self.nodes[number]] += 1
            stops = stops[1:]
        self.ahead[number] = stops
        self.cut_legs(number, 0)
        names = self.roads.site.lanes.names
        for stop in stops[: self.depth(number)]:
            nodes = call.nodes_of(stop)
            if stop.node is None:
                name = next(
                    (names[each] for each in chosen if each < len(names) and names[each] in nodes),
                    None,
                )
            else:
                name = stop.node if nodes else None
            if name is None:
                break
            self._add_leg(number, call.layout.numbers[name])

    def depth(self, number: int) -> int:
        """How many stops its route should reach. It should not end at a busy one."""
        stops = self.ahead[number]
        depth = min(self._least_legs, len(stops))
        while 0 < depth < min(len(stops), _MOST_LEGS) and stops[depth - 1][:2] in self._busy:
            depth += 1
        return depth

    def avoided(self, number: int, stage: int) -> frozenset[str]:
        """On the way to a stop. A release ends at a zone's first node, so it passes no other."""
        zones = list(self.call.robots[number].avoid)
        for stop in self.ahead[number][stage : stage + 1]:
            zones += stop.avoid or ()
            if stop.node is None and stop.zone in self.call.layout.members:
                zones.append(stop.zone or "")
        return frozenset(zones)

    def _add_leg(self, number: int, node: int) -> None:
        stage = len(self.legs[number])
        dwell = steps_of(max(self.ahead[number][stage].dwell or 0, _LEAST_DWELL))
        self.legs[number].append(Leg(Aim(node, self.avoided(number, stage)), dwell))
        self._loads[node] += 1
        self._tasks.pop(number, None)

    def cut_legs(self, number: int, count: int) -> None:
        self._loads.subtract(leg.aim.node for leg in self.legs[number][count:])
        del self.legs[number][count:]
        self._tasks.pop(number, None)

    def busy_stops(self) -> list[int]:
        numbers = self.call.layout.numbers
        nodes = [
            numbers[name] for place in self._busy for name in self.call.nodes_of(SiteStop(*place))
        ]
        return nodes + [node for node, load in self._loads.items() if load > 1]

    def complete_legs(self, number: int, count: int) -> Work[None]:
        """Give it up to so many legs: as many as it could drive alone."""
        chosen = [leg.aim.node for leg in self.legs[number]]
        self.cut_legs(number, 0)
        origin = self.nodes[number]
        for stage, stop in enumerate(self.ahead[number][:count]):
            aim = yield from self.aim_of(
                number, stop, origin, self.avoided(number, stage), chosen[stage : stage + 1]
            )
            if aim is None:
                return
            self._add_leg(number, origin := aim)

    def aim_of(
        self,
        number: int,
        stop: SiteStop,
        origin: int,
        avoided: frozenset[str],
        liked: Sequence[int] = (),
    ) -> Work[int | None]:
        """A node at which a stop can be served, from an origin. In a zone, a near and quiet one."""
        kind = self.kinds[number]
        motions = self.roads.motions(kind)
        lanes = self.roads.site.lanes
        if not self.call.nodes_of(stop):
            return None
        if stop.node is not None:
            nodes = candidates = [lanes.layout.numbers[stop.node]]
        else:
            members = lanes.zones[stop.zone or ""]
            nodes = members.tolist()
            seconds = abs(lanes.points[members] - lanes.points[origin]) / kind.speed
            seconds += ((stop.dwell or 0) + CHANGE_OVER) * np.array(
                [self._loads.get(each, 0) for each in nodes]
            )
            candidates = (
                [origin]
                if origin in nodes
                else [*liked, *members[seconds.argsort()[:_CANDIDATES]].tolist()]
            )
        for node in candidates:
            if (yield from self.roads.distances(kind, Aim(node, avoided)))[
                origin << motions.shift
            ] < FAR:
                return node
        if len(nodes) <= _CANDIDATES:
            return None
        barred = self.roads.barred(avoided)
        barred[nodes] = False
        table = yield from self.roads.flood(motions, nodes, barred)
        ends = [
            state + int(edge["change"]) for state, edge in descent(motions, table, barred, origin)
        ]
        return ends[-1] >> motions.shift if ends else None

    def start_of(self, number: int) -> int:
        return self.starts[number]

    def stops_of(self, number: int) -> Stops:
        return np.array([(leg.aim.node, leg.dwell) for leg in self.legs[number]], STOP)

    def committed_of(self, number: int) -> Route:
        return np.zeros(self.ready[number], np.uint8)

    def motions(self, number: int) -> Work[Motions]:
        yield 0
        return self.roads.motions(self.kinds[number])

    def task(self, number: int, pin: int = NOWHERE) -> Work[Task]:
        if number not in self._tasks:
            if len(self._tasks) > 32:
                self._tasks.clear()
            self._tasks[number] = yield from self.new_task(
                number, self.kinds[number], self.legs[number], self.nodes[number]
            )
        return self._tasks[number]

    def new_task(
        self, number: int, kind: Kind, legs: Sequence[Leg], origin: int, shuns_traps: bool = True
    ) -> Work[Task]:
        roads = self.roads
        motions = roads.motions(kind)
        left = np.empty((len(legs) + 1, len(motions.masks)), np.int32)
        left[-1] = roads.to_rest(kind)
        nodes = np.array([origin, *(leg.aim.node for leg in legs)])
        if not shuns_traps or left[-1, nodes << motions.shift].any():
            left[-1] = 0  # it is in a trap already, or its work lies in one
        for stage in reversed(range(len(legs))):
            node, _ = aim = legs[stage].aim
            onward = int(left[stage + 1, node << motions.shift : node + 1 << motions.shift].min())
            table = yield from roads.distances(kind, aim)
            np.minimum(table + min(onward + legs[stage].dwell, FAR), FAR, out=left[stage])
        yield left.size // 8
        aims = [*(leg.aim for leg in legs), (None, self.avoided(number, len(legs)))]
        barred = [
            roads.barred(zones, node) for node, zones in aims if any(each for _, each in aims)
        ]
        return Task(
            motions=motions,
            stops=np.array([(leg.aim.node, leg.dwell) for leg in legs], STOP),
            left=left,
            has_goal=False,
            finishes_dwells=True,
            barred=np.array(barred, np.uint8).reshape(len(barred), roads.site.lanes.count),
        )
