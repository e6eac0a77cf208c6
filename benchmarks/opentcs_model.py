"""A layout as a plant model of openTCS, in the JSON of its web API."""

import math
from collections import Counter, defaultdict
from itertools import pairwise

RADIUS, SPEED, DWELL = 0.4, 1, 5
OPERATION = "Work"
_ACCELERATION = 1  # with much more, its simulated vehicles overshoot their speed
OUR_ACCELERATION = 2 * _ACCELERATION
"""Its vehicles stop at once, and ours brake. With this, a stop costs both the same time."""


def _millimetres(metres):
    return round(1000 * metres)


def _path_name(start, end):
    return f"{start} to {end}"


def _corridors_of(layout):
    """The runs of two-way lanes between junctions, each as its nodes in order."""
    lanes = {edge.ends for edge in layout.edges}
    neighbours = defaultdict(set)
    for start, end in lanes:
        neighbours[start].add(end)
        neighbours[end].add(start)

    def is_inner(name):
        is_two_way = all({(name, each), (each, name)} <= lanes for each in neighbours[name])
        return len(neighbours[name]) == 2 and is_two_way

    for start, end in sorted(lanes):
        if (end, start) in lanes and not is_inner(start):
            way = [start, end]
            while is_inner(way[-1]):
                way += neighbours[way[-1]] - {way[-2]}
            if way < way[::-1]:
                yield way, any(len(neighbours[name]) == 1 for name in (way[0], way[-1]))


def blocks_of(layout):
    """The site's own, and one for each corridor.

    A vehicle that waited on a junction would shut in the one that it waits for, so a block has
    its junctions too. That is not possible where corridors lead on to each other.
    """
    for zone in layout.zones:
        if zone.exclusive:
            yield list(zone.nodes)
    corridors = list(_corridors_of(layout))
    through = [way for way, is_a_dead_end in corridors if not is_a_dead_end]
    meetings = Counter(name for way in through for name in (way[0], way[-1]))
    for way, is_a_dead_end in corridors:
        paths = [_path_name(*ends) for nodes in (way, way[::-1]) for ends in pairwise(nodes)]
        yield paths + [name for name in way if is_a_dead_end or meetings[name] < 2]


def _path_of(layout, edge):
    speed = min(SPEED, edge.max_speed or SPEED)
    drawn = sum(math.dist(*leg) for leg in pairwise(layout.course(edge)))
    metres = edge.seconds * speed if edge.seconds else edge.length or drawn
    return {
        "name": _path_name(*edge.ends),
        "srcPointName": edge.start,
        "destPointName": edge.end,
        "length": max(_millimetres(metres), 1),
        "maxVelocity": _millimetres(speed),
    }


def _position_of(node):
    return {"x": _millimetres(node.x), "y": _millimetres(node.y), "z": 0}


def _point_of(layout, node):
    kind = "PARK" if node.id in layout.parking else "HALT"
    return {"name": node.id, "position": _position_of(node), "type": f"{kind}_POSITION"}


def _vehicle_at(number, start):
    properties = {
        "initialPosition": start,
        "operatingTime": 1000 * DWELL,
        "acceleration": _millimetres(_ACCELERATION),
        "deceleration": -_millimetres(_ACCELERATION),
    }
    return {
        "name": f"vehicle-{number}",
        "maxVelocity": _millimetres(SPEED),
        "properties": [
            {"name": f"loopback:{name}", "value": str(value)} for name, value in properties.items()
        ],
    }


def plant_model(layout, starts, stations):
    return {
        "name": "benchmark",
        "points": [_point_of(layout, node) for node in layout.nodes],
        "paths": [_path_of(layout, edge) for edge in layout.edges],
        "locationTypes": [{"name": "station", "allowedOperations": [OPERATION]}],
        "locations": [
            {
                "name": f"at {name}",
                "typeName": "station",
                "position": _position_of(layout.node(name)),
                "links": [{"pointName": name}],
            }
            for name in stations
        ],
        "blocks": [
            {"name": f"block {number}", "memberNames": members}
            for number, members in enumerate(blocks_of(layout))
        ],
        "vehicles": [_vehicle_at(number, start) for number, start in enumerate(starts)],
    }
