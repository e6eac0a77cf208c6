"""A layout by numbers. A lane is one direction of an edge. A link is what a robot is released at
once: a lane, or several through nodes where none may wait."""

import heapq
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from lockstep.engine.space.site.touching import SEGMENT, Segments
from lockstep.model.layouts import Layout, Point, headings_of

MOST_LINKS = 250
"""From one node. A move's name has one byte."""
_WAYS_TO_A_NODE = 2  # through nodes where none may wait: the shortest, and one if that is closed


class Lanes:
    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.count = len(layout.nodes)
        self.names = np.array([node.id for node in layout.nodes], object)
        self.points = np.array([complex(node.x, node.y) for node in layout.nodes])
        self.zones = {
            zone.id: np.unique([layout.numbers[name] for name in zone.nodes])
            for zone in layout.zones
        }
        self.by_ends = {ends: lane for lane, ends in enumerate(layout.lanes)}
        ends = np.array(
            [[layout.numbers[name] for name in each] for each in layout.lanes], np.int64
        )
        self.starts, self.ends = ends.reshape(-1, 2).T
        self._levels = {
            level: n for n, level in enumerate(dict.fromkeys(node.level for node in layout.nodes))
        }
        self._measure()
        self._link()

    def _measure(self) -> None:
        layout = self.layout
        rows = []
        segments = [
            (n, self._levels[node.level], node.x, node.y, 0.0, 0.0)
            for n, node in enumerate(layout.nodes)
        ]
        pieces: dict[tuple[object, ...], int] = {}
        self.pieces = []
        """Per lane. The nodes are the first pieces, and two lanes on one course share theirs."""
        self.piece_ends: list[tuple[int, ...]] = [(node,) for node in range(self.count)]
        for (start, end), edge in layout.lanes.items():
            course = layout.course(start, end)
            key = (start, end, *course) if start < end else (end, start, *course[::-1])
            if key not in pieces:
                pieces[key] = len(self.piece_ends)
                self.piece_ends.append((layout.numbers[start], layout.numbers[end]))
                segments += self._segments(pieces[key], start, end, course)
            self.pieces.append(pieces[key])
            headings = headings_of(course) if edge.seconds is None else (math.nan, math.nan)
            length = sum(map(math.dist, course, course[1:]))
            fixed = math.nan if edge.seconds is None else edge.seconds
            rows.append((length, edge.max_speed or math.inf, fixed, *headings))
        self.segments: Segments = np.array(segments, SEGMENT)
        columns = np.array(rows, np.float64).reshape(-1, 5).T
        (
            self.lengths,
            self.max_speeds,
            self.fixed_seconds,
            self.first_headings,
            self.last_headings,
        ) = columns

    def _segments(
        self, piece: int, start: str, end: str, course: Sequence[Point]
    ) -> list[tuple[int, int, float, float, float, float]]:
        """One between levels covers only its ends, which are pieces already."""
        level = self.layout.node(start).level
        legs = pairwise(course) if level == self.layout.node(end).level else ()
        return [(piece, self._levels[level], a.x, a.y, b.x - a.x, b.y - a.y) for a, b in legs]

    def straight(self, start: str, end: str) -> Segments:
        """The way between two nodes that have no edge."""
        return np.array(self._segments(0, start, end, self.layout.course(start, end)), SEGMENT)

    def _link(self) -> None:
        leaving = defaultdict(list)
        for lane, start in enumerate(self.starts.tolist()):
            leaving[start].append(lane)
        self.links = [
            link for node in range(self.count) for link in self._links_from(node, leaving)
        ]
        """Each one's lanes, by the node that it leaves."""
        sizes = np.array(list(map(len, self.links)), np.int64)
        self.link_lanes = np.array([lane for link in self.links for lane in link], np.int64)
        self.lane_firsts = np.concatenate([[0], sizes.cumsum()])
        self.link_starts = self.starts[self.link_lanes[self.lane_firsts[:-1]]]
        self.link_ends = self.ends[self.link_lanes[self.lane_firsts[1:] - 1]]
        self.link_firsts = np.searchsorted(self.link_starts, np.arange(self.count + 1))
        """Per node. Its move number 1 is this link."""

    def _links_from(self, origin: int, leaving: dict[int, list[int]]) -> Iterator[tuple[int, ...]]:
        nodes = self.layout.nodes
        queue: list[tuple[float, tuple[int, ...]]] = [
            (self.lengths.item(lane), (lane,)) for lane in leaving[origin]
        ]
        heapq.heapify(queue)
        visits: defaultdict[int, int] = defaultdict(int, {origin: _WAYS_TO_A_NODE})
        count = 0
        while queue and count < MOST_LINKS:
            length, link = heapq.heappop(queue)
            node = self.ends.item(link[-1])
            visits[node] += 1
            if visits[node] > _WAYS_TO_A_NODE:
                continue
            if not nodes[node].pass_through:
                count += 1
                yield link
                continue
            passed = {self.ends.item(lane) for lane in link}
            for lane in leaving[node]:
                if self.ends.item(lane) not in passed:
                    heapq.heappush(queue, (length + self.lengths.item(lane), (*link, lane)))

    def seconds(self, speed: float) -> NDArray[np.float64]:
        """Per lane, without turning."""
        driven = self.lengths / np.minimum(self.max_speeds, speed)
        return np.where(np.isnan(self.fixed_seconds), driven, self.fixed_seconds)

    def per_link(self, values: NDArray[np.generic]) -> NDArray[np.float64]:
        """The sums of a value that each lane has."""
        totals = np.concatenate([[0], np.cumsum(values[self.link_lanes], dtype=np.float64)])
        return np.diff(totals[self.lane_firsts])
