"""A request to survey a site, and its reply, as JSON."""

from typing import Any

from marshmallow import fields, validate

from lockstep.model.dispatches import MAX_VEHICLES
from lockstep.model.scenarios import VehicleType
from lockstep.schemas.base import (
    Items,
    Number,
    Part,
    Strict,
    Whole,
    Written,
    WrittenPart,
    about,
    if_it_applies,
)
from lockstep.schemas.dispatch import (
    BatterySchema,
    SiteStopSchema,
    TraitsSchema,
    VehicleSchema,
)
from lockstep.schemas.layout import LayoutSchema

MAX_TYPES = 64
SOME = validate.Length(1, error="must not be empty")


class TypeBatterySchema(BatterySchema):
    """The robots begin with levels from `level` down to about half of that, as in mid-shift."""

    level = Number(
        0, 1, **about("That of the fullest. Default: 1.", required=False, format="double")
    )

    def build(self, columns: dict[str, list[Any]], count: int) -> list[Any]:
        levels = [1 if level is None else level for level in columns.get("level", [None] * count)]
        return super().build(columns | {"level": levels}, count)


class VehicleTypeSchema(TraitsSchema):
    """Robots that are all alike."""

    count = Whole(0, MAX_VEHICLES, **about("How many. Default: 1.", required=False))
    battery = Part(TypeBatterySchema, **about("Default: they never charge.", required=False))

    model = VehicleType


class SurveyRequestSchema(Strict):
    """A site, and the robots to put on it."""

    layout = Part(LayoutSchema, **about("The site."))
    vehicles = Items(
        Part(VehicleTypeSchema), limit=MAX_TYPES, validate=SOME, **about("Their types.")
    )
    seed = Whole(0, **about("For where they stand. Default: 0.", required=False))


class StationsSchema(Strict):
    """Where one type of vehicle can work."""

    stops = Written(fields.Nested(SiteStopSchema), **about("It can drive between any two."))


class SurveySchema(Strict):
    """What is needed to try a site."""

    robots = Written(
        fields.Nested(VehicleSchema), **about("As many as fit, ready to be dispatched.")
    )
    stations = fields.List(fields.Nested(StationsSchema), **about("For each of `vehicles`."))
    warnings = fields.List(fields.String(), **about("What would spoil a run."))
    drawing = WrittenPart(LayoutSchema, **if_it_applies("For a grid: its nodes and edges."))
