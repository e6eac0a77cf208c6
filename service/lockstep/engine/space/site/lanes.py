"""A layout by numbers. A lane is one direction of an edge."""

from operator import attrgetter
from typing import Annotated, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lockstep.engine.runtime.kernels.arrays import I64
from lockstep.engine.runtime.kernels.records import Rows, record, rows_of
from lockstep.model.layouts import Edge, Layout

EMPTY, LOADED = 1, 2
"""Bits, for the loads with which a lane may be used."""
LEFT, RIGHT = 1, 2
TURNS = {None: LEFT | RIGHT, "both": LEFT | RIGHT, "left": LEFT, "right": RIGHT, "none": 0}
_LOADS = {None: EMPTY | LOADED, False: EMPTY, True: LOADED}
DECIMALS = 6
"""Of a degree. Headings that agree so far are the same."""

LANE = record(
    start=np.int32,
    end=np.int32,
    rank=np.int32,  # among those that leave its start, for all types
    turns_before=np.uint8,
    turns_after=np.uint8,
    loads=np.uint8,
    is_ride=np.bool_,
    metres=np.float64,
    max_speed=np.float64,
    fixed=np.float64,  # seconds, or -1
    penalty=np.float64,
    first_heading=np.float64,  # the robot's; NaN on a lift's ride, which keeps it
    last_heading=np.float64,  # before it turns to `end_heading`
    end_heading=np.float64,  # NaN if it has none
)
LaneRows = Annotated[Rows, rows_of(LANE)]
Points = NDArray[np.complex128]
Headings = NDArray[np.float64]


class Lanes(NamedTuple):
    layout: Layout
    names: NDArray[np.object_]
    points: Points
    levels: I64
    is_doorway: NDArray[np.bool_]
    """These four are per node."""
    zones: dict[str, I64]
    rows: LaneRows
    """In the order of `layout.lanes`."""

    def course(self, lane: int) -> Points:
        """Its points, with none repeated."""
        via = [complex(*point) for point in self.layout.lanes[lane].via or ()]
        row = self.rows[lane]
        points = np.array([self.points[row["start"]], *via, self.points[row["end"]]])
        return points[np.append(True, np.diff(points) != 0)]

    def headings(self, lane: int) -> Headings:
        """The robot's, on each straight part of the course."""
        edge = self.layout.lanes[lane]
        along = np.diff(self.course(lane))
        return _facing(along, _number(edge.orientation), _number(edge.heading))


def lanes_of(layout: Layout) -> Lanes:
    nodes = layout.nodes
    lanes = Lanes(
        layout=layout,
        names=np.array([node.id for node in nodes], object),
        points=np.array([complex(node.x, node.y) for node in nodes]),
        levels=np.array([layout.levels[node.level] for node in nodes]),
        is_doorway=np.array([bool(node.pass_through) for node in nodes]),
        zones={
            zone.id: np.unique([layout.numbers[name] for name in zone.nodes])
            for zone in layout.zones
        },
        rows=np.zeros(len(layout.lanes), LANE),
    )
    _copy_rules(lanes.rows, layout)
    _measure(lanes)
    return lanes


def rounded(headings: Headings) -> Headings:
    return np.round(headings % 360, DECIMALS) % 360


def turns_between(before: Headings, after: Headings) -> Headings:
    """The shorter way round, with left as positive; nothing if either is unknown."""
    return np.nan_to_num(np.round((after - before + 180) % 360 - 180, DECIMALS))


def _number(value: float | None) -> Headings:
    return np.array(value, np.float64)


def _column(edges: list[Edge], name: str) -> NDArray[np.float64]:
    """NaN where it is absent."""
    return np.array(list(map(attrgetter(name), edges)), np.float64)


def _facing(along: Points, orientation: Headings, fixed: Headings) -> Headings:
    forwards = np.angle(along, deg=True)
    return rounded(np.where(np.isnan(fixed), forwards + np.nan_to_num(orientation), fixed))


def _copy_rules(rows: LaneRows, layout: Layout) -> None:
    edges = layout.lanes
    rows["start"] = [layout.numbers[edge.start] for edge in edges]
    rows["end"] = [layout.numbers[edge.end] for edge in edges]
    by_start = np.argsort(rows["start"], kind="stable")
    starts = rows["start"][by_start]
    rows["rank"][by_start] = np.arange(len(rows)) - np.searchsorted(starts, starts)
    rows["turns_before"] = [TURNS[edge.turn_before] for edge in edges]
    rows["turns_after"] = [TURNS[edge.turn_after] for edge in edges]
    rows["loads"] = [_LOADS[edge.loaded] for edge in edges]
    rows["max_speed"] = np.nan_to_num(_column(edges, "max_speed"), nan=np.inf)
    rows["fixed"] = np.nan_to_num(_column(edges, "seconds"), nan=-1)
    rows["penalty"] = np.nan_to_num(_column(edges, "penalty"))
    rows["end_heading"] = rounded(_column(edges, "end_heading"))


def _measure(lanes: Lanes) -> None:
    edges, rows = lanes.layout.lanes, lanes.rows
    starts, ends = rows["start"], rows["end"]
    along = lanes.points[ends] - lanes.points[starts]
    drawn = abs(along)
    facing = _facing(along, _column(edges, "orientation"), _column(edges, "heading"))
    rows["first_heading"] = rows["last_heading"] = facing
    for lane in (lane for lane, edge in enumerate(edges) if edge.via):
        drawn[lane] = abs(np.diff(lanes.course(lane))).sum()
        if drawn[lane]:
            rows["first_heading"][lane], rows["last_heading"][lane] = lanes.headings(lane)[[0, -1]]
    rows["is_ride"] = (rows["fixed"] >= 0) & (lanes.levels[starts] != lanes.levels[ends])
    stays = rows["is_ride"] | (drawn == 0)
    rows["first_heading"][stays] = rows["last_heading"][stays] = np.nan
    stated = _column(edges, "length")
    rows["metres"] = np.where(stays, 0, np.where(np.isnan(stated), drawn, stated))
