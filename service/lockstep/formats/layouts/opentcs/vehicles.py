"""The vehicles of a plant model. Each routing group is a type."""

from collections import Counter
from typing import NamedTuple

from lockstep.formats.layouts.draft import Draft, amount_in, point_at
from lockstep.formats.layouts.opentcs.elements import MILLIMETRES, properties_of
from lockstep.formats.xml_tree import Element
from lockstep.model.layouts import Point
from lockstep.model.scenarios import VehicleType

DEFAULT_GROUP = "default"
"""Our name for the group of the vehicles that name none."""


class Box(NamedTuple):
    """How far it reaches from its reference point, in metres."""

    front: float
    back: float
    left: float
    right: float
    height: float

    def holds(self, other: "Box") -> bool:
        return all(own >= others for own, others in zip(self, other, strict=True))

    def corners(self) -> tuple[Point, ...]:
        xs = -self.back, self.front, self.front, -self.back
        ys = -self.right, -self.right, self.left, self.left
        return tuple(map(point_at, map(complex, xs, ys)))


USUAL_BOX = Box(front=0.5, back=0.5, left=0.5, right=0.5, height=1)
"""The editor gives every point this one, so there it says nothing."""


class Machine(NamedTuple):
    group: str
    box: Box | None
    length: float | None
    """Before version 6, that was all of its size."""
    speed: float | None
    reverse_speed: float | None
    envelope_key: str
    map_id: str | None


def box_in(element: Element, tag: str) -> Box | None:
    for box in element.all(tag):
        length, width, height = (
            amount_in(box.attributes.fields(f"<{tag}>", key)[key], f"`{key}`", MILLIMETRES) or 0
            for key in ("length", "width", "height")
        )
        x, y = (
            box.attributes.get(key).number(f"`{key}`", 0) / MILLIMETRES
            for key in ("referenceOffsetX", "referenceOffsetY")
        )
        return Box(length / 2 - x, length / 2 + x, width / 2 - y, width / 2 + y, height)
    return None


def machine_of(vehicle: Element) -> Machine:
    properties = properties_of(vehicle)
    group, map_id = (
        properties[key].text(f"`{key}`", "") if key in properties else ""
        for key in ("tcs:routingGroup", "vda5050:mapId")
    )

    def metres(key: str) -> float | None:
        return amount_in(vehicle.attributes.get(key), f"`{key}`", MILLIMETRES)

    return Machine(
        group=group or DEFAULT_GROUP,
        box=box_in(vehicle, "boundingBox"),
        length=metres("length"),
        speed=metres("maxVelocity"),
        reverse_speed=metres("maxReverseVelocity"),
        envelope_key=vehicle.attributes.get("envelopeKey").text("`envelopeKey`", ""),
        map_id=map_id or None,
    )


def add_vehicles(machines: list[Machine], draft: Draft) -> None:
    types = Counter(
        VehicleType(
            type=machine.group if draft.is_typed else None,
            footprint=machine.box and machine.box.corners(),
            radius=0 if machine.box else (machine.length or 0) / 2,
            speed=machine.speed or 1,
        )
        for machine in machines
    )
    draft.vehicles += [vehicle._replace(count=count) for vehicle, count in types.items()]
