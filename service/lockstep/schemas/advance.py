"""A call to advance a fleet, and its reply, as JSON."""

from typing import Any, get_args

from marshmallow import fields, post_load

from lockstep.formats.document import closure_document, order_document, robot_document
from lockstep.model.advances import MAX_STEPS, Advance, Call
from lockstep.model.fleet_checks import OnFault
from lockstep.model.orders import MAX_ORDERS
from lockstep.schemas.base import Choice, Items, Part, Strict, Whole, Written, about, if_it_applies
from lockstep.schemas.problem import ProblemSchema, on_robot_fault
from lockstep.schemas.robots import ClosureSchema, OrderSchema, RobotSchema
from lockstep.schemas.solution import AgentPathSchema, Reply


class AdvanceRequestSchema(Strict):
    """A fleet, and how far to move it on."""

    problem = Part(
        ProblemSchema, **about("A fleet problem. Its `time_limit_ms` defaults to 1,000.")
    )
    steps = Whole(1, MAX_STEPS, **about("How many moves each robot gets."))
    on_fault = Choice(
        get_args(OnFault),
        **about(
            "`refuse` (default): any fault is a 422. `isolate`: a fault of one robot's own puts it"
            " in `stuck`, and the rest go on.",
            required=False,
        ),
    )

    orders = Items(
        Part(OrderSchema), limit=MAX_ORDERS, **about("Work that is no robot's yet.", required=False)
    )

    def _deserialize(self, data: Any, **options: Any) -> Any:
        isolates = isinstance(data, dict) and data.get("on_fault") == "isolate"
        token = on_robot_fault.set("isolate" if isolates else "refuse")
        try:
            return super()._deserialize(data, **options)
        finally:
            on_robot_fault.reset(token)

    @post_load
    def _build(self, data: dict[str, Any], **_: Any) -> Call:
        return Call(data.pop("problem"), **data)


class StuckSchema(Strict):
    """A robot that cannot reach its next stop or goal. The others go on."""

    id = fields.String(**about("The robot's id."))
    reason = fields.String(
        **about(
            "`fixed`, `halted`, `unreachable`, `blocked`, `obstructed`, `flat` or `invalid`."
            " New codes may come."
        )
    )
    detail = fields.String(**about("The reason, as a sentence."))
    by = fields.List(
        fields.String(),
        **if_it_applies("If `blocked` or `obstructed`: the robots or obstacles in its way."),
    )


class StuckOrderSchema(Strict):
    """An order that no robot can do. It stays open."""

    id = fields.String(**about("The order's id."))
    reason = fields.String(**about("`no_robot`, `unreachable` or `invalid`. New codes may come."))
    detail = fields.String(**about("The reason, as a sentence."))


class AdvanceSchema(Strict):
    """The next moves, and the fleet as they leave it."""

    paths = Written(
        fields.Nested(AgentPathSchema), **about("One per robot, each of `steps` moves.")
    )
    robots = Written(fields.Nested(RobotSchema), **about("Add new stops, and send them back."))
    closures = Written(
        fields.Nested(ClosureSchema), **about("Those that are left, with their steps moved.")
    )
    stuck = fields.List(fields.Nested(StuckSchema), **about("The robots that cannot get on."))
    orders = Written(
        fields.Nested(OrderSchema),
        **if_it_applies("Those still open. Add new ones, and send them back."),
    )
    stuck_orders = fields.List(
        fields.Nested(StuckOrderSchema), **if_it_applies("Those of them that no robot can do.")
    )


def advance_document(advance: Advance, call: Call) -> dict[str, Any]:
    """What AdvanceSchema should dump."""
    return {
        "paths": Reply().paths(advance.paths, call.request.include_cells),
        "robots": list(map(robot_document, advance.robots)),
        "closures": list(map(closure_document, advance.closures)),
        "stuck": advance.stuck,
        "orders": None if call.orders is None else list(map(order_document, advance.orders)),
        "stuck_orders": None if call.orders is None else advance.stuck_orders,
    }
