"""A layout as JSON."""

import hashlib
import math
from typing import Any, get_args

import orjson
from marshmallow import post_load

from lockstep.engine.runtime.table_cache import TableCache
from lockstep.errors import InputError
from lockstep.formats.document import grid_of
from lockstep.formats.grid import read_floor
from lockstep.model import layouts
from lockstep.model.grid_layouts import layout_of_grid
from lockstep.model.layouts import Area, Edge, Grid, Layout, Node, Origin, Point, Turns
from lockstep.model.maps import Map
from lockstep.schemas.base import (
    Choice,
    Flag,
    Items,
    Number,
    Opaque,
    Part,
    Record,
    Strict,
    Text,
    about,
    active_limits,
    given,
)
from lockstep.schemas.cells import ID_LENGTH

_KEPT = TableCache(64 << 20)
"""A site sends the same layout twice a second, and reading it anew would take most of a call."""
_BYTES_PER_PART = 500
_FOR_VEHICLES = "What only vehicles need to know of it, in the words of LIF. Dispatch ignores it."


def real(
    description: str, *, signed: bool = False, positive: bool = False, required: bool = False
) -> Number:
    least = -layouts.MAX_NUMBER if signed else 0
    options = about(description, required=required, format="double")
    return Number(least, layouts.MAX_NUMBER, above=positive, **options)


class PointSchema(Record):
    """A place, in metres."""

    x = real("Metres.", signed=True, required=True)
    y = real("Metres. Angles run from x towards y.", signed=True, required=True)

    model = Point


def points(description: str) -> Items:
    return Items(Part(PointSchema), **about(description, required=False))


class OriginSchema(Record):
    """Where a grid's bottom left corner lies."""

    x = real("Metres.", signed=True, required=True)
    y = real("Metres.", signed=True, required=True)
    angle = real("Degrees by which the grid is turned about it, anticlockwise.", signed=True)

    model = Origin


class NodeSchema(Record):
    """A named point."""

    id = Text(validate=ID_LENGTH, **about("Its name."))
    x = real("Metres.", signed=True, required=True)
    y = real("Metres.", signed=True, required=True)
    level = Text(**about("Robots on different levels cannot touch.", required=False))
    pass_through = Flag(**about("No release ends here: a doorway, or a crossing.", required=False))
    envelope = points("A robot on this node also covers the convex hull of these points.")
    map_id = Text(**about("The name that vehicles have for its map.", required=False))
    lif = Opaque(**about(_FOR_VEHICLES, required=False))

    model = Node


class EdgeSchema(Record):
    """A way from one node to another. Of two that a robot may use, the later counts."""

    start = Text(**about("A node's id."))
    end = Text(**about("A node's id."))
    two_way = Flag(**about("Default: false.", required=False))
    max_speed = real("Metres a second.", positive=True)
    via = points("Points on a bent way.")
    seconds = real("A fixed time to cross it. Between levels, that makes it a lift's ride.")
    types = Items(Text(), **about("The types that may use it. Default: all.", required=False))
    loaded = Flag(
        **about("True if only loaded robots may use it; false if only empty ones.", required=False)
    )
    orientation = real(
        "The robot's heading less its direction of travel: 0 is forwards (the default), 180"
        " backwards and 90 sideways.",
        signed=True,
    )
    heading = real("In place of `orientation`, a fixed heading on the floor.", signed=True)
    end_heading = real("The robot turns to this heading on reaching the end.", signed=True)
    turn_before = Choice(
        get_args(Turns),
        **about("The turns on the spot allowed on its start. Default: `both`.", required=False),
    )
    turn_after = Choice(
        get_args(Turns),
        **about("The turns on the spot allowed on its end. Default: `both`.", required=False),
    )
    length = real("Metres, where the way is longer than drawn. It changes only times.")
    penalty = real("Seconds that are added when routes are compared. Default: 0.")
    envelope = points("A robot on this edge also covers the convex hull of these points.")
    id = Text(**about("The name that vehicles have for it.", required=False))
    lif = Opaque(**about(_FOR_VEHICLES, required=False))

    model = Edge


class AreaSchema(Record):
    """A zone of a layout."""

    id = Text(validate=ID_LENGTH, **about("Its name."))
    nodes = Items(Text(), **about("Their ids. One at least."))
    exclusive = Flag(**about("Only one robot at a time holds any of it.", required=False))
    permit_seconds = real("A robot needs a permit to enter, which usually takes this long to get.")
    parking = Flag(**about("Robots with no work wait on its nodes.", required=False))
    charging = Flag(**about("Its nodes are chargers.", required=False))
    lif = Opaque(**about(_FOR_VEHICLES, required=False))

    model = Area


class LayoutSchema(Strict):
    """A site: `nodes` and `edges`, or a `grid` whose nodes are named `row,col`."""

    nodes = Items(Part(NodeSchema), limit=layouts.MAX_NODES, **about("The points.", required=False))
    edges = Items(Part(EdgeSchema), limit=layouts.MAX_EDGES, **about("The ways.", required=False))
    grid = Items(Text(), limit="max_cells", **about("As a fleet's.", required=False))
    cell_size = real("Of the grid, in metres. Default: 1.", positive=True)
    origin = Part(OriginSchema, **about("Of the grid. Default: 0, 0.", required=False))
    zones = Items(
        Part(AreaSchema), limit=layouts.MAX_ZONES, **about("Sets of nodes.", required=False)
    )
    lif = Opaque(**about("The headers of the LIF file that it came from.", required=False))

    def load(self, data: Any, **options: Any) -> Any:
        if isinstance(data, Layout):  # it has been read already
            return data
        try:
            key = hashlib.sha256(orjson.dumps(data)).digest(), active_limits.get().max_cells
        except orjson.JSONEncodeError:
            return super().load(data, **options)  # which names the fault
        if (layout := _KEPT.get(key)) is None:
            layout = super().load(data, **options)
            _KEPT.put(key, layout, size_of(layout))
        return layout

    @post_load
    def _build(self, data: dict[str, Any], **_: Any) -> Layout:
        if "grid" not in data:
            for name in data.keys() & {"cell_size", "origin"}:
                raise InputError(f"{name} is for a grid", f"/{name}")
            return Layout(data.pop("nodes", ()), **data)
        if "nodes" in data or "edges" in data:
            raise InputError("give a grid, or nodes and edges, but not both", "/grid")
        walls, arrows = read_floor(data["grid"], active_limits.get())
        origin = data.get("origin", Origin(0, 0))
        corner = origin.x, origin.y, math.radians(origin.angle)
        floor = Map(walls, data.get("cell_size", 1), corner)
        return layout_of_grid(Grid(data["grid"], origin, floor), arrows, data.get("zones", ()))


def size_of(layout: Layout) -> int:
    """Its bytes in memory, roughly."""
    points = sum(len(edge.via or ()) for edge in layout.edges)
    return _BYTES_PER_PART * (len(layout.nodes) + len(layout.edges) + points // 4)


def layout_document(layout: Layout) -> dict[str, Any]:
    """A grid stays one, since nodes and edges cannot say where its walls are."""
    if not (grid := layout.grid):
        return drawing_document(layout)
    place = {"cell_size": grid.floor.cell_size, "origin": given(grid.origin)}
    return {"grid": grid.rows, **place, "zones": list(map(given, layout.zones))}


def drawing_document(layout: Layout) -> dict[str, Any]:
    document = {
        "nodes": list(map(with_points, layout.nodes)),
        "edges": list(map(with_points, layout.edges)),
        "zones": list(map(given, layout.zones)),
    }
    return document | {"lif": layout.lif} if layout.lif else document


def with_points(part: Node | Edge) -> dict[str, Any]:
    document = given(part)
    for name in document.keys() & {"via", "envelope"}:
        document[name] = [{"x": x, "y": y} for x, y in document[name]]
    return document


def grid_layout_document(floor: Map) -> dict[str, Any]:
    document = {"grid": grid_of(floor.walls), "cell_size": floor.cell_size}
    x, y, yaw = floor.origin
    origin = {"origin": {"x": x, "y": y, "angle": math.degrees(yaw)}} if any(floor.origin) else {}
    return document | origin
