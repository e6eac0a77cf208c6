"""A scenario for `lockstep simulate`, as JSON."""

from typing import Any

from marshmallow import post_load

from lockstep.errors import InputError
from lockstep.model.dispatches import MAX_VEHICLES
from lockstep.model.ids import listed, name_of
from lockstep.model.scenarios import Fleet, Flow, Scenario
from lockstep.schemas.base import Items, Number, Opaque, Part, Record, Strict, Text, Whole, about
from lockstep.schemas.cells import ID_LENGTH
from lockstep.schemas.layout import real
from lockstep.schemas.survey import MAX_TYPES, SOME, VehicleTypeSchema

_MOST_FLOWS = _MOST_FLEETS = 1_000
_MOST_PER_HOUR = 100_000


class NamedTypeSchema(VehicleTypeSchema):
    type = Text(validate=ID_LENGTH, **about("Its name, by which flows and fleets know it."))


class FlowSchema(Record):
    pick_up = Items(Text(), validate=SOME, **about("Stations or nodes; one is drawn at random."))
    drop_off = Items(Text(), validate=SOME, **about("The same, for the order's second stop."))
    per_hour = Number(0, _MOST_PER_HOUR, above=True, **about("Orders, on average."))
    due_in = real("Seconds after it comes, by which an order should be finished.")
    types = Items(
        Text(), validate=SOME, **about("That may take them. Default: all.", required=False)
    )
    dwell = real("Seconds at each stop. Default: 5.")
    priority = Whole(-(2**31), **about("The higher goes first. Default: 0.", required=False))

    model = Flow


class FleetSchema(Strict):
    robots = Opaque(**about("For some types, another count.", required=False))
    chargers = Opaque(
        **about("For some types, how many of their chargers are open.", required=False)
    )


class ScenarioSchema(Strict):
    vehicles = Items(Part(NamedTypeSchema), limit=MAX_TYPES, validate=SOME, **about("The types."))
    flows = Items(Part(FlowSchema), limit=_MOST_FLOWS, validate=SOME, **about("The work."))
    fleets = Items(Part(FleetSchema), limit=_MOST_FLEETS, **about("To try.", required=False))
    on_time = Number(0, 1, **about("Find the smallest fleet with this share.", required=False))

    @post_load
    def _build(self, data: dict[str, Any], **_: Any) -> Scenario:
        counts: dict[str, int] = {}
        for index, vehicle in enumerate(data["vehicles"]):
            if vehicle.type in counts:
                detail = f"two vehicles have the type {name_of(vehicle.type)}"
                raise InputError(detail, f"/vehicles/{index}/type")
            counts[vehicle.type] = vehicle.count
        for index, flow in enumerate(data["flows"]):
            _check_types(flow.types or (), counts, f"flows[{index}].types")
        fleets = []
        for index, fleet in enumerate(data.get("fleets", ())):
            for key, own in fleet.items():
                _check_counts(own, counts, f"fleets[{index}].{key}")
            robots = counts | fleet.get("robots", {})
            fleets.append(Fleet(list(robots.values()), fleet.get("chargers")))
        return Scenario(data["vehicles"], data["flows"], fleets, data.get("on_time"))


def _pointer_to(place: str) -> str:
    return "/" + place.replace("[", "/").replace("].", "/")


def _check_types(names: Any, known: dict[str, int], place: str) -> None:
    for name in names:
        if name not in known:
            detail = f"{place} names {name_of(name)}, but the vehicles are: {listed(known)}"
            raise InputError(detail, _pointer_to(place))


def _check_counts(counts: dict[str, Any], known: dict[str, int], place: str) -> None:
    _check_types(counts, known, place)
    for name, count in counts.items():
        if type(count) is not int or not 0 <= count <= MAX_VEHICLES:
            detail = f"{place} must give {name_of(name)} a whole number up to {MAX_VEHICLES:,}"
            raise InputError(detail, _pointer_to(place))
