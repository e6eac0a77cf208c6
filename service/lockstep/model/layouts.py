"""A site as lanes between named points. Units are metres, seconds and degrees."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, NamedTuple

import orjson

from lockstep.errors import InputError, OverLimit, ordinal
from lockstep.model.fleet_checks import check_count
from lockstep.model.ids import check_ids, listed, name_of
from lockstep.model.maps import Map

MAX_NODES = 100_000
MAX_EDGES = 400_000
MAX_POINTS = 1_000_000
"""Of all `via` and envelopes together, and as many nodes in all zones together."""
MAX_EDGES_OF_NODE = 200
MAX_ZONES = 10_000
MAX_NUMBER = 1e9

Turns = Literal["both", "left", "right", "none"]
Ends = tuple[str, str]
Json = Mapping[str, Any]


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
    envelope: Sequence[Point] | None = None
    map_id: str | None = None
    """The name that vehicles have for the map."""
    lif: Json | None = None
    """What only vehicles need to know of it, in the words of LIF."""

    @property
    def point(self) -> Point:
        return Point(self.x, self.y)


class Edge(NamedTuple):
    start: str
    end: str
    two_way: bool | None = None
    max_speed: float | None = None
    via: Sequence[Point] | None = None
    seconds: float | None = None
    """A fixed time to cross it, as for a lift."""
    types: Sequence[str] | None = None
    loaded: bool | None = None
    orientation: float | None = None
    heading: float | None = None
    end_heading: float | None = None
    turn_before: Turns | None = None
    turn_after: Turns | None = None
    length: float | None = None
    penalty: float | None = None
    envelope: Sequence[Point] | None = None
    id: str | None = None
    """The name that vehicles have for it."""
    lif: Json | None = None
    """What only vehicles need to know of it, in the words of LIF."""

    @property
    def ends(self) -> Ends:
        return self.start, self.end

    def admits(self, vehicle_type: str | None) -> bool:
        return not self.types or vehicle_type in self.types

    def way_back(self) -> "Edge":
        return self._replace(start=self.end, end=self.start, via=self.via and self.via[::-1])


class Area(NamedTuple):
    """A zone of a layout."""

    id: str
    nodes: Sequence[str]
    exclusive: bool | None = None
    permit_seconds: float | None = None
    parking: bool | None = None
    charging: bool | None = None
    lif: Json | None = None
    """What only vehicles need to know of it, in the words of LIF."""

    @property
    def is_station(self) -> bool:
        has_rule = self.exclusive or self.permit_seconds is not None
        return not (has_rule or self.parking or self.charging)


class Origin(NamedTuple):
    """Where a grid's bottom left corner lies, and how far the grid is turned about it."""

    x: float
    y: float
    angle: float = 0


class Grid(NamedTuple):
    """What a layout was made from, if it has walls."""

    rows: Sequence[str]
    origin: Origin
    floor: Map


@dataclass(frozen=True, eq=False)
class Layout:
    """It checks that its parts fit together. Their values are checked where they are read."""

    nodes: Sequence[Node]
    edges: Sequence[Edge] = ()
    zones: Sequence[Area] = ()
    lif: Json | None = None
    """The headers of the LIF file that it came from."""
    grid: Grid | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        if not self.nodes:
            raise InputError("the layout has no node", "/nodes")
        check_count(self.nodes, MAX_NODES, "nodes", "/nodes")
        check_ids((node.id for node in self.nodes), "node")
        self._check_edges()
        self._check_zones()

    def _check_edges(self) -> None:
        check_count(self.edges, MAX_EDGES, "edges", "/edges")
        points = sum(len(edge.via or ()) + len(edge.envelope or ()) for edge in self.edges)
        points += sum(len(node.envelope or ()) for node in self.nodes)
        check_count(range(points), MAX_POINTS, "points", "/edges")
        for index, edge in enumerate(self.edges):
            for role, name in (("start", edge.start), ("end", edge.end)):
                if name not in self.numbers:
                    detail = f"the {role} of the {ordinal(index)} edge, {name_of(name)}, is no node"
                    raise InputError(detail, f"/edges/{index}/{role}")
        starts = Counter(start for start, _ in {lane.ends for lane in self.lanes})
        for name, count in starts.most_common(1):
            if count > MAX_EDGES_OF_NODE:
                detail = f"{count:,} edges leave node {name_of(name)}"
                raise OverLimit(f"{detail}, over the limit of {MAX_EDGES_OF_NODE}", "/edges")

    def _check_zones(self) -> None:
        check_count(self.zones, MAX_ZONES, "zones", "/zones")
        members = sum(len(zone.nodes) for zone in self.zones)
        check_count(range(members), MAX_POINTS, "nodes in zones", "/zones")
        check_ids((zone.id for zone in self.zones), "zone")
        for index, zone in enumerate(self.zones):
            if not zone.nodes:
                raise InputError(f"zone {name_of(zone.id)} has no node", f"/zones/{index}/nodes")
            self.check_known(zone.nodes, f"zone {name_of(zone.id)}", f"/zones/{index}/nodes")

    def check_known(self, names: Sequence[str], owner: str, pointer: str) -> None:
        for index, name in enumerate(names):
            if name not in self.numbers:
                raise InputError(
                    f"{owner} names {name_of(name)}, which is no node", f"{pointer}/{index}"
                )

    def check_type(self, vehicle_type: str | None, owner: str, pointer: str) -> None:
        if self.types and not self.lanes_for(vehicle_type):
            has = "no type" if vehicle_type is None else f"the type {name_of(vehicle_type)}"
            detail = f"{owner} has {has}, but the edges are only for {listed(sorted(self.types))}"
            raise InputError(detail, pointer)

    @cached_property
    def numbers(self) -> dict[str, int]:
        return {node.id: number for number, node in enumerate(self.nodes)}

    def node(self, name: str) -> Node:
        return self.nodes[self.numbers[name]]

    @cached_property
    def levels(self) -> dict[str | None, int]:
        names = dict.fromkeys(node.level for node in self.nodes)
        return {name: number for number, name in enumerate(names)}

    @cached_property
    def members(self) -> dict[str, frozenset[str]]:
        """Of each zone."""
        return {zone.id: frozenset(zone.nodes) for zone in self.zones}

    @cached_property
    def guards(self) -> dict[str, list[Area]]:
        """For the nodes that have any, their zones that are exclusive or need a permit."""
        guards = defaultdict(list)
        for zone in self.zones:
            if zone.exclusive or zone.permit_seconds is not None:
                for name in self.members[zone.id]:
                    guards[name].append(zone)
        return dict(guards)

    @cached_property
    def zone_numbers(self) -> dict[str, int]:
        return {zone.id: number for number, zone in enumerate(self.zones)}

    @cached_property
    def has_permits(self) -> bool:
        return any(zone.permit_seconds is not None for zone in self.zones)

    @cached_property
    def chargers(self) -> frozenset[str]:
        return frozenset(name for zone in self.zones if zone.charging for name in zone.nodes)

    @cached_property
    def parking(self) -> frozenset[str]:
        return frozenset(name for zone in self.zones if zone.parking for name in zone.nodes)

    @cached_property
    def lanes(self) -> list[Edge]:
        """Each direction of each edge, in their order. An edge to its own start leads nowhere."""
        lanes = []
        for edge in self.edges:
            if edge.start != edge.end:
                lanes.append(edge)
                if edge.two_way:
                    lanes.append(edge.way_back())
        return lanes

    @cached_property
    def types(self) -> frozenset[str]:
        """Those that its edges name."""
        return frozenset(name for edge in self.edges for name in edge.types or ())

    @cached_property
    def has_turn_rules(self) -> bool:
        return any({edge.turn_before, edge.turn_after} - {None, "both"} for edge in self.edges)

    @cached_property
    def has_load_rules(self) -> bool:
        return any(edge.loaded is not None for edge in self.edges)

    @cached_property
    def is_reversible(self) -> bool:
        """Whether every robot that can turn could go back the way it came."""
        if self.types or self.has_turn_rules or self.has_load_rules:
            return False
        ways = self.lanes_for(None)
        return all((end, start) in ways for start, end in ways)

    def lanes_for(self, vehicle_type: str | None) -> dict[Ends, Edge]:
        """Those that a type may use. Of two with the same ends, the later counts."""
        named = vehicle_type if vehicle_type in self.types else None
        if named not in self._lanes_by_type:
            lanes = {lane.ends: lane for lane in self.lanes if lane.admits(named)}
            self._lanes_by_type[named] = lanes
        return self._lanes_by_type[named]

    @cached_property
    def _lanes_by_type(self) -> dict[str | None, dict[Ends, Edge]]:
        return {}

    def course(self, lane: Edge) -> list[Point]:
        return [self.node(lane.start).point, *(lane.via or ()), self.node(lane.end).point]

    def is_ride(self, lane: Edge) -> bool:
        """Whether it is a lift's, and so covers only its ends."""
        is_fixed = lane.seconds is not None
        return is_fixed and self.node(lane.start).level != self.node(lane.end).level

    @cached_property
    def digest(self) -> str:
        """Equal for layouts that say the same."""
        if self.grid:
            ways: object = self.grid.rows, self.grid.origin, self.grid.floor.cell_size
        else:
            ways = self.nodes, self.edges
        text = orjson.dumps([ways, self.zones, self.lif], tuple, orjson.OPT_SORT_KEYS)
        return hashlib.sha256(text).hexdigest()
