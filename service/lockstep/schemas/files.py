"""Files to convert, and the problems that they hold, as JSON."""

from typing import Any

from marshmallow import fields

from lockstep.formats.document import document_of
from lockstep.schemas.base import Strict, Text, Whole, about
from lockstep.schemas.problem import ProblemSchema


class FilesSchema(Strict):
    """Files, as text."""

    map = Text(**about("A contest input, a Moving AI map, or a MAPF YAML file."))
    scenario = Text(**about("The scenario for a Moving AI map.", required=False))
    agent_count = Whole(
        1, **about("How many agents to take, from the first. Default: all.", required=False)
    )


class _WrittenProblem(fields.Nested):
    def _serialize(self, value: Any, attr: str | None, obj: Any, **_: Any) -> Any:  # type: ignore[override]
        return document_of(value)


class ProblemsSchema(Strict):
    """The problems that files hold."""

    problems = fields.List(_WrittenProblem(ProblemSchema), **about("Each is ready to be solved."))
