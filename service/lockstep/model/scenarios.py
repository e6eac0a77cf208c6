"""What to try on a site: types of vehicle, and the work that they are given."""

from collections.abc import Mapping, Sequence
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


class Flow(NamedTuple):
    """Orders that come at random, each from one station to another."""

    pick_up: Sequence[str]
    drop_off: Sequence[str]
    per_hour: float
    due_in: float | None = None
    types: Sequence[str] | None = None
    dwell: float = 5
    priority: int = 0


class Fleet(NamedTuple):
    """One to try."""

    robots: Sequence[int]
    """Of each of the scenario's types."""
    chargers: Mapping[str, int] | None = None
    """For some types, how many of their chargers are open."""


class Scenario(NamedTuple):
    vehicles: Sequence[VehicleType]
    flows: Sequence[Flow]
    fleets: Sequence[Fleet] = ()
    on_time: float | None = None
    """The share that the smallest fleet must reach."""

    def name_of(self, fleet: Fleet) -> str:
        counts = zip(fleet.robots, self.vehicles, strict=True)
        name = ", ".join(f"{count:,} {vehicle.type}" for count, vehicle in counts)
        chargers = [f"{count:,} for {each}" for each, count in (fleet.chargers or {}).items()]
        return f"{name}; chargers: {', '.join(chargers)}" if chargers else name


def shared_out(total: int, weights: Sequence[int]) -> list[int]:
    """So many robots in a given mix, with one of each type before a second of any."""
    counts = [0] * len(weights)
    wanted = [number for number, weight in enumerate(weights) if weight] or [0]
    for _ in range(total):
        counts[
            min(wanted, key=lambda each: (counts[each] / (weights[each] or 1), -weights[each]))
        ] += 1
    return counts
