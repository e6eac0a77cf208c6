"""A problem as JSON."""

from contextvars import ContextVar
from dataclasses import fields
from typing import Any, get_args

from marshmallow import post_load

from lockstep.errors import InputError
from lockstep.formats.grid import read_body_grid, read_fleet_grid, read_ghost_grid
from lockstep.model.fleet_checks import OnFault
from lockstep.model.problems import Agent, Mode, Problem
from lockstep.model.requests import Algorithm, Objective, Request
from lockstep.model.robots import MAX_CLOSURES, MAX_ZONES
from lockstep.schemas.base import (
    Choice,
    Flag,
    Items,
    Number,
    Part,
    Record,
    Strict,
    Text,
    Whole,
    about,
    active_limits,
)
from lockstep.schemas.cells import ID_LENGTH, CellSchema, cell_list
from lockstep.schemas.robots import ClosureSchema, RobotSchema, ZoneSchema, robots_of

on_robot_fault: ContextVar[OnFault] = ContextVar("on_fault", default="refuse")
_FIELDS_OF_MODE = {"agents": "ghost", "body": "body", "targets": "body"} | dict.fromkeys(
    ["robots", "zones", "closures", "following"], "fleet"
)
_OPTIONS = {field.name for field in fields(Request)}


class AgentSchema(Record):
    """An agent, and where it must go."""

    id = Text(validate=ID_LENGTH, **about("Its name. Default: its index, as text.", required=False))
    start = Part(CellSchema, **about("Where it stands at first."))
    goal = Part(CellSchema, **about("Where it must stand at the end."))

    model = Agent


class ProblemSchema(Strict):
    """A map, what must move on it, and how to search."""

    mode = Choice(
        get_args(Mode),
        **about(
            "`ghost`: agents move at once. `body`: one rigid body slides."
            " `fleet`: robots of any shape serve stops."
        ),
    )
    grid = Items(
        Text(),
        limit="max_cells",
        **about(
            "Rows of equal length. `#` or `@` is a wall; `.` or a space is floor. Ghost mode:"
            " `a`-`z` are starts and `A`-`Z` their goals. Body mode, in either case: `O` is an"
            " obstacle, `D` the body and `Q` a target."
            " Fleet mode: `^`, `v`, `<` and `>` are one-way floor."
        ),
    )
    agents = Items(
        Part(AgentSchema),
        limit="max_agents",
        **about("Ghost mode: the agents, instead of letters.", required=False),
    )
    body = cell_list("Body mode: the body's cells, instead of `D`.")
    targets = cell_list("Body mode: the targets, instead of `Q`.")
    algorithm = Choice(
        get_args(Algorithm),
        **about("Default: `auto`, the fastest. `bidirectional` is for ghost mode.", required=False),
    )
    time_limit_ms = Whole(
        1, **about("Default: 10,000, or the server's cap if that is lower.", required=False)
    )
    include_cells = Flag(**about("Adds `cells` to each path. Default: false.", required=False))
    objective = Choice(
        get_args(Objective),
        **about(
            "What to minimise: `makespan`, the steps (ghost's default), or `sum_of_costs`, the sum"
            " of arrivals (fleet's). Not for body mode.",
            required=False,
        ),
    )
    max_gap = Number(
        **about(
            "Stop once the cost is at most (1 + this) × the bound. Default: 0.",
            required=False,
            format="double",
        )
    )
    seed = Whole(0, **about("For random choices. Default: 0.", required=False))
    robots = Items(
        Part(RobotSchema),
        limit="max_agents",
        **about("Fleet mode: the robots.", required=False),
    )
    zones = Items(
        Part(ZoneSchema),
        limit=MAX_ZONES,
        **about("Fleet mode: sets of cells to end on.", required=False),
    )
    closures = Items(
        Part(ClosureSchema),
        limit=MAX_CLOSURES,
        **about("Fleet mode: cells that are closed for a time.", required=False),
    )
    following = Flag(
        **about(
            "Fleet mode: if false, no two robots claim one cell in one step. Default: true.",
            required=False,
        )
    )
    include_dependencies = Flag(
        **about(
            "Adds `dependencies` to each path. Needs `following: false`. Default: false.",
            required=False,
        )
    )
    include_progress_moves = Flag(
        **about("In a stream, adds each better plan's `moves`. Default: false.", required=False)
    )

    def _deserialize(self, data: Any, **options: Any) -> Any:
        grid = data.get("grid") if isinstance(data, dict) else None
        if isinstance(grid, list) and grid and isinstance(grid[0], str):
            active_limits.get().check_map_size(len(grid), len(grid[0]))  # before any row is read
        return super()._deserialize(data, **options)

    @post_load
    def _build(self, data: dict[str, Any], **_: Any) -> Request:
        active_limits.get().time_limit(data.get("time_limit_ms"))
        return Request(_problem_of(data), **{name: data[name] for name in _OPTIONS & data.keys()})


def _problem_of(data: dict[str, Any]) -> Problem:
    for name, owner in _FIELDS_OF_MODE.items():
        if name in data and owner != data["mode"]:
            raise InputError(f"{name} is for {owner} mode, not {data['mode']} mode", f"/{name}")
    mode: Mode = data["mode"]
    grid, limits = data["grid"], active_limits.get()
    match mode:
        case "ghost":
            return read_ghost_grid(
                grid, _named(data["agents"]) if "agents" in data else None, limits
            )
        case "body":
            return read_body_grid(grid, data.get("body"), data.get("targets"), limits)
        case "fleet":
            rules = data.get("zones", ()), data.get("closures", ()), data.get("following", True)
            return read_fleet_grid(
                grid, robots_of(data.get("robots", [])), *rules, limits, on_robot_fault.get()
            )


def _named(agents: list[Agent]) -> list[Agent]:
    return [
        agent if agent.id else Agent(str(index), agent.start, agent.goal)
        for index, agent in enumerate(agents)
    ]
