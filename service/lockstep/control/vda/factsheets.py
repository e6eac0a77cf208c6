"""A vehicle's size and speeds, from its `factsheet` message."""

import math

import shapely

from lockstep.control.vda.parts import Fields
from lockstep.errors import InputError
from lockstep.model.dispatches import MAX_FOOTPRINT_POINTS
from lockstep.model.layouts import Point
from lockstep.model.scenarios import VehicleType

_MARGIN = 0.1  # metres round the bare outline
_LARGEST = 1_000  # metres


def read_factsheet(payload: bytes) -> VehicleType:
    """Raises InputError."""
    sheet = Fields.of(payload)
    physical = sheet.part("physicalParameters")
    accelerations = [
        abs(physical.number("accelerationMax", "maximumAcceleration", default=0)),
        abs(physical.number("decelerationMax", "maximumDeceleration", default=0)),
    ]
    speed = physical.number("speedMax", "maximumSpeed", default=0)
    turn_speed = physical.number("maximumAngularSpeed", default=0)
    return VehicleType(
        radius=_MARGIN,
        footprint=_hull_of(_envelopes_in(sheet) or _centred_box(physical)),
        speed=speed if speed > 0 else 1,
        turn_speed=math.degrees(turn_speed) if turn_speed > 0 else None,
        acceleration=min(filter(None, accelerations), default=None),
    )


def _envelopes_in(sheet: Fields) -> list[Point]:
    """All of them, since any may be the one that is in force."""
    geometry = sheet.part("agvGeometry", "mobileRobotGeometry", is_optional=True)
    return [
        Point(point.number("x", most=_LARGEST), point.number("y", most=_LARGEST))
        for envelope in geometry.parts("envelopes2d", is_optional=True)
        for point in envelope.parts("polygonPoints", "vertices")
    ]


def _centred_box(physical: Fields) -> list[Point]:
    ahead = physical.number("length", most=_LARGEST) / 2
    aside = physical.number("width", most=_LARGEST) / 2
    return [Point(x, y) for x in (-ahead, ahead) for y in (-aside, aside)]


def _hull_of(points: list[Point]) -> list[Point]:
    hull = shapely.MultiPoint(points).convex_hull
    if not hull.area:
        raise InputError("the vehicle's outline has no area")
    if shapely.get_num_coordinates(hull) > MAX_FOOTPRINT_POINTS:
        hull = hull.envelope
    return [Point(x, y) for x, y in shapely.get_coordinates(hull)[:-1].tolist()]
