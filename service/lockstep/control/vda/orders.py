"""The nodes and edges of an `order` message, in the site file's own names and curves."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from lockstep.control.vda.actions import required_in
from lockstep.control.vda.envelopes import Version
from lockstep.formats.layouts.lif.parts import NODE_PROPERTIES
from lockstep.formats.layouts.lif.writer import properties_of, trajectory_through
from lockstep.model.layouts import Edge, Json, Layout, Node, Point

START = "lockstep-start"
"""The id of the node that stands for a vehicle's position between two nodes."""

_RENAMED_IN_3 = {
    "maxSpeed": "maximumSpeed",
    "maxHeight": "maximumMobileRobotHeight",
    "minHeight": "minimumLoadHandlingDeviceHeight",
}


def map_of(node: Node) -> str:
    return node.map_id or node.level or "map"


@dataclass(frozen=True)
class OrderWriter:
    """For one order of one vehicle."""

    layout: Layout
    vehicle_type: str | None
    version: Version
    order_id: str
    deviation: float
    """Metres from a node, at which the vehicle has reached it."""

    def first_node(self, name: str, deviation: float) -> Json:
        node = self._node(name, 0, is_released=True)
        node["nodePosition"] |= self._deviation(deviation)
        return node

    def start_at(self, point: Point, map_id: str, deviation: float) -> Json:
        position = point._asdict() | {"mapId": map_id} | self._deviation(deviation)
        return {
            "nodeId": START,
            "sequenceId": 0,
            "released": True,
            "nodePosition": position,
            "actions": [],
        }

    def message(
        self,
        update_id: int,
        first: Json,
        way: Sequence[str],
        released: int,
        first_course: Sequence[Point] | None = None,
    ) -> dict[str, Any]:
        """`first` stands for the first node of `way`, and so many after it are `released`.

        `first_course` is what is left of the first edge, if the vehicle stands on that.
        """
        nodes = [dict(first)]
        edges = []
        lanes = self.layout.lanes_for(self.vehicle_type)
        for index, ends in enumerate(pairwise(way)):
            before = nodes[-1]
            after = self._node(ends[1], before["sequenceId"] + 2, index < released)
            if (heading := lanes[ends].end_heading) is not None:
                after["nodePosition"]["theta"] = math.radians(math.remainder(heading, 360))
            edge = self._edge(lanes[ends], before, after)
            if index == 0 and first_course and "trajectory" in edge:
                edge["trajectory"] = trajectory_through(first_course)
            nodes.append(after)
            edges.append(edge)
        return {
            "orderId": self.order_id,
            "orderUpdateId": update_id,
            "nodes": nodes,
            "edges": edges,
        }

    def _deviation(self, metres: float) -> dict[str, Any]:
        circle = {"a": metres, "b": metres, "theta": 0}
        return {"allowedDeviationXY": circle if self.version == "3.0" else metres}

    def _node(self, name: str, sequence: int, is_released: bool) -> dict[str, Any]:
        node = self.layout.node(name)
        position = {"x": node.x, "y": node.y, "mapId": map_of(node)}
        return {
            "nodeId": name,
            "sequenceId": sequence,
            "released": is_released,
            "nodePosition": position | self._deviation(self.deviation),
            "actions": required_in(self._properties_of(node), f"{self.order_id}/{sequence}/{name}"),
        }

    def _properties_of(self, node: Node) -> Json:
        """A layout that names no types was read for one."""
        for properties in (node.lif or {}).get(NODE_PROPERTIES, ()):
            if not self.layout.types or properties.get("vehicleTypeId") == self.vehicle_type:
                return properties
        return {}

    def _edge(self, lane: Edge, before: Json, after: Json) -> dict[str, Any]:
        properties = properties_of(self.layout, lane)
        name = lane.id or f"{lane.start}>{lane.end}"
        sequence = before["sequenceId"] + 1
        edge = {
            "edgeId": name,
            "sequenceId": sequence,
            "released": after["released"],
            "actions": required_in(properties, f"{self.order_id}/{sequence}/{name}"),
            "orientation": properties.get("vehicleOrientation"),
            "orientationType": properties.get("orientationType"),
            "trajectory": properties.get("trajectory"),
            "maxRotationSpeed": properties.get("maxRotationSpeed"),
            "length": lane.length,
        }
        for old, new in _RENAMED_IN_3.items():
            edge[new if self.version == "3.0" else old] = properties.get(old, properties.get(new))
        if self.version != "3.0":
            edge |= {"startNodeId": before["nodeId"], "endNodeId": after["nodeId"]}
        # What a vehicle holds allows it to turn on nodes alone.
        if self.version == "3.0" and edge["orientation"] is not None:
            edge["reachOrientationBeforeEntering"] = True
        if self.version != "3.0" and (edge["orientation"] is not None or self.layout.lif):
            edge["rotationAllowed"] = False
        return {key: value for key, value in edge.items() if value is not None}
