"""Reads a map and its agents, each in any format but our own JSON."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple, NoReturn

from lockstep.errors import InputError, InvalidField, InvalidFile, quoted
from lockstep.formats.comma import read_agent_list, read_comma_map
from lockstep.formats.contest import read_contest
from lockstep.formats.course import read_course
from lockstep.formats.kinds import AGENTS_KINDS, MAP_KINDS, MapKind, kind_of_agents, kind_of_map
from lockstep.formats.kiva import read_kiva
from lockstep.formats.mapf_yaml import read_yaml, read_yaml_agents
from lockstep.formats.matrix import read_matrix
from lockstep.formats.movingai import read_movingai
from lockstep.formats.picture import Shading, merged, open_picture, read_picture
from lockstep.formats.placing import Listing, check_enough, place_agents
from lockstep.formats.plans import read_plan
from lockstep.formats.ros import read_ros, warnings_about
from lockstep.formats.scenario import read_scenario
from lockstep.formats.text import File, Lines
from lockstep.model.cells import Mask
from lockstep.model.maps import Map
from lockstep.model.problems import Mode, Problem
from lockstep.settings import Settings

_BARE_MAPS = {
    "movingai": read_movingai,
    "comma": read_comma_map,
    "kiva": read_kiva,
    "matrix": read_matrix,
}


@dataclass(frozen=True)
class Files:
    map: File
    scenario: File | None = None
    agent_count: int | None = None
    cell_size: float | None = None
    fetch_image: Callable[[str], bytes | None] = lambda _: None
    """Gives the picture that a ROS map names."""
    reserve: Callable[[int], object] = lambda _: None
    """Hears how many bytes a picture will take, before it is decoded."""


class Reading(NamedTuple):
    problems: list[Problem]
    map: Map | None = None
    """Unless the file is a contest input. With no problem, it came with no agents."""
    warnings: Sequence[str] = ()
    is_picture: bool = False


def read_files(files: Files, limits: Settings) -> Reading:
    if files.agent_count is not None and files.agent_count < 1:
        raise InvalidField("agent_count must be at least 1", "/agent_count")
    with _blaming("/map"):
        picture = open_picture(files.map.data)
        kind = None if picture else kind_of_map(files.map) or _refuse_map(files.map)
    if files.cell_size is not None and kind not in (None, "ros"):
        raise InvalidFile("a cell size goes only with a ROS map or a picture", "/cell_size")
    if kind == "ghost" or kind == "body":
        return Reading(_read_contest(files, kind, limits))
    listing: Listing | None = None
    warnings: list[str] = []
    with _blaming("/map", "map " if files.scenario else ""):
        if picture:
            floor = Map(read_picture(picture, Shading(), files.reserve, limits))
        elif kind == "ros":
            floor, warnings = _read_ros_map(files, limits)
        else:
            floor, listing = _read_map(files, kind, limits)
    floor = merged(floor, files.cell_size)
    if listing and files.scenario:
        raise InvalidFile("the map's file has agents of its own: give no scenario", "/scenario")
    with _blaming(*(("/scenario", "scenario ") if files.scenario else ("/map",))):
        if files.scenario:
            listing = _read_agents(files.scenario, floor.walls, files, limits)
        if not listing:
            return Reading([], floor, warnings, is_picture=kind in (None, "ros"))
        return Reading([place_agents(floor.walls, listing)], floor, [*warnings, *listing.warnings])


def _read_contest(files: Files, mode: Mode, limits: Settings) -> list[Problem]:
    if files.scenario:
        raise InvalidFile("a contest input is complete: give no scenario with it", "/scenario")
    if files.agent_count:
        detail = "a contest input gives its own counts: ask for no number of agents"
        raise InvalidFile(detail, "/agent_count")
    with _blaming("/map"):
        return read_contest(files.map.text, mode, limits)


def _read_map(files: Files, kind: MapKind | None, limits: Settings) -> tuple[Map, Listing | None]:
    text, listing = files.map.text, None
    if kind == "yaml":
        walls, listing = read_yaml(text, files.agent_count, limits)
    elif kind == "course":
        walls, listing = read_course(Lines(text), files.agent_count, limits)
    else:
        walls = _BARE_MAPS[str(kind)](Lines(text), limits)
    return Map(walls), listing


def _read_ros_map(files: Files, limits: Settings) -> tuple[Map, list[str]]:
    ros = read_ros(files.map.text)
    if (data := files.fetch_image(ros.image)) is None:
        raise InvalidFile(f"the ROS map needs its picture, {quoted(ros.image)}: send it as `image`")
    if not (picture := open_picture(data)):
        raise InvalidFile(f"the image {quoted(ros.image)} is not a PNG, PGM or BMP picture")
    walls = read_picture(picture, ros.shading, files.reserve, limits)
    return Map(walls, ros.resolution, ros.origin), list(warnings_about(ros, picture))


def _read_agents(file: File, walls: Mask, files: Files, limits: Settings) -> Listing:
    wanted = files.agent_count
    match kind_of_agents(file):
        case "scenario":
            return read_scenario(Lines(file.text), walls, files.map.name, wanted, limits)
        case "list":
            return read_agent_list(Lines(file.text), wanted, limits)
        case "yaml":
            return read_yaml_agents(file.text, wanted, limits)
        case "plan":
            entries, axes, _ = read_plan(file, limits)[0].agents_on(walls)
            check_enough(len(entries), wanted, entries[-1].line)
            return Listing(entries[:wanted], axes)
        case None:
            raise InvalidFile(f"{_unread(file)}. For agents, Lockstep reads {AGENTS_KINDS}")


def _refuse_map(file: File) -> NoReturn:
    if kind_of_agents(file) in ("scenario", "list", "plan"):
        raise InvalidFile("this file has agents but no map: give the map first, and this second")
    raise InvalidFile(f"the {_unread(file)}. Lockstep reads {MAP_KINDS}")


def _unread(file: File) -> str:
    is_empty = not Lines(file.text).ahead(1)[0]
    return "file is empty" if is_empty else "file is of a kind that is not read"


@contextmanager
def _blaming(pointer: str, prefix: str = "") -> Iterator[None]:
    try:
        yield
    except InputError as error:
        is_placed = error.detail.startswith(("line ", "file "))
        raise type(error)(prefix * is_placed + error.detail, pointer) from None
