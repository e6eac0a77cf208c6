"""A call to dispatch real robots, and its reply, as JSON."""

from typing import Any

from marshmallow import fields, post_load

from lockstep.model import dispatches
from lockstep.model.dispatches import Dispatch, DispatchCall, SiteOrder, SiteStop, Vehicle
from lockstep.model.orders import MAX_ORDERS
from lockstep.model.robots import MAX_STOPS
from lockstep.schemas.advance import StuckOrderSchema, StuckSchema
from lockstep.schemas.base import (
    Flag,
    Items,
    Part,
    Record,
    Strict,
    Text,
    Whole,
    Written,
    about,
    if_it_applies,
)
from lockstep.schemas.cells import ID_LENGTH
from lockstep.schemas.layout import LayoutSchema, given, real

_DEFAULTS = tuple(map(Vehicle._field_defaults.get, Vehicle._fields))


class SiteStopSchema(Record):
    """Where a robot has work. One in a zone gains `node` when the release reaches that zone."""

    node = Text(**about("A node's id.", required=False))
    zone = Text(**about("Or a zone's, any node of which will do.", required=False))
    dwell = real("Seconds, as a forecast. The client drops a stop when its work is done.")
    avoid = Items(Text(), **about("Zones to keep out of, on the way to it.", required=False))
    order = Text(validate=ID_LENGTH, **about("The order that it came from.", required=False))

    build = SiteStop


class SiteOrderSchema(Record):
    """Work that is no robot's yet. It is given with the release that reaches its first stop."""

    id = Text(validate=ID_LENGTH, **about("Its name."))
    stops = Items(Part(SiteStopSchema), limit=MAX_STOPS, **about("In order. One at least."))
    robots = Items(
        Text(), **about("The ids of those that may take it. Default: all.", required=False)
    )
    priority = Whole(-(2**31), **about("The higher goes first. Default: 0.", required=False))

    @staticmethod
    def build(
        name: str, stops: list[SiteStop], robots: list[str] | None, priority: int | None
    ) -> SiteOrder:
        return SiteOrder(name, stops, robots, priority or 0)


class VehicleSchema(Record):
    """A robot on a layout. It holds its node and its released edges."""

    id = Text(validate=ID_LENGTH, **about("Its name."))
    at = Text(**about("The last node that it reached."))
    released = Items(
        Text(),
        limit=dispatches.MAX_RELEASED,
        **about("The nodes after `at` that it may drive to, in order.", required=False),
    )
    radius = real("Metres. Default: 0.")
    speed = real("Metres a second. Default: 1.")
    turn_speed = real("Degrees a second, on the spot. Default: at once.")
    heading = real("Degrees anticlockwise from +x. Default: unknown.", signed=True)
    stops = Items(Part(SiteStopSchema), limit=MAX_STOPS, **about("In order.", required=False))
    avoid = Items(
        Text(), **about("Zones that it may not enter, but to reach a stop there.", required=False)
    )
    halted = Flag(**about("It keeps what it holds, and gets no more.", required=False))
    memo = Text(
        **about("Opaque text from the last reply, which carries its route.", required=False)
    )

    @staticmethod
    def build(*values: Any) -> Vehicle:
        return Vehicle._make(
            [
                default if value is None else value
                for value, default in zip(values, _DEFAULTS, strict=True)
            ]
        )


class ClosedEdgeSchema(Record):
    """One direction of an edge."""

    start = Text(**about("A node's id."))
    end = Text(**about("A node's id."))

    @staticmethod
    def build(start: str, end: str) -> tuple[str, str]:
        return start, end


class DispatchRequestSchema(Strict):
    """A site, and its robots as they stand."""

    layout = Part(LayoutSchema, **about("The site."))
    robots = Items(Part(VehicleSchema), limit=dispatches.MAX_VEHICLES, **about("All of them."))
    orders = Items(
        Part(SiteOrderSchema), limit=MAX_ORDERS, **about("Those that are open.", required=False)
    )
    closed_nodes = Items(Text(), **about("Nothing new is released onto them.", required=False))
    closed_edges = Items(Part(ClosedEdgeSchema), **about("Nor onto these.", required=False))
    lookahead = real("Seconds of driving to keep released, where the way is free. Default: 2.")
    time_limit_ms = Whole(1, **about("Default: 100.", required=False))
    seed = Whole(0, **about("For random choices. Default: 0.", required=False))

    @post_load
    def _build(self, data: dict[str, Any], **_: Any) -> DispatchCall:
        return DispatchCall(**data)


class ForecastSchema(Strict):
    """A robot's expected way on to its next stop. Only what is released may be driven."""

    id = fields.String(**about("The robot's id."))
    nodes = fields.List(fields.String(), **about("Those after `at`, the released ones first."))
    seconds = fields.List(
        fields.Float(metadata={"format": "double"}), **about("From now until it should reach each.")
    )
    waits_for = fields.List(
        fields.String(), **if_it_applies("The robots that must pass before its release can go on.")
    )


class DispatchSchema(Strict):
    """Take it whole or not at all, and take off the nodes that robots have reached meanwhile."""

    robots = Written(
        fields.Nested(VehicleSchema), **about("With releases extended, and orders given.")
    )
    orders = Written(fields.Nested(SiteOrderSchema), **about("Those still open."))
    routes = Written(fields.Nested(ForecastSchema), **about("One for each robot."))
    stuck = fields.List(fields.Nested(StuckSchema), **about("The robots that cannot get on."))
    stuck_orders = fields.List(
        fields.Nested(StuckOrderSchema), **about("The open orders that no robot can do.")
    )


def _with_stops(item: Vehicle | SiteOrder) -> dict[str, Any]:
    return given(item) | {"stops": list(map(given, item.stops))}


def dispatch_document(dispatch: Dispatch) -> dict[str, Any]:
    """What DispatchSchema should dump."""
    return {
        "robots": list(map(_with_stops, dispatch.robots)),
        "orders": list(map(_with_stops, dispatch.orders)),
        "routes": list(map(given, dispatch.routes)),
        "stuck": dispatch.stuck,
        "stuck_orders": dispatch.stuck_orders,
    }
