"""A site to simulate, and a scenario for it, from their files."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from lockstep.errors import InputError
from lockstep.files.layouts import read_layout, read_site_document
from lockstep.formats.detect import Files
from lockstep.formats.strict_json import read_json_file
from lockstep.formats.text import File
from lockstep.model.dispatches import DispatchCall, SiteStop, Vehicle
from lockstep.model.layouts import Layout
from lockstep.model.scenarios import Scenario, VehicleType, type_of
from lockstep.schemas.base import load
from lockstep.schemas.scenario import ScenarioSchema
from lockstep.schemas.site import SiteSchema
from lockstep.settings import Settings


class SiteFile(NamedTuple):
    layout: Layout
    warnings: Sequence[str]
    robots: Sequence[Vehicle]
    vehicles: Sequence[VehicleType]
    """The types of those robots, or else any that the file describes."""
    sources: Sequence[Sequence[SiteStop]]
    """If the file has work, a job is one stop from each."""


def read_site(files: Files, fleet: str | None, limits: Settings) -> SiteFile:
    reading = read_layout(files, fleet, limits)
    document = read_site_document(files.map, limits) | {"layout": reading.layout}
    given = load(SiteSchema(), document, limits)
    robots = DispatchCall(reading.layout, given.get("robots", ())).robots
    firsts = {robot.type: robot for robot in reversed(robots)}
    counts = Counter(robot.type for robot in robots)
    own = [type_of(firsts[name])._replace(count=count) for name, count in counts.items()]
    return SiteFile(
        layout=reading.layout,
        warnings=reading.warnings,
        robots=robots,
        vehicles=own or given.get("vehicles") or reading.vehicles,
        sources=given.get("orders") or ([given["places"]] if given.get("places") else []),
    )


def read_scenario(file: File, limits: Settings) -> Scenario:
    try:
        scenario: Scenario = load(ScenarioSchema(), read_json_file(file, limits), limits)
    except InputError as error:
        raise error.in_file("/scenario") from None
    return scenario
