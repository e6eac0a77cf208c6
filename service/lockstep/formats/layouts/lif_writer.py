"""A layout in the VDMA's Layout Interchange Format 1.0."""

from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

from lockstep.model.ids import listed
from lockstep.model.layouts import Edge, Layout, Node

DEFAULT_VEHICLE_TYPE = "vehicle"


def lif_document(layout: Layout, vehicle_type: str) -> dict[str, Any]:
    """Each level is one of its layouts."""
    levels = {node.level: _level(node.level) for node in layout.nodes}
    for node in layout.nodes:
        levels[node.level]["nodes"].append(_node(node, vehicle_type))
    for number, edge in enumerate(layout.lanes_for(None).values(), 1):
        edges = levels[layout.node(edge.start).level]["edges"]
        edges.append(_edge(layout, edge, f"edge-{number}", vehicle_type))
    for zone in layout.zones:
        if not zone.exclusive:
            station = {"stationId": zone.id, "interactionNodeIds": list(zone.nodes)}
            levels[layout.node(zone.nodes[0]).level]["stations"].append(station)
    return {
        "metaInformation": {
            "projectIdentification": "site",
            "creator": "Lockstep",
            "exportTimestamp": datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%S.00Z"),
            "lifVersion": "1.0.0",
        },
        "layouts": list(levels.values()),
    }


def lost_in_lif(layout: Layout) -> Iterator[str]:
    lost = {
        "exclusive zones": [zone.id for zone in layout.zones if zone.exclusive],
        "nodes where none may wait": [node.id for node in layout.nodes if node.pass_through],
        "fixed times of edges": [edge.start for edge in layout.edges if edge.seconds is not None],
    }
    return (f"LIF cannot mark {what}: {listed(names)}" for what, names in lost.items() if names)


def _level(name: str | None) -> dict[str, Any]:
    level = {"layoutLevelId": name} if name else {}
    parts: dict[str, list[Any]] = {"nodes": [], "edges": [], "stations": []}
    return {"layoutId": name or "site", "layoutVersion": "1", **level, **parts}


def _node(node: Node, vehicle_type: str) -> dict[str, Any]:
    return {
        "nodeId": node.id,
        "mapId": node.level or "map",
        "nodePosition": {"x": node.x, "y": node.y},
        "vehicleTypeNodeProperties": [{"vehicleTypeId": vehicle_type}],
    }


def _edge(layout: Layout, edge: Edge, name: str, vehicle_type: str) -> dict[str, Any]:
    properties: dict[str, Any] = {"vehicleTypeId": vehicle_type, "rotationAllowed": True}
    if edge.max_speed:
        properties["maxSpeed"] = edge.max_speed
    if edge.via:
        course = layout.course(edge)
        properties["trajectory"] = {
            "degree": 1,
            "knotVector": [0, *(n / (len(course) - 1) for n in range(len(course))), 1],
            "controlPoints": [point._asdict() for point in course],
        }
    return {
        "edgeId": name,
        "startNodeId": edge.start,
        "endNodeId": edge.end,
        "vehicleTypeEdgeProperties": [properties],
    }
