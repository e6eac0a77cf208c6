"""A site to simulate, as JSON: a layout, and perhaps its own robots and work."""

from marshmallow import fields, validate

from lockstep.schemas.base import Items, Part, Strict
from lockstep.schemas.dispatch import SiteStopSchema, VehicleSchema
from lockstep.schemas.layout import LayoutSchema
from lockstep.schemas.survey import MAX_TYPES, VehicleTypeSchema

_SOME = validate.Length(1, error="must have a stop")


class SiteSchema(Strict):
    layout = Part(LayoutSchema)
    robots = Items(Part(VehicleSchema))
    vehicles = Items(Part(VehicleTypeSchema), limit=MAX_TYPES)
    """Or only their types."""
    places = Items(Part(SiteStopSchema))
    """The stops that robots are dealt."""
    orders = Items(Items(Part(SiteStopSchema), validate=_SOME))
    """Or, for each stop of an order, those from which it is drawn."""
    problems = fields.Raw()
    """This and the next two are in what `convert` gives."""
    warnings = fields.Raw()
    grid = fields.Raw()
