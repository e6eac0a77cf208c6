"""What to try on a site: types of vehicle, and the work that they are given."""

from collections.abc import Sequence
from typing import NamedTuple

from lockstep.model.dispatches import Battery, Vehicle
from lockstep.model.layouts import Point


class VehicleType(NamedTuple):
    """All that robots of one type have in common."""

    type: str | None = None
    count: int = 1  # type: ignore[assignment]
    radius: float = 0
    footprint: Sequence[Point] | None = None
    speed: float = 1
    turn_speed: float | None = None
    acceleration: float | None = None
    battery: Battery | None = None

    def robot(self, name: str, at: str) -> Vehicle:
        return Vehicle(name, at, **{field: getattr(self, field) for field in _TRAITS})


_TRAITS = [field for field in VehicleType._fields if field in Vehicle._fields]


def type_of(robot: Vehicle) -> VehicleType:
    return VehicleType(**{field: getattr(robot, field) for field in _TRAITS})
