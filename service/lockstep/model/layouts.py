"""A site as lanes between named points. Units are metres and seconds."""

import hashlib
import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from lockstep.errors import InputError, InvalidField, OverLimit, ordinal
from lockstep.model.cells import Cell, Mask
from lockstep.model.fleet_checks import check_count
from lockstep.model.ids import check_ids, name_of
from lockstep.model.maps import Map
from lockstep.model.moves import STEPS

MAX_NODES = 100_000
MAX_EDGES = 400_000
MAX_POINTS = 1_000_000
"""Of all edges' `via` together, and as many nodes in all zones together."""
MAX_EDGES_OF_NODE = 200
MAX_ZONES = 10_000
MAX_NUMBER = 1e9
_BOTH_WAYS = {"D": "U", "R": "L"}


class Point(NamedTuple):
    x: float
    y: float


class Node(NamedTuple):
    id: str
    x: float
    y: float
    level: str | None = None
    pass_through: bool | None = None
    """No release ends here."""


class Edge(NamedTuple):
    start: str
    end: str
    two_way: bool | None = None
    max_speed: float | None = None
    via: Sequence[Point] | None = None
    seconds: float | None = None
    """A fixed time to cross it, as for a lift."""


class Area(NamedTuple):
    """A zone of a layout."""

    id: str
    nodes: Sequence[str]
    exclusive: bool | None = None


def check_number(value: object, least: float, what: str, pointer: str, above: bool = False) -> None:
    is_number = isinstance(value, int | float) and not isinstance(value, bool)
    if not (is_number and least <= value <= MAX_NUMBER) or (above and value == least):  # type: ignore[operator]
        span = f"{'above' if above else 'from'} {least:g}, up to {MAX_NUMBER:g}"
        raise InvalidField(f"{what} must be a number {span}", pointer)


@dataclass(frozen=True, eq=False)
class Layout:
    nodes: Sequence[Node]
    edges: Sequence[Edge] = ()
    zones: Sequence[Area] = ()

    def __post_init__(self) -> None:
        self._check_nodes()
        self._check_edges()
        check_count(self.zones, MAX_ZONES, "zones", "/zones")
        check_count(
            range(sum(len(zone.nodes) for zone in self.zones)),
            MAX_POINTS,
            "nodes in zones",
            "/zones",
        )
        check_ids((zone.id for zone in self.zones), "zone")
        for index, zone in enumerate(self.zones):
            if not zone.nodes:
                raise InputError(f"zone {name_of(zone.id)} has no node", f"/zones/{index}/nodes")
            self.check_known(zone.nodes, f"zone {name_of(zone.id)}", f"/zones/{index}/nodes")

    def _check_nodes(self) -> None:
        if not self.nodes:
            raise InputError("the layout has no node", "/nodes")
        check_count(self.nodes, MAX_NODES, "nodes", "/nodes")
        check_ids((node.id for node in self.nodes), "node")
        for index, node in enumerate(self.nodes):
            _check_point(node, "node", node.id, f"/nodes/{index}")

    def _check_edges(self) -> None:
        check_count(self.edges, MAX_EDGES, "edges", "/edges")
        check_count(
            range(sum(len(edge.via or ()) for edge in self.edges)), MAX_POINTS, "points", "/edges"
        )
        for index, edge in enumerate(self.edges):
            for role in ("start", "end"):
                if (name := getattr(edge, role)) not in self.numbers:
                    detail = f"the {role} of the {ordinal(index)} edge, {name_of(name)}, is no node"
                    raise InputError(detail, f"/edges/{index}/{role}")
            if edge.max_speed is not None:
                check_number(
                    edge.max_speed, 0, "max_speed", f"/edges/{index}/max_speed", above=True
                )
            if edge.seconds is not None:
                check_number(edge.seconds, 0, "seconds", f"/edges/{index}/seconds")
            for place, point in enumerate(edge.via or ()):
                _check_point(point, "an edge from", edge.start, f"/edges/{index}/via/{place}")
        for name, count in Counter(start for start, _ in self.lanes).most_common(1):
            if count > MAX_EDGES_OF_NODE:
                detail = f"{count:,} edges leave node {name_of(name)}"
                raise OverLimit(f"{detail}, over the limit of {MAX_EDGES_OF_NODE}", "/edges")

    def check_known(self, names: Sequence[str], owner: str, pointer: str) -> None:
        for index, name in enumerate(names):
            if name not in self.numbers:
                raise InputError(
                    f"{owner} names {name_of(name)}, which is no node", f"{pointer}/{index}"
                )

    @cached_property
    def numbers(self) -> dict[str, int]:
        return {node.id: number for number, node in enumerate(self.nodes)}

    @cached_property
    def members(self) -> dict[str, frozenset[str]]:
        """Of each zone."""
        return {zone.id: frozenset(zone.nodes) for zone in self.zones}

    @cached_property
    def lanes(self) -> dict[tuple[str, str], Edge]:
        """An edge for each way that can be driven. Of two alike the later counts, and the way
        back along a two-way edge comes after all others. An edge to its own start leads nowhere."""
        edges = [edge for edge in self.edges if edge.start != edge.end]
        back = [
            Edge(each.end, each.start, *each[2:4], each.via and each.via[::-1], each.seconds)
            for each in edges
            if each.two_way
        ]
        return {(edge.start, edge.end): edge for edge in (*edges, *back)}

    def node(self, name: str) -> Node:
        return self.nodes[self.numbers[name]]

    def course(self, start: str, end: str) -> list[Point]:
        """The points along a way. Where there is no edge it is straight."""
        edge = self.lanes.get((start, end))
        return [
            Point(*self.node(start)[1:3]),
            *((edge and edge.via) or ()),
            Point(*self.node(end)[1:3]),
        ]

    @cached_property
    def digest(self) -> bytes:
        parts = list(map(tuple, (*self.nodes, *self.edges, *self.zones)))
        return hashlib.sha256(repr(parts).encode(errors="replace")).digest()


def _check_point(point: Node | Point, noun: str, name: str, pointer: str) -> None:
    for axis, value in (("x", point.x), ("y", point.y)):
        if not (isinstance(value, int | float) and abs(value) <= MAX_NUMBER):
            what = f"the {axis} of {noun} {name_of(name)}"
            check_number(value, -MAX_NUMBER, what, f"{pointer}/{axis}")


def layout_of_grid(floor: Map, arrows: dict[str, Mask], zones: Sequence[Area] = ()) -> Layout:
    """Nodes are named `row,col`."""
    walls = floor.walls
    check_number(floor.cell_size, 0, "cell_size", "/cell_size", above=True)
    if (count := walls.size - np.count_nonzero(walls)) > MAX_NODES:
        detail = f"the grid has {count:,} cells of floor, over a layout's limit of {MAX_NODES:,}"
        raise OverLimit(f"{detail}: merge them into larger cells", "/grid")
    cells = map(Cell._make, np.argwhere(~walls).tolist())
    nodes = [Node(f"{cell.row},{cell.col}", *floor.centre_of(cell)) for cell in cells]
    edges = []
    for way, back in _BOTH_WAYS.items():
        down, right = STEPS[way]
        can_go, can_return = (
            _open_pairs(walls | arrows.get(each, False), down, right) for each in (way, back)
        )
        for row, col in np.argwhere(can_go | can_return).tolist():
            here = f"{row},{col}"
            there = f"{row + down},{col + right}"
            if can_go[row, col]:
                edges.append(Edge(here, there, two_way=bool(can_return[row, col]) or None))
            else:
                edges.append(Edge(there, here))
    return Layout(nodes, edges, zones)


def _open_pairs(is_shut: Mask, down: int, right: int) -> Mask:
    rows, cols = is_shut.shape
    return ~(is_shut[: rows - down, : cols - right] | is_shut[down:, right:])


def headings_of(course: Sequence[Point]) -> tuple[float, float]:
    """In degrees, as a way begins and as it ends; NaN if it stays on one spot."""
    legs = [(b.x - a.x, b.y - a.y) for a, b in pairwise(course) if a != b]
    if not legs:
        return math.nan, math.nan
    first, last = (math.degrees(math.atan2(y, x)) for x, y in (legs[0], legs[-1]))
    return first, last
