"""The route graph of Nav2, in GeoJSON. As in Nav2, an edge is straight, whatever its geometry."""

from lockstep.formats import yaml_tree
from lockstep.formats.layouts.draft import Draft, speed_in, way_of
from lockstep.model.layouts import Edge, Node


def read_nav2(root: yaml_tree.Node, draft: Draft) -> None:
    edges = []
    frames = set()
    for feature in root.fields("the file", "features")["features"].items("`features`"):
        parts = feature.fields("a feature", "properties", "geometry")
        geometry = parts["geometry"].fields("a geometry", "type")
        kind = geometry["type"].text("a geometry's type")
        if kind == "Point":
            frames.add(_add_node(feature, draft))
        elif kind in ("LineString", "MultiLineString"):
            edges.append(parts["properties"])
        else:
            draft.warn("features that are neither nodes nor edges are left out", kind)
    for properties in edges:
        _add_edge(properties, draft)
    if len(frames) > 1:
        draft.warn("the nodes are in several frames, which are read as one", *sorted(frames))


def _add_node(feature: yaml_tree.Node, draft: Draft) -> str:
    """Returns its frame."""
    parts = feature.fields("a feature")
    properties = parts["properties"].fields("a node", "id")
    name = properties["id"].text("a node's id")
    place = parts["geometry"].fields("a point", "coordinates")["coordinates"]
    x, y, *_ = place.at_least(2, "`coordinates`")
    draft.add_node(properties["id"], Node(name, x.number("x"), y.number("y")))
    if parts["properties"].get("operations").value:
        draft.warn("operations at nodes are not carried out", name)
    return parts["properties"].get("frame").text("a frame", "map")


def _add_edge(properties: yaml_tree.Node, draft: Draft) -> None:
    fields = properties.fields("an edge", "startid", "endid")
    metadata = properties.get("metadata")
    edge = Edge(
        start=fields["startid"].text("`startid`"),
        end=fields["endid"].text("`endid`"),
        max_speed=speed_in(metadata.get("abs_speed_limit"), "`abs_speed_limit`"),
    )
    draft.add_edge(properties, edge)
    if speed_in(metadata.get("speed_limit"), "`speed_limit`") not in (None, 100):
        what = (
            "`speed_limit` is a share of a robot's speed, and is ignored; `abs_speed_limit` is not"
        )
        draft.warn(what, way_of(edge))
    if properties.get("cost").value or metadata.get("penalty").value:
        draft.warn("costs and penalties are ignored, since routes go by time", way_of(edge))
    if properties.get("operations").value:
        draft.warn("operations on edges are not carried out", way_of(edge))
