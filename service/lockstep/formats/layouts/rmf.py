"""Open-RMF: the traffic editor's `.building.yaml`, and the nav graphs that are made from one.

A vertex with no name is called by its level and its number there, as `L1-39`.
"""

import cmath
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

from lockstep.formats.layouts.draft import DECIMALS, Draft, Place, speed_in, way_of
from lockstep.formats.layouts.rmf_frames import Frame, frames_of, point_of, reference_of, vertex_at
from lockstep.model.layouts import Edge, Node

_LIFT_SECONDS = 15
_SHAFT_GAP = 0.05  # metres round a cabin
_STATIONS = "pickup_dispenser", "dropoff_ingestor"


class _Vertex(NamedTuple):
    place: Place
    level: str
    number: int
    name: str
    point: complex
    parameters: Place


class _Lane(NamedTuple):
    level: str
    ends: tuple[int, ...]
    parameters: Place


class _Shaft(NamedTuple):
    name: str
    levels: list[str]
    centre: complex
    facing: complex
    width: float
    depth: float

    def holds(self, vertex: _Vertex) -> bool:
        offset = (vertex.point - self.centre) / self.facing
        return (
            vertex.level in self.levels
            and abs(offset.real) <= self.width / 2 + _SHAFT_GAP
            and abs(offset.imag) <= self.depth / 2 + _SHAFT_GAP
        )


def read_rmf(root: Place, draft: Draft) -> None:
    levels = root.fields("the file", "levels")["levels"].fields("`levels`")
    if not levels:
        return
    lanes = [lane for name, level in levels.items() for lane in _lanes_of(name, level)]
    if "building_name" in root.fields("the file") and not any(map(_graph_of, lanes)):
        frames: dict[str, Frame] = dict.fromkeys(levels, complex)
        shafts = []
    else:
        if "building_name" not in root.fields("the file"):
            root.fields("the building", "name")  # which comes last, so a cut file lacks it
        graph = draft.choose_fleet((_graph_of(lane) or "0" for lane in lanes), "graph")
        lanes = [lane for lane in lanes if (_graph_of(lane) or "0") == graph]
        frames = frames_of(root, levels, draft)
        shafts = list(_shafts_of(root, levels, frames))
    used = dict.fromkeys((lane.level, end) for lane in lanes for end in lane.ends)
    vertices = {(level, n): _vertex(levels[level], level, n, frames[level]) for level, n in used}
    vertices = _named_apart(vertices, draft)
    for vertex in vertices.values():
        _add_vertex(vertex, draft)
    for lane in lanes:
        _add_lane(lane, [vertices[lane.level, end].name for end in lane.ends], draft)
    _add_lifts(list(vertices.values()), shafts, draft)
    for level in levels.values():
        for door in level.get("doors").items("`doors`"):
            name = _plain(door.at_least(3, "a door")[2]).get("name").text("a door's name", "door")
            draft.warn("doors are not opened", name)


def _plain(parameters: Place) -> Place:
    """A building gives each value as [type, value], and a nav graph gives it bare."""
    values = parameters.fields("the parameters") if parameters.value else {}
    return Place(
        parameters.line,
        {
            name: each.value[-1] if isinstance(each.value, list) and each.value else each
            for name, each in values.items()
        },
    )


def _lanes_of(name: str, level: Place) -> Iterator[_Lane]:
    level.fields("a level")
    vertices = level.get("vertices").items("`vertices`")
    for lane in level.get("lanes").items("`lanes`"):
        start, end, *more = lane.at_least(2, "a lane")
        parameters = _plain(more[0] if more else Place(lane.line, None))
        yield _Lane(name, (vertex_at(start, vertices), vertex_at(end, vertices)), parameters)


def _graph_of(lane: _Lane) -> str:
    return lane.parameters.get("graph_idx").text("`graph_idx`", "")


def _vertex(level: Place, level_name: str, number: int, frame: Frame) -> _Vertex:
    place = level.get("vertices").items("`vertices`")[number]
    parts = place.at_least(3, "a vertex")
    has_parameters = isinstance(parts[-1].value, dict)
    parameters = _plain(parts[-1] if has_parameters else Place(place.line, None))
    name = (parts[3] if len(parts) > 3 else parameters.get("name")).text("a vertex's name", "")
    return _Vertex(place, level_name, number, name, frame(point_of(place)), parameters)


def _named_apart(
    vertices: dict[tuple[str, int], _Vertex], draft: Draft
) -> dict[tuple[str, int], _Vertex]:
    counts = Counter(vertex.name for vertex in vertices.values())
    named = {}
    for key, vertex in vertices.items():
        name = vertex.name or f"{vertex.level}-{vertex.number}"
        if vertex.name and counts[vertex.name] > 1:
            draft.warn("a name that several vertices share gains the level and number", name)
            name = f"{name} {vertex.level}-{vertex.number}"
        named[key] = vertex._replace(name=name)
    return named


def _add_vertex(vertex: _Vertex, draft: Draft) -> None:
    get = vertex.parameters.get
    node = Node(
        id=vertex.name,
        x=round(vertex.point.real, DECIMALS),
        y=round(vertex.point.imag, DECIMALS),
        level=vertex.level,
        pass_through=get("is_passthrough_point").flag("`is_passthrough_point`") or None,
    )
    draft.add_node(vertex.place, node)
    for key in (*_STATIONS, "mutex"):
        if zone := get(key).text(f"`{key}`", ""):
            draft.add_to_zone(vertex.place, zone, [node.id], exclusive=key == "mutex")
    if get("dock_name").value:
        draft.warn("docking is not carried out", node.id)


def _add_lane(lane: _Lane, ends: list[str], draft: Draft) -> None:
    get = lane.parameters.get
    edge = Edge(
        start=ends[0],
        end=ends[1],
        two_way=get("bidirectional").flag("`bidirectional`") or None,
        max_speed=speed_in(get("speed_limit"), "`speed_limit`"),
    )
    draft.add_edge(lane.parameters, edge)
    if group := get("mutex").text("`mutex`", ""):
        draft.add_to_zone(lane.parameters, group, ends, exclusive=True)
    if door := get("door_name").text("`door_name`", ""):
        draft.warn("doors are not opened", door)
    if get("orientation").value or get("orientation_constraint").value:
        draft.warn("a robot is taken to face along its lane", way_of(edge))


def _shafts_of(root: Place, levels: dict[str, Place], frames: dict[str, Frame]) -> Iterator[_Shaft]:
    lifts = root.get("lifts")
    for name, lift in (lifts.fields("`lifts`") if lifts.value else {}).items():
        keys = "x", "y", "yaw", "width", "depth"
        x, y, yaw, width, depth = (lift.fields("a lift", *keys)[key].number(key) for key in keys)
        floor = lift.get("reference_floor_name").text("a level's name", "")
        frame = frames.get(floor) or frames[reference_of(root, levels)]
        doors = lift.get("level_doors")
        served = list(doors.fields("`level_doors`") if doors.value else levels)
        yield _Shaft(name, served, frame(complex(x, y)), cmath.rect(1, yaw), width, depth)


def _add_lifts(vertices: list[_Vertex], shafts: list[_Shaft], draft: Draft) -> None:
    cabins = defaultdict(list)
    for vertex in vertices:
        names = [vertex.parameters.get(key).text(f"`{key}`", "") for key in ("lift", "lift_cabin")]
        names = [*(shaft.name for shaft in shafts if shaft.holds(vertex)), *filter(None, names)]
        if names:
            cabins[names[0]].append(vertex)
    for name, stops in cabins.items():
        draft.add_to_zone(stops[0].place, name, [each.name for each in stops], exclusive=True)
        for one, other in combinations({each.level: each for each in stops}.values(), 2):
            ride = Edge(one.name, other.name, two_way=True, seconds=_LIFT_SECONDS)
            draft.add_edge(one.place, ride)
            draft.warn(f"lifts are not called, and a ride is taken to last {_LIFT_SECONDS} s", name)
