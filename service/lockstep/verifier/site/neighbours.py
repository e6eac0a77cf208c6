"""Which robots come near anything, by boxes round all that they hold. Most of a fleet does not."""

import math
from collections.abc import Sequence
from itertools import chain
from weakref import WeakKeyDictionary

import numpy as np
import shapely
from numpy.typing import NDArray

from lockstep.model.dispatches import DispatchCall, Obstacle, Vehicle
from lockstep.model.layouts import Layout
from lockstep.verifier.site.floor import MARGIN, walls_of

Bounds = NDArray[np.float64]
"""A row for each box: its least x and y, then its greatest."""

_kept: WeakKeyDictionary[Layout, Bounds] = WeakKeyDictionary()


def near_anything(call: DispatchCall, robots: Sequence[Vehicle]) -> list[int]:
    """By number: those whose new edges may touch something, and those that they may touch."""
    layout = call.layout
    kept = [len(robot.released) for robot in call.robots]
    drivers = [number for number, robot in enumerate(robots) if len(robot.released) > kept[number]]
    if not drivers:
        return []
    ways = [(robot.at, *robot.released) for robot in call.robots]
    for number in drivers:
        ways[number] = call.robots[number].at, *robots[number].released
    reaches = np.array(list(map(_reach_of, call.robots)))
    held = _boxes_round(layout, ways, reaches)
    new = _boxes_round(layout, [ways[each][kept[each] :] for each in drivers], reaches[drivers])
    obstacles = [_box_round(obstacle) for obstacle in call.obstacles]
    found, others = shapely.STRtree([*held, *obstacles]).query(new)
    found = np.array(drivers)[found]
    near = {*found[found != others].tolist(), *others[found != others].tolist()}
    if layout.grid:
        near.update(np.array(drivers)[walls_of(layout).query(new)[0]].tolist())
    if guards := layout.guards.keys():
        near.update(number for number, way in enumerate(ways) if not guards.isdisjoint(way))
    return sorted(number for number in near if number < len(robots))


def _reach_of(robot: Vehicle) -> float:
    corners = max(math.hypot(*corner) for corner in robot.footprint) if robot.footprint else 0
    return robot.radius + corners + MARGIN


def _box_round(obstacle: Obstacle) -> shapely.Geometry:
    x, y, reach = obstacle.x, obstacle.y, obstacle.radius + MARGIN
    return shapely.box(x - reach, y - reach, x + reach, y + reach)


def _boxes_round(
    layout: Layout, ways: Sequence[Sequence[str]], reaches: NDArray[np.float64]
) -> NDArray[np.object_]:
    nodes = list(map(layout.numbers.__getitem__, chain.from_iterable(ways)))
    bounds = _bounds_of_nodes(layout)[nodes]
    firsts = np.cumsum([0, *map(len, ways)])[:-1]
    least = np.minimum.reduceat(bounds[:, :2], firsts) - reaches[:, None]
    greatest = np.maximum.reduceat(bounds[:, 2:], firsts) + reaches[:, None]
    # A tree knows only the box round a shape, and a diagonal is quicker to make than a polygon.
    return np.asarray(shapely.linestrings(np.stack([least, greatest], axis=1)))


def _bounds_of_nodes(layout: Layout) -> Bounds:
    """Round each node, its envelope, and the bends and envelopes of its edges."""
    if layout not in _kept:
        bounds = np.array([(node.x, node.y) * 2 for node in layout.nodes], np.float64)
        extents = [(node.id, node.envelope) for node in layout.nodes if node.envelope]
        for edge in layout.edges:
            if edge.via or edge.envelope:
                extents += [(end, [*(edge.via or ()), *(edge.envelope or ())]) for end in edge.ends]
        for name, points in extents:
            row = bounds[layout.numbers[name]]
            corners = np.array([row[:2], row[2:], *points])
            row[:] = *corners.min(axis=0), *corners.max(axis=0)
        _kept[layout] = bounds
    return _kept[layout]
