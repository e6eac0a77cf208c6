"""From the coordinates of an Open-RMF building's levels to metres."""

import cmath
import math
from collections.abc import Callable
from itertools import combinations
from statistics import fmean

from lockstep.errors import quoted
from lockstep.formats.layouts.draft import Draft, Place
from lockstep.model.ids import name_of

Frame = Callable[[complex], complex]
_EQUATOR, _ECCENTRICITY_SQUARED = 6_378_137, 6.69437999014e-3  # of WGS 84
_MOST_FIDUCIALS = 100  # every two are compared


def point_of(vertex: Place) -> complex:
    x, y, *_ = vertex.at_least(2, "a vertex")
    return complex(x.number("x"), y.number("y"))


def vertex_at(index: Place, vertices: list[Place]) -> int:
    number = index.whole_number()
    if number is None or not 0 <= number < len(vertices):
        detail = (
            f"the level has {len(vertices):,} vertices, and no number {quoted(str(index.value))}"
        )
        raise index.error(f"{detail}; is the file cut short?")
    return number


def frames_of(building: Place, levels: dict[str, Place], draft: Draft) -> dict[str, Frame]:
    system = building.get("coordinate_system")
    match system.text("`coordinate_system`", "reference_image"):
        case "reference_image":
            return _of_drawings(levels, reference_of(building, levels), draft)
        case "cartesian_meters":
            return dict.fromkeys(levels, complex)
        case "wgs84":
            return dict.fromkeys(levels, _tangent_plane(levels, draft))
    raise system.error("`coordinate_system` must be reference_image, cartesian_meters or wgs84")


def reference_of(building: Place, levels: dict[str, Place]) -> str:
    place = building.get("reference_level_name")
    if (name := place.text("a level's name", "") or next(iter(levels))) not in levels:
        raise place.error(f"there is no level {name_of(name)}")
    return name


def _tangent_plane(levels: dict[str, Place], draft: Draft) -> Frame:
    vertices = [each for level in levels.values() for each in level.get("vertices").items("them")]
    for vertex in vertices:
        if abs(point_of(vertex).imag) > 90:
            raise vertex.error("a vertex in WGS 84 is a longitude, and a latitude up to 90")
    origin = point_of(vertices[0]) if vertices else 0j
    place = f"latitude {origin.imag}, longitude {origin.real}"
    draft.warn(f"metres are east and north of {place}, and not in the frame of `generate_crs`")
    latitude = math.radians(origin.imag)
    flatness = 1 - _ECCENTRICITY_SQUARED * math.sin(latitude) ** 2
    east = math.radians(_EQUATOR / math.sqrt(flatness) * math.cos(latitude))
    north = math.radians(_EQUATOR * (1 - _ECCENTRICITY_SQUARED) / flatness**1.5)
    return lambda point: complex((point - origin).real * east, (point - origin).imag * north)


def _of_drawings(levels: dict[str, Place], reference: str, draft: Draft) -> dict[str, Frame]:
    """A drawing's y runs downwards. Other levels are fitted to the reference by fiducials."""
    scale = _scale_of(levels[reference])
    if scale is None:
        draft.warn("with no measurement a pixel is taken to be a metre", reference)
        scale = 1
    marks = _fiducials_of(levels[reference])
    frames = {}
    for name, level in levels.items():
        pairs = [(own, marks[mark]) for mark, own in _fiducials_of(level).items() if mark in marks]
        fit = (1, 0) if name == reference else _fitted(pairs[:_MOST_FIDUCIALS])
        if fit is None:
            draft.warn("a level with under two fiducials may not line up with the others", name)
            fit = (_scale_of(level) or scale) / scale, 0
        frames[name] = _frame(scale * fit[0], scale * fit[1])
    return frames


def _frame(factor: complex, shift: complex) -> Frame:
    return lambda pixel: (factor * pixel + shift).conjugate()


def _scale_of(level: Place) -> float | None:
    vertices = level.get("vertices").items("`vertices`")
    scales = []
    for measurement in level.get("measurements").items("`measurements`"):
        *ends, parameters = measurement.at_least(3, "a measurement")[:3]
        one, other = (point_of(vertices[vertex_at(end, vertices)]) for end in ends)
        metres = parameters.get("distance").at_least(2, "`distance`")[1].number("`distance`")
        if one == other or metres <= 0:
            raise measurement.error("a measurement must have a length, in pixels and in metres")
        scales.append(metres / abs(one - other))
    return fmean(scales) if scales else None


def _fiducials_of(level: Place) -> dict[str, complex]:
    return {
        each.at_least(3, "a fiducial")[2].text("a fiducial's name", ""): point_of(each)
        for each in level.get("fiducials").items("`fiducials`")
    }


def _fitted(pairs: list[tuple[complex, complex]]) -> tuple[complex, complex] | None:
    """The factor and shift from each pair's first point to its second, by Open-RMF's means."""
    ratios = [(a - b) / (c - d) for (a, c), (b, d) in combinations(pairs, 2) if a != b and c != d]
    if not (ratios := list(filter(None, ratios))):
        return None
    turn = cmath.phase(sum(ratio / abs(ratio) for ratio in ratios))
    factor = 1 / cmath.rect(fmean(map(abs, ratios)), turn)
    return factor, sum(target - factor * own for own, target in pairs) / len(pairs)
