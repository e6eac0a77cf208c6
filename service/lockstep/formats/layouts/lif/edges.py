"""One edge of a LIF file, as one type of vehicle may drive it."""

from typing import Any

from lockstep.formats.layouts.draft import Draft, Place, amount_in, point_at
from lockstep.formats.layouts.lif.parts import (
    TURNS,
    TYPE_KEYS,
    degrees_in,
    has_required_action,
    list_in,
    position_in,
    rest_of,
)
from lockstep.formats.layouts.lif.writer import load_restriction_of, trajectory_through
from lockstep.formats.layouts.nurbs import Nurbs, polyline_of
from lockstep.model.layouts import Edge, Point, Turns

ACTIONS = "the client must send the actions that are required, as `lockstep control` does"
_SAME_SPOT = 0.001  # metres
_MODELLED = (
    *TYPE_KEYS,
    "maxSpeed",
    "vehicleOrientation",
    "vehicleOrientations",
    "orientationType",
    "rotationAtStartNodeAllowed",
    "rotationAtEndNodeAllowed",
    "trajectory",
)
_ONLY_PASSED_ON = {
    "limits on height are passed on to vehicles, but routes ignore them": [
        "maxHeight",
        "minHeight",
        "maximumMobileRobotHeight",
        "minimumLoadHandlingDeviceHeight",
    ],
    "`maxRotationSpeed` is passed on to vehicles, but times ignore it": ["maxRotationSpeed"],
    "a vehicle is taken to keep to its edge, though it has a `corridor`": ["corridor"],
}


def edge_for(draft: Draft, bare: Edge, properties: Place) -> Edge | None:
    """`bare` has only its ends and its id. None if the type may not drive it at all."""
    name = bare.id or f"{bare.start}>{bare.end}"
    speed = amount_in(properties.get("maxSpeed"), "`maxSpeed`")
    empty, loaded = (_allows(properties, load) for load in ("unloaded", "loaded"))
    if speed == 0 or not (empty or loaded):
        cause = "a `maxSpeed` of 0" if speed == 0 else "no load that is allowed"
        draft.warn(f"edges with {cause} are closed", name)
        return None
    _warn_of_the_rest(draft, properties, name)
    extras = rest_of(properties, _MODELLED)
    via = None
    if properties.get("trajectory").value is not None:
        via, extras["trajectory"] = _trajectory(draft, bare, properties.get("trajectory"), name)
    angle = _orientation(draft, properties, name)
    is_global = _word(properties, "orientationType", ("TANGENTIAL", "GLOBAL")) == "GLOBAL"
    edge = bare._replace(
        max_speed=speed,
        via=via,
        loaded=None if empty and loaded else loaded,
        orientation=None if is_global else angle,
        heading=angle if is_global else None,
        turn_before=_turns(properties, "rotationAtStartNodeAllowed"),
        turn_after=_turns(properties, "rotationAtEndNodeAllowed"),
    )
    course = [draft.nodes[bare.start].point, *(via or ()), draft.nodes[bare.end].point]
    implied = {
        "rotationAllowed": False,
        "loadRestriction": load_restriction_of(edge),
        "trajectory": trajectory_through(course) if via else None,
    }
    extras = {key: value for key, value in extras.items() if value != implied.get(key)}
    return edge._replace(lif={**(bare.lif or {}), **extras} or None)


def _allows(properties: Place, load: str) -> bool:
    place = properties.get("loadRestriction").get(load)
    return place.value is None or place.flag(f"`{load}`")


def _warn_of_the_rest(draft: Draft, properties: Place, name: str) -> None:
    for what, keys in _ONLY_PASSED_ON.items():
        if any(properties.get(key).value is not None for key in keys):
            draft.warn(what, name)
    if properties.get("rotationAllowed").flag("`rotationAllowed`"):
        draft.warn("`rotationAllowed` is not used: a vehicle must turn only on nodes", name)
    if has_required_action(properties):
        draft.warn(ACTIONS, name)
    if properties.get("loadRestriction").get("loadSetNames").value:
        draft.warn("`loadSetNames` is ignored, so any load may pass", name)
    reentry = properties.get("reentryAllowed")
    if reentry.value is not None and not reentry.flag("`reentryAllowed`"):
        draft.warn("`reentryAllowed` is not needed, since vehicles rejoin only on nodes", name)


def _word(properties: Place, key: str, words: tuple[str, ...]) -> str | None:
    place = properties.get(key)
    word = place.text(f"`{key}`", "").strip().upper()
    if word and word not in words:
        raise place.error(f"`{key}` must be one of: {', '.join(words)}")
    return word or None


def _turns(properties: Place, key: str) -> Turns | None:
    return TURNS.get(_word(properties, key, tuple(TURNS)) or "")


def _orientation(draft: Draft, properties: Place, name: str) -> float | None:
    choices = list_in(properties, "vehicleOrientations") or [properties.get("vehicleOrientation")]
    if len(choices) > 1:
        draft.warn("of several `vehicleOrientations`, the first is taken", name)
    return degrees_in(choices[0], "`vehicleOrientation`")


def _trajectory(
    draft: Draft, edge: Edge, place: Place, name: str
) -> tuple[list[Point] | None, dict[str, Any] | None]:
    """Its points between the nodes; and the curve for vehicles, if they can follow it as it is."""
    controls = list_in(place, "controlPoints")
    curve = Nurbs(
        degree=int(place.get("degree").number("`degree`", 1)),
        knots=tuple(each.number("a knot") for each in list_in(place, "knotVector")),
        points=tuple(map(position_in, controls)),
        weights=tuple(each.get("weight").number("`weight`", 1) for each in controls),
    )
    if not curve.is_sound:
        draft.warn("a trajectory that is no NURBS runs through its control points", name)
    points = polyline_of(curve, place) if curve.is_sound else list(curve.points)
    for index, node in ((0, draft.nodes[edge.start]), (-1, draft.nodes[edge.end])):
        if points and abs(points[index] - complex(node.x, node.y)) < _SAME_SPOT:
            del points[index]
        elif points:
            draft.warn("a trajectory that misses its nodes is joined to them", name)
    return list(map(point_at, points)) or None, _document_of(curve) if curve.is_sound else None


def _document_of(curve: Nurbs) -> dict[str, Any]:
    controls = [
        {"x": point.real, "y": point.imag} | ({} if weight == 1 else {"weight": weight})
        for point, weight in zip(curve.points, curve.weights, strict=True)
    ]
    return {"degree": curve.degree, "knotVector": list(curve.knots), "controlPoints": controls}
