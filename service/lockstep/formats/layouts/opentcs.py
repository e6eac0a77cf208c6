"""The plant model of openTCS. Its lengths are millimetres."""

from lockstep.errors import quoted
from lockstep.formats.layouts.draft import Draft, speed_in
from lockstep.formats.xml_tree import Element, read_xml
from lockstep.model.ids import name_of
from lockstep.model.layouts import Edge, Node

_MILLIMETRES = 1000
_STRAIGHT = ("DIRECT", "ELBOW", "SLANTED", "")  # the last two only style the editor's picture


def read_opentcs(text: str, draft: Draft) -> None:
    model = read_xml(text)
    if model.tag != "model":
        raise model.attributes.error(f"an openTCS plant is a <model>, not {quoted(model.tag)}")
    for point in model.all("point"):
        _add_point(point, draft)
    points_of = {name: [name] for name in draft.nodes}
    paths = list(model.all("path"))
    for path in paths:
        points_of[path.text("name")] = [path.text("sourcePoint"), path.text("destinationPoint")]
    _add_paths(paths, draft)
    for location in model.all("location"):
        points_of[location.text("name")] = _add_location(location, draft)
    for block in model.all("block"):
        _add_block(block, points_of, draft)


def _add_point(point: Element, draft: Draft) -> None:
    is_old = point.attributes.get("xPosition").value is not None  # before version 6
    names = ("xPosition", "yPosition") if is_old else ("positionX", "positionY")
    fields = point.attributes.fields("<point>", *names)
    x, y = (fields[name].number(f"`{name}`") / _MILLIMETRES for name in names)
    may_not_halt = point.attributes.get("type").value == "REPORT_POSITION"
    draft.add_node(point.attributes, Node(point.text("name"), x, y, None, may_not_halt or None))
    if point.attributes.get("zPosition" if is_old else "positionZ").number("a height", 0):
        draft.warn("heights are ignored, so all points are on one level", point.text("name"))


def _add_paths(paths: list[Element], draft: Draft) -> None:
    """A path is driven backwards only where none leads that way forwards."""
    for path in paths:
        name = path.text("name")
        if _is_locked(path):
            draft.warn("locked paths are left out", name)
        if any(path.all("peripheralOperation")):
            draft.warn("peripheral operations are not carried out", name)
        for drawing in path.all("pathLayout"):
            if drawing.attributes.get("connectionType").text("a type", "") not in _STRAIGHT:
                draft.warn("a curve is only the editor's picture, so its path is straight", name)
    for key in ("maxVelocity", "maxReverseVelocity"):
        for path in paths:
            ends = path.text("sourcePoint"), path.text("destinationPoint")
            start, end = ends if key == "maxVelocity" else ends[::-1]
            speed = speed_in(path.attributes.get(key), f"`{key}`", _MILLIMETRES)
            is_needless = key == "maxReverseVelocity" and draft.has_edge(start, end)
            if speed and not _is_locked(path) and not is_needless:
                draft.add_edge(path.attributes, Edge(start, end, max_speed=speed))


def _add_location(location: Element, draft: Draft) -> list[str]:
    points = [link.text("point") for link in location.all("link")]
    if _is_locked(location):
        draft.warn("locked locations are left out", location.text("name"))
    else:
        draft.add_to_zone(location.attributes, location.text("name"), points, exclusive=False)
    return points


def _add_block(block: Element, points_of: dict[str, list[str]], draft: Draft) -> None:
    name = block.text("name")
    if block.attributes.get("type").value == "SAME_DIRECTION_ONLY":
        draft.warn("a block for one direction at a time takes one vehicle at a time", name)
    for member in block.all("member"):
        if (points := points_of.get(member.text("name"))) is None:
            raise member.attributes.error(
                f"the model has nothing named {name_of(member.text('name'))}"
            )
        draft.add_to_zone(member.attributes, name, points, exclusive=True)


def _is_locked(element: Element) -> bool:
    return element.attributes.get("locked").flag("`locked`")
