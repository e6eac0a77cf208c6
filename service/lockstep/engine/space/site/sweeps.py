"""The floor that a footprint covers as it stands, turns and drives.

Arcs are drawn by tangents, so a sweep is never too small, and at most 0.04% too large.
"""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray
from shapely import Geometry

from lockstep.engine.space.site.lanes import Headings, Points, turns_between
from lockstep.model.driving import EITHER_WAY
from lockstep.model.layouts import Point

Outline = tuple[complex, ...]
"""The corners of a footprint's convex hull. A disc has none."""
Shapes = NDArray[Any]

_TANGENT_DEGREES = 3
_GRID = 1e-9  # metres; merging on a grid cannot fail
_PARTS_IN_A_SHAPE = 16  # of a bent way; the distance between two shapes costs the product


@lru_cache(maxsize=1_024)
def outline_of(footprint: tuple[Point, ...]) -> Outline:
    corners = shapely.get_coordinates(hull_of(footprint))
    return tuple(dict.fromkeys(complex(x, y) for x, y in corners.tolist()))


def hull_of(points: Sequence[Point]) -> Geometry:
    return shapely.MultiPoint(points).convex_hull


def coordinates_of(points: Points) -> NDArray[np.float64]:
    return np.stack([points.real, points.imag], axis=-1)


def _hulls(points: Points) -> Shapes:
    """One for each row."""
    return np.asarray(shapely.convex_hull(shapely.multipoints(coordinates_of(points))))


def _unit(degrees: Headings | float) -> Points:
    return np.exp(1j * np.radians(degrees))


def _corners(outline: Outline, places: Points, headings: Headings) -> Points:
    return places[:, None] + _unit(headings)[:, None] * np.array(outline)


def turn_shapes(outline: Outline, places: Points, before: Headings, after: Headings) -> Shapes:
    """From one heading to another, on each place. With the first unknown, it is a whole circle."""
    angles = turns_between(before, after)
    angles[np.isnan(before) | (abs(angles) > EITHER_WAY)] = 360
    shapes = np.empty(len(angles), object)
    shapes[:] = [_sweep(outline, angle) for angle in angles.tolist()]
    counts = shapely.get_num_coordinates(shapes)
    facings = np.repeat(_unit(np.nan_to_num(before)), counts)
    shifts = np.repeat(places, counts)
    return shapely.transform(
        shapes, lambda xy: coordinates_of((xy[:, 0] + 1j * xy[:, 1]) * facings + shifts)
    )


@lru_cache(maxsize=8_192)
def _sweep(outline: Outline, angle: float) -> Geometry:
    """Every point of a convex shape is level with some point of a spoke, which runs from the
    shape's point nearest the pivot to a corner. So the spokes sweep all that it does."""
    before, after = _hulls(_corners(outline, np.zeros(2, complex), np.array([0, angle])))
    if not angle:
        return before
    hub = complex(*shapely.shortest_line(before, shapely.Point(0, 0)).coords[0])
    pieces = max(math.ceil(abs(angle) / 90), 1)  # so that no piece wraps round on itself
    fans = [
        _fan(hub, corner, angle * piece / pieces, angle * (piece + 1) / pieces)
        for corner in outline
        for piece in range(pieces)
    ]
    return shapely.union_all([before, after, *shapely.make_valid(fans)], grid_size=_GRID)


def _fan(hub: complex, corner: complex, first: float, last: float) -> Geometry:
    count = math.ceil(abs(last - first) / _TANGENT_DEGREES)
    angles = np.linspace(first, last, count + 1)
    half_step = (last - first) / count / 2
    tangents = corner * _unit(angles[:-1] + half_step) / math.cos(math.radians(half_step))
    inner = hub * _unit(angles[::-1]) if hub else np.zeros(1, complex)
    ring = [corner * _unit(angles[:1]), tangents, corner * _unit(angles[-1:]), inner]
    return shapely.Polygon(coordinates_of(np.concatenate(ring)))


def drive_shapes(outline: Outline, starts: Points, ends: Points, headings: Headings) -> Shapes:
    """Along straight ways."""
    if not outline:
        return np.asarray(shapely.linestrings(coordinates_of(np.stack([starts, ends], axis=1))))
    return _hulls(np.hstack([_corners(outline, each, headings) for each in (starts, ends)]))


def bent_drive_shapes(outline: Outline, course: Points, headings: Headings) -> list[Geometry]:
    """Along one way, with the turns at its bends. `headings` has one for each straight part."""
    firsts = range(0, len(headings), _PARTS_IN_A_SHAPE)
    if not outline:
        points = coordinates_of(course)
        return [
            shapely.LineString(points[first : first + _PARTS_IN_A_SHAPE + 1]) for first in firsts
        ]
    drives = drive_shapes(outline, course[:-1], course[1:], headings)
    bends = turn_shapes(outline, course[1:-1], headings[:-1], headings[1:])
    parts = (slice(first, first + _PARTS_IN_A_SHAPE) for first in firsts)
    return [shapely.GeometryCollection([*drives[part], *bends[part]]) for part in parts]
