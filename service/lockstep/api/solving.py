"""Routes that search."""

from typing import Any

from flask import Response

from lockstep.api.context import current_shelf, current_solver, current_ticket
from lockstep.api.contract import json_operation, operation
from lockstep.api.reading import Blueprint, read_body
from lockstep.errors import InputError
from lockstep.formats.contest import HEADERS
from lockstep.formats.text import decode
from lockstep.model.advances import Call
from lockstep.model.dispatches import DispatchCall
from lockstep.model.problems import Mode
from lockstep.model.requests import Request
from lockstep.schemas.advance import AdvanceRequestSchema, AdvanceSchema, advance_document
from lockstep.schemas.batch import BatchResultsSchema, BatchSchema, results_of
from lockstep.schemas.dispatch import DispatchRequestSchema, DispatchSchema, dispatch_document
from lockstep.schemas.problem import ProblemSchema
from lockstep.schemas.solution import Reply, SolutionSchema
from lockstep.solving.advancing import advance
from lockstep.solving.batch import solve_batch
from lockstep.solving.dispatching import dispatch
from lockstep.solving.judge import judge

blueprint = Blueprint("solving", __name__, url_prefix="/v1", description="Find the fewest steps.")

_TEXT = {"type": "string"}
_CONTEST_INPUT = {
    "parameters": [
        {
            "name": "mode",
            "in": "path",
            "description": "`ghost` for UVa 1601, or `body` for HDU 2531.",
            "schema": {"type": "string", "enum": list(HEADERS)},
            "example": "ghost",
        }
    ],
    "requestBody": {
        "description": "The contest's input. Any content type will do.",
        "required": True,
        "content": {"text/plain": {"schema": _TEXT}},
    },
}


@blueprint.post("/solve")
@blueprint.doc(**json_operation("solve"))
@blueprint.arguments(ProblemSchema())
@blueprint.response(200, SolutionSchema, description="The answer, whatever its status.")
def solve_problem(asked: Request) -> dict[str, Any]:
    """Find the fewest steps for one map."""
    return Reply().add(current_solver().solve(asked, current_ticket()), asked.include_cells)


@blueprint.post("/batch")
@blueprint.doc(**json_operation("solveBatch"))
@blueprint.arguments(BatchSchema())
@blueprint.response(200, BatchResultsSchema, description="A result per problem, in order.")
def solve_problems(asked: list[Request | InputError]) -> dict[str, Any]:
    """Solve many maps, which share the request's time. A bad problem fails alone."""
    requests = [each for each in asked if isinstance(each, Request)]
    return results_of(asked, solve_batch(requests, current_solver(), current_ticket()))


@blueprint.post("/advance")
@blueprint.doc(**json_operation("advance"))
@blueprint.arguments(AdvanceRequestSchema())
@blueprint.response(200, AdvanceSchema, description="Legal moves, however short the time was.")
def advance_fleet(call: Call) -> dict[str, Any]:
    """Give a fleet its next moves, so as to serve the most stops in the long run."""
    moved = advance(call, current_solver().settings, current_ticket())
    return advance_document(moved, call)


@blueprint.post("/dispatch")
@blueprint.doc(**json_operation("dispatch", 409))
@blueprint.arguments(DispatchRequestSchema(lambda digest: current_shelf().find(digest)))
@blueprint.response(200, DispatchSchema, description="Safe releases, however short the time was.")
def dispatch_robots(call: DispatchCall) -> dict[str, Any]:
    """Say how far each real robot may safely drive now."""
    current_shelf().keep(call.layout)
    return dispatch_document(dispatch(call, current_solver().settings, current_ticket()))


@blueprint.post("/judge/<any(ghost, body):mode>")
@blueprint.doc(**operation("judge", 400, 401, 404, 413, 415, 422, 500, 503), **_CONTEST_INPUT)
@blueprint.response(200, _TEXT, content_type="text/plain", description="One answer a line.")
def judge_contest(mode: Mode) -> Response:
    """Answer a contest input, one line per case."""
    answers = judge(decode(read_body()), mode, current_solver(), current_ticket())
    return Response("".join(answers), mimetype="text/plain")
