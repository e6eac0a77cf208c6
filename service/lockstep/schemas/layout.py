"""A layout as JSON."""

import hashlib
import math
from typing import Any

import orjson
from marshmallow import post_load

from lockstep.engine.runtime.table_cache import TableCache
from lockstep.errors import InputError
from lockstep.formats.document import grid_of
from lockstep.formats.grid import read_floor
from lockstep.model import layouts
from lockstep.model.layouts import Area, Edge, Layout, Node, Point, layout_of_grid
from lockstep.model.maps import Map
from lockstep.schemas.base import (
    Flag,
    Items,
    Number,
    Part,
    Record,
    Strict,
    Text,
    about,
    active_limits,
)
from lockstep.schemas.cells import ID_LENGTH

_KEPT = TableCache(64 << 20)
"""A site sends the same layout twice a second, and reading it anew would take most of a call."""
_BYTES_PER_PART = 500


def real(description: str, *, signed: bool = False, required: bool = False) -> Number:
    least = -layouts.MAX_NUMBER if signed else 0
    return Number(
        least, layouts.MAX_NUMBER, **about(description, required=required, format="double")
    )


class PointSchema(Record):
    """A place, in metres."""

    x = real("Metres.", signed=True, required=True)
    y = real("Metres. Angles run from x towards y.", signed=True, required=True)

    build = Point


class OriginSchema(Record):
    """Where a grid's bottom left corner lies."""

    x = real("Metres.", signed=True, required=True)
    y = real("Metres.", signed=True, required=True)
    angle = real("Degrees by which the grid is turned about it, anticlockwise.", signed=True)

    @staticmethod
    def build(x: float, y: float, angle: float | None) -> tuple[float, float, float]:
        return x, y, math.radians(angle or 0)


class NodeSchema(Record):
    """A named point."""

    id = Text(validate=ID_LENGTH, **about("Its name."))
    x = real("Metres.", signed=True, required=True)
    y = real("Metres.", signed=True, required=True)
    level = Text(**about("Robots on different levels cannot touch.", required=False))
    pass_through = Flag(**about("No release ends here: a doorway, or a crossing.", required=False))

    build = Node


class EdgeSchema(Record):
    """A way from one node to another. One between levels covers only its ends."""

    start = Text(**about("A node's id."))
    end = Text(**about("A node's id."))
    two_way = Flag(**about("Default: false.", required=False))
    max_speed = real("Metres a second.")
    via = Items(Part(PointSchema), **about("Points on a bent way.", required=False))
    seconds = real("A fixed time to cross it, as for a lift.")

    build = Edge


class AreaSchema(Record):
    """A zone of a layout."""

    id = Text(validate=ID_LENGTH, **about("Its name."))
    nodes = Items(Text(), **about("Their ids. One at least."))
    exclusive = Flag(**about("Only one robot at a time holds any of it.", required=False))

    build = Area


class LayoutSchema(Strict):
    """A site: `nodes` and `edges`, or a `grid` whose nodes are named `row,col`."""

    nodes = Items(Part(NodeSchema), limit=layouts.MAX_NODES, **about("The points.", required=False))
    edges = Items(Part(EdgeSchema), limit=layouts.MAX_EDGES, **about("The ways.", required=False))
    grid = Items(Text(), limit="max_cells", **about("As a fleet's.", required=False))
    cell_size = real("Of the grid, in metres. Default: 1.")
    origin = Part(OriginSchema, **about("Of the grid. Default: 0, 0.", required=False))
    zones = Items(
        Part(AreaSchema), limit=layouts.MAX_ZONES, **about("Sets of nodes.", required=False)
    )

    def load(self, data: Any, **options: Any) -> Any:
        if isinstance(data, Layout):  # from the library
            return data
        try:
            key = hashlib.sha256(orjson.dumps(data)).digest(), active_limits.get().max_cells
        except orjson.JSONEncodeError:
            return super().load(data, **options)  # which names the fault
        if (layout := _KEPT.get(key)) is None:
            layout = super().load(data, **options)
            _KEPT.put(key, layout, _BYTES_PER_PART * (len(layout.nodes) + len(layout.edges)))
        return layout

    @post_load
    def _build(self, data: dict[str, Any], **_: Any) -> Layout:
        if "grid" not in data:
            for name in data.keys() & {"cell_size", "origin"}:
                raise InputError(f"{name} is for a grid", f"/{name}")
            return Layout(data.get("nodes", ()), data.get("edges", ()), data.get("zones", ()))
        if "nodes" in data or "edges" in data:
            raise InputError("give a grid, or nodes and edges, but not both", "/grid")
        walls, arrows = read_floor(data["grid"], active_limits.get())
        floor = Map(walls, data.get("cell_size", 1), data.get("origin", (0, 0, 0)))
        return layout_of_grid(floor, arrows, data.get("zones", ()))


def given(item: Any) -> dict[str, Any]:
    """The fields of a named tuple that are not None."""
    return {
        name: value for name, value in zip(item._fields, item, strict=True) if value is not None
    }


def layout_document(layout: Layout) -> dict[str, Any]:
    return {
        "nodes": list(map(given, layout.nodes)),
        "edges": list(map(_edge_document, layout.edges)),
        "zones": list(map(given, layout.zones)),
    }


def _edge_document(edge: Edge) -> dict[str, Any]:
    return given(edge) | {"via": list(map(given, edge.via))} if edge.via else given(edge)


def grid_layout_document(floor: Map) -> dict[str, Any]:
    document = {"grid": grid_of(floor.walls), "cell_size": floor.cell_size}
    x, y, yaw = floor.origin
    origin = {"origin": {"x": x, "y": y, "angle": math.degrees(yaw)}} if any(floor.origin) else {}
    return document | origin
