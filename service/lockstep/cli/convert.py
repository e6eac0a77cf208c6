"""The command that turns the field's files into ours."""

from typing import Any, BinaryIO

import click
import orjson

from lockstep.cli import options
from lockstep.cli.inputs import warn
from lockstep.errors import InvalidFile
from lockstep.files.disk import file_of, files_of
from lockstep.files.layouts import holds_layout, read_layout
from lockstep.files.problems import read_contents
from lockstep.formats.detect import Files
from lockstep.formats.document import request_document
from lockstep.formats.layouts.lif import lif_document, lost_in_lif
from lockstep.schemas.dispatch import vehicle_documents
from lockstep.schemas.layout import grid_layout_document, layout_document
from lockstep.settings import Settings


@click.command()
@click.argument("file", type=options.FILE)
@click.argument("scenario", type=options.FILE, required=False)
@options.agents
@options.cell_size
@options.fleet
@click.option(
    "--format",
    "style",
    type=click.Choice(["json", "lif"]),
    default="json",
    help="With lif, print a layout in the VDMA's Layout Interchange Format.",
)
def convert(
    file: BinaryIO,
    scenario: BinaryIO | None,
    agents: int | None,
    cell_size: float | None,
    fleet: str | None,
    style: str,
) -> None:
    """Print the problems in FILE as JSON, ready for /v1/batch; or its layout, or its grid alone.

    \b
    Examples:
      lockstep convert den312d.map den312d.scen --agents 100 > problems.json
      lockstep convert office.yaml --cell-size 0.5
      lockstep convert clinic.building.yaml --fleet 0 --format lif
    """
    limits = Settings.for_own_work()
    texts = file_of(file, limits), file_of(scenario, limits) if scenario else None
    files = files_of(*texts, agents, cell_size)
    if style == "json" and not holds_layout(files.map):
        click.echo(orjson.dumps(_problems_in(files, limits)))
        return
    from lockstep.solving.survey import warnings_for_layout

    reading = read_layout(files, fleet, limits)
    layout = reading.layout
    warn([*reading.warnings, *warnings_for_layout(layout, reading.vehicles)])
    if style == "json":
        document: dict[str, Any] = {"problems": [], "layout": layout_document(layout)}
        if reading.vehicles:
            document["vehicles"] = vehicle_documents(reading.vehicles)
        click.echo(orjson.dumps(document))
    else:
        warn(list(lost_in_lif(layout)))
        document = lif_document(layout, fleet)
        click.echo(orjson.dumps(document, option=orjson.OPT_INDENT_2))


def _problems_in(files: Files, limits: Settings) -> dict[str, Any]:
    contents = read_contents(files, limits)
    warn(contents.warnings)
    if contents.is_bare_map and not files.agent_count:
        layout = grid_layout_document(contents.only_map())
        document = {"problems": [], "grid": layout["grid"]}
        return document | {"layout": layout} if contents.is_picture else document
    if not contents.requests():
        raise InvalidFile("the file holds no problem")
    return {"problems": list(map(request_document, contents.found))}
