"""A solution as JSON."""

from typing import Any, get_args

from marshmallow import fields

from lockstep.errors import OverLimit
from lockstep.model.problems import Mode
from lockstep.model.solutions import Dependency, Path, Solution, Status
from lockstep.schemas.base import Choice, Record, Strict, Text, Whole, Written, about, if_it_applies
from lockstep.schemas.cells import CellSchema

MAX_REPLY_CELLS = 1_000_000
MAX_REPLY_MOVES = 250_000_000


class DependencySchema(Record):
    """What a robot must wait for, however late any of them runs. Moves count from 1, waits too."""

    move = Whole(1, **about("The robot may begin this move of its own only when…"))
    robot = Text(**about("…the robot with this id…"))
    robot_move = Whole(1, **about("…has finished this move."))

    model = Dependency


class AgentPathSchema(Strict):
    """The moves of one agent, or of the body's first cell in reading order."""

    id = fields.String(**about("The agent's id, or `body`."))
    start = fields.Nested(CellSchema, **about("Where the path begins."))
    moves = fields.String(
        **about("One of `U`, `D`, `L`, `R` or `W` (wait) per step; or `C` or `A`, a turn.")
    )
    cells = fields.List(
        fields.Nested(CellSchema),
        **if_it_applies("With `include_cells`: the start, then the cell after each step."),
    )
    arrival = fields.Integer(
        **if_it_applies("But for a body: the step from which it stays on its goal for good.")
    )
    served = fields.List(
        fields.Integer(), **if_it_applies("For a robot: the step in which each stop was done.")
    )
    dependencies = fields.List(
        fields.Nested(DependencySchema),
        **if_it_applies("With `include_dependencies`: what it must wait for."),
    )
    orders = fields.List(
        fields.String(),
        **if_it_applies("When advanced: the ids of the orders that it began, if any."),
    )


class StatsSchema(Strict):
    """What the solve cost. A cached reply repeats the first solve's figures."""

    algorithm = fields.String(**about("The search that gave the answer. New names may come."))
    expanded = fields.Integer(**about("Search states expanded.", format="int64"))
    solve_ms = fields.Float(**about("From validated problem to finished plan.", format="double"))


class SolutionSchema(Strict):
    """The answer, and whether it is proven."""

    mode = Choice(get_args(Mode), **about("The problem's mode."))
    status = Choice(
        get_args(Status),
        **about(
            "`optimal`: proven least cost. `feasible`: a legal plan, not proven best."
            " `unsolvable`: proven to have no plan. `unknown`: a limit came before any plan."
        ),
    )
    steps = fields.Integer(**if_it_applies("The length of the plan, if there is one."))
    objective = fields.String(**if_it_applies("What was minimised."))
    sum_of_costs = fields.Integer(
        **if_it_applies("With a plan, but for a body's: the sum of the arrivals.")
    )
    lower_bound = fields.Integer(
        **if_it_applies("No plan costs less, under the objective. Absent if unsolvable.")
    )
    paths = Written(
        fields.Nested(AgentPathSchema),
        **if_it_applies("The plan, in the order of `agents` or of the alphabet."),
    )
    reason = fields.String(
        **if_it_applies(
            "Why the status is not `optimal`: `time_limit`, `memory_limit`, `within_gap`,"
            " `unreachable` or `blocked`. New codes may come."
        )
    )
    detail = fields.String(**if_it_applies("The reason, as a sentence."))
    map_hash = fields.String(**about("The SHA-256 of the problem's meaning."))
    cached = fields.Boolean(**about("Whether an earlier solve supplied this answer."))
    stats = fields.Nested(StatsSchema, **about("What the solve cost."))


class Reply:
    """Turns solutions into what SolutionSchema dumps, for as long as one reply has room."""

    def __init__(self) -> None:
        self._cells = self._moves = 0

    def add(self, solution: Solution, include_cells: bool) -> dict[str, Any]:
        if solution.paths is None:
            return vars(solution)
        return vars(solution) | {"paths": self.paths(solution.paths, include_cells)}

    def paths(self, paths: tuple[Path, ...], include_cells: bool) -> list[dict[str, Any]]:
        moves = len(paths) * len(paths[0].moves)
        cells = (moves + len(paths)) * include_cells
        if self._cells + cells > MAX_REPLY_CELLS:
            detail = f"{cells:,} cells would take the reply over the limit of {MAX_REPLY_CELLS:,}"
            raise OverLimit(f"{detail}: leave include_cells out", "/include_cells")
        if self._moves + moves > MAX_REPLY_MOVES:
            detail = f"{moves:,} moves would take the reply over the limit of {MAX_REPLY_MOVES:,}"
            raise OverLimit(detail)
        self._cells, self._moves = self._cells + cells, self._moves + moves
        return [_written(path, include_cells) for path in paths]


def _written(path: Path, include_cells: bool) -> dict[str, Any]:
    start = {"row": path.start.row, "col": path.start.col}
    written: dict[str, Any] = {"id": path.id, "start": start, "moves": path.moves}
    if path.arrival is not None:
        written["arrival"] = path.arrival
    if path.served is not None:
        written["served"] = path.served
    if path.dependencies is not None:
        written["dependencies"] = [each._asdict() for each in path.dependencies]
    if path.orders:
        written["orders"] = path.orders
    if include_cells:
        written["cells"] = [{"row": row, "col": col} for row, col in path.cells]
    return written
