"""A layout while it is being read. Each part comes with its place in the file, for errors."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import orjson

from lockstep.errors import InputError, InvalidFile, OverLimit
from lockstep.formats import yaml_tree
from lockstep.formats.layouts.zones import DOOR_SECONDS, LIFT_SECONDS, RIDE_SECONDS, Role, Zones
from lockstep.model.ids import MAX_ID_LENGTH, listed, name_of
from lockstep.model.layouts import MAX_NUMBER, MAX_POINTS, Edge, Ends, Json, Layout, Node, Point
from lockstep.model.scenarios import VehicleType

Place = yaml_tree.Node
Type = str | None
DECIMALS = 4  # of a metre, for what is worked out and not read
_DOORS = f"a robot needs a permit at each door, which is taken to open in {DOOR_SECONDS} s"
_LIFTS = (
    f"a robot needs a permit for each lift, which is taken to come in {LIFT_SECONDS} s"
    f" and to ride for {RIDE_SECONDS} s"
)


class LayoutReading(NamedTuple):
    layout: Layout
    warnings: Sequence[str] = ()
    vehicles: Sequence[VehicleType] = ()
    """Those that the file describes."""


class Draft:
    def __init__(self, fleet: str | None) -> None:
        self.nodes: dict[str, Node] = {}
        self.vehicles: list[VehicleType] = []
        self.lif: Json | None = None
        self.is_typed = False
        """Whether edges name their types. With only one, they are open to any robot."""
        self._fleet = fleet
        self._edges: list[tuple[Type, Edge]] = []
        self._counting: dict[tuple[Type, Ends], int] = {}
        """For each type and direction, which of the edges counts."""
        self._points = 0
        self._zones = Zones()
        self._warnings: defaultdict[str, dict[str, None]] = defaultdict(dict)

    def choose_types(self, names: Iterable[str], noun: str) -> Sequence[Type]:
        """Whose lanes to take, of those that the file has."""
        choices = sorted(set(names))
        fleet = self._fleet
        self._fleet = None
        if fleet is None:
            self.is_typed = len(choices) > 1
            return choices or [None]
        if fleet not in choices:
            known = ", ".join(map(name_of, choices[:100])) or "none"
            raise InvalidFile(f"the file has no {noun} {name_of(fleet)}. It has: {known}", "/fleet")
        return [fleet]

    def add_node(self, place: Place, node: Node) -> None:
        if node.id in self.nodes:
            raise place.error(f"two nodes have the id {name_of(node.id)}")
        if not 0 < len(node.id) <= MAX_ID_LENGTH:
            raise place.error(f"a node's id must have 1 to {MAX_ID_LENGTH} characters")
        if not max(abs(node.x), abs(node.y)) <= MAX_NUMBER:
            raise place.error(f"node {name_of(node.id)} is over {MAX_NUMBER:g} m from the origin")
        self.nodes[node.id] = node

    def add_edge(self, place: Place, edge: Edge, vehicle_type: Type = None) -> None:
        """Of two with the same ends, the slower counts, so that its limit holds."""
        self.check_known(place, edge.ends)
        self._points += len(edge.via or ())
        if self._points > MAX_POINTS:
            raise OverLimit(f"line {place.line}: the curves need over {MAX_POINTS:,} points")
        for ends in {edge.ends, edge.ends[::-1]} if edge.two_way else {edge.ends}:
            if (number := self._counting.get((vehicle_type, ends))) is not None:
                other = self._edges[number][1]
                if other.max_speed != edge.max_speed or other.via != edge.via:
                    self.warn("of two edges with the same ends, the slower is kept", way_of(edge))
                if speed_of(other) <= speed_of(edge):
                    continue
            self._counting[vehicle_type, ends] = len(self._edges)
        self._edges.append((vehicle_type, edge))

    def has_edge(self, ends: Ends, vehicle_type: Type) -> bool:
        return (vehicle_type, ends) in self._counting

    def add_zone(
        self, place: Place, name: str, role: Role, nodes: Sequence[str], lif: Json | None = None
    ) -> None:
        self.check_known(place, nodes)
        self._zones.add(name, role, nodes, lif)
        if role in ("door", "lift"):
            self.warn(_DOORS if role == "door" else _LIFTS, name)

    def add_door(self, name: str, ends: Ends) -> None:
        self._zones.add_door(name, ends)
        self.warn(_DOORS, name)

    def check_known(self, place: Place, names: Sequence[str]) -> None:
        for name in names:
            if name not in self.nodes:
                raise place.error(f"there is no node {name_of(name)}")

    def warn(self, what: str, *names: str) -> None:
        """Those with the same words become one warning, which lists the names."""
        self._warnings[what].update(dict.fromkeys(names))

    def finished(self) -> LayoutReading:
        if not self.nodes:
            raise InvalidFile("the file has no lanes")
        if self._fleet is not None:
            self.warn("the file has only one fleet's lanes, so `fleet` is ignored")
        edges = self._merged_edges()
        zones = self._zones.finished(edges, self.warn)
        try:
            layout = Layout(list(self.nodes.values()), edges, zones, self.lif)
        except InputError as error:
            raise error.in_file("/map") from None
        warnings = [
            f"{what}: {listed(names)}" if names else what for what, names in self._warnings.items()
        ]
        return LayoutReading(layout, warnings, self.vehicles)

    def _merged_edges(self) -> list[Edge]:
        """Those that are the same for several types become one."""
        merged: dict[bytes, tuple[Edge, list[str]]] = {}
        for number, (vehicle_type, edge) in enumerate(self._edges):
            lanes = [edge, edge.way_back()] if edge.two_way else [edge]
            lanes = [each for each in lanes if self._counting[vehicle_type, each.ends] == number]
            if lanes:
                kept = edge if len(lanes) == 2 else lanes[0]._replace(two_way=None)
                _, types = merged.setdefault(orjson.dumps(kept, tuple), (kept, []))
                types += [vehicle_type] if vehicle_type is not None and self.is_typed else []
        return [edge._replace(types=sorted(types) or None) for edge, types in merged.values()]


def way_of(edge: Edge) -> str:
    return f"{edge.start}>{edge.end}"


def speed_of(edge: Edge) -> float:
    return edge.max_speed or math.inf


def point_at(position: complex) -> Point:
    return Point(round(position.real, DECIMALS), round(position.imag, DECIMALS))


def amount_in(place: Place, what: str, per_unit: float = 1) -> float | None:
    """Of something that cannot be negative, such as a speed; None if it is absent."""
    if place.value is None:
        return None
    if not 0 <= (amount := place.number(what) / per_unit) <= MAX_NUMBER:
        raise place.error(f"{what} must be from 0 to {MAX_NUMBER:g}")
    return amount
