"""From the robots' goals to the legs that the searches plan."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lockstep.engine.dispatch.atlas import NO_STOP
from lockstep.engine.dispatch.goals import (
    Goal,
    count_reached,
    dwell_of,
    dwells_of,
    stops_of,
    ways_to,
)
from lockstep.engine.dispatch.holdings import holds_of
from lockstep.engine.dispatch.scene import Scene
from lockstep.engine.runtime.kernels.arrays import I32, I64
from lockstep.engine.search.traffic.fleet import (
    IN_A_ZONE,
    LEG,
    MOST_LEGS,
    Fleet,
    Legs,
    Robots,
)
from lockstep.engine.search.traffic.tables import Tables
from lockstep.engine.search.traffic.timetable import Holds
from lockstep.engine.space.site.distances import Way
from lockstep.engine.space.site.graph import HORIZON
from lockstep.engine.space.site.roads import Nodes, kept
from lockstep.engine.space.site.site import Site
from lockstep.model.dispatches import SiteStop

WHOLLY_PLANNED = 500
"""Robots. With more, a route is planned only some way ahead, and rolled on as it is driven."""
_LONGEST_WINDOWED = 6_000  # steps with no stop; then a route is whole, so that it surely arrives
_BUSY = 3  # robots that are bound for one node,
_ROBOTS_PER_CHANCE = 200  # and one more for each so many, since they then meet by mere chance
_LEAST_WEIGHT, _USUAL_WEIGHT, _MOST_WEIGHT = 2, 8, 800
_AGEING = 2.5  # times the usual age, at which a weight has doubled; sooner would cost stops
_LEAST_USUAL_AGE = 100  # steps
_IN_A_GATE = 3_000  # steps that it is worth not to rest in a lift or a doorway with a permit
_TOO_NEAR = 30_000


class Itineraries(NamedTuple):
    fleet: Fleet
    tables: Tables
    holds: Holds
    stops: list[Sequence[SiteStop]]
    """Per robot, all of its goal's."""
    reached: I64
    """How many of those it serves at the end of its release. Its legs lead to the next."""

    def ways_of(self, number: int) -> Sequence[Way]:
        robot = self.fleet.robots[number]
        return self.tables.ways[robot["first_leg"] : robot["first_leg"] + robot["leg_count"]]

    def next_stop_of(self, number: int) -> SiteStop | None:
        return next(iter(self.stops[number][self.reached[number] :]), None)


def itineraries_of(scene: Scene, goals: Sequence[Goal]) -> Itineraries:
    call, atlas, holdings = scene.call, scene.atlas, scene.holdings
    stops = [stops_of(call, goal) for goal in goals]
    onward = [atlas.way(profile, NO_STOP) for profile in range(len(atlas.profiles))]
    reached = []
    ways: list[Way] = []
    dwells: list[float] = []
    for number, (robot, goal, own) in enumerate(zip(call.robots, goals, stops, strict=True)):
        reached.append(first := count_reached(call, robot.end, own))
        ahead = own[first : first + MOST_LEGS + 1]
        ways += ways_to(atlas, number, goal, own, first, len(ahead))
        dwells += [stop.dwell or 0 for stop in ahead]
        if len(ahead) <= MOST_LEGS:
            ways.append(onward[atlas.profile_of[number]])
            dwells.append(0)
    counts = np.array(list(map(len, stops))) - reached
    robots = holdings.robots.copy()
    robots["is_fixed"][list(scene.standstills.fixed)] = True
    robots["leg_count"] = np.minimum(counts, MOST_LEGS)
    robots["first_leg"] = np.cumsum(robots["leg_count"] + 1) - robots["leg_count"] - 1
    robots["has_more_stops"] = counts > MOST_LEGS
    robots["is_rolling"] &= np.equal(reached, 0)
    ages = np.array([memo.age for memo in scene.memos])
    robots["weight"] = _weights(goals, ages)
    if len(robots) > WHOLLY_PLANNED:
        robots["is_windowed"] = (counts > 0) & (ages < _LONGEST_WINDOWED) & ~robots["is_fixed"]
        if call.layout.is_reversible:
            robots["can_go_back"] = [kind.can_turn for kind in holdings.kinds]
    for number in np.flatnonzero(reached).tolist():
        dwell = sum(map(dwell_of, stops[number][: reached[number]]))
        robots["ready"][number] = min(robots["ready"].item(number) + dwell, HORIZON >> 1)
    paces = [atlas.profiles[profile].pace for profile in atlas.profile_of]
    tables = Tables(atlas.roads, _chained(ways, robots), paces, atlas.is_vast)
    legs = _legs_of(tables, dwells, busy=_BUSY + len(robots) // _ROBOTS_PER_CHANCE)
    robots["world"] = _worlds(scene, tables, robots)
    fleet = Fleet(
        graph=holdings.site.graph,
        widest=atlas.roads.widest,
        robots=robots,
        legs=legs,
        rest_costs=_rest_costs(scene),
        a_mask=atlas.roads.mask_of(Nodes()),
    )
    return Itineraries(fleet, tables, holds_of(holdings, robots), stops, np.array(reached))


def _weights(goals: Sequence[Goal], ages: I64) -> I64:
    """A robot counts for more the longer it has gone without a stop."""
    usual = max(float(ages.mean()), _LEAST_USUAL_AGE)
    weights = np.minimum(_USUAL_WEIGHT * (1 + (ages / usual / _AGEING) ** 4), _MOST_WEIGHT)
    return np.where([goal.has_work for goal in goals], weights, _LEAST_WEIGHT).astype(np.int64)


def _chained(ways: list[Way], robots: Robots) -> list[Way]:
    """Where in a zone a robot goes depends on its stop after that."""
    lasts = set((robots["first_leg"] + robots["leg_count"]).tolist())
    return [
        way.before(ways[leg + 1]) if way.targets.zones and leg not in lasts else way
        for leg, way in enumerate(ways)
    ]


def _legs_of(tables: Tables, dwells: list[float], busy: int) -> Legs:
    ways = tables.ways
    all_rules = [way.rules for way in ways]
    barred = {rules: tables.address_of_mask(rules.barred) for rules in set(all_rules)}
    legs = np.zeros(len(ways), LEG)
    legs["node"] = [IN_A_ZONE if (node := way.targets.only) is None else node for way in ways]
    legs["dwell"] = dwells_of(dwells)
    legs["loads"] = [rules.loads for rules in all_rules]
    legs["barred"] = list(map(barred.__getitem__, all_rules))
    _, numbers, demands = np.unique(legs["node"], return_inverse=True, return_counts=True)
    legs["is_busy"] = demands[numbers] >= busy
    (in_zones,) = (legs["node"] == IN_A_ZONE).nonzero()
    zones = [ways[leg].targets for leg in in_zones.tolist()]
    addresses, are_busy = {}, {}
    for targets, demand in Counter(zones).items():
        addresses[targets] = tables.address_of_mask(targets)
        are_busy[targets] = demand >= busy * len(tables.roads.numbers_of(targets)) > 0
    legs["targets"][in_zones] = list(map(addresses.__getitem__, zones))
    legs["is_busy"][in_zones] = list(map(are_busy.__getitem__, zones))
    return legs


def _worlds(scene: Scene, tables: Tables, robots: Robots) -> I32:
    """A robot enters a trap only if its own work lies in one."""
    site, atlas = scene.site, scene.atlas
    worlds = site.graph.states["world"]
    if not kept(("has traps", site.key), lambda: _has_traps(site)):
        return np.zeros(len(robots), np.int32)
    least = worlds[robots["start"]].tolist()
    spans = zip(robots["first_leg"].tolist(), robots["leg_count"].tolist(), strict=True)
    for number, (first, count) in enumerate(spans):
        for way in tables.ways[first : first + count]:
            key = "world", way.rules.kind, way.targets
            if (world := atlas.regions.answers.get(key)) is None:
                world = atlas.regions.answers[key] = worlds[atlas.states_at(way)].max(initial=0)
            least[number] = min(least[number], world)
    return np.array(least, np.int32)


def _has_traps(site: Site) -> bool:
    worlds = site.graph.states["world"]
    own = (worlds[kind.first_state :][: len(kind.usual)] for kind in site.kinds.values())
    return any(len(np.unique(each)) > 1 for each in own)


def _rest_costs(scene: Scene) -> I32:
    layout, standstills = scene.call.layout, scene.standstills

    def make() -> I32:
        costs = np.zeros(len(layout.nodes), np.int32)
        costs[[layout.numbers[name] for name in layout.guards]] = _IN_A_GATE
        return costs

    costs = kept(("rest costs", layout.digest), make)
    if standstills.clutter and (leaving := standstills.too_near.keys() - standstills.fixed):
        radius = max(scene.call.robots[number].radius for number in leaving)
        costs = costs.copy()
        costs[standstills.clutter.crowded_nodes(scene.holdings, radius)] = _TOO_NEAR
    return costs
