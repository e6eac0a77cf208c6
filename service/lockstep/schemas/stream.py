"""The lines of a stream, as JSON."""

from marshmallow import fields

from lockstep.schemas.base import Strict, about, if_it_applies
from lockstep.schemas.error import ErrorReportSchema
from lockstep.schemas.solution import SolutionSchema


class ProgressSchema(Strict):
    """How far a solve has come."""

    elapsed_ms = fields.Float(**about("Since the search began.", format="double"))
    lower_bound = fields.Integer(**about("No plan costs less, under the objective."))
    cost = fields.Integer(**if_it_applies("That of the best plan so far, if there is one."))
    moves = fields.List(
        fields.String(),
        **if_it_applies("With `include_progress_moves`: each agent's, when the cost has fallen."),
    )


class StreamLineSchema(Strict):
    """One line of a stream. It has one of these fields, and the last line has no `progress`."""

    progress = fields.Nested(ProgressSchema, **if_it_applies("The bound or the cost has improved."))
    solution = fields.Nested(SolutionSchema, **if_it_applies("The answer."))
    error = fields.Nested(ErrorReportSchema, **if_it_applies("Why there is no answer."))
