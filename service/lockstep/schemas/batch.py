"""A batch and its results as JSON."""

from collections.abc import Iterable
from typing import Any

from marshmallow import fields, post_load

from lockstep.errors import InputError
from lockstep.model.requests import Request
from lockstep.model.solutions import Solution
from lockstep.schemas.base import Items, Part, Strict, about, active_limits, if_it_applies, load
from lockstep.schemas.error import ErrorReportSchema, report_of
from lockstep.schemas.problem import ProblemSchema
from lockstep.schemas.solution import Reply, SolutionSchema

_PROBLEM = ProblemSchema()


class _FailsAlone(Part):
    """A problem whose error takes its place."""

    def read_column(self, documents: list[Any]) -> list[Any]:
        return list(map(_read_alone, documents))


def _read_alone(document: Any) -> Request | InputError:
    try:
        return load(_PROBLEM, document, active_limits.get())
    except InputError as error:
        return error


class BatchSchema(Strict):
    """Problems that share one request's time."""

    problems = Items(
        _FailsAlone(ProblemSchema),
        limit="max_batch",
        **about("The problems. One that is wrong gets an error in its place."),
    )

    @post_load
    def _build(self, data: dict[str, Any], **_: Any) -> list[Request | InputError]:
        return data["problems"]


class BatchResultSchema(Strict):
    """Either a solution or an error."""

    solution = fields.Nested(SolutionSchema, **if_it_applies("The answer to this problem."))
    error = fields.Nested(ErrorReportSchema, **if_it_applies("Why this problem was refused."))


class BatchResultsSchema(Strict):
    """The results of a batch."""

    results = fields.List(fields.Nested(BatchResultSchema), **about("One per problem, in order."))


def results_of(asked: list[Request | InputError], solutions: Iterable[Solution]) -> dict[str, Any]:
    """What BatchResultsSchema should dump. `solutions` has one for each Request of `asked`."""
    reply, answers, results = Reply(), iter(solutions), []
    for index, each in enumerate(asked):
        try:
            if isinstance(each, InputError):
                raise each
            results.append({"solution": reply.add(next(answers), each.include_cells)})
        except InputError as error:
            results.append({"error": report_of(error.within(f"/problems/{index}"))})
    return {"results": results}
