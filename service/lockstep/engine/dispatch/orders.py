"""Which order each free robot of a site heads for."""

import random
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from lockstep.engine.dispatch.site_fleet import CHANGE_OVER, SiteFleet
from lockstep.engine.runtime.budget import Work
from lockstep.engine.runtime.kernels.arrays import I64
from lockstep.engine.search.assignment import Assignment, Offers, Team, mark_of
from lockstep.engine.space.motions import NO_SURCHARGES
from lockstep.engine.space.regions import kept_region
from lockstep.engine.space.site.site_motions import STEP_SECONDS
from lockstep.model.cells import Mask
from lockstep.model.dispatches import SiteOrder

_Stops = list[I64 | int]
"""For each, its node or those of its zone."""
_NEW_PICKS = 4
_QUEUE_WEIGHT = 3  # metres of an order's length, for each second of queue: so no station idles
_STOPS_AHEAD = 4
_RETRIES = 3  # with the orders left out that turn out to be beyond their robots


class OrderPicker:
    def __init__(
        self, fleet: SiteFleet, movers: Sequence[int], marks: Sequence[str], seed: int
    ) -> None:
        """`marks` has, per robot, that of the order which it has been heading for."""
        self._fleet = fleet
        self._movers = movers
        self._random = random.Random(seed)
        call = fleet.call
        self._orders = call.orders
        self.invalid = [
            n for n, order in enumerate(call.orders) if not all(map(call.nodes_of, order.stops))
        ]
        """The orders that name what the layout lacks."""
        self.out_of_reach: list[int] = []
        self._free = [number for number in movers if not call.robots[number].stops]
        known = (
            {mark_of(order.id): index for index, order in enumerate(call.orders)}
            if self._free
            else {}
        )
        self.picks: dict[int, int] = {}
        """By robot."""
        for number in self._free:
            index = known.pop(marks[number], None)
            if (
                index is not None
                and index not in self.invalid
                and self._may_take(number, call.orders[index])
            ):
                self.picks[number] = index

    def _may_take(self, number: int, order: SiteOrder) -> bool:
        return order.robots is None or self._fleet.call.robots[number].id in order.robots

    def pick(self) -> Work[None]:
        if not self._orders or not self._movers:
            self.out_of_reach = [n for n in range(len(self._orders)) if n not in self.invalid]
            return
        offers, stops, firsts = self._offers()
        teams = yield from self._teams(offers, stops, firsts)
        for _ in range(_RETRIES if teams and not self._is_settled() else 0):
            assignment = Assignment(self._some_of(teams), offers, self._fleet.budget)
            yield from assignment.run(self.picks)
            fresh = [each for each in assignment.orders.items() if each not in self.picks.items()]
            self.picks = dict(assignment.orders.items() - fresh)
            for number, index in fresh:
                if (yield from self._can_do(number, self._orders[index])):
                    self.picks[number] = index
                else:
                    next(team for team in teams if number in team.robots).can_do[index] = False
            if len(self.picks) == len(assignment.orders):
                break

    def _is_settled(self) -> bool:
        """Whether each free robot has an order, and none that is left is more urgent."""
        if len(self.picks) < len(self._free):
            return False
        taken = set(self.picks.values())
        least = min(self._orders[index].priority for index in taken)
        return all(
            order.priority <= least or index in taken for index, order in enumerate(self._orders)
        )

    def _some_of(self, teams: list[Team]) -> list[Team]:
        """Those that have an order, and as many more as one call can find routes for."""
        others = [number for number in self._free if number not in self.picks]
        count = min(len(others), _NEW_PICKS + len(self._fleet.kinds) // 50)
        chosen = [*self.picks, *self._random.sample(others, count)]
        masks = [np.isin(team.robots, chosen) for team in teams]
        return [
            team._replace(robots=team.robots[mask], states=team.states[mask])
            for team, mask in zip(teams, masks, strict=True)
        ]

    def _offers(self) -> tuple[Offers, _Stops, I64]:
        """With the nodes of each stop of all orders, and where each order's stops begin."""
        lanes = self._fleet.roads.site.lanes
        numbers = lanes.layout.numbers
        stops = [
            lanes.zones.get(stop.zone or "", 0) if stop.node is None else numbers.get(stop.node, 0)
            for order in self._orders
            for stop in order.stops
        ]
        nodes = np.array([each if isinstance(each, int) else each[0] for each in stops])
        firsts = np.cumsum([0, *(len(order.stops) for order in self._orders[:-1])])
        metres = abs(np.diff(lanes.points[nodes], prepend=0))
        metres[firsts] = 0
        metres += _QUEUE_WEIGHT * np.array(self._queues())
        ids = {robot.id: number for number, robot in enumerate(self._fleet.call.robots)}
        offers = Offers(
            places=nodes[firsts],
            lengths=np.minimum(np.add.reduceat(metres, firsts) / STEP_SECONDS, 1e6).astype(
                np.int64
            ),
            priorities=[order.priority for order in self._orders],
            allowed={
                index: [ids[name] for name in order.robots if name in ids]
                for index, order in enumerate(self._orders)
                if order.robots is not None
            },
        )
        return offers, stops, firsts

    def _queues(self) -> list[float]:
        """For each stop of all orders, the seconds of the work that is bound for its node."""
        robots = self._fleet.call.robots
        work = [robots[number].stops for number in self._movers]
        work += [self._orders[index].stops for index in self.picks.values()]
        seconds: defaultdict[str | None, float] = defaultdict(float)
        for stops in work:
            for stop in stops[:_STOPS_AHEAD]:
                seconds[stop.node] += (stop.dwell or 0) + CHANGE_OVER
        seconds[None] = 0
        return [seconds.get(stop.node, 0) for order in self._orders for stop in order.stops]

    def _teams(self, offers: Offers, stops: _Stops, firsts: I64) -> Work[list[Team]]:
        fleet = self._fleet
        kinds = defaultdict(list)
        for number in self._movers:
            kinds[fleet.kinds[number]].append(number)
        starts = np.array(fleet.starts)
        is_doable = np.zeros(len(self._orders), np.bool_)
        teams = []
        for kind, members in kinds.items():
            motions = fleet.roads.motions(kind)
            steps = fleet.roads.stepwise(kind)
            numbers = np.array(members)
            while len(numbers):
                nodes = starts[numbers] >> motions.shift
                key = fleet.roads.key_of(steps)
                region = yield from kept_region(
                    key, fleet.roads.motions(steps), int(nodes[0]), fleet.budget
                )
                is_inside = region.inward[nodes] & region.outward[nodes]
                team = set(numbers[is_inside].tolist())
                numbers = numbers[~is_inside]
                can_do = _all_stops_in(region.outward, stops, firsts)
                can_do[self.invalid] = False
                for index in offers.allowed:
                    can_do[index] &= not team.isdisjoint(offers.allowed[index])
                is_doable |= can_do
                if len(
                    free := np.array([number for number in self._free if number in team], np.int64)
                ):
                    places = offers.places
                    for index in (can_do & ~region.outward[places]).nonzero()[0].tolist():
                        places[index] = next(
                            each for each in np.ravel(stops[firsts[index]]) if region.outward[each]
                        )
                    teams.append(Team(motions, NO_SURCHARGES, free, starts[free], can_do))
        is_doable[self.invalid] = True
        self.out_of_reach = (~is_doable).nonzero()[0].tolist()
        return teams

    def _can_do(self, number: int, order: SiteOrder) -> Work[bool]:
        fleet = self._fleet
        origin: int | None = fleet.nodes[number]
        for stop in order.stops:
            zones = [
                *fleet.call.robots[number].avoid,
                *(stop.avoid or ()),
                *([stop.zone] if stop.node is None and stop.zone else []),
            ]
            if origin is not None:
                origin = yield from fleet.aim_of(number, stop, origin, frozenset(zones))
        return origin is not None


def _all_stops_in(nodes: Mask, stops: _Stops, firsts: I64) -> Mask:
    zones = {id(each): each for each in stops if not isinstance(each, int)}
    is_in_zone = {key: nodes[each].any() for key, each in zones.items()}
    is_there = [
        nodes.item(each) if isinstance(each, int) else is_in_zone[id(each)] for each in stops
    ]
    return np.logical_and.reduceat(np.array(is_there), firsts)
