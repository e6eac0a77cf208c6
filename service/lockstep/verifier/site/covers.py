"""The floor that a robot covers as it stands or drives, before that is grown by its radius.

Arcs are drawn by chords, so a cover is never too large, and under a ten-thousandth too small.
"""

import cmath
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple
from weakref import WeakKeyDictionary

import shapely
from shapely import Geometry, affinity

from lockstep.model.dispatches import Vehicle
from lockstep.model.driving import EITHER_WAY, stance_after, stance_of, stretches_of, turn_between
from lockstep.model.layouts import Edge, Layout, Point

Outline = tuple[Point, ...]
Cover = dict[str | None, Geometry]
"""For each level."""

_CHORD_DEGREES = 1
_ROUNDING = 1e-5  # degrees
_GRID = 1e-9  # metres; merging on a grid cannot fail
_MOST_KEPT = 60_000


class Piece(NamedTuple):
    """A turn onto an edge and the drive along it; or, with one node twice, standing."""

    type: str | None
    outline: Outline
    heading: float | None
    start: str
    end: str

    @property
    def standing(self) -> "Piece":
        """As it begins."""
        return self._replace(end=self.start)


_kept: WeakKeyDictionary[Layout, dict[Piece, Cover]] = WeakKeyDictionary()


def lane_of(layout: Layout, vehicle_type: str | None, start: str, end: str) -> Edge:
    """A release that is no edge is taken to be straight."""
    return layout.lanes_for(vehicle_type).get((start, end)) or Edge(start, end)


def pieces_of(layout: Layout, robot: Vehicle, released: Sequence[str]) -> list[Piece]:
    """All that it holds: where it stands, and then each released edge."""
    outline = tuple(robot.footprint or ())
    heading = stance_of(layout, robot).heading if outline else None
    pieces = [Piece(robot.type, outline, heading, robot.at, robot.at)]
    for start, end in pairwise([robot.at, *released]):
        pieces.append(Piece(robot.type, outline, heading, start, end))
        if outline:
            heading = stance_after(layout, lane_of(layout, robot.type, start, end), heading).heading
    return pieces


def covers_of(layout: Layout, pieces: Sequence[Piece]) -> list[Cover]:
    kept = _kept.get(layout)
    if kept is None or len(kept) > _MOST_KEPT:
        kept = _kept[layout] = {}
    return [kept.get(piece) or kept.setdefault(piece, _cover(layout, piece)) for piece in pieces]


def gap_between(cover: Cover, other: Cover) -> float:
    gaps = (shapely.distance(part, other[level]) for level, part in cover.items() if level in other)
    return min(gaps, default=math.inf)


def _cover(layout: Layout, piece: Piece) -> Cover:
    start, end = layout.node(piece.start), layout.node(piece.end)
    lane = lane_of(layout, piece.type, piece.start, piece.end)
    is_bare = not (piece.outline or start.envelope or end.envelope or lane.envelope)
    if is_bare and start.level == end.level:
        course = layout.course(lane)
        is_a_line = lane.via or start.point != end.point
        return {
            start.level: shapely.linestrings(course) if is_a_line else shapely.points(course[0])
        }
    heading = piece.heading
    parts: defaultdict[str | None, list[shapely.Geometry]] = defaultdict(list)
    parts[start.level] += [
        _turn(piece.outline, start.point, heading, heading),
        _hull(start.envelope),
    ]
    if piece.start != piece.end:
        on_the_way = [_hull(lane.envelope)]
        for stretch in stretches_of(layout, lane):
            on_the_way.append(_turn(piece.outline, stretch.start, heading, stretch.heading))
            heading = stretch.heading
            corners = _placed(piece.outline, stretch.start, heading)
            on_the_way.append(_hull(corners + _placed(piece.outline, stretch.end, heading)))
        last = heading if lane.end_heading is None else lane.end_heading
        parts[end.level] += [_turn(piece.outline, end.point, heading, last), _hull(end.envelope)]
        for level in parts:
            parts[level] += on_the_way
    # They are not merged, since that can fail on edges that all but coincide.
    return {
        level: shapely.GeometryCollection([part for part in each if not shapely.is_empty(part)])
        for level, each in parts.items()
    }


def _hull(points: Sequence[Point] | None) -> Geometry:
    return shapely.MultiPoint(points or ()).convex_hull


def _placed(outline: Outline, place: Point, heading: float) -> list[Point]:
    facing = cmath.rect(1, math.radians(heading))
    corners = [complex(*place) + facing * complex(*corner) for corner in outline or [Point(0, 0)]]
    return [Point(corner.real, corner.imag) for corner in corners]


def _turn(outline: Outline, place: Point, before: float | None, after: float | None) -> Geometry:
    """With no heading known, it is the whole circle."""
    if not outline:
        return shapely.Point(place)
    angle = turn_between(before, after)
    if before is None or abs(angle) > EITHER_WAY + _ROUNDING:
        before, angle = 0, 360
    turned = affinity.rotate(_sweep(outline, round(angle, 9)), before, origin=(0, 0))
    return affinity.translate(turned, *place)


@lru_cache(maxsize=4_096)
def _sweep(outline: Outline, angle: float) -> Geometry:
    """The outline before and after, and all that its spokes pass over in between.

    A spoke runs from the outline's point nearest the pivot to a corner.
    """
    pivot = Point(0, 0)
    body = _hull(outline)
    hub = Point(*shapely.shortest_line(body, shapely.Point(pivot)).coords[0])
    spokes = [(hub, Point(*corner)) for corner in shapely.get_coordinates(body).tolist()]
    slices = [each for spoke in spokes for each in _slices(spoke, angle)]
    return shapely.union_all(
        [body, _hull(_placed(outline, pivot, angle)), *slices], grid_size=_GRID
    )


def _slices(spoke: Outline, angle: float) -> Iterator[Geometry]:
    """Each is narrow, so that its inner arc too is near its chord."""
    count = math.ceil(abs(angle) / _CHORD_DEGREES)
    positions = [_placed(spoke, Point(0, 0), angle * n / count) for n in range(count and count + 1)]
    return (_hull(one + other) for one, other in pairwise(positions))
