"""From a LIF file to one layout for all its vehicle types."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from lockstep.formats.layouts import zones
from lockstep.formats.layouts.draft import Draft, Place, Type, speed_of
from lockstep.formats.layouts.lif import parts
from lockstep.formats.layouts.lif.edges import ACTIONS, edge_for
from lockstep.formats.layouts.lif.levels import Whereabouts, levels_of
from lockstep.formats.layouts.lif.parts import (
    EDGE_PROPERTIES,
    NODE_PROPERTIES,
    TYPE_KEYS,
    WHOLE_EDGE,
    degrees_in,
    has_action,
    has_required_action,
    list_in,
    position_in,
    properties_in,
    rest_of,
)
from lockstep.formats.layouts.lif.writer import load_restriction_of
from lockstep.model.ids import name_of
from lockstep.model.layouts import Edge, Ends, Node

_WIDEST_CAR = 1.5  # metres; an edge between levels whose ends are further apart is a ramp
_LISTS = "nodes", "edges", "stations"


class _Lane(NamedTuple):
    """An edge of the file, for one type."""

    place: Place
    type: Type
    properties: Place
    edge: Edge


def read_lif(root: Place, draft: Draft) -> None:
    layouts = _layouts_in(root, draft)
    nodes, edges, stations = (
        [(layout, part) for layout in layouts for part in list_in(layout, kind)] for kind in _LISTS
    )
    names = [name for _, node in nodes for name, _ in properties_in(node, NODE_PROPERTIES)]
    names += [name for _, edge in edges for name, _ in properties_in(edge, EDGE_PROPERTIES)]
    reader = _Reader(draft, draft.choose_types(names, "vehicle type"), layouts)
    reader.add_nodes(nodes)
    reader.add_edges([edge for _, edge in edges])
    reader.add_places(stations)
    meta = root.get("metaInformation")
    draft.lif = reader.header(
        rest_of(meta, ("exportTimestamp", "lifVersion")) if meta.value else {}
    )


def _layouts_in(root: Place, draft: Draft) -> list[Place]:
    if "origins" not in root.fields("the file"):
        return root.fields("the file", "layouts")["layouts"].items("`layouts`")
    origins = list_in(root, "origins")
    draft.warn("LIF 2 is still a draft, so check what has been read")
    if len(origins) > 1:
        draft.warn("the file has several `origins`, which are taken to be the same point")
    return [layout for origin in origins for layout in list_in(origin, "layouts")]


def _text(part: Place, key: str) -> str:
    return part.get(key).text(f"`{key}`", "")


class _Reader:
    def __init__(self, draft: Draft, types: Sequence[Type], layouts: list[Place]) -> None:
        self._draft = draft
        self._types = dict.fromkeys(types)
        self._layouts = layouts
        self._uses: dict[str, dict[Type, Place]] = {}
        """For every node of the file, the properties of each type that may use it."""
        self._usual_layouts: dict[str | None, str] = {}
        """By level. A part that is in another one says so in its `lif`."""
        self._unused: list[dict[str, Any]] = []
        """The edges that no robot is sent along."""

    def _by_type(self, part: Place, key: str) -> dict[Type, Place]:
        if None in self._types:
            return {None: Place(part.line, {})}
        return {name: each for name, each in properties_in(part, key) if name in self._types}

    def _is_ours(self, place: Place) -> bool:
        if (name := place.text("a node's id")) not in self._uses:
            raise place.error(f"there is no node {name_of(name)}")
        return name in self._draft.nodes

    def _in_layout(self, layout: Place, level: str | None) -> dict[str, Any]:
        name = _text(layout, "layoutId")
        return {} if self._usual_layouts.setdefault(level, name) == name else {"layoutId": name}

    def add_nodes(self, nodes: list[tuple[Place, Place]]) -> None:
        whereabouts = [
            Whereabouts(
                stated_level=_text(layout, "layoutLevelId"),
                map_id=_text(node, "mapId"),
                types=frozenset(name for name, _ in properties_in(node, NODE_PROPERTIES)),
            )
            for layout, node in nodes
        ]
        for (layout, node), level in zip(nodes, levels_of(whereabouts, self._draft), strict=True):
            fields = node.fields("a node", "nodeId", "nodePosition")
            name = fields["nodeId"].text("`nodeId`")
            self._uses[name] = uses = self._by_type(node, NODE_PROPERTIES)
            if not list_in(node, NODE_PROPERTIES) and not uses:
                self._draft.warn("nodes that name no vehicle type are left out", name)
            if uses:
                point = position_in(fields["nodePosition"])
                extras = rest_of(node, ("nodeId", "nodePosition", "mapId", NODE_PROPERTIES))
                lif = extras | self._in_layout(layout, level) | self._node_properties(name)
                map_id = _text(node, "mapId") or None
                built = Node(name, point.real, point.imag, level, map_id=map_id, lif=lif or None)
                self._draft.add_node(fields["nodeId"], built)

    def _node_properties(self, name: str) -> dict[str, Any]:
        """Unless they say only that every type may use the node."""
        uses = self._uses[name]
        for properties in uses.values():
            if has_required_action(properties):
                self._draft.warn(ACTIONS, name)
            if properties.get("loadRestriction").value:
                self._draft.warn("a node's `loadRestriction` is ignored", name)
        rests = {each: rest_of(properties, TYPE_KEYS) for each, properties in uses.items()}
        if len(uses) == len(self._types) and not any(rests.values()):
            return {}
        return {NODE_PROPERTIES: [{"vehicleTypeId": each} | rest for each, rest in rests.items()]}

    def add_edges(self, places: list[Place]) -> None:
        parallel: defaultdict[tuple[Type, Ends], list[_Lane]] = defaultdict(list)
        for place in places:
            for lane in self._lanes_of(place):
                parallel[lane.type, lane.edge.ends].append(lane)
        lanes = list(map(self._slowest, parallel.values()))
        rides = {lane.edge.ends: lane.place for lane in lanes if self._is_ride(lane)}
        for lane in lanes:
            seconds = zones.RIDE_SECONDS if lane.edge.ends in rides else None
            self._draft.add_edge(lane.place, lane.edge._replace(seconds=seconds), lane.type)
        for car in zones.groups_of(rides):
            self._draft.add_zone(places[0], f"lift {min(car)}", "lift", sorted(car))
        crossings = [lane.edge.ends for lane in lanes if has_action(lane.properties, parts.DOOR)]
        uses = Counter(node for ends in set(crossings) for node in ends)
        doors = {
            node: f"door {min(group, key=lambda each: (-uses[each], each))}"
            for group in zones.groups_of(crossings)
            for node in group
        }
        for start, end in crossings:
            self._draft.add_door(doors[start], (start, end))

    def _lanes_of(self, place: Place) -> list[_Lane]:
        fields = place.fields("an edge", "startNodeId", "endNodeId")
        ends = fields["startNodeId"], fields["endNodeId"]
        are_ours = list(map(self._is_ours, ends))
        start, end = (each.text("a node's id") for each in ends)
        extras = rest_of(place, ("edgeId", "startNodeId", "endNodeId", EDGE_PROPERTIES))
        bare = Edge(
            start,
            end,
            id=_text(place, "edgeId") or None,
            lif={WHOLE_EDGE: extras} if extras else None,
        )
        name = bare.id or f"{start}>{end}"
        allowed = [each for each in self._uses[start] if each in self._uses[end]]
        by_type = self._by_type(place, EDGE_PROPERTIES)
        if not (by_type or list_in(place, EDGE_PROPERTIES)):
            self._draft.warn("edges that name no type are open to the types of their nodes", name)
            by_type = dict.fromkeys(allowed, Place(place.line, {}))
        lanes = []
        for vehicle_type, properties in by_type.items():
            lane = _Lane(place, vehicle_type, properties, bare)
            if not all(are_ours) or vehicle_type not in allowed:
                self._draft.warn(
                    "edges to nodes that their vehicle type may not use are left out", name
                )
            elif edge := edge_for(self._draft, bare, properties):
                theta = degrees_in(self._uses[end][vehicle_type].get("theta"), "`theta`")
                lanes.append(lane._replace(edge=edge._replace(end_heading=theta)))
            else:
                self._set_aside(lane)
        return lanes

    def _set_aside(self, lane: _Lane) -> None:
        properties = {"vehicleTypeId": lane.type} | rest_of(lane.properties, TYPE_KEYS)
        self._unused.append(rest_of(lane.place, ()) | {EDGE_PROPERTIES: [properties]})

    def _slowest(self, lanes: list[_Lane]) -> _Lane:
        """Where one is for loaded vehicles and another for empty ones, it stands for both."""
        slowest = min(lanes, key=lambda lane: (speed_of(lane.edge), lane.edge.id or ""))
        edge = slowest.edge
        for other in lanes:
            if other is slowest:
                continue
            self._set_aside(other)
            self._draft.warn("of two edges with the same ends, the slower is kept", edge.id or "")
            is_alike = all(
                getattr(other.edge, name) == getattr(edge, name)
                for name in ("via", "orientation", "heading", "turn_before", "turn_after")
            )
            if is_alike and edge.loaded not in (None, other.edge.loaded):
                lif = {"loadRestriction": load_restriction_of(edge), **(edge.lif or {})}
                edge = edge._replace(loaded=None, lif=lif)
        return slowest._replace(edge=edge)

    def _is_ride(self, lane: _Lane) -> bool:
        start, end = (self._draft.nodes[name] for name in lane.edge.ends)
        if start.level == end.level:
            return False
        owners = [lane.properties, *(self._uses[name][lane.type] for name in lane.edge.ends)]
        is_called = any(has_action(owner, parts.LIFT) for owner in owners)
        return is_called or math.dist(start.point, end.point) <= _WIDEST_CAR

    def add_places(self, stations: list[tuple[Place, Place]]) -> None:
        """A station whose nodes are all chargers is a zone of chargers."""
        draft = self._draft
        chargers = self._nodes_with(parts.CHARGING)
        named: set[str] = set()
        for layout, station in stations:
            name = station.fields("a station", "stationId")["stationId"].text("`stationId`")
            places = list_in(station, "interactionNodeIds")
            if nodes := [each.text("a node's id") for each in places if self._is_ours(each)]:
                lif = rest_of(station, ("stationId", "interactionNodeIds"))
                lif |= self._in_layout(layout, draft.nodes[nodes[0]].level)
                if lif.get("stationHeight"):
                    draft.warn("`stationHeight` is left to the client, and kept for it", name)
                charges = all(node in chargers for node in nodes)
                draft.add_zone(
                    station, name, "charging" if charges else "station", nodes, lif or None
                )
                named.update(nodes if charges else ())
        here = Place(0, None)
        draft.add_zone(here, zones.CHARGERS, "charging", [*(n for n in chargers if n not in named)])
        draft.add_zone(here, zones.PARKING, "parking", list(self._nodes_with(parts.PARKING)))
        for node in self._nodes_with(parts.DOOR):
            draft.add_zone(here, f"door {node}", "door", [node])
        for node in chargers:
            if not all(has_action(each, parts.CHARGING) for each in self._uses[node].values()):
                draft.warn("a charger is taken to serve every type that may use its node", node)

    def _nodes_with(self, words: tuple[str, ...]) -> dict[str, None]:
        return {
            name: None
            for name, uses in self._uses.items()
            if any(has_action(properties, words) for properties in uses.values())
        }

    def header(self, meta: dict[str, Any]) -> dict[str, Any]:
        """The layout's own `lif`."""
        header = {
            "metaInformation": meta,
            "layouts": [rest_of(layout, _LISTS) for layout in self._layouts],
            "vehicleTypes": [name for name in self._types if name is not None],
            "usualLayouts": [
                {"level": level, "layoutId": name} for level, name in self._usual_layouts.items()
            ],
        }
        return header | {"unusedEdges": self._unused} if self._unused else header
