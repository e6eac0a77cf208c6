"""What stands on the floor in one call: the client's obstacles, and the robots that are fixed."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import shapely

from lockstep.engine.dispatch.holdings import Holdings
from lockstep.engine.runtime.kernels.arrays import F64, I32, I64
from lockstep.engine.search.traffic.timetable import Holds
from lockstep.engine.space.site.clearances import Clearances, Things, clearances_from, things_at
from lockstep.engine.space.site.nearness import MARGIN, PAIR, Pairs, Shards, joined, shards_of
from lockstep.engine.space.site.places import NONE
from lockstep.engine.space.site.roads import kept
from lockstep.model.dispatches import DispatchCall


class Clutter(NamedTuple):
    """Each obstacle is a thing, and so is each place that a fixed robot holds."""

    pairs: Pairs
    radii: F64
    """These two are those of `Things`."""
    widest: F64
    """Per motion, the radius up to which it may be made,"""
    owners: I32
    """and the number of the robot that sets that. The obstacles' numbers follow the robots'."""

    def crowded_nodes(self, holdings: Holdings, radius: float) -> I64:
        """Those on which a robot would be too near a thing."""
        pairs = self.pairs[self.pairs["gap"] < self.radii[self.pairs["other"]] + radius - MARGIN]
        anchors = holdings.site.places.anchors[pairs["one"]]
        is_on_a_node = (anchors["start"] == anchors["end"]) & (anchors["start"] != NONE)
        nodes: I64 = anchors["start"][is_on_a_node & (anchors["first_stand"] == NONE)]
        return nodes


def clutter_of(
    call: DispatchCall, holdings: Holdings, held: Holds, invalid: Collection[int]
) -> Clutter:
    """`held` has the places of the fixed robots."""
    site = holdings.site
    parts = [_shards_of_obstacles(call)]
    radii = [obstacle.radius for obstacle in call.obstacles]
    owners = [len(call.robots) + index for index in range(len(call.obstacles))]
    taken = np.zeros(len(held), PAIR)
    taken["one"] = held["place"]
    taken["other"] = len(owners) + np.arange(len(held))
    taken["gap"] = -np.inf
    on_places = site.places.shards_on(held["place"])
    for number, place in zip(held["robot"].tolist(), held["place"].tolist(), strict=True):
        own = on_places.where(on_places.owners == place)
        parts.append(shards_of(own.shapes, len(owners), own.levels))
        radii.append(call.robots[number].radius)
        owners.append(number)
    for number in invalid:
        reach = max(map(abs, holdings.kinds[number].outline), default=0)
        for line, levels in _ways_off_the_lanes(call, holdings, number):
            parts.append(shards_of([line] * len(levels), len(owners), levels))
            radii.append(call.robots[number].radius + reach)
            owners.append(number)
    things: Things = things_at(site, joined(parts), radii, taken)
    clearances = clearances_from(site.graph, things)
    return Clutter(
        pairs=things.pairs,
        radii=things.radii,
        widest=clearances.widest,
        owners=np.array([*owners, NONE], np.int32)[clearances.causes],
    )


def _shards_of_obstacles(call: DispatchCall) -> Shards:
    points = [shapely.Point(each.x, each.y) for each in call.obstacles]
    levels = [call.layout.levels[each.level] for each in call.obstacles]
    return shards_of(points, range(len(points)), levels)


def _ways_off_the_lanes(
    call: DispatchCall, holdings: Holdings, number: int
) -> Iterator[tuple[shapely.LineString, list[int]]]:
    """What a robot has been released that is no motion of the site, with its levels."""
    layout = call.layout
    robot = call.robots[number]
    ways = pairwise(map(layout.node, [robot.at, *robot.released]))
    for (start, end), drive in zip(ways, holdings.drives_of(number), strict=True):
        if drive["motion"] == NONE:
            lane = layout.lanes_for(robot.type).get((start.id, end.id))
            line = shapely.LineString(layout.course(lane) if lane else [start.point, end.point])
            yield line, [layout.levels[start.level], layout.levels[end.level]]


def obstructed_robots(call: DispatchCall, holdings: Holdings) -> dict[int, list[str]]:
    """Each with the obstacles that its release touches."""
    if not (call.obstacles and len(holdings.drives)):
        return {}
    site = holdings.site

    def make() -> Clearances:
        radii = [obstacle.radius for obstacle in call.obstacles]
        return clearances_from(site.graph, things_at(site, _shards_of_obstacles(call), radii))

    clearances = kept(("obstacles", site.full_key, tuple(call.obstacles)), make)
    (drives,) = (holdings.drives["motion"] != NONE).nonzero()
    motions = holdings.drives["motion"][drives]
    owners = holdings.owners_of(drives)
    touches = clearances.widest[motions] < holdings.robots["radius"][owners]
    causes = clearances.causes[motions[touches]]
    obstructed: defaultdict[int, dict[str, None]] = defaultdict(dict)
    for number, cause in zip(owners[touches].tolist(), causes.tolist(), strict=True):
        obstructed[number][call.obstacles[cause].id] = None
    return {number: list(names) for number, names in obstructed.items()}
