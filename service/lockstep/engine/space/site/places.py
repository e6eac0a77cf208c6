"""What a robot can hold: nodes, exclusive zones, and the floor under a stance, a turn or a lane.

Two robots conflict if they hold one place, or two places whose gap is less than their radii
together. Gaps are kept as they are, so no size is ever rounded.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import ArrayLike

from lockstep.engine.runtime.kernels.arrays import I64
from lockstep.engine.runtime.kernels.records import Rows, record
from lockstep.engine.space.site import sweeps
from lockstep.engine.space.site.lanes import Headings, Lanes
from lockstep.engine.space.site.nearness import (
    MARGIN,
    PAIR,
    Index,
    Pairs,
    Shards,
    joined,
    keys_of,
    least_gaps,
    mirrored,
    shards_of,
)
from lockstep.engine.space.site.sweeps import Outline
from lockstep.model.cells import Mask

NONE = -1
ANCHOR = record(
    start=np.int32,  # the nodes that whoever holds the place holds too
    end=np.int32,
    first_stand=np.int32,  # other places that it holds too, or NONE
    last_stand=np.int32,
)


class Places(NamedTuple):
    """The nodes are the first, and the exclusive zones the next."""

    anchors: Rows
    indexes: tuple[Index, ...]
    pairs: Pairs
    """Each way round, but for those that another pair or a shared node implies."""

    def pairs_with(self, probes: Shards, reach: float) -> Pairs:
        return np.concatenate([index.pairs_with(probes, reach) for index in self.indexes])

    def shards_on(self, places: I64) -> Shards:
        everything = (index.shards for index in self.indexes)
        return joined(each.where(np.isin(each.owners, places)) for each in everything)


NO_PLACES = Places(np.zeros(0, ANCHOR), (), np.zeros(0, PAIR))


class NewPlaces:
    """Places to add to those that a site has. Each method returns the numbers that it gave out."""

    def __init__(self, old: Places, lanes: Lanes) -> None:
        self._old = old
        self._lanes = lanes
        self._anchors = [old.anchors]
        self._count = len(old.anchors)
        self._shards: list[Shards] = []

    def _add(self, starts: I64, ends: I64, stands: Sequence[ArrayLike] = (NONE, NONE)) -> I64:
        anchors = np.zeros(len(starts), ANCHOR)
        anchors["start"] = starts
        anchors["end"] = ends
        anchors["first_stand"], anchors["last_stand"] = stands
        self._anchors.append(anchors)
        self._count += len(anchors)
        return np.arange(self._count - len(anchors), self._count)

    def add_nodes(self) -> I64:
        lanes = self._lanes
        nodes = np.arange(len(lanes.points))
        places = self._add(nodes, nodes)
        points = np.asarray(shapely.points(sweeps.coordinates_of(lanes.points)))
        self._shards.append(shards_of(points, places, lanes.levels))
        wide = [number for number, node in enumerate(lanes.layout.nodes) if node.envelope]
        hulls = [sweeps.hull_of(lanes.layout.nodes[number].envelope or ()) for number in wide]
        self._shards.append(shards_of(hulls, places[wide], lanes.levels[wide]))
        return places

    def add_zones(self, count: int) -> I64:
        return self._add(np.full(count, NONE), np.full(count, NONE))

    def add_turns(
        self,
        outline: Outline,
        nodes: I64,
        before: Headings,
        after: Headings,
        stands: ArrayLike = NONE,
    ) -> I64:
        """On the spot. With no change of heading, that is standing."""
        places = self._add(nodes, nodes, (stands, NONE))
        shapes = sweeps.turn_shapes(outline, self._lanes.points[nodes], before, after)
        self._shards.append(shards_of(shapes, places, self._lanes.levels[nodes]))
        return places

    def copy_to_levels(self, places: I64, levels: I64) -> None:
        """For some of those that were added last."""
        last = self._shards[-1]
        copies = last.where(np.searchsorted(last.owners, places))
        self._shards.append(copies._replace(levels=levels))

    def add_courses(self, outline: Outline, chosen: I64, last_stands: ArrayLike) -> I64:
        """Of some lanes. A ramp covers its course on both levels, and a lift's ride has none."""
        lanes = self._lanes
        rows = lanes.rows[chosen]
        first_stands = NONE if outline else rows["start"]
        places = self._add(rows["start"], rows["end"], (first_stands, last_stands))
        ways = self._ways(outline, chosen)
        for end in ("start", "end"):
            levels = lanes.levels[rows[end][ways.owners]]
            is_new = (end == "start") | (levels != lanes.levels[rows["start"][ways.owners]])
            self._shards.append(Shards(ways.shapes, places[ways.owners], levels).where(is_new))
        (turning,) = (~np.isnan(rows["last_heading"] + rows["end_heading"])).nonzero()
        if outline and len(turning):
            turns = rows[turning]
            points = lanes.points[turns["end"]]
            shapes = sweeps.turn_shapes(
                outline, points, turns["last_heading"], turns["end_heading"]
            )
            self._shards.append(shards_of(shapes, places[turning], lanes.levels[turns["end"]]))
        return places

    def _ways(self, outline: Outline, chosen: I64) -> Shards:
        """Each is owned by its lane's place among those that are chosen."""
        lanes = self._lanes
        rows = lanes.rows[chosen]
        edges = [lanes.layout.lanes[lane] for lane in chosen.tolist()]
        moves = ~np.isnan(rows["first_heading"])
        is_bent = np.array([bool(edge.via) for edge in edges], np.bool_)
        (straight,) = (moves & ~is_bent).nonzero()
        starts, ends = (lanes.points[rows[end][straight]] for end in ("start", "end"))
        drives = sweeps.drive_shapes(outline, starts, ends, rows["first_heading"][straight])
        parts = [shards_of(drives, straight, 0)]
        for number in (moves & is_bent).nonzero()[0].tolist():
            course, headings = lanes.course(chosen[number]), lanes.headings(chosen[number])
            parts.append(shards_of(sweeps.bent_drive_shapes(outline, course, headings), number, 0))
        wide = [number for number, edge in enumerate(edges) if edge.envelope]
        parts.append(
            shards_of([sweeps.hull_of(edges[each].envelope or ()) for each in wide], wide, 0)
        )
        return joined(parts)

    def finished(self, reach: float) -> Places:
        """`reach` is the widest gap that can matter. Raises OverLimit for too many pairs."""
        anchors = np.concatenate(self._anchors)
        shards = joined(self._shards)
        indexes = *self._old.indexes, Index(shards)
        has_area = any((shapely.get_dimensions(each.shards.shapes) == 2).any() for each in indexes)
        if reach <= MARGIN and not has_area:
            return Places(anchors, indexes, self._old.pairs)

        def is_wanted(ones: I64, others: I64) -> Mask:
            return (ones > others) & ~_share_a_node(anchors[ones], anchors[others])

        found = np.concatenate([index.pairs_with(shards, reach, is_wanted) for index in indexes])
        found = found[found["gap"] < reach - MARGIN]
        pairs = least_gaps(np.concatenate([found, mirrored(found)]))
        pairs = np.concatenate([self._old.pairs, pairs[~_is_implied(pairs, anchors)]])
        return Places(anchors, indexes, pairs)


def _share_a_node(ones: Rows, others: Rows) -> Mask:
    ends = "start", "end"
    return np.logical_or.reduce([ones[own] == others[other] for own in ends for other in ends])


def _is_implied(pairs: Pairs, anchors: Rows) -> Mask:
    """Whether a stance that is held with one of the two is as near to the other."""
    keys = keys_of(pairs["one"], pairs["other"])
    is_implied = np.zeros(len(pairs), np.bool_)
    for own, other in (("one", "other"), ("other", "one")):
        for name in ("first_stand", "last_stand"):
            wanted = keys_of(anchors[name][pairs[own]], pairs[other])
            found = np.minimum(np.searchsorted(keys, wanted), len(keys) - 1)
            is_implied |= (keys[found] == wanted) & (pairs["gap"][found] <= pairs["gap"] + 1e-9)
    return is_implied
