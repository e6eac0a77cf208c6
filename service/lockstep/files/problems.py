"""Requests from files."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from lockstep.errors import InputError, InvalidFile
from lockstep.formats.detect import Files, read_files
from lockstep.formats.kinds import MAP_KINDS, is_our_json
from lockstep.formats.layouts import is_layout_file
from lockstep.formats.strict_json import read_json_file
from lockstep.model.maps import Map
from lockstep.model.requests import Request
from lockstep.schemas.base import load
from lockstep.schemas.batch import BatchSchema
from lockstep.schemas.problem import ProblemSchema
from lockstep.settings import Settings


class Contents(NamedTuple):
    found: list[Request]
    map: Map | None = None
    warnings: Sequence[str] = ()
    is_picture: bool = False
    """Whether it is a picture or a ROS map, with no agents."""

    @property
    def is_bare_map(self) -> bool:
        return not self.found and self.map is not None

    def requests(self) -> list[Request]:
        if self.is_bare_map:
            raise InvalidFile("the map has no agents: give its scenario too", "/scenario")
        return self.found

    def only_map(self) -> Map:
        if self.map is None and len(self.found) != 1:
            raise InvalidFile(f"the file holds {len(self.found):,} maps, not one", "/map")
        return self.map or Map(self.found[0].problem.walls)


def read_contents(files: Files, limits: Settings) -> Contents:
    if is_layout_file(files.map):
        raise InvalidFile("this is a site's layout, which is for dispatch and has no grid", "/map")
    if not is_our_json(files.map):
        problems, floor, warnings, is_picture = read_files(files, limits)
        return Contents(list(map(Request, problems)), floor, warnings, is_picture)
    if files.scenario or files.agent_count or files.cell_size:
        detail = "a JSON problem is complete: give no scenario, agent count or cell size with it"
        raise InvalidFile(detail, "/agent_count" if files.agent_count else "/map")
    try:
        return Contents(_requests_in(read_json_file(files.map, limits), limits))
    except InputError as error:
        raise error.in_file("/map") from None


def _requests_in(document: dict[str, Any], limits: Settings) -> list[Request]:
    if "problems" not in document:
        if "status" in document:
            raise InvalidFile("this is a solution, which has no map: give its problem")
        if (
            not {"mode", "problem"} & document.keys()
            and document.keys() - ProblemSchema().fields.keys()
        ):
            raise InvalidFile(f"the file is of a kind that is not read. Lockstep reads {MAP_KINDS}")
        return [load(ProblemSchema(), document, limits)]
    requests = load(BatchSchema(), document, limits)
    for number, each in enumerate(requests, 1):
        if isinstance(each, InputError):
            raise type(each)(f"in case {number}, {each.detail}")
    return requests
