"""The route graph of Nav2, in GeoJSON. As in Nav2, an edge is straight, whatever its geometry."""

from lockstep.formats import yaml_tree
from lockstep.formats.layouts.draft import Draft, amount_in, way_of
from lockstep.model.layouts import Edge, Node

_USUAL_FRAME = "map"


def read_nav2(root: yaml_tree.Node, draft: Draft) -> None:
    edges = []
    penalties: dict[str, float] = {}
    for feature in root.fields("the file", "features")["features"].items("`features`"):
        parts = feature.fields("a feature", "properties", "geometry")
        geometry = parts["geometry"].fields("a geometry", "type")
        kind = geometry["type"].text("a geometry's type")
        if kind == "Point":
            penalties |= _add_node(feature, draft)
        elif kind in ("LineString", "MultiLineString"):
            edges.append(parts["properties"])
        else:
            draft.warn("features that are neither nodes nor edges are left out", kind)
    for properties in edges:
        _add_edge(properties, penalties, draft)
    frames = sorted({node.map_id or _USUAL_FRAME for node in draft.nodes.values()})
    if len(frames) > 1:
        draft.warn("the nodes are in several frames, which are read as one", *frames)
    elif frames and frames != [_USUAL_FRAME]:
        draft.warn("positions are in a frame that is not `map`, and are not transformed", *frames)


def _add_node(feature: yaml_tree.Node, draft: Draft) -> dict[str, float]:
    """Returns its penalty, by its id."""
    parts = feature.fields("a feature")
    properties = parts["properties"].fields("a node", "id")
    name = properties["id"].text("a node's id")
    place = parts["geometry"].fields("a point", "coordinates")["coordinates"]
    x, y, *_ = place.at_least(2, "`coordinates`")
    frame = parts["properties"].get("frame").text("a frame", _USUAL_FRAME)
    map_id = None if frame == _USUAL_FRAME else frame
    draft.add_node(properties["id"], Node(name, x.number("x"), y.number("y"), map_id=map_id))
    return {name: _penalty_in(parts["properties"], name, draft)}


def _penalty_in(properties: yaml_tree.Node, name: str, draft: Draft) -> float:
    """It also warns of all else that nodes and edges have in common."""
    metadata = properties.get("metadata")
    if properties.get("operations").value:
        draft.warn("operations are left to the client", name)
    if metadata.get("class").value:
        draft.warn("`class` is ignored", name)
    if penalty := metadata.get("penalty").number("`penalty`", 0):
        draft.warn("a `penalty` is taken to be seconds, and one under 0 to be none", name)
    return max(penalty, 0)


def _add_edge(properties: yaml_tree.Node, penalties: dict[str, float], draft: Draft) -> None:
    fields = properties.fields("an edge", "startid", "endid")
    metadata = properties.get("metadata")
    edge = Edge(
        start=fields["startid"].text("`startid`"),
        end=fields["endid"].text("`endid`"),
        max_speed=amount_in(metadata.get("abs_speed_limit"), "`abs_speed_limit`") or None,
        seconds=amount_in(metadata.get("abs_time_taken"), "`abs_time_taken`") or None,
        id=properties.get("id").text("an edge's id", "") or None,
    )
    name = way_of(edge)
    penalty = _penalty_in(properties, name, draft) + penalties.get(edge.end, 0)
    draft.add_edge(properties, edge._replace(penalty=penalty or None))
    if amount_in(metadata.get("speed_limit"), "`speed_limit`") not in (None, 0, 100):
        draft.warn("`speed_limit` is a share of a robot's speed, and is left to the robot", name)
    if properties.get("cost").number("`cost`", 0):
        draft.warn("`cost` is ignored, since routes go by time", name)
