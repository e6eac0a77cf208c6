"""What lies on a site's floor, and whether a robot keeps clear of it."""

import math
from collections.abc import Sequence
from itertools import chain
from weakref import WeakKeyDictionary

import numpy as np
import shapely
from numpy.typing import NDArray
from shapely import Geometry, STRtree

from lockstep.model.dispatches import Obstacle
from lockstep.model.layouts import Layout
from lockstep.verifier.site.covers import Cover, Piece, covers_of, gap_between

MARGIN = 0.75e-6
"""Metres, so that things which exactly touch may pass."""

_walls: WeakKeyDictionary[Layout, STRtree] = WeakKeyDictionary()


def cover_of_obstacle(obstacle: Obstacle) -> Cover:
    return {obstacle.level: shapely.Point(obstacle.x, obstacle.y)}


class Floor:
    def __init__(self, layout: Layout, things: Sequence[Cover], radii: Sequence[float]) -> None:
        """A thing is an obstacle, or a piece of what a robot holds. It is grown by its radius."""
        self._layout = layout
        self._things = things
        self._radii = radii
        parts, self._owners = _parts_of(things)
        self._tree = STRtree(parts)

    def near(self, pieces: Sequence[Piece], radii: Sequence[float]) -> list[tuple[int, int]]:
        """Pairs of a piece and a thing, by number, among which are all that touch."""
        if not (pieces and self._things):
            return []
        parts, numbers = _parts_of(covers_of(self._layout, pieces))
        reaches = np.array(radii)[numbers] + max(self._radii)
        found, others = self._tree.query(parts, "dwithin", reaches)
        return list(zip(numbers[found].tolist(), self._owners[others].tolist(), strict=True))

    def is_clear(self, piece: Piece, radius: float, number: int) -> bool:
        """Of one thing. A robot that already stands too near it may drive no nearer."""
        thing = self._things[number]
        cover, standing = covers_of(self._layout, [piece, piece.standing])
        gap = gap_between(cover, thing)
        if gap == 0 and _overlap(cover, thing):
            return False
        return _keeps(radius + self._radii[number], gap, gap_between(standing, thing))

    def near_walls(self, pieces: Sequence[Piece], radii: Sequence[float]) -> list[int]:
        """The pieces, by number, that come too near a wall."""
        if not (pieces and self._layout.grid):
            return []
        parts, numbers = _parts_of(covers_of(self._layout, pieces))
        found, _ = walls_of(self._layout).query(parts, "dwithin", np.array(radii)[numbers])
        suspects = np.unique(numbers[found]).tolist()
        return [each for each in suspects if not self._is_clear_of_walls(pieces[each], radii[each])]

    def _is_clear_of_walls(self, piece: Piece, radius: float) -> bool:
        walls = walls_of(self._layout)
        cover, standing = (each[None] for each in covers_of(self._layout, [piece, piece.standing]))
        if _overlaps(cover, list(walls.geometries[walls.query(cover, "dwithin", 0)])):
            return False
        gap, gap_before = (
            walls.query_nearest(each, return_distance=True)[1].min() for each in (cover, standing)
        )
        return _keeps(radius, gap, gap_before)


def _keeps(clearance: float, gap: float, gap_before: float) -> bool:
    return gap >= min(clearance, gap_before or clearance) - MARGIN


def _overlap(cover: Cover, other: Cover) -> bool:
    return any(_overlaps(part, [other[level]]) for level, part in cover.items() if level in other)


def _overlaps(shape: Geometry, others: Sequence[Geometry]) -> bool:
    """Whether they share any area."""
    ones, parts = (shapely.get_parts(shapely.get_parts(each)) for each in (shape, others))
    return bool((shapely.area(shapely.intersection(ones[:, None], parts)) > MARGIN).any())


def _parts_of(covers: Sequence[Cover]) -> tuple[NDArray[np.object_], NDArray[np.int64]]:
    """Those of all levels, each with the number of its cover."""
    parts = np.fromiter(chain.from_iterable(map(dict.values, covers)), object)
    return parts, np.repeat(np.arange(len(covers)), list(map(len, covers)))


def walls_of(layout: Layout) -> STRtree:
    """A box for each run of wall cells in a row."""
    if layout not in _walls:
        assert layout.grid
        floor = layout.grid.floor
        changes = np.diff(floor.walls[::-1], axis=1, prepend=False, append=False)
        rows, cols = (each.reshape(-1, 2) for each in changes.nonzero())
        boxes = shapely.box(cols[:, 0], rows[:, 0], cols[:, 1], rows[:, 0] + 1)
        left, bottom, yaw = floor.origin
        cos, sin = floor.cell_size * math.cos(yaw), floor.cell_size * math.sin(yaw)
        turn = np.array([[cos, sin], [-sin, cos]])
        _walls[layout] = STRtree(shapely.transform(boxes, lambda xy: xy @ turn + (left, bottom)))
    return _walls[layout]
