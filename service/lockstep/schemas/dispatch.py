"""A call to dispatch real robots, and its reply, as JSON."""

from collections.abc import Callable, Sequence
from typing import Any

from marshmallow import fields, post_load, validate

from lockstep.errors import InvalidField, UnknownLayout
from lockstep.model import dispatches
from lockstep.model.dispatches import (
    Battery,
    Dispatch,
    DispatchCall,
    Obstacle,
    SiteOrder,
    SiteStop,
    Vehicle,
)
from lockstep.model.layouts import Layout
from lockstep.model.orders import MAX_ORDERS
from lockstep.model.robots import MAX_STOPS
from lockstep.model.scenarios import VehicleType
from lockstep.schemas.advance import StuckOrderSchema, StuckSchema
from lockstep.schemas.base import (
    Flag,
    Items,
    Number,
    Opaque,
    Part,
    Record,
    Strict,
    Text,
    Whole,
    Written,
    about,
    all_given,
    if_it_applies,
    lists_given,
)
from lockstep.schemas.cells import ID_LENGTH
from lockstep.schemas.layout import LayoutSchema, PointSchema, real

_LATEST = 1e15  # seconds on a client's clock, which may count from 1970
_CORNERS = validate.Length(
    3, dispatches.MAX_FOOTPRINT_POINTS, error="must have from {min} to {max} points"
)


def _moment(description: str) -> Number:
    return Number(-_LATEST, _LATEST, **about(description, required=False, format="double"))


def _names(description: str) -> Items:
    return Items(Text(), **about(description, required=False))


class SiteStopSchema(Record):
    """Where a robot has work. One in a zone gains `node` when the release reaches that zone."""

    node = Text(**about("A node's id.", required=False))
    zone = Text(**about("Or a zone's, any node of which will do.", required=False))
    dwell = real("Seconds, as a forecast. The client drops a stop when its work is done.")
    avoid = Items(Text(), **about("Zones to keep out of, on the way to it.", required=False))
    order = Text(validate=ID_LENGTH, **about("The order that it came from.", required=False))
    loaded = Flag(**about("The robot carries a load on the way to it.", required=False))
    charge = Flag(
        **about("The robot should charge here. Lockstep adds and removes it.", required=False)
    )
    data = Opaque(**about("Any object. It comes back unchanged.", required=False))

    model = SiteStop


class SiteOrderSchema(Record):
    """Work that is no robot's yet. It is given with the release that reaches its first stop."""

    id = Text(validate=ID_LENGTH, **about("Its name."))
    stops = Items(Part(SiteStopSchema), limit=MAX_STOPS, **about("In order. One at least."))
    robots = Items(
        Text(), **about("The ids of those that may take it. Default: all.", required=False)
    )
    priority = Whole(-(2**31), **about("The higher goes first. Default: 0.", required=False))
    types = _names("The types of robot that may take it. Default: all.")
    due = _moment("When it should be finished, in seconds on the clock of `now`.")

    model = SiteOrder


class BatterySchema(Record):
    """With this, Lockstep decides when and where a robot charges."""

    level = Number(0, 1, **about("The share of a full charge that is left.", format="double"))
    runtime = real("Seconds that a full charge lasts.", positive=True, required=True)
    charge_time = real("Seconds from empty to full.", positive=True, required=True)
    reserve = Number(
        0,
        1,
        **about("The share to keep at all times. Default: 0.15.", required=False, format="double"),
    )

    model = Battery


class TraitsSchema(Record):
    """What a robot is, wherever it stands."""

    type = Text(**about("A name, which decides the edges that it may use.", required=False))
    radius = real("Metres by which its centre or its footprint is grown. Default: 0.")
    footprint = Items(
        Part(PointSchema),
        validate=_CORNERS,
        **about("It covers their convex hull. x is forwards. Default: a disc.", required=False),
    )
    speed = real("Metres a second. Default: 1.", positive=True)
    turn_speed = real("Degrees a second, on the spot; 0 if it cannot. Default: at once.")
    acceleration = real("Metres a second, each second. Default: at once.", positive=True)
    battery = Part(BatterySchema, **about("Default: it never charges.", required=False))


class VehicleSchema(TraitsSchema):
    """A robot on a layout. It holds all the floor that it sweeps on its released edges."""

    id = Text(validate=ID_LENGTH, **about("Its name."))
    at = Text(**about("The last node that it reached."))
    came_from = Text(**about("The node before `at`, which tells how it stands.", required=False))
    heading = real(
        "How it stood on `at`, in degrees anticlockwise from +x. Default: unknown.", signed=True
    )
    released = Items(
        Text(),
        limit=dispatches.MAX_RELEASED,
        **about("The nodes after `at` that it may drive to, in order.", required=False),
    )
    stops = Items(Part(SiteStopSchema), limit=MAX_STOPS, **about("In order.", required=False))
    avoid = _names("Zones that it may not enter, but to reach a stop there.")
    permits = _names("The zones that it asks for and has been granted.")
    halted = Flag(**about("It keeps what it holds, and gets no more.", required=False))
    memo = Text(
        **about("Opaque text from the last reply, which carries its route.", required=False)
    )

    model = Vehicle


class ObstacleSchema(Record):
    """A round thing on the floor, such as a vehicle that a person is driving."""

    id = Text(validate=ID_LENGTH, **about("Its name."))
    x = real("Metres.", signed=True, required=True)
    y = real("Metres.", signed=True, required=True)
    radius = real("Metres.", required=True)
    level = Text(**about("That of the nodes round it, if they have one.", required=False))

    model = Obstacle


class ClosedEdgeSchema(Record):
    """One direction of an edge."""

    start = Text(**about("A node's id."))
    end = Text(**about("A node's id."))

    def build(self, columns: dict[str, list[Any]], count: int) -> list[Any]:
        return list(zip(columns["start"], columns["end"], strict=True))


class DispatchRequestSchema(Strict):
    """A site, and its robots as they stand."""

    layout = Part(
        LayoutSchema, **about("The site. It is needed without `layout_hash`.", required=False)
    )
    layout_hash = Text(
        validate=ID_LENGTH,
        **about("In place of `layout`, that of an earlier reply.", required=False),
    )
    robots = Items(Part(VehicleSchema), limit=dispatches.MAX_VEHICLES, **about("All of them."))
    orders = Items(
        Part(SiteOrderSchema), limit=MAX_ORDERS, **about("Those that are open.", required=False)
    )
    closed_nodes = Items(Text(), **about("Nothing new is released onto them.", required=False))
    closed_edges = Items(Part(ClosedEdgeSchema), **about("Nor onto these.", required=False))
    obstacles = Items(
        Part(ObstacleSchema),
        limit=dispatches.MAX_OBSTACLES,
        **about("Nothing new is released that would touch one.", required=False),
    )
    now = _moment("The present, in seconds on any clock of yours. An order's `due` needs it.")
    lookahead = real("Seconds of driving to keep released, where the way is free. Default: 2.")
    time_limit_ms = Whole(1, **about("Default: 100.", required=False))
    seed = Whole(0, **about("For random choices. Default: 0.", required=False))

    def __init__(
        self, find_layout: Callable[[str], Layout | None] = lambda _: None, **options: Any
    ) -> None:
        super().__init__(**options)
        self._find_layout = find_layout

    @post_load
    def _build(self, data: dict[str, Any], **_: Any) -> DispatchCall:
        digest = data.pop("layout_hash", None)
        if "layout" not in data:
            if digest is None:
                raise InvalidField("layout is missing", "/layout")
            if not (layout := self._find_layout(digest)):
                raise UnknownLayout("no layout has this hash: send the layout", "/layout_hash")
            data["layout"] = layout
        return DispatchCall(**data)


class AskSchema(Strict):
    """Open this door or call this lift, then list the zone in the robot's `permits`."""

    zone = fields.String(**about("The zone's id."))
    node = fields.String(**about("The node by which the robot enters it."))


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
    waiting = fields.String(
        **if_it_applies(
            "Why a robot with work has nothing released: `robot`, `permit`, `charger` or `time`."
            " New codes may come."
        )
    )
    asks = fields.List(
        fields.Nested(AskSchema), **if_it_applies("The permits that it holds or will soon need.")
    )
    order = fields.String(**if_it_applies("The order that it heads for, which may still change."))
    done_in = fields.Float(
        **if_it_applies("Seconds until all its stops should be done.", format="double")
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
    layout_hash = fields.String(**about("Send it in place of the layout from now on."))


def order_documents(orders: Sequence[SiteOrder]) -> list[dict[str, Any]]:
    return all_given(orders, stops=lists_given)


def vehicle_documents(robots: Sequence[Vehicle] | Sequence[VehicleType]) -> list[dict[str, Any]]:
    return all_given(robots, stops=lists_given, footprint=lists_given, battery=all_given)


def dispatch_document(dispatch: Dispatch) -> dict[str, Any]:
    """What DispatchSchema should dump."""
    return {
        "robots": vehicle_documents(dispatch.robots),
        "orders": order_documents(dispatch.orders),
        "routes": all_given(dispatch.routes, asks=lists_given),
        "stuck": dispatch.stuck,
        "stuck_orders": dispatch.stuck_orders,
        "layout_hash": dispatch.layout_hash,
    }
