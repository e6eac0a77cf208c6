"""The route that draws."""

from typing import Any

from flask import Response

from lockstep.api.checking import check_asked
from lockstep.api.context import current_solver, current_ticket
from lockstep.api.contract import json_operation
from lockstep.api.reading import Blueprint
from lockstep.formats.svg import draw_plan, draw_solution, memory_to_draw
from lockstep.schemas.plan import PictureSchema

_SVG = "image/svg+xml"

blueprint = Blueprint("pictures", __name__, url_prefix="/v1", description="Watch a plan.")


@blueprint.post("/render")
@blueprint.doc(**json_operation("render"))
@blueprint.arguments(PictureSchema())
@blueprint.response(
    200,
    {"type": "string", "format": "binary"},
    content_type=_SVG,
    description="An SVG with no script.",
)
def render_plan(asked: dict[str, Any]) -> Response:
    """Animate the given plan, with any violation marked; or else the solved problem."""
    problem, ticket = asked["problem"].problem, current_ticket()
    ticket.growing(memory_to_draw(problem))
    if "paths" in asked or "plan" in asked:
        checked = check_asked(asked)
        picture = draw_plan(checked.problem, checked.paths, checked.verdict)
    else:
        picture = draw_solution(problem, current_solver().solve(asked["problem"], ticket))
    return Response(
        picture, mimetype=_SVG, headers={"Content-Security-Policy": "default-src 'none'"}
    )
