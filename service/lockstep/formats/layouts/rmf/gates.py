"""The doors and lifts of a building."""

import cmath
import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

import shapely

from lockstep.formats.layouts.draft import Draft, Place
from lockstep.formats.layouts.rmf.frames import Frame, point_of, reference_of, vertex_at
from lockstep.formats.layouts.rmf.parts import Lane, Vertex, Vertices, bare
from lockstep.formats.layouts.zones import RIDE_SECONDS
from lockstep.model.layouts import Edge

_SHAFT_GAP = 0.05  # metres round a cabin


class Shaft(NamedTuple):
    name: str
    levels: list[str]
    centre: complex
    facing: complex
    width: float
    depth: float

    def holds(self, vertex: Vertex) -> bool:
        offset = (vertex.point - self.centre) / self.facing
        return (
            vertex.level in self.levels
            and abs(offset.real) <= self.width / 2 + _SHAFT_GAP
            and abs(offset.imag) <= self.depth / 2 + _SHAFT_GAP
        )


def shafts_of(root: Place, levels: dict[str, Place], frames: dict[str, Frame]) -> Iterator[Shaft]:
    lifts = root.get("lifts")
    heights = {
        name: each.get("elevation").number("`elevation`", 0) for name, each in levels.items()
    }
    for name, lift in (lifts.fields("`lifts`") if lifts.value else {}).items():
        keys = "x", "y", "yaw", "width", "depth"
        x, y, yaw, width, depth = (lift.fields("a lift", *keys)[key].number(key) for key in keys)
        floor, lowest, highest = (
            lift.get(key).text("a level's name", "")
            for key in ("reference_floor_name", "lowest_floor", "highest_floor")
        )
        frame = frames.get(floor) or frames[reference_of(root, levels)]
        doors = lift.get("level_doors")
        low, high = heights.get(lowest, -math.inf), heights.get(highest, math.inf)
        served = [
            level
            for level in (doors.fields("`level_doors`") if doors.value else levels)
            if low <= heights.get(level, math.nan) <= high
        ]
        yield Shaft(name, served, frame(complex(x, y)), cmath.rect(1, yaw), width, depth)


def add_lifts(
    vertices: Vertices, lanes: Sequence[Lane], shafts: Sequence[Shaft], draft: Draft
) -> None:
    """Each graph rides between its own vertices in the cabin."""
    graphs: defaultdict[tuple[str, int], dict[str, None]] = defaultdict(dict)
    for lane in lanes:
        for end in lane.ends:
            graphs[lane.level, end][lane.graph] = None
    cabins: defaultdict[tuple[str, str], dict[str, Vertex]] = defaultdict(dict)
    for key, vertex in vertices.items():
        stated = [vertex.parameters.get(each).text("a lift", "") for each in ("lift", "lift_cabin")]
        names = [*(shaft.name for shaft in shafts if shaft.holds(vertex)), *filter(None, stated)]
        if names:
            draft.add_zone(vertex.place, names[0], "lift", [vertex.name])
            for graph in graphs[key]:
                cabins[names[0], graph][vertex.level] = vertex
    for (_, graph), stops in cabins.items():
        for one, other in combinations(stops.values(), 2):
            ride = Edge(one.name, other.name, two_way=True, seconds=RIDE_SECONDS)
            draft.add_edge(one.place, ride, graph)


def add_doors(
    levels: Mapping[str, Place],
    frames: Mapping[str, Frame],
    vertices: Vertices,
    lanes: Sequence[Lane],
    draft: Draft,
) -> None:
    """A door is on each lane that crosses it."""
    for level_name, level in levels.items():
        if not (doors := level.get("doors").items("`doors`")):
            continue
        places = level.get("vertices").items("`vertices`")
        ways = [
            [vertices[level_name, end] for end in lane.ends]
            for lane in lanes
            if lane.level == level_name
        ]
        index = shapely.STRtree([_line(start.point, end.point) for start, end in ways])
        for number, door in enumerate(doors):
            start, end, parameters, *_ = door.at_least(3, "a door")
            name = bare(parameters).get("name").text("a door's name", "")
            posts = (
                frames[level_name](point_of(places[vertex_at(n, places)])) for n in (start, end)
            )
            for crossed in sorted(index.query(_line(*posts), "intersects")):
                one, other = ways[crossed]
                draft.add_door(name or f"{level_name} door {number}", (one.name, other.name))


def _line(start: complex, end: complex) -> shapely.LineString:
    return shapely.LineString([(start.real, start.imag), (end.real, end.imag)])
