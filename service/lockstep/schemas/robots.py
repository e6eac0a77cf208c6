"""Robots, zones and closures as JSON."""

from typing import Any, get_args

from lockstep.model import robots as limits
from lockstep.model.orders import Order
from lockstep.model.robots import Closure, Drive, Heading, Robot, Stop, Zone
from lockstep.schemas.base import Choice, Items, Part, Record, Text, Whole, about
from lockstep.schemas.cells import ID_LENGTH, CellSchema, cell_list

_HEADINGS, _DRIVES = get_args(Heading), get_args(Drive)


class StopSchema(Record):
    """A stop is served once the pivot is on it, and has then waited its dwell in a row."""

    cell = Part(CellSchema, **about("Where the pivot must be."))
    dwell = Whole(0, **about("Steps to wait there. Default: 0.", required=False))
    order = Text(validate=ID_LENGTH, **about("The order that it came from.", required=False))

    model = Stop

    def build(self, columns: dict[str, list[Any]], count: int) -> list[Any]:
        stops = super().build(columns, count)
        return list(map(Stop.of_order, stops, columns["order"])) if "order" in columns else stops


class OrderSchema(Record):
    """Work that is no robot's yet. It is begun once a robot stands on its first stop."""

    id = Text(validate=ID_LENGTH, **about("Its name."))
    stops = Items(Part(StopSchema), limit=limits.MAX_STOPS, **about("In order. One at least."))
    robots = Items(
        Text(), **about("The ids of those that may take it. Default: all.", required=False)
    )
    priority = Whole(-(2**31), **about("The higher goes first. Default: 0.", required=False))

    model = Order


class RobotSchema(Record):
    """A robot, and its work. Every cell here is that of its pivot."""

    id = Text(validate=ID_LENGTH, **about("Its name. Default: its index, as text.", required=False))
    start = Part(CellSchema, **about("Where it stands at first."))
    shape = Items(
        Text(),
        limit=limits.MAX_SHAPE_SIDE,
        **about(
            "Rows of `x` and `.`, facing up. The pivot is `X`, or else the first `x`."
            " Default: one cell.",
            required=False,
        ),
    )
    heading = Choice(_HEADINGS, **about("Which way it faces. Default: `U`.", required=False))
    drive = Choice(
        _DRIVES,
        **about(
            "`slide` (default): any direction, and never turns. `forward`: ahead only, and turns."
            " `reversing`: ahead or back, and turns. `free`: any direction, and turns. `fixed`:"
            " never moves.",
            required=False,
        ),
    )
    stops = Items(Part(StopSchema), limit=limits.MAX_STOPS, **about("In order.", required=False))
    goal = Part(
        CellSchema,
        **about("Where it must end. With no goal and no zone, anywhere.", required=False),
    )
    goal_zone = Text(**about("The id of a zone, on any cell of which it must end.", required=False))
    goal_heading = Choice(_HEADINGS, **about("Which way it must face at the end.", required=False))
    committed = Text(**about("Moves that it is sure to make first.", required=False))
    memo = Text(
        **about("Opaque text from `/v1/advance`, which helps its next call.", required=False)
    )

    def build(self, columns: dict[str, list[Any]], count: int) -> list[Any]:
        """Each Robot's arguments. Only the list knows the default of its id."""
        robots: list[dict[str, Any]] = [{} for _ in range(count)]
        for name, column in columns.items():
            for robot, value in zip(robots, column, strict=True):
                if value is not None:
                    robot[name] = value
        return robots


class ZoneSchema(Record):
    """Cells, on any of which a robot may end."""

    id = Text(validate=ID_LENGTH, **about("Its name."))
    cells = cell_list("One at least.", required=True)

    model = Zone


class ClosureSchema(Record):
    """A cell that no robot may claim in some steps, which count from 1."""

    cell = Part(CellSchema, **about("The cell."))
    first_step = Whole(1, **about("Default: 1.", required=False))
    last_step = Whole(1, **about("The last step in which it is closed."))

    model = Closure

    def build(self, columns: dict[str, list[Any]], count: int) -> list[Any]:
        firsts = [step or 1 for step in columns.get("first_step", [None] * count)]
        return super().build(columns | {"first_step": firsts}, count)


def robots_of(items: list[dict[str, Any]]) -> list[Robot]:
    return [Robot(item.pop("id", str(index)), **item) for index, item in enumerate(items)]
