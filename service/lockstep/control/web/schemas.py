"""The requests and replies of the control's API."""

from typing import get_args

from marshmallow import fields

from lockstep.control.rules.conditions import State
from lockstep.control.rules.work import Status
from lockstep.schemas.base import (
    Choice,
    Flag,
    Items,
    Part,
    Strict,
    Text,
    Whole,
    Written,
    about,
    if_it_applies,
)
from lockstep.schemas.dispatch import ClosedEdgeSchema, SiteStopSchema
from lockstep.schemas.layout import PointSchema

MOST_LISTED = 10_000


def _one_of(words: tuple[str, ...]) -> str:
    return f"One of {', '.join(f'`{word}`' for word in words)}. New codes may come."


def _number(description: str) -> fields.Float:
    return fields.Float(**if_it_applies(description, format="double"))


def _names(description: str) -> fields.List[str]:
    return fields.List(fields.String(), **if_it_applies(description))


class OrderStateSchema(Strict):
    """An order, and what has become of it."""

    id = fields.String(**about("Its name."))
    status = fields.String(**about(_one_of(get_args(Status))))
    detail = fields.String(**if_it_applies("Why it has failed, or cannot get on."))
    vehicle = fields.String(
        **if_it_applies("The one that has it. While the order is open, that may still change.")
    )
    done_in = _number("Seconds until it should be finished.")
    stops = Written(fields.Nested(SiteStopSchema), **about("As they were given."))
    priority = fields.Integer(**about("The higher goes first."))
    robots = _names("The vehicles that may take it.")
    types = _names("The types of vehicle that may take it.")
    due = _number("When it should be finished, in seconds since 1970.")


class OrderListSchema(Strict):
    """Some orders."""

    orders = fields.List(fields.Nested(OrderStateSchema), **about("The newest first."))


class OrderQuerySchema(Strict):
    """Which orders to list."""

    status = Choice(get_args(Status), **about("Default: all.", required=False, nullable=False))
    limit = Whole(1, MOST_LISTED, **about("Default: 1,000.", required=False, nullable=False))


class OrderChangeSchema(Strict):
    """A change to an order that is not over."""

    priority = Whole(-(2**31), **about("The higher goes first."))


class VehicleChangeSchema(Strict):
    """What an operator says of a vehicle."""

    paused = Flag(**about("Stop it where it is, or let it go on.", required=False))
    away = Flag(
        **about("It is off the site. This ends when it reports a position.", required=False)
    )


class VehicleStateSchema(Strict):
    """A vehicle, as the control last heard of it."""

    id = fields.String(**about("Its manufacturer and serial number, with a slash between."))
    state = fields.String(**about(_one_of(get_args(State))))
    detail = fields.String(**if_it_applies("Why it is not ready, or cannot get on."))
    paused = fields.Boolean(**about("Whether it stays paused until an operator resumes it."))
    version = fields.String(**if_it_applies("That of VDA 5050 in which it is spoken to."))
    type = fields.String(**if_it_applies("From the settings."))
    radius = _number("Metres.")
    footprint = Written(fields.Nested(PointSchema), **if_it_applies("In its own frame."))
    x = _number("Metres.")
    y = _number("Metres.")
    level = fields.String(**if_it_applies("Where the site has several."))
    heading = _number("Degrees anticlockwise from +x.")
    at = fields.String(**if_it_applies("The last node that it reached, while it is on the lanes."))
    released = _names("The nodes after `at` that it holds.")
    route = _names("The nodes after those that it is expected to pass.")
    order = fields.String(**if_it_applies("The order that it has, or heads for."))
    battery = _number("The share of a full charge that is left.")
    charging = fields.Boolean(**if_it_applies("Whether it says that it is charging."))
    waiting = fields.String(**if_it_applies("`robot`, `permit`, `charger` or `time`."))
    waits_for = _names("The vehicles that must pass first.")
    asks = _names("The doors and lifts that it asks for, and has not been granted.")


class ClosuresSchema(Strict):
    """All that is closed. Nothing new is released onto it."""

    closed_nodes = Items(Text(), **about("Their ids.", required=False))
    closed_edges = Items(Part(ClosedEdgeSchema), **about("Each is one way.", required=False))


class StatusSchema(Strict):
    """The whole site at a glance."""

    releasing = fields.Boolean(**about("Whether vehicles are being released."))
    troubles = fields.List(fields.String(), **about("All that needs a person's eye."))
    vehicles = fields.List(fields.Nested(VehicleStateSchema), **about("All in the settings."))
    closures = fields.Nested(ClosuresSchema, **about("What is closed."))
