"""Layouts and robots as JSON."""

from itertools import pairwise

SIDING = {
    "nodes": [
        {"id": "dock", "x": 0, "y": 0},
        {"id": "cross", "x": 4, "y": 0},
        {"id": "bay", "x": 4, "y": 2},
        {"id": "press", "x": 9, "y": 0},
    ],
    "edges": [
        {"start": "dock", "end": "cross", "two_way": True},
        {"start": "cross", "end": "bay", "two_way": True},
        {"start": "cross", "end": "press", "two_way": True, "max_speed": 0.5},
    ],
}


def layout(*ways, zones=(), **places):
    """Each way is a string of node names, joined both ways; each place is x, y and more fields."""
    nodes = [{"id": name, "x": x, "y": y} | dict(*more) for name, (x, y, *more) in places.items()]
    edges = [{"start": a, "end": b, "two_way": True} for way in ways for a, b in pairwise(way)]
    return {"nodes": nodes, "edges": edges, "zones": list(zones)}


def vehicle(name, at, *stops, **fields):
    stops = [{"node": stop} if isinstance(stop, str) else stop for stop in stops]
    return {"id": name, "at": at, "radius": 0.4, "stops": stops} | fields


def open_floor(side):
    return {"grid": ["." * side] * side}


def stuck_in(reply):
    return {each["id"]: (each["reason"], *each.get("by", [])) for each in reply["stuck"]}
