"""The VDMA's Layout Interchange Format, 0.11 and 1.0."""

from lockstep.formats import yaml_tree
from lockstep.formats.layouts.draft import DECIMALS, Draft, Place, speed_in
from lockstep.formats.layouts.nurbs import Nurbs
from lockstep.model.ids import name_of
from lockstep.model.layouts import Edge, Node, Point

_PROPERTIES = {"nodes": "vehicleTypeNodeProperties", "edges": "vehicleTypeEdgeProperties"}
_SAME_SPOT = 0.001  # metres
_IGNORED = {
    "load restrictions are ignored": ["loadRestriction"],
    "actions are not carried out": ["actions"],
    "limits on height are ignored": ["maxHeight", "minHeight"],
    "a vehicle is taken to face along its edge, and to be free to turn at each node": [
        "theta",
        "vehicleOrientation",
        "maxRotationSpeed",
        "rotationAtStartNodeAllowed",
        "rotationAtEndNodeAllowed",
    ],
}
_NO_RESTRICTION: tuple[object, ...] = (None, [], "BOTH", "0", "0.0")


def read_lif(root: yaml_tree.Node, draft: Draft) -> None:
    layouts = root.fields("the file", "layouts")["layouts"].items("`layouts`")
    parts = {
        kind: [(each, part) for each in layouts for part in _list(each, kind)]
        for kind in (*_PROPERTIES, "stations")
    }
    vehicles = (
        _vehicle_of(properties)
        for kind, key in _PROPERTIES.items()
        for _, part in parts[kind]
        for properties in _list(part, key)
    )
    reader = _Reader(draft, draft.choose_fleet(vehicles, "vehicle type"))
    maps = {node.get("mapId").text("`mapId`", "") for _, node in parts["nodes"]}
    for layout, node in parts["nodes"]:
        level = layout.get("layoutLevelId").text("`layoutLevelId`", "")
        if not level and len(maps) > 1:
            level = node.get("mapId").text("`mapId`", "")
            draft.warn("with no `layoutLevelId`, each map is taken to be a level", level)
        reader.add_node(node, level or None)
    for _, edge in parts["edges"]:
        reader.add_edge(edge)
    for _, station in parts["stations"]:
        reader.add_station(station)


def _list(owner: Place, key: str) -> list[Place]:
    owner.fields(f"what has `{key}`")
    return owner.get(key).items(f"`{key}`")


def _vehicle_of(properties: Place) -> str:
    return properties.fields("a list of properties", "vehicleTypeId")["vehicleTypeId"].text(
        "a type"
    )


class _Reader:
    def __init__(self, draft: Draft, vehicle: str | None) -> None:
        self._draft = draft
        self._vehicle = vehicle
        self._known: set[str] = set()
        """The nodes of all vehicle types."""

    def _own(self, part: Place, kind: str, name: str) -> list[Place]:
        """The part's properties for the chosen vehicle type. With none, it may not be used."""
        if self._vehicle is None:
            return [Place(part.line, {})]
        own = [
            each for each in _list(part, _PROPERTIES[kind]) if _vehicle_of(each) == self._vehicle
        ]
        for what, keys in _IGNORED.items():
            if any(each.get(key).value not in _NO_RESTRICTION for each in own for key in keys):
                self._draft.warn(what, name)
        return own

    def _is_ours(self, place: Place) -> bool:
        if (name := place.text("a node's id")) not in self._known:
            raise place.error(f"there is no node {name_of(name)}")
        return name in self._draft.nodes

    def add_node(self, node: Place, level: str | None) -> None:
        fields = node.fields("a node", "nodeId", "nodePosition")
        name = fields["nodeId"].text("`nodeId`")
        self._known.add(name)
        if self._own(node, "nodes", name):
            point = _point(fields["nodePosition"])
            self._draft.add_node(fields["nodeId"], Node(name, point.real, point.imag, level))

    def add_edge(self, edge: Place) -> None:
        fields = edge.fields("an edge", "startNodeId", "endNodeId")
        ends = fields["startNodeId"], fields["endNodeId"]
        start, end = (each.text("a node's id") for each in ends)
        name = edge.get("edgeId").text("`edgeId`", f"{start}>{end}")
        are_ours = list(map(self._is_ours, ends))
        if not (own := self._own(edge, "edges", name)):
            return
        if not all(are_ours):
            self._draft.warn("edges to nodes that this vehicle type may not use are left out", name)
            return
        speeds = filter(None, (speed_in(each.get("maxSpeed"), "`maxSpeed`") for each in own))
        via = self._via(own[0].get("trajectory"), name, start, end)
        self._draft.add_edge(edge, Edge(start, end, max_speed=min(speeds, default=None), via=via))

    def _via(self, trajectory: Place, name: str, start: str, end: str) -> list[Point] | None:
        if trajectory.value is None:
            return None
        controls = _list(trajectory, "controlPoints")
        curve = Nurbs(
            degree=int(trajectory.get("degree").number("`degree`", 1)),
            knots=[each.number("a knot") for each in _list(trajectory, "knotVector")],
            points=list(map(_point, controls)),
            weights=[each.get("weight").number("`weight`", 1) for each in controls],
        )
        if not curve.is_sound:
            self._draft.warn("a trajectory that is no NURBS runs through its control points", name)
        points = curve.polyline() if curve.is_sound else list(curve.points)
        for index, node in ((0, self._draft.nodes[start]), (-1, self._draft.nodes[end])):
            if points and abs(points[index] - complex(node.x, node.y)) < _SAME_SPOT:
                del points[index]
            elif points:
                self._draft.warn("a trajectory that misses its nodes is joined to them", name)
        return [Point(round(p.real, DECIMALS), round(p.imag, DECIMALS)) for p in points] or None

    def add_station(self, station: Place) -> None:
        name = station.fields("a station", "stationId")["stationId"].text("`stationId`")
        places = _list(station, "interactionNodeIds")
        nodes = [each.text("a node's id") for each in places if self._is_ours(each)]
        self._draft.add_to_zone(station, name, nodes, exclusive=False)


def _point(place: Place) -> complex:
    fields = place.fields("a position", "x", "y")
    return complex(fields["x"].number("x"), fields["y"].number("y"))
