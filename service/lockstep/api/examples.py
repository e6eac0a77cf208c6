"""The contract's examples. A test sends each request, and compares the reply."""

from typing import Any, NamedTuple


class Example(NamedTuple):
    request: Any
    reply: Any


def _cell(row: int, col: int) -> dict[str, int]:
    return {"row": row, "col": col}


_GHOSTS = {"mode": "ghost", "grid": ["#####", "#A#B#", "#   #", "#b#a#", "#####"]}
_BODY = {"mode": "body", "grid": ["DD.Q"]}
_FORKLIFT = {
    "id": "forklift",
    "start": _cell(0, 0),
    "heading": "R",
    "drive": "reversing",
    "shape": ["x", "X"],
}
_FLEET = {
    "mode": "fleet",
    "grid": ["......", ".##>>.", "......"],
    "robots": [
        _FORKLIFT | {"stops": [{"cell": _cell(0, 4), "dwell": 2}], "goal": _cell(0, 0)},
        {"id": "idle", "start": _cell(0, 3)},
    ],
}
_GHOSTS_SOLVED = {
    "mode": "ghost",
    "status": "optimal",
    "steps": 7,
    "objective": "makespan",
    "sum_of_costs": 11,
    "lower_bound": 7,
    "paths": [
        {"id": "a", "start": _cell(3, 3), "moves": "ULLUWWW", "arrival": 4},
        {"id": "b", "start": _cell(3, 1), "moves": "WWWURRU", "arrival": 7},
    ],
    "map_hash": "6dd68c8004f9c14159585a9d3ecfa63c44abd71ba497f0140fd5ad87be4081f7",
    "cached": False,
    "stats": {"algorithm": "astar", "expanded": 19, "solve_ms": 0.05},
}
_BODY_SOLVED = {
    "mode": "body",
    "status": "optimal",
    "steps": 2,
    "objective": "makespan",
    "lower_bound": 2,
    "paths": [{"id": "body", "start": _cell(0, 0), "moves": "RR"}],
    "map_hash": "c9d581fd6ce0a030ff12c3f14c320a25d6d2660a2b9772039cb0996c3ab63d11",
    "cached": False,
    "stats": {"algorithm": "bfs", "expanded": 2, "solve_ms": 0.1},
}
_NO_GOAL = "agent b has no goal: add a B to the grid (its b is at row 0, col 2)"
_REFUSED = {
    "title": "Unprocessable Entity",
    "status": 422,
    "detail": _NO_GOAL,
    "code": "invalid_problem",
    "errors": [{"pointer": "/problems/1/grid/0", "detail": _NO_GOAL}],
}
_LISTED = {
    "mode": "ghost",
    "grid": ["..."],
    "agents": [{"id": "a", "start": _cell(0, 0), "goal": _cell(0, 2)}],
}
_WALL_HIT = {
    "kind": "wall",
    "step": 1,
    "agents": ["a"],
    "cell": _cell(3, 2),
    "detail": "in step 1, agent a walks into the wall at row 3, col 2",
}
_SIDING = {
    "layout": {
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
    },
    "robots": [
        {"id": "tug", "at": "dock", "radius": 0.4, "stops": [{"node": "press", "dwell": 20}]},
        {"id": "idle", "at": "press", "radius": 0.4},
    ],
}

EXAMPLES = {
    "solve": {
        "ghost": Example(_GHOSTS, _GHOSTS_SOLVED),
        "body": Example(_BODY, _BODY_SOLVED),
        "fleet": Example(_FLEET, None),
    },
    "solveStream": {"costs": Example(_GHOSTS | {"objective": "sum_of_costs"}, None)},
    "solveBatch": {
        "mixed": Example(
            {"problems": [_BODY, {"mode": "ghost", "grid": ["aAb"]}]},
            {"results": [{"solution": _BODY_SOLVED}, {"error": _REFUSED}]},
        )
    },
    "advance": {"fleet": Example({"problem": _FLEET, "steps": 5}, None)},
    "dispatch": {"siding": Example(_SIDING, None)},
    "judge": {"ghost": Example("3 1 1\na A\n0 0 0\n", "2\n")},
    "verify": {
        "broken": Example(
            {"problem": _GHOSTS, "paths": [{"id": "a", "moves": "L"}, {"id": "b", "moves": ""}]},
            {"valid": False, "steps": 1, "violation": _WALL_HIT},
        )
    },
    "convert": {"contest": Example({"map": "3 1 1\na A\n"}, {"problems": [_LISTED]})},
    "survey": {
        "siding": Example(
            {"layout": _SIDING["layout"], "vehicles": [{"count": 2, "radius": 0.4}]}, None
        )
    },
    "render": {"solved": Example({"problem": _GHOSTS}, None)},
}
