"""A plan to check, and the verdict, as JSON."""

from typing import Any

from marshmallow import ValidationError, fields, post_load

from lockstep.errors import InputError, InvalidField
from lockstep.model.ids import name_of
from lockstep.model.moves import LETTERS
from lockstep.model.solutions import Path
from lockstep.model.verdicts import GivenPath
from lockstep.schemas.base import Items, Part, Strict, Text, Whole, Written, about, if_it_applies
from lockstep.schemas.cells import CellSchema
from lockstep.schemas.problem import ProblemSchema
from lockstep.schemas.solution import DependencySchema, SolutionSchema


class GivenPathSchema(Strict):
    """The moves of one agent, or of the body. A path from a solution fits as it is."""

    id = Text(**about("The agent's id, or `body`."))
    moves = Text(**about("A move per step, as in a solution. It waits after the last."))
    start = Part(CellSchema, **about("If given, it must be the mover's start.", required=False))
    cells = Items(
        Part(CellSchema),
        **about("If given, they must be where the moves lead.", required=False),
    )
    arrival = Whole(0, **about("Ignored.", required=False))
    served = Items(Whole(0), **about("Ignored.", required=False))
    orders = Items(Text(), **about("Ignored.", required=False))
    dependencies = Items(Part(DependencySchema), **about("Ignored.", required=False))

    @post_load
    def _build(self, data: dict[str, Any], **_: Any) -> GivenPath:
        name, moves, cells = data["id"], data["moves"], data.get("cells")
        start = data.get("start") or (cells[0] if cells else None)
        checkable = cells is not None and set(moves) <= set(
            LETTERS
        )  # other moves are refused later
        if checkable and not (start and _follow(cells, Path(name, start, moves))):
            raise InputError(f"the cells of {name_of(name)} do not match its moves", "/cells")
        return GivenPath(name, moves, start)


def _follow(cells: Any, path: Path) -> bool:
    return len(cells) == len(path.moves) + 1 and cells == path.cells


def given_paths(description: str) -> Items:
    return Items(Part(GivenPathSchema), limit="max_agents", **about(description, required=False))


def _plan_text() -> Text:
    kinds = "arrows, a schedule, PlanViz, a viewer plan or a solution"
    return Text(**about(f"Instead of `paths`, the text of a file: {kinds}.", required=False))


class _Solved(Part):
    """A solution, read for its paths. The SDKs give those a class that does not fit `paths`."""

    _paths = Strict.from_dict({"paths": given_paths("")})()

    def __init__(self) -> None:
        description = "Instead of `paths`, a solution as it came. Only its `paths` count."
        super().__init__(SolutionSchema, **about(description, required=False))

    def _deserialize(self, value: Any, attr: str | None, *args: Any, **options: Any) -> Any:
        if not isinstance(value, dict):
            raise ValidationError("must be an object")
        super()._deserialize(value | {"paths": None}, attr, *args, **options)
        try:
            read = self._paths.load({"paths": value.get("paths")})
        except InputError as error:
            raise error.within(f"/{attr}") from None
        if "paths" not in read:
            raise InputError("this solution has no plan", f"/{attr}/paths")
        return read["paths"]


def _one_plan(data: dict[str, Any]) -> dict[str, Any]:
    """With a solution's paths as `paths`."""
    given = [name for name in ("paths", "solution", "plan") if name in data]
    if len(given) > 1:
        raise InputError(f"give {given[0]} or {given[1]}, not both", f"/{given[1]}")
    if "solution" in data:
        data["paths"] = data.pop("solution")
    return data


class PlanSchema(Strict):
    """A problem, and paths that claim to solve it."""

    problem = Part(ProblemSchema, **about("The problem. Its options for the search are ignored."))
    paths = given_paths("One per agent, in any order and of any lengths.")
    plan = _plan_text()
    solution = _Solved()

    @post_load
    def _build(self, data: dict[str, Any], **_: Any) -> dict[str, Any]:
        if not data.keys() - {"problem"}:
            raise InvalidField("paths is missing", "/paths")
        return _one_plan(data)


class PictureSchema(Strict):
    """What to draw."""

    problem = Part(ProblemSchema, **about("The problem."))
    paths = given_paths("One per agent. Default: the problem's solution.")
    plan = _plan_text()
    solution = _Solved()

    @post_load
    def _build(self, data: dict[str, Any], **_: Any) -> dict[str, Any]:
        return _one_plan(data)


class ViolationSchema(Strict):
    """The first rule that a plan breaks."""

    kind = fields.String(
        **about(
            "`off_map`, `wall`, `collision`, `swap`, `jump` or `goal_missed`; for robots also"
            " `drive`, `arrow`, `committed`, `too_close`, `closure` or `stop_missed`."
            " New kinds may come."
        )
    )
    step = fields.Integer(**about("Counted from 1. A missed goal is reported at the last step."))
    agents = fields.List(fields.String(), **about("The ids of those who break the rule."))
    cell = fields.Nested(CellSchema, **about("Where. For `off_map`, the last cell on the map."))
    detail = fields.String(**about("The same, as a sentence."))


class VerdictSchema(Strict):
    """Whether a plan keeps the rules and reaches its goals."""

    valid = fields.Boolean(**about("True if no rule is broken."))
    steps = fields.Integer(**about("The length of the longest path."))
    sum_of_costs = fields.Integer(
        **if_it_applies("Of a valid plan, but for a body's: the sum of the arrivals.")
    )
    last_arrival = fields.Integer(**if_it_applies("With `sum_of_costs`: the latest arrival."))
    paths = Written(
        fields.Nested(GivenPathSchema),
        **if_it_applies("With `plan`: the paths that it holds. An agent that jumps waits instead."),
    )
    warnings = Written(fields.String(), **if_it_applies("With `plan`: what looks amiss in it."))
    violation = fields.Nested(ViolationSchema, **if_it_applies("The first rule that is broken."))
