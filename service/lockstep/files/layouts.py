"""Layouts from files: a site's own, our JSON, or any map, as a grid."""

import re
from typing import Any

from lockstep.errors import InputError, InvalidFile
from lockstep.files.problems import read_contents
from lockstep.formats.detect import Files
from lockstep.formats.kinds import is_json_object
from lockstep.formats.layouts import LayoutReading, is_layout_file, read_layout_file
from lockstep.formats.strict_json import read_json_file
from lockstep.formats.text import File
from lockstep.schemas.base import load
from lockstep.schemas.layout import LayoutSchema, grid_layout_document, layout_document
from lockstep.settings import Settings

_OUR_KEY = re.compile(r'"(layout|nodes)"\s{0,99}:')


def holds_layout(file: File) -> bool:
    return is_layout_file(file) or _is_ours(file)


def _is_ours(file: File) -> bool:
    return is_json_object(file) and bool(_OUR_KEY.search(file.text)) and not is_layout_file(file)


def read_site_document(file: File, limits: Settings) -> dict[str, Any]:
    """Our JSON, with `layout` and whatever stands beside that. Empty for any other file."""
    if not _is_ours(file):
        return {}
    document = read_json_file(file, limits)
    return document if "layout" in document else {"layout": document}


def read_layout(files: Files, fleet: str | None, limits: Settings) -> LayoutReading:
    if not holds_layout(files.map):
        contents = read_contents(files, limits)
        document = grid_layout_document(contents.only_map())
        return LayoutReading(load(LayoutSchema(), document, limits), contents.warnings)
    if files.scenario or files.agent_count or files.cell_size:
        raise InvalidFile("give no scenario, agent count or cell size with a layout", "/map")
    try:
        if ours := read_site_document(files.map, limits):
            return LayoutReading(load(LayoutSchema(), ours["layout"], limits))
        reading = read_layout_file(files.map, fleet, limits)
        load(LayoutSchema(), layout_document(reading.layout), limits)  # which checks each value
        return reading
    except InputError as error:
        raise error.in_file("/fleet" if error.faults[0].pointer == "/fleet" else "/map") from None
