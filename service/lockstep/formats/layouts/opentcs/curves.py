"""The shapes of paths. They are kept in the pixels of the editor's picture, whose y runs down."""

from lockstep.formats.layouts.draft import Draft, Place, point_at
from lockstep.formats.layouts.nurbs import bezier, polyline_of
from lockstep.formats.layouts.opentcs.elements import MILLIMETRES, position_of, properties_of
from lockstep.formats.xml_tree import Element
from lockstep.model.layouts import Ends, Point

_USUAL_SCALE = 50  # millimetres to a pixel
_BENT = "BEZIER", "BEZIER_3", "POLYPATH"
_SAME_SHIFT = 0.1  # metres


class Picture:
    def __init__(self, model: Element, draft: Draft) -> None:
        self._draft = draft
        views = list(model.all("visualLayout"))
        scales = views[0].attributes if views else Place(0, None)
        self._scale_x, self._scale_y = (
            scales.get(name).number(f"`{name}`", _USUAL_SCALE) for name in ("scaleX", "scaleY")
        )
        self._old_drawings = {
            each.text("visualizedObjectName"): properties_of(each)
            for view in views
            for each in view.all("modelLayoutElement")
        }
        self._shifts = {point.text("name"): self._shift_of(point) for point in model.all("point")}

    def _shift_of(self, point: Element) -> complex:
        """Before version 7, a point could be drawn in another place than it has on the floor."""
        name = point.text("name")
        old = self._old_drawings.get(name, {})
        places = [old.get("POSITION_X"), old.get("POSITION_Y")]
        for drawing in point.all("pointLayout"):
            fields = drawing.attributes.fields("<pointLayout>")
            places = [fields.get(f"{a.lower()}Position", fields.get(f"position{a}")) for a in "XY"]
        x, y = places
        if not (x and y):
            return 0
        drawn = complex(x.number("a position"), y.number("a position")) / MILLIMETRES
        return complex(*self._draft.nodes[name].point) - drawn

    def via_of(self, path: Element, ends: Ends) -> list[Point] | None:
        kind, pixels = self._drawing_of(path)
        if kind not in _BENT or not pixels:
            return None
        name = path.text("name")
        shift, other_shift = (self._shifts[each] for each in ends)
        if abs(shift - other_shift) > _SAME_SHIFT:
            self._draft.warn("curves whose points are not drawn to scale are made straight", name)
            return None
        start, end = (complex(*self._draft.nodes[each].point) for each in ends)
        controls = [
            complex(pixel.real * self._scale_x, -pixel.imag * self._scale_y) / MILLIMETRES + shift
            for pixel in pixels
        ]
        points = [start, *controls, end]
        if kind != "POLYPATH":
            if len(controls) not in ((5,) if kind == "BEZIER_3" else (1, 2)):
                raise path.attributes.error(
                    f"a {kind} path cannot have {len(controls)} control points"
                )
            pieces = [points[:4], points[3:]] if kind == "BEZIER_3" else [points]
            lines = [polyline_of(bezier(*piece), path.attributes) for piece in pieces]
            points = [start, *(point for line in lines for point in line[1:])]
        return list(map(point_at, points[1:-1])) or None

    def _drawing_of(self, path: Element) -> tuple[str, list[complex]]:
        for drawing in path.all("pathLayout"):
            kind = drawing.attributes.get("connectionType").text("a type", "")
            return kind, [position_of(each, "x", "y") for each in drawing.all("controlPoint")]
        old = self._old_drawings.get(path.text("name"), {})
        if not ("CONN_TYPE" in old and (place := old.get("CONTROL_POINTS"))):
            return "", []
        pixels = []
        for pair in filter(str.strip, place.text("`CONTROL_POINTS`", "").split(";")):
            x, _, y = pair.partition(",")
            pixels.append(
                complex(*(Place(place.line, each).number("a control point") for each in (x, y)))
            )
        return old["CONN_TYPE"].text("a type", ""), pixels
