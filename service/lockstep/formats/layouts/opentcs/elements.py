"""What the elements of a plant model have in common."""

from collections.abc import Collection

from lockstep.formats.layouts.draft import Place, point_at
from lockstep.formats.xml_tree import Element
from lockstep.model.layouts import Point

MILLIMETRES = 1000


def properties_of(element: Element) -> dict[str, Place]:
    return {each.text("name"): each.attributes.get("value") for each in element.all("property")}


def position_of(element: Element, x_name: str, y_name: str) -> complex:
    """In the file's own units."""
    fields = element.attributes.fields(f"<{element.tag}>", x_name, y_name)
    return complex(fields[x_name].number(f"`{x_name}`"), fields[y_name].number(f"`{y_name}`"))


def envelope_of(element: Element, keys: Collection[str] = ()) -> list[Point] | None:
    """Those with any of the keys together; with no keys, all."""
    corners = [
        point_at(position_of(vertex, "x", "y") / MILLIMETRES)
        for envelope in element.all("vehicleEnvelope")
        if not keys or envelope.text("key") in keys
        for vertex in envelope.all("vertex")
    ]
    return list(dict.fromkeys(corners)) or None


def is_locked(element: Element) -> bool:
    return element.attributes.get("locked").flag("`locked`")
