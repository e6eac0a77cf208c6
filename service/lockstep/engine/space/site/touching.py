"""Which pieces of a layout come near each other. A piece is a node, or the course of a lane."""

import math
from typing import Annotated, NamedTuple

import numpy as np

from lockstep.engine.runtime.kernels import inline, kernel
from lockstep.engine.runtime.kernels.arrays import I64
from lockstep.engine.runtime.kernels.records import Row, Rows, record, rows_of
from lockstep.errors import OverLimit

MARGIN = 0.5e-6
"""Metres, so that robots which exactly touch may pass."""
MOST_PAIRS = 4_000_000
SEGMENT = record(
    piece=np.int64, level=np.int64, x=np.float64, y=np.float64, dx=np.float64, dy=np.float64
)
_PAIR = record(piece=np.int64, other=np.int64, gap=np.float64)
Segments = Annotated[Rows, rows_of(SEGMENT)]
_Pairs = Annotated[Rows, rows_of(_PAIR)]


class _Squares(NamedTuple):
    """The segments that reach into each square of floor, square by square."""

    segments: I64
    keys: I64


@inline
def _to_point(segment: Row, x: float, y: float) -> float:
    across = x - segment.x
    up = y - segment.y
    squared = segment.dx**2 + segment.dy**2
    share = (across * segment.dx + up * segment.dy) / squared if squared else 0.0
    share = min(max(share, 0.0), 1.0)
    return math.hypot(across - share * segment.dx, up - share * segment.dy)


@inline
def _straddles(line: Row, segment: Row) -> bool:
    first = line.dx * (segment.y - line.y) - line.dy * (segment.x - line.x)
    return first * (first + line.dx * segment.dy - line.dy * segment.dx) < 0


@inline
def _gap(one: Row, other: Row) -> float:
    if _straddles(one, other) and _straddles(other, one):
        return 0.0
    to_one = min(
        _to_point(one, other.x, other.y), _to_point(one, other.x + other.dx, other.y + other.dy)
    )
    return min(
        to_one, _to_point(other, one.x, one.y), _to_point(other, one.x + one.dx, one.y + one.dy)
    )


@kernel
def _list_pairs(segments: Segments, squares: _Squares, reach: float, pairs: _Pairs) -> int:
    """Returns how many there are, or more than there is room for."""
    count = 0
    for first in range(len(squares.keys)):
        one = segments[squares.segments[first]]
        second = first + 1
        while second < len(squares.keys) and squares.keys[second] == squares.keys[first]:
            other = segments[squares.segments[second]]
            second += 1
            gap = _gap(one, other)
            if gap < reach and one.piece != other.piece and one.level == other.level:
                if count == len(pairs):
                    return count + 1
                pairs[count].piece = min(one.piece, other.piece)
                pairs[count].other = max(one.piece, other.piece)
                pairs[count].gap = gap
                count += 1
    return count


@kernel
def fill_gaps(segments: Segments, probes: Segments, gaps: _Pairs) -> None:
    """Lower each segment's entry to its gap from the nearest probe."""
    for index, segment in enumerate(segments):
        for probe in probes:
            if probe.level == segment.level:
                gaps[index].gap = min(gaps[index].gap, _gap(segment, probe))


def pieces_near(segments: Segments, probes: Segments, reach: float) -> I64:
    gaps = np.zeros(len(segments), _PAIR)
    gaps["gap"] = np.inf
    fill_gaps(segments, probes, gaps)
    return np.unique(segments["piece"][gaps["gap"] < reach - MARGIN])


def _squares_of(segments: Segments, reach: float) -> _Squares:
    """A long segment is cut into parts, so that it is not in every square of its box."""
    lengths = np.hypot(segments["dx"], segments["dy"])
    side = max(2 * reach, float(np.median(lengths)), float(lengths.mean()) / 2)
    parts = np.maximum(np.ceil(2 * lengths / side), 1).astype(np.int64)
    owners = np.repeat(np.arange(len(segments)), parts)
    shares = (
        np.arange(len(owners)) - np.repeat(parts.cumsum() - parts, parts) + [[0], [1]]
    ) / parts[owners]
    spans = []
    for start, change in (("x", "dx"), ("y", "dy")):
        ends = segments[start][owners] + shares * segments[change][owners]
        edges = ends.min(axis=0) - reach / 2, ends.max(axis=0) + reach / 2
        spans.append(np.floor(np.clip(np.divide(edges, side), -1e15, 1e15)).astype(np.int64))
    # A part and its reach are no wider than a square, so its box's corners name all that it is in.
    keys = np.concatenate(
        [
            (col * 1_000_003 + row) * 1_009 + segments["level"][owners]
            for col in spans[0]
            for row in spans[1]
        ]
    )
    owners = np.tile(owners, 4)
    order = np.lexsort((owners, keys))
    keys, owners = keys[order], owners[order]
    is_new = np.concatenate([[True], (np.diff(keys) != 0) | (np.diff(owners) != 0)])
    return _Squares(owners[is_new], keys[is_new])


def near_pairs(segments: Segments, reach: float) -> _Pairs:
    """Each pair of pieces that are nearer than `reach`, once. Raises OverLimit for too many."""
    if reach <= MARGIN:
        return np.zeros(0, _PAIR)
    pairs = np.empty(4 * MOST_PAIRS, _PAIR)  # untouched pages cost nothing
    count = _list_pairs(segments, _squares_of(segments, reach), reach - MARGIN, pairs)
    if count <= len(pairs):
        keys = pairs["piece"][:count] << 32 | pairs["other"][:count]
        order = np.lexsort((pairs["gap"][:count], keys))
        order = order[np.diff(keys[order], prepend=-1) != 0]
        if len(order) <= MOST_PAIRS:
            return pairs[order]
    detail = f"robots of this radius would touch on over {MOST_PAIRS:,} pairs of nodes and edges"
    raise OverLimit(detail, "/robots")
