"""Routes that do not search."""

from typing import Any

from lockstep.api.checking import check_asked
from lockstep.api.context import current_solver, current_ticket
from lockstep.api.contract import json_operation
from lockstep.api.reading import Blueprint
from lockstep.files.layouts import holds_layout, read_layout
from lockstep.files.problems import read_contents
from lockstep.formats.detect import Files
from lockstep.formats.document import request_document
from lockstep.formats.text import File
from lockstep.model.verdicts import Verdict
from lockstep.schemas.base import given
from lockstep.schemas.dispatch import vehicle_documents
from lockstep.schemas.files import FilesSchema, ProblemsSchema
from lockstep.schemas.layout import drawing_document, grid_layout_document, layout_document, size_of
from lockstep.schemas.plan import PlanSchema, VerdictSchema
from lockstep.schemas.survey import SurveyRequestSchema, SurveySchema
from lockstep.solving.survey import (
    placed,
    ranges_of,
    stations_of,
    warnings_for_layout,
    warnings_for_random_stops,
    warnings_of,
)

_BYTES_PER_CHARACTER = 40  # of a layout's file, as a tree

blueprint = Blueprint(
    "tools", __name__, url_prefix="/v1", description="Read files and check plans."
)


@blueprint.post("/verify")
@blueprint.doc(**json_operation("verify"))
@blueprint.arguments(PlanSchema())
@blueprint.response(200, VerdictSchema, description="The verdict, whether good or bad.")
def verify_plan(plan: dict[str, Any]) -> Verdict | dict[str, Any]:
    """Replay a plan, and name the first rule that it breaks."""
    _, paths, verdict, warnings = check_asked(plan)
    if "plan" not in plan:
        return verdict
    read = [{"id": path.id, "moves": path.moves} for path in paths]
    return vars(verdict) | {"valid": verdict.valid, "paths": read, "warnings": warnings or None}


@blueprint.post("/convert")
@blueprint.doc(**json_operation("convert"))
@blueprint.arguments(FilesSchema())
@blueprint.response(200, ProblemsSchema, description="The problems, in the order of the file.")
def convert_files(sent: dict[str, Any]) -> dict[str, Any]:
    """Turn the field's files into problems, or a site's into a layout."""
    files = Files(
        File(sent["map" if "map" in sent else "image"], sent.get("map_name")),
        File(sent["scenario"]) if "scenario" in sent else None,
        sent.get("agent_count"),
        sent.get("cell_size"),
        fetch_image=lambda _: sent.get("image"),
        reserve=current_ticket().growing,
    )
    limits = current_solver().settings
    if holds_layout(files.map):
        current_ticket().growing(_BYTES_PER_CHARACTER * len(files.map.text))
        reading = read_layout(files, sent.get("fleet"), limits)
        warnings = [*reading.warnings, *warnings_for_layout(reading.layout, reading.vehicles)]
        return {
            "problems": [],
            "layout": layout_document(reading.layout),
            "vehicles": vehicle_documents(reading.vehicles) or None,
            "warnings": warnings or None,
        }
    contents = read_contents(files, limits)
    gives_grid = contents.is_bare_map and sent.get("allow_bare_map")
    if gives_grid or contents.is_picture:
        current_ticket().growing(4 * contents.only_map().walls.size)
        document = grid_layout_document(contents.only_map())
        return {
            "problems": [],
            "grid": document["grid"] if gives_grid else None,
            "layout": document if contents.is_picture else None,
            "warnings": contents.warnings or None,
        }
    requests = contents.requests()
    current_ticket().growing(4 * sum(each.problem.walls.size for each in requests))
    return {
        "problems": list(map(request_document, requests)),
        "warnings": contents.warnings or None,
    }


@blueprint.post("/survey")
@blueprint.doc(**json_operation("survey"))
@blueprint.arguments(SurveyRequestSchema())
@blueprint.response(200, SurveySchema, description="Robots in place, and their stations.")
def survey_site(asked: dict[str, Any]) -> dict[str, Any]:
    """Put robots on a site, and find the stations that they can drive between."""
    layout, vehicles = asked["layout"], asked["vehicles"]
    current_ticket().growing(size_of(layout))
    ranges = ranges_of(layout, vehicles)
    robots = placed(ranges, [vehicle.count for vehicle in vehicles], asked.get("seed", 0))
    stations, lacks = stations_of(ranges)
    return {
        "robots": vehicle_documents(robots),
        "stations": [{"stops": list(map(given, stops))} for stops in stations],
        "warnings": lacks
        + warnings_of(ranges)
        + warnings_for_random_stops(ranges, has_stops=False),
        "drawing": drawing_document(layout) if layout.grid else None,
    }
