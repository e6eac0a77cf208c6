"""From a plant model to one layout for all its routing groups."""

import math
from collections.abc import Sequence
from itertools import pairwise

from lockstep.errors import quoted
from lockstep.formats.layouts.draft import Draft, Place, Type, amount_in
from lockstep.formats.layouts.opentcs.curves import Picture
from lockstep.formats.layouts.opentcs.elements import (
    MILLIMETRES,
    envelope_of,
    is_locked,
    position_of,
    properties_of,
)
from lockstep.formats.layouts.opentcs.vehicles import (
    DEFAULT_GROUP,
    USUAL_BOX,
    Box,
    Machine,
    add_vehicles,
    box_in,
    machine_of,
)
from lockstep.formats.layouts.zones import PARKING
from lockstep.formats.xml_tree import Element, read_xml
from lockstep.model.ids import name_of
from lockstep.model.layouts import Edge, Node

_COSTS = {False: "tcs:routingCostForward", True: "tcs:routingCostReverse"}
_ORIENTATIONS = {False: "vda5050:orientation.forward", True: "vda5050:orientation.reverse"}
_USED = {"vda5050:mapId", *_ORIENTATIONS.values()}
_LONGER = 1.01  # times the drawn way, from which a stated length counts


def read_opentcs(text: str, draft: Draft) -> None:
    model = read_xml(text)
    if model.tag != "model":
        raise model.attributes.error(f"an openTCS plant is a <model>, not {quoted(model.tag)}")
    machines = list(map(machine_of, model.all("vehicle")))
    paths = list(model.all("path"))
    groups = {machine.group for machine in machines} | _groups_with_costs(paths)
    has_groups = groups - {DEFAULT_GROUP}
    types = draft.choose_types(groups, "routing group") if has_groups else [DEFAULT_GROUP]
    machines = [machine for machine in machines if machine.group in types]
    add_vehicles(machines, draft)
    if machines:
        draft.warn("a vehicle's energy levels are not used: give its `battery` instead")
    plant = _Plant(model, draft, machines)
    plant.add_paths(paths, types)
    points_of = {name: [name] for name in draft.nodes}
    points_of |= {path.text("name"): list(_ends_of(path)) for path in paths}
    charging = _charging_types(model)
    for location in model.all("location"):
        points_of[location.text("name")] = _add_location(location, charging, draft)
    for block in model.all("block"):
        _add_block(block, points_of, draft)
    for element in model.children:
        keys = [key for key in properties_of(element) if key.startswith("vda5050:")]
        if unused := [key for key in keys if key not in _USED]:
            draft.warn("these properties for VDA 5050 are not used", *unused)


def _ends_of(path: Element) -> tuple[str, str]:
    return path.text("sourcePoint"), path.text("destinationPoint")


def _groups_with_costs(paths: list[Element]) -> set[str]:
    return {
        key.removeprefix(prefix) or DEFAULT_GROUP
        for path in paths
        for key in properties_of(path)
        for prefix in _COSTS.values()
        if key.startswith(prefix)
    }


class _Plant:
    def __init__(self, model: Element, draft: Draft, machines: list[Machine]) -> None:
        self._draft = draft
        self._machines = machines
        self._headings: dict[str, float] = {}
        self._boxes: dict[str, Box] = {}
        for point in model.all("point"):
            self._add_point(point)
        self._picture = Picture(model, draft)

    def _add_point(self, point: Element) -> None:
        draft, attributes, name = self._draft, point.attributes, point.text("name")
        is_old = attributes.get("xPosition").value is not None  # before version 6
        keys = ("xPosition", "yPosition") if is_old else ("positionX", "positionY")
        position = position_of(point, *keys)
        kind = attributes.get("type").value
        own_map = properties_of(point).get("vda5050:mapId")
        usual_map = next((machine.map_id for machine in self._machines if machine.map_id), None)
        node = Node(
            id=name,
            x=position.real / MILLIMETRES,
            y=position.imag / MILLIMETRES,
            pass_through=kind == "REPORT_POSITION" or None,
            envelope=envelope_of(point),
            map_id=own_map.text("a map's id", "") or None if own_map else usual_map,
        )
        draft.add_node(attributes, node)
        if kind == "PARK_POSITION":
            draft.add_zone(attributes, PARKING, "parking", [name])
        if attributes.get("zPosition" if is_old else "positionZ").number("a height", 0):
            draft.warn("heights are ignored, so all points are on one level", name)
        if (angle := attributes.get("vehicleOrientationAngle")).value not in (None, "", "NaN"):
            self._headings[name] = math.remainder(angle.number("`vehicleOrientationAngle`"), 360)
        if (box := box_in(point, "maxVehicleBoundingBox")) and box != USUAL_BOX:
            self._boxes[name] = box
            draft.warn(
                "`maxVehicleBoundingBox` keeps out only the file's own larger vehicles", name
            )

    def add_paths(self, paths: list[Element], types: Sequence[Type]) -> None:
        """A path is driven backwards only where none leads that way forwards."""
        draft = self._draft
        edges = []
        for path in paths:
            draft.check_known(path.attributes, _ends_of(path))
            if is_locked(path):
                draft.warn("locked paths are left out", path.text("name"))
            else:
                edges.append((path, self._drawn(path)))
                self._add_doors(path)
        for is_reverse in (False, True):
            for path, drawn in edges:
                for group in types:
                    edge = self._driven(path, drawn, group, is_reverse)
                    if edge and not (is_reverse and draft.has_edge(edge.ends, group)):
                        draft.add_edge(path.attributes, edge, group)

    def _drawn(self, path: Element) -> Edge:
        start, end = ends = _ends_of(path)
        via = self._picture.via_of(path, ends)
        course = [self._draft.nodes[start].point, *(via or ()), self._draft.nodes[end].point]
        length = amount_in(path.attributes.get("length"), "`length`", MILLIMETRES) or 0
        is_longer = length > _LONGER * sum(math.dist(*leg) for leg in pairwise(course))
        return Edge(start, end, via=via, length=length if is_longer else None, id=path.text("name"))

    def _driven(self, path: Element, drawn: Edge, group: Type, is_reverse: bool) -> Edge | None:
        """None if the group may not drive the path that way."""
        edge = drawn.way_back() if is_reverse else drawn
        machines = [machine for machine in self._machines if machine.group == group]
        key = "maxReverseVelocity" if is_reverse else "maxVelocity"
        speed = amount_in(path.attributes.get(key), f"`{key}`", MILLIMETRES)
        if is_reverse and speed:
            speed = min([speed, *(each.reverse_speed for each in machines if each.reverse_speed)])
        room = self._boxes.get(edge.end)
        fits = not room or all(room.holds(machine.box) for machine in machines if machine.box)
        properties = properties_of(path)
        cost = properties.get(_COSTS[is_reverse] + ("" if group == DEFAULT_GROUP else group or ""))
        if not (speed and fits) or (cost and self._is_barred(cost, path.text("name"))):
            return None
        orientation = 180.0 if is_reverse else None
        if stated := properties.get(_ORIENTATIONS[is_reverse]):
            orientation = math.remainder(stated.number("an orientation"), 360)
        return edge._replace(
            max_speed=speed,
            orientation=orientation,
            end_heading=self._headings.get(edge.end),
            envelope=envelope_of(path, {each.envelope_key for each in machines} - {""}),
        )

    def _is_barred(self, cost: Place, name: str) -> bool:
        if is_barred := cost.text("a routing cost", "").strip() == "Infinity":
            self._draft.warn("paths are barred to groups whose routing cost is Infinity", name)
        else:
            self._draft.warn("other routing costs are ignored, since routes go by time", name)
        return is_barred

    def _add_doors(self, path: Element) -> None:
        """An operation that a vehicle must wait for becomes a permit."""
        for operation in path.all("peripheralOperation"):
            if operation.attributes.get("completionRequired").flag("`completionRequired`"):
                self._draft.add_door(operation.text("locationName"), _ends_of(path))
            self._draft.warn("peripheral operations are left to the client", path.text("name"))


def _charging_types(model: Element) -> set[str]:
    return {
        kind.text("name")
        for kind in model.all("locationType")
        for operation in kind.all("allowedOperation")
        if "charg" in operation.text("name").lower().replace("discharg", "")
    }


def _add_location(location: Element, charging: set[str], draft: Draft) -> list[str]:
    name = location.text("name")
    points = [link.text("point") for link in location.all("link")]
    if is_locked(location):
        draft.warn("locked locations are left out", name)
    elif location.attributes.get("type").value in charging:
        draft.add_zone(location.attributes, name, "charging", points)
    else:
        draft.add_zone(location.attributes, name, "station", points)
    if any(
        operation for link in location.all("link") for operation in link.all("allowedOperation")
    ):
        draft.warn("a link's `allowedOperation` is ignored, so any of its points may be used", name)
    return points


def _add_block(block: Element, points_of: dict[str, list[str]], draft: Draft) -> None:
    name = block.text("name")
    if block.attributes.get("type").value == "SAME_DIRECTION_ONLY":
        draft.warn("a block for one direction at a time takes one vehicle at a time", name)
    for member in block.all("member"):
        if (points := points_of.get(member.text("name"))) is None:
            detail = f"the model has nothing named {name_of(member.text('name'))}"
            raise member.attributes.error(detail)
        draft.add_zone(member.attributes, name, "exclusive", points)
