"""What nodes, edges and stations of LIF have in common."""

import math
from collections.abc import Collection, Iterator
from typing import Any

from lockstep.formats.json_tree import plain
from lockstep.formats.layouts.draft import Place
from lockstep.model.layouts import Turns

NODE_PROPERTIES, EDGE_PROPERTIES = "vehicleTypeNodeProperties", "vehicleTypeEdgeProperties"
TURNS: dict[str, Turns] = {"NONE": "none", "CCW": "left", "CW": "right", "BOTH": "both"}
TYPE_KEYS = "vehicleTypeId", "vehicleTypeIds"
_NUMBERS = "x", "y", "theta", "stationHeight", "maxHeight", "minHeight", "maxRotationSpeed"
WHOLE_EDGE = "edge"
"""In an edge's `lif`, what is said of it for all types. The rest are its properties for one."""
# LIF has no word for these places, so they are known by the names of their actions.
CHARGING, PARKING, DOOR, LIFT = ("charg",), ("park",), ("door", "gate"), ("lift", "elevator")


def list_in(owner: Place, key: str) -> list[Place]:
    owner.fields(f"what has `{key}`")
    return owner.get(key).items(f"`{key}`")


def properties_in(part: Place, key: str) -> Iterator[tuple[str, Place]]:
    """Each type, with its properties."""
    for properties in list_in(part, key):
        if "vehicleTypeIds" in properties.fields("a list of properties"):
            names = list_in(properties, "vehicleTypeIds")
        else:
            names = [properties.fields("a list of properties", "vehicleTypeId")["vehicleTypeId"]]
        for name in names:
            yield name.text("a type"), properties


def rest_of(part: Place, known: Collection[str]) -> dict[str, Any]:
    """Its other fields, as the file has them."""
    rest: dict[str, Any] = {}
    for key, place in part.fields("it").items():
        if key in _NUMBERS and isinstance(plain(place), str):  # as in the standard's own examples
            rest[key] = place.number(f"`{key}`")
        elif key not in known and place.value is not None:
            rest[key] = rest_of(place, ()) if key == "stationPosition" else plain(place)
    return rest


def has_action(properties: Place, words: tuple[str, ...]) -> bool:
    for action in list_in(properties, "actions"):
        name = action.fields("an action", "actionType")["actionType"].text("`actionType`")
        if any(word in name.lower().replace("navigate", "") for word in words):
            return True
    return False


def has_required_action(properties: Place) -> bool:
    kinds = (each.get("requirementType").value for each in list_in(properties, "actions"))
    return "REQUIRED" in kinds


def position_in(place: Place) -> complex:
    fields = place.fields("a position", "x", "y")
    return complex(fields["x"].number("x"), fields["y"].number("y"))


def degrees_in(place: Place, what: str) -> float | None:
    """LIF's angles are radians."""
    if place.value is None:
        return None
    return round(math.remainder(math.degrees(place.number(what)), 360), 6) + 0.0
