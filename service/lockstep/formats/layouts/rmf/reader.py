"""From a building or a nav graph to one layout. Each graph of a building is a type."""

from lockstep.formats.layouts.draft import Draft, Place, amount_in, point_at, way_of
from lockstep.formats.layouts.rmf.frames import Frame, frames_of
from lockstep.formats.layouts.rmf.gates import Shaft, add_doors, add_lifts, shafts_of
from lockstep.formats.layouts.rmf.parts import Lane, Vertex, lanes_of, named_apart, vertex_of
from lockstep.formats.layouts.zones import CHARGERS, PARKING, Role
from lockstep.model.layouts import Edge, Node

_NAMED_ZONES: dict[str, Role] = {
    "pickup_dispenser": "station",
    "dropoff_ingestor": "station",
    "mutex": "exclusive",
}
_FLAGGED_ZONES: dict[str, tuple[str, Role]] = {
    "is_charger": (CHARGERS, "charging"),
    "is_parking_spot": (PARKING, "parking"),
}
_UNUSED = {
    "dock_name": "docking is left to the client",
    "is_holding_point": "`is_holding_point` is ignored, since a robot may wait on other nodes too",
    "merge_radius": "`merge_radius` is ignored, since a robot joins a lane only on a node",
    "is_cleaning_zone": "`is_cleaning_zone` is ignored",
    "spawn_robot_name": "no robots are made from `spawn_robot_name`",
    "demo_mock_lift_name": "a mock lift (`demo_mock_lift_name`) is an ordinary lane",
    "demo_mock_floor_name": "`demo_mock_floor_name` is ignored",
}
_UNSET = None, "", "false", "False", "0"
_BACKWARDS = {"": None, "forward": 0.0, "backward": 180.0}


def read_rmf(root: Place, draft: Draft) -> None:
    levels = root.fields("the file", "levels")["levels"].fields("`levels`")
    if not levels:
        return
    lanes = [lane for name, level in levels.items() for lane in lanes_of(name, level)]
    frames: dict[str, Frame] = dict.fromkeys(levels, complex)
    shafts: list[Shaft] = []
    if not _is_a_nav_graph(root, levels, lanes):
        if "building_name" not in root.fields("the file"):
            root.fields("the building", "name")  # which comes last, so a cut file lacks it
        graphs = set(draft.choose_types((lane.graph for lane in lanes), "graph"))
        lanes = [lane for lane in lanes if lane.graph in graphs]
        frames = frames_of(root, levels, draft)
        shafts = list(shafts_of(root, levels, frames))
    used = dict.fromkeys((lane.level, end) for lane in lanes for end in lane.ends)
    vertices = {(level, n): vertex_of(levels[level], level, n, frames[level]) for level, n in used}
    vertices = named_apart(vertices, draft)
    for vertex in vertices.values():
        _add_vertex(vertex, draft)
    for lane in lanes:
        _add_lane(lane, *(vertices[lane.level, end].name for end in lane.ends), draft=draft)
    add_lifts(vertices, lanes, shafts, draft)
    add_doors(levels, frames, vertices, lanes, draft)
    for level in levels.values():
        if keys := [key for key in ("walls", "human_lanes") if level.get(key).value]:
            draft.warn("lanes are taken to be clear, so these are ignored", *keys)


def _is_a_nav_graph(root: Place, levels: dict[str, Place], lanes: list[Lane]) -> bool:
    """Its vertices have no height, and its lanes no graph."""
    if any(lane.parameters.get("graph_idx").value is not None for lane in lanes):
        return False
    vertices = [each for level in levels.values() for each in level.get("vertices").items("them")]
    are_short = all(isinstance(each.at_least(3, "a vertex")[2].value, dict) for each in vertices)
    return "building_name" in root.fields("the file") or bool(vertices and are_short)


def _warn_of_the_rest(parameters: Place, name: str, draft: Draft) -> None:
    for key, what in _UNUSED.items():
        if parameters.get(key).value not in _UNSET:
            draft.warn(what, name)


def _add_vertex(vertex: Vertex, draft: Draft) -> None:
    get = vertex.parameters.get
    point = point_at(vertex.point)
    may_not_wait = get("is_passthrough_point").flag("`is_passthrough_point`")
    draft.add_node(
        vertex.place, Node(vertex.name, point.x, point.y, vertex.level, may_not_wait or None)
    )
    for key, role in _NAMED_ZONES.items():
        if zone := get(key).text(f"`{key}`", ""):
            draft.add_zone(vertex.place, zone, role, [vertex.name])
    for key, (zone, role) in _FLAGGED_ZONES.items():
        if get(key).flag(f"`{key}`"):
            draft.add_zone(vertex.place, zone, role, [vertex.name])
    _warn_of_the_rest(vertex.parameters, vertex.name, draft)


def _add_lane(lane: Lane, start: str, end: str, *, draft: Draft) -> None:
    get = lane.parameters.get
    facing = get("orientation") if get("orientation").value else get("orientation_constraint")
    if (word := facing.text("`orientation`", "")) not in _BACKWARDS:
        raise facing.error("a lane's orientation must be forward or backward")
    edge = Edge(
        start=start,
        end=end,
        two_way=get("bidirectional").flag("`bidirectional`") or None,
        max_speed=amount_in(get("speed_limit"), "`speed_limit`") or None,  # 0 is no limit
        orientation=_BACKWARDS[word],
    )
    edges = [edge]
    if edge.two_way and edge.orientation is not None:  # it faces the same way on its way back
        edge = edge._replace(two_way=None)
        edges = [edge, edge.way_back()._replace(orientation=180 - (edge.orientation or 0))]
    for each in edges:
        draft.add_edge(lane.parameters, each, lane.graph)
    if group := get("mutex").text("`mutex`", ""):
        draft.add_zone(lane.parameters, group, "exclusive", edge.ends)
    if door := get("door_name").text("`door_name`", ""):
        draft.add_door(door, edge.ends)
    _warn_of_the_rest(lane.parameters, way_of(edge), draft)
