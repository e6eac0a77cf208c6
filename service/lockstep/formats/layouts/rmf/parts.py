"""The vertices and lanes of a level. A nameless vertex goes by its level and number: `L1-39`."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from lockstep.formats.layouts.draft import Draft, Place
from lockstep.formats.layouts.rmf.frames import Frame, point_of, vertex_at


class Vertex(NamedTuple):
    place: Place
    level: str
    number: int
    name: str
    point: complex
    parameters: Place


class Lane(NamedTuple):
    level: str
    ends: tuple[int, int]
    parameters: Place

    @property
    def graph(self) -> str:
        return self.parameters.get("graph_idx").text("`graph_idx`", "0")


Vertices = dict[tuple[str, int], Vertex]


def bare(parameters: Place) -> Place:
    """A building gives each value as [type, value], and a nav graph gives it bare."""
    values = parameters.fields("the parameters") if parameters.value else {}
    return Place(
        parameters.line,
        {
            name: each.value[-1] if isinstance(each.value, list) and each.value else each
            for name, each in values.items()
        },
    )


def lanes_of(name: str, level: Place) -> Iterator[Lane]:
    level.fields("a level")
    vertices = level.get("vertices").items("`vertices`")
    for lane in level.get("lanes").items("`lanes`"):
        start, end, *more = lane.at_least(2, "a lane")
        parameters = bare(more[0] if more else Place(lane.line, None))
        yield Lane(name, (vertex_at(start, vertices), vertex_at(end, vertices)), parameters)


def vertex_of(level: Place, level_name: str, number: int, frame: Frame) -> Vertex:
    place = level.get("vertices").items("`vertices`")[number]
    parts = place.at_least(3, "a vertex")
    has_parameters = isinstance(parts[-1].value, dict)
    parameters = bare(parts[-1] if has_parameters else Place(place.line, None))
    name = (parts[3] if len(parts) > 3 else parameters.get("name")).text("a vertex's name", "")
    return Vertex(place, level_name, number, name, frame(point_of(place)), parameters)


def named_apart(vertices: Vertices, draft: Draft) -> Vertices:
    counts = Counter(vertex.name for vertex in vertices.values())
    named = {}
    for key, vertex in vertices.items():
        name = vertex.name or f"{vertex.level}-{vertex.number}"
        if vertex.name and counts[vertex.name] > 1:
            draft.warn("a name that several vertices share gains the level and number", name)
            name = f"{name} {vertex.level}-{vertex.number}"
        named[key] = vertex._replace(name=name)
    return named
