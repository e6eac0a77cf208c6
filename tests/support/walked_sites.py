"""Crowded sites that are mostly one-way, like those of errands.py but larger or with shapes.

Every stop lies on one walk that the robots really made, so every site can be finished.
"""

import math
import random
from functools import cache
from itertools import product

from tests.reference.layout import Layout, Neighbours, body_of

_PITCH = 2  # metres
_DISC = {"radius": 0.4}
_TYPES = {
    "small": _DISC,
    "cart": {"half_length": 0.8, "half_width": 0.4},
    "truck": {"half_length": 1.1, "half_width": 0.45},  # two cannot stand nose to tail
}


def crowded(seed):
    """With 50 to 100 discs, on up to three quarters of the nodes."""
    dice = random.Random(seed)
    count = dice.randint(50, 100)
    layout = _lanes(dice, least_nodes=round(count / dice.uniform(0.35, 0.75)))
    return _walked(dice, layout, [_DISC] * count)


def shaped(seed):
    """With three types, two of which have footprints and may not use all lanes."""
    dice = random.Random(seed)
    layout = _lanes(dice, least_nodes=dice.randint(12, 40))
    for edge in layout["edges"]:
        if dice.random() < 0.05:
            edge["types"] = ["small"]
    count = round(len(layout["nodes"]) * dice.uniform(0.25, 0.5))
    types = dice.choices(list(_TYPES), [3, 2, 1], k=count)
    return _walked(dice, layout, [_traits_of(dice, each) for each in types])


def _traits_of(dice, name):
    size = _TYPES[name]
    if size is _DISC:
        return size | {"type": name}
    corners = [
        {"x": forwards * size["half_length"], "y": left * size["half_width"]}
        for forwards, left in ((1, 1), (-1, 1), (-1, -1), (1, -1))
    ]
    return {"type": name, "footprint": corners, "heading": dice.choice([0, 90, 180, -90])}


def _lanes(dice, least_nodes):
    """The largest strongly connected part of a random lattice."""
    side = math.ceil(math.sqrt(1.3 * least_nodes))
    while True:
        points = list(product(range(side), repeat=2))
        onward = {point: [] for point in points}
        for (x, y), (right, up) in product(points, ((1, 0), (0, 1))):
            one, other = (x, y), (x + right, y + up)
            ways = [], [(one, other)], [(other, one)], [(one, other), (other, one)]
            for start, end in dice.choices(ways, [4, 7, 7, 2])[0] if other in onward else ():
                onward[start].append(end)
        reach = {point: _reach_of(point, onward) for point in points}
        nodes = max(([b for b in sorted(reach[a]) if a in reach[b]] for a in points), key=len)
        if least_nodes <= len(nodes) <= 1.2 * least_nodes:
            break
        side += len(nodes) < least_nodes and dice.random() < 0.05
    name = "{0[0]},{0[1]}".format
    return {
        "nodes": [{"id": name((x, y)), "x": _PITCH * x, "y": _PITCH * y} for x, y in nodes],
        "edges": [
            {"start": name(start), "end": name(end)}
            for start in nodes
            for end in onward[start]
            if end in nodes
        ],
    }


def _reach_of(point, onward):
    line, seen = [point], {point}
    for each in line:
        fresh = [end for end in onward[each] if end not in seen]
        seen.update(fresh)
        line += fresh
    return seen


def _walked(dice, fields, all_traits):
    layout = Layout(fields)
    points = {node["id"]: (node["x"], node["y"]) for node in fields["nodes"]}
    standing = {}

    @cache
    def touch(piece, other):
        is_near = math.dist(points[piece.end], points[other.end]) < 3 * _PITCH
        return is_near and any(True for _ in Neighbours(layout, [other]).touched_by(piece))

    def is_free(piece, name):
        return not any(touch(piece, other) for each, other in standing.items() if each != name)

    robots = []
    for number, traits in enumerate(all_traits):
        for node in dice.sample(list(points), len(points)):
            robot = traits | {"id": f"r{number}", "at": node}
            if is_free(piece := layout.held_by(robot)[0], robot["id"]):
                standing[robot["id"]] = piece
                robots.append(robot)
                break
    walks = [[layout.stance_of(robot)] for robot in robots]
    for _ in range(100 * len(robots)):
        robot, walk = dice.choice(list(zip(robots, walks, strict=True)))
        body, stance = body_of(robot), walk[-1]
        ends = [end for start, end in layout.edges(body.type) if start == stance.node]
        if free := [end for end in ends if is_free(layout.piece(body, stance, end), robot["id"])]:
            walk.append(after := layout.after(body.type, stance, dice.choice(free)))
            standing[robot["id"]] = layout.piece(body, after, after.node)
    for robot, walk in zip(robots, walks, strict=True):
        robot["stops"] = [{"node": dice.choice(walk).node}] if dice.random() < 0.7 else []
    return {"layout": fields, "robots": robots}
