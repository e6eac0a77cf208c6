"""From a layout to a LIF 1.0 file."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from typing import Any

from lockstep.errors import InputError
from lockstep.formats.layouts.lif.parts import EDGE_PROPERTIES, NODE_PROPERTIES, TURNS, WHOLE_EDGE
from lockstep.formats.layouts.zones import CHARGERS
from lockstep.model.ids import listed
from lockstep.model.layouts import Area, Edge, Json, Layout, Node, Point

_DEFAULT_TYPE = "vehicle"
_WORDS = {turns: word for word, turns in TURNS.items()}
_CHARGE = {"actionType": "startCharging", "requirementType": "CONDITIONAL", "blockingType": "HARD"}
Document = dict[str, Any]


def lif_document(layout: Layout, vehicle_type: str | None = None) -> Document:
    """`vehicle_type` names the one type of a layout whose edges name none. Raises InputError."""
    try:
        return _Writer(layout, vehicle_type).document()
    except (AttributeError, LookupError, TypeError, ValueError):
        raise InputError("a `lif` of the layout is not as it was converted", "/lif") from None


class _Writer:
    def __init__(self, layout: Layout, vehicle_type: str | None) -> None:
        self._layout = layout
        self._header = header = layout.lif or {}
        read = header.get("vehicleTypes", [])
        self._sole_type = None if layout.types else vehicle_type or (*read, _DEFAULT_TYPE)[0]
        self._types = [self._sole_type] if self._sole_type else sorted({*layout.types, *read})
        self._layouts = {each.get("layoutId", ""): each for each in header.get("layouts", ())}
        self._usual = {each["level"]: each["layoutId"] for each in header.get("usualLayouts", ())}
        self._parts: defaultdict[tuple[str, str], list[Document]] = defaultdict(list)
        self._thetas = _thetas_of(layout, self._types)

    def document(self) -> Document:
        layout = self._layout
        for node in layout.nodes:
            self._parts[self._layout_of(node, node.lif), "nodes"].append(self._node(node))
        for edge in self._edges():
            start = layout.node(edge["startNodeId"])
            self._parts[self._layout_of(start, start.lif), "edges"].append(edge)
        for zone in filter(_is_a_station, layout.zones):
            station = {"stationId": zone.id, "interactionNodeIds": list(zone.nodes)}
            name = self._layout_of(layout.node(zone.nodes[0]), zone.lif)
            self._parts[name, "stations"].append(station | _without(zone.lif, "layoutId"))
        meta = {"projectIdentification": "site", "creator": "Lockstep"}
        meta |= self._header.get("metaInformation", {})
        meta["exportTimestamp"] = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%S.00Z")
        meta["lifVersion"] = "1.0.0"
        layouts = [
            {"layoutId": name, "layoutVersion": "1", **header}
            | {kind: self._parts[name, kind] for kind in ("nodes", "edges", "stations")}
            for name, header in self._layouts.items()
        ]
        return {"metaInformation": meta, "layouts": layouts}

    def _layout_of(self, node: Node, lif: Json | None) -> str:
        """Each level is one layout, unless the part came from another."""
        name: str = (lif or {}).get("layoutId", self._usual.get(node.level, node.level or "site"))
        self._layouts.setdefault(name, {"layoutLevelId": node.level} if node.level else {})
        return name

    def _typed(self, properties: Sequence[Json]) -> list[Document]:
        return [
            {**each, "vehicleTypeId": self._sole_type or each["vehicleTypeId"]}
            for each in properties
        ]

    def _node(self, node: Node) -> Document:
        properties = (node.lif or {}).get(NODE_PROPERTIES)
        if properties is None:
            properties = [{"vehicleTypeId": name} for name in self._types]
            for each in properties:
                if (theta := self._thetas.get((node.id, each["vehicleTypeId"]))) is not None:
                    each["theta"] = _radians(theta)
                if node.id in self._layout.chargers:
                    each["actions"] = [_CHARGE]
        return {
            "nodeId": node.id,
            **_without(node.lif, "layoutId"),
            "mapId": node.map_id or node.level or "map",
            "nodePosition": {"x": node.x, "y": node.y},
            NODE_PROPERTIES: self._typed(properties),
        }

    def _edges(self) -> list[Document]:
        """The lanes of all types that have the same ends and id are one edge."""
        layout = self._layout
        counting = {name: layout.lanes_for(name) for name in self._types}
        edges: dict[tuple[str | None, str, str], Document] = {}
        for lane in layout.lanes:
            head = dict((lane.lif or {}).get(WHOLE_EDGE, {}))
            head |= {"startNodeId": lane.start, "endNodeId": lane.end, EDGE_PROPERTIES: []}
            for name in (each for each in self._types if counting[each].get(lane.ends) is lane):
                edge = edges.setdefault((lane.id, *lane.ends), head)
                edge[EDGE_PROPERTIES].append({"vehicleTypeId": name} | properties_of(layout, lane))
        for unused in self._header.get("unusedEdges", ()):
            key = unused.get("edgeId"), unused["startNodeId"], unused["endNodeId"]
            edge = edges.setdefault(key, _without(unused, "edgeId") | {EDGE_PROPERTIES: []})
            edge[EDGE_PROPERTIES] += self._typed(unused[EDGE_PROPERTIES])
        named: dict[str, Document] = {}
        for number, ((name, _, _), edge) in enumerate(edges.items(), 1):
            while name is None or name in named:
                name = f"{name or 'edge'}-{number}"
            named[name] = {"edgeId": name} | edge
        return list(named.values())


def _without(lif: Json | None, *keys: str) -> Document:
    return {key: value for key, value in (lif or {}).items() if key not in keys}


def _is_a_station(zone: Area) -> bool:
    return zone.is_station or bool(zone.charging and zone.id != CHARGERS)


def _radians(degrees: float) -> float:
    return math.radians(math.remainder(degrees, 360))


def _thetas_of(layout: Layout, types: Sequence[str]) -> dict[tuple[str, str], float | None]:
    """For a node and a type, the heading that all lanes end in there, if there is one."""
    thetas: dict[tuple[str, str], float | None] = {}
    for name in types:
        for lane in layout.lanes_for(name).values():
            if thetas.setdefault((lane.end, name), lane.end_heading) != lane.end_heading:
                thetas[lane.end, name] = None
    return thetas


def properties_of(layout: Layout, lane: Edge) -> Document:
    """Its `vehicleTypeEdgeProperty`, which has nearly the words of VDA 5050."""
    angle = lane.orientation if lane.heading is None else lane.heading
    kind = "TANGENTIAL" if lane.heading is None else "GLOBAL"
    properties = {
        "vehicleOrientation": None if angle is None else _radians(angle),
        "orientationType": None if angle is None else kind,
        "rotationAllowed": False,
        "rotationAtStartNodeAllowed": lane.turn_before and _WORDS[lane.turn_before],
        "rotationAtEndNodeAllowed": lane.turn_after and _WORDS[lane.turn_after],
        "maxSpeed": lane.max_speed,
        "loadRestriction": load_restriction_of(lane),
        "trajectory": trajectory_through(layout.course(lane)) if lane.via else None,
    }
    given = {key: value for key, value in properties.items() if value is not None}
    return given | _without(lane.lif, WHOLE_EDGE)


def load_restriction_of(lane: Edge) -> Document | None:
    return None if lane.loaded is None else {"unloaded": not lane.loaded, "loaded": lane.loaded}


def trajectory_through(course: Sequence[Point]) -> Document:
    return {
        "degree": 1,
        "knotVector": [0, *(n / (len(course) - 1) for n in range(len(course))), 1],
        "controlPoints": [point._asdict() for point in course],
    }


def lost_in_lif(layout: Layout) -> Iterator[str]:
    """A layout that was read from LIF has its doors and lifts in its actions, and keeps them."""
    zones = () if layout.lif else layout.zones
    thetas = _thetas_of(layout, sorted(layout.types) or [_DEFAULT_TYPE])
    uneven = {node for (node, _), theta in thetas.items() if theta is None}
    timed = [edge for edge in layout.edges if not (layout.lif and layout.is_ride(edge))]
    lost = {
        "exclusive zones": [
            zone.id
            for zone in layout.zones
            if zone.exclusive and not (layout.lif and zone.permit_seconds)
        ],
        "zones that need a permit": [zone.id for zone in zones if zone.permit_seconds is not None],
        "parking": [zone.id for zone in zones if zone.parking],
        "nodes where none may wait": [node.id for node in layout.nodes if node.pass_through],
        "fixed times of edges": [edge.start for edge in timed if edge.seconds is not None],
        "lengths and penalties": [
            edge.start for edge in layout.edges if edge.length or edge.penalty
        ],
        "envelopes": [node.id for node in layout.nodes if node.envelope]
        + [edge.start for edge in layout.edges if edge.envelope],
        "headings that only some edges end in": [
            lane.end for lane in layout.lanes if lane.end_heading is not None and lane.end in uneven
        ],
    }
    for what, names in lost.items():
        if names:
            yield f"LIF cannot mark {what}: {listed(dict.fromkeys(names))}"
