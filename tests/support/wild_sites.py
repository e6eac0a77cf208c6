"""Seeded small sites with every kind of lane and robot, and a brute force of where one can go."""

import math
import random
from itertools import pairwise, product

from tests.reference.layout import Layout, Neighbours, body_of
from tests.reference.releases import check_floor, nodes_of
from tests.reference.replay import BrokenRule

TYPES = ["cart", "fork"]
TURNS = ["both", "left", "right", "none"]


def _points(rng, count, size, x=0, y=0):
    return [
        {"x": round(x + rng.uniform(-size, size), 2), "y": round(y + rng.uniform(-size, size), 2)}
        for _ in range(count)
    ]


def _edge(rng, start, end, wildness):
    middle = (start["x"] + end["x"]) / 2, (start["y"] + end["y"]) / 2
    choices = {
        "via": _points(rng, rng.randint(1, 3), 1.5, *middle),
        "types": rng.sample(TYPES, 1),
        "loaded": rng.random() < 0.5,
        "orientation": rng.choice([180, 180, 90, -35]),
        "heading": rng.choice([0, 90, 200]),
        "end_heading": rng.choice([0, 90, -120]),
        "turn_before": rng.choice(TURNS),
        "turn_after": rng.choice(TURNS),
        "envelope": _points(rng, 4, 1.5, *middle),
        "max_speed": 0.5,
        "length": 9,
        "penalty": 20,
        "seconds": rng.choice([0, 3]),
    }
    edge = {"start": start["id"], "end": end["id"], "two_way": rng.random() < 0.65}
    if start.get("level") != end.get("level") and rng.random() < 0.6:
        edge["seconds"] = 4
    return edge | {name: value for name, value in choices.items() if rng.random() < wildness}


def _drawn(rng, wildness):
    spots = rng.sample(list(product(range(4), range(4))), rng.randint(4, 12))
    has_levels = rng.random() < 0.3
    nodes = [{"id": f"n{n}", "x": 3 * x, "y": 3 * y} for n, (x, y) in enumerate(spots)]
    for node in nodes:
        node |= {"level": rng.choice("GU")} if has_levels else {}
        node |= {"pass_through": True} if rng.random() < 0.12 else {}
        if rng.random() < wildness / 2:
            node["envelope"] = _points(rng, 3, 1, node["x"], node["y"])
    if rng.random() < 0.2:  # two nodes on one spot
        nodes[1] |= {"x": nodes[0]["x"], "y": nodes[0]["y"]}
    pairs = [(rng.choice(nodes[:n]), nodes[n]) for n in range(1, len(nodes))]
    pairs += [rng.sample(nodes, 2) for _ in range(rng.randint(1, len(nodes)))]
    edges = [_edge(rng, *pair, wildness) for pair in pairs]
    edges[0].pop("types", None)  # so that every type has an edge
    return {"nodes": nodes, "edges": edges}


def _grid(rng):
    rows = ["".join(rng.choices(".#<>^v", [24, 5, 1, 1, 1, 1], k=5)) for _ in range(4)]
    return {"grid": ["..." + rows[0][3:], *rows[1:]], "cell_size": rng.choice([0.8, 1.5, 3])}


def _robot(rng, name, layout, names, wildness):
    robot = {"id": name, "at": rng.choice(names), "radius": rng.choice([0, 0.1, 0.3, 0.45, 0.7])}
    robot |= {"type": rng.choice(TYPES), "turn_speed": rng.choice([0, 45, 90, 90, None])}
    if rng.random() < 4 * wildness:
        robot["footprint"] = _points(rng, rng.randint(3, 5), 0.9, rng.choice([0, 0, 0.4]))
    if rng.random() < 0.6:
        robot["heading"] = rng.choice([0, 90, 180, -90, 17.3])
    if origins := [start for start, end in layout.edges(robot["type"]) if end == robot["at"]]:
        robot |= {"came_from": rng.choice(origins)} if rng.random() < 0.6 else {}
    robot |= {"avoid": ["low"]} if rng.random() < 0.15 else {}
    robot["stops"] = [_stop(rng, names) for _ in range(rng.randint(0, 3))]
    return {name: value for name, value in robot.items() if value is not None}


def _stop(rng, names):
    stop = (
        {"zone": rng.choice(["low", "dock"])} if rng.random() < 0.2 else {"node": rng.choice(names)}
    )
    stop |= {"avoid": ["dock"]} if rng.random() < 0.1 else {}
    return stop | ({"loaded": True} if rng.random() < 0.3 else {})


def wild_site(seed):
    """A request whose robots stand clear of each other."""
    rng = random.Random(seed)
    wildness = rng.choice([0, 0.05, 0.12, 0.2])
    fields = _grid(rng) if rng.random() < 0.2 else _drawn(rng, wildness)
    nodes = Layout(fields).nodes
    names = list(nodes)
    fields["zones"] = [
        {"id": "low", "nodes": rng.sample(names, 2), "exclusive": rng.random() < 0.3},
        {"id": "dock", "nodes": rng.sample(names, 2)},
    ]
    layout = Layout(fields)
    robots, held = [], []
    for number in range(rng.randint(1, 5)):
        robot = _robot(rng, f"r{number}", layout, names, wildness)
        if "grid" in fields:  # the reference lets a footprint with no radius into a wall
            robot["radius"] = robot["radius"] or 0.05
        (piece,) = layout.held_by(robot)
        if not held or not any(True for _ in Neighbours(layout, held).touched_by(piece)):
            robots.append(robot)
            held.append(piece)
    request = {"layout": fields, "robots": robots}
    if rng.random() < 0.3:
        request["orders"] = [
            {"id": f"o{n}", "stops": [_stop(rng, names), _stop(rng, names)]} for n in range(2)
        ]
    if rng.random() < 0.2:
        request["closed_nodes"] = rng.sample(names, 1)
    if rng.random() < 0.2:
        request["closed_edges"] = [
            {"start": a, "end": b} for a, b in list(layout.edges("cart"))[:2]
        ]
    if rng.random() < 0.2:
        node = nodes[rng.choice(names)]
        (point,) = _points(rng, 1, 1.5, node["x"], node["y"])
        level = {"level": node["level"]} if "level" in node else {}
        request["obstacles"] = [{"id": "box", "radius": 0.3} | point | level]
    return request


def can_reach(layout, request, robot):
    """Whether legal releases lead to its next stop, with nothing on the floor but walls."""
    stop, body, stance = robot["stops"][0], body_of(robot), layout.stance_of(robot)
    for end in robot.get("released", []):
        stance = layout.after(body.type, stance, end)
    targets = nodes_of(layout, stop)
    barred = {
        node
        for zone in robot.get("avoid", []) + stop.get("avoid", [])
        for node in layout.members[zone]
    }
    closed = {(edge["start"], edge["end"]) for edge in request.get("closed_edges", [])}
    line = [stance]
    for stance in line:
        for start, end in layout.edges(body.type):
            is_open = (start, end) not in closed and end not in request.get("closed_nodes", [])
            if (
                start == stance.node
                and is_open
                and layout.may_drive(body, stance, end, stop.get("loaded", False))
            ):
                if not _clears_the_walls(layout, layout.piece(body, stance, end)):
                    continue
                if end in targets and not layout.nodes[end].get("pass_through"):
                    return True
                if (
                    end not in barred
                    and (after := layout.after(body.type, stance, end)) not in line
                ):
                    line.append(after)
    return False


def _clears_the_walls(layout, piece):
    try:
        check_floor(layout, {}, piece._replace(end=piece.start), piece)
    except BrokenRule:
        return False
    return True


def hub(spokes, pitch=0.5):
    """One node that many one-way edges lead into, and one leaves."""
    rim = [
        {"id": str(n), "x": spokes * pitch * math.cos(n), "y": spokes * pitch * math.sin(n)}
        for n in range(spokes)
    ]
    edges = [{"start": node["id"], "end": "hub"} for node in rim]
    edges += [{"start": a["id"], "end": b["id"]} for a, b in pairwise(rim)]
    return {
        "nodes": [*rim, {"id": "hub", "x": 0, "y": 0}],
        "edges": [*edges, {"start": "hub", "end": "0"}],
    }
