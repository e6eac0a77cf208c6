"""Files to convert, and the problems that they hold, as JSON."""

from marshmallow import fields

from lockstep.schemas.base import Strict, Text, Whole, Written, about
from lockstep.schemas.problem import ProblemSchema


class FilesSchema(Strict):
    """Files, as text."""

    map = Text(**about("A contest input, a Moving AI map, or a MAPF YAML file."))
    scenario = Text(**about("The scenario for a Moving AI map.", required=False))
    agent_count = Whole(
        1, **about("How many agents to take, from the first. Default: all.", required=False)
    )


class ProblemsSchema(Strict):
    """The problems that files hold."""

    problems = Written(fields.Nested(ProblemSchema), **about("Each is ready to be solved."))
