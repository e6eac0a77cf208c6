"""Writes a problem as the JSON document that the service reads."""

from dataclasses import fields
from typing import Any

import numpy as np

from lockstep.model.cells import Mask
from lockstep.model.orders import Order
from lockstep.model.problems import BodyProblem, FleetProblem, GhostProblem, Problem
from lockstep.model.requests import Request
from lockstep.model.robots import ARROWS, Closure, Robot, Stop


def document_of(problem: Problem) -> dict[str, Any]:
    match problem:
        case GhostProblem():
            return _ghost_document(problem)
        case BodyProblem():
            return _body_document(problem)
        case FleetProblem():
            return _fleet_document(problem)


def request_document(request: Request) -> dict[str, Any]:
    """With the options that are not the default."""
    options = {
        each.name: getattr(request, each.name)
        for each in fields(request)[1:]
        if getattr(request, each.name) != each.default
    }
    return document_of(request.problem) | options


def grid_of(walls: Mask) -> list[str]:
    return _drawn({"#": walls})


def _ghost_document(problem: GhostProblem) -> dict[str, Any]:
    agents = [
        {"id": name, "start": start._asdict(), "goal": goal._asdict()}
        for name, start, goal in problem.agents
    ]
    return {"mode": "ghost", "grid": grid_of(problem.walls), "agents": agents}


def _body_document(problem: BodyProblem) -> dict[str, Any]:
    layers = {"O": problem.walls, "D": problem.body}
    if not (problem.body & problem.targets).any():
        return {"mode": "body", "grid": _drawn(layers | {"Q": problem.targets})}
    targets = [{"row": row, "col": col} for row, col in np.argwhere(problem.targets).tolist()]
    return {"mode": "body", "grid": _drawn(layers), "targets": targets}


def _fleet_document(problem: FleetProblem) -> dict[str, Any]:
    arrows = {mark: problem.arrows[move] for mark, move in ARROWS.items() if move in problem.arrows}
    return {
        "mode": "fleet",
        "grid": _drawn({"#": problem.walls, **arrows}),
        "robots": list(map(robot_document, problem.robots)),
        "zones": [
            {"id": name, "cells": [cell._asdict() for cell in cells]}
            for name, cells in problem.zones
        ],
        "closures": list(map(closure_document, problem.closures)),
        "following": problem.following,
    }


def robot_document(robot: Robot) -> dict[str, Any]:
    """Fields that are empty are left out."""
    written = {name: value for name, value in vars(robot).items() if value}
    written["start"] = {"row": robot.start.row, "col": robot.start.col}
    if robot.goal:
        written["goal"] = robot.goal._asdict()
    if robot.stops:
        written["stops"] = list(map(_stop_document, robot.stops))
    return written


def _stop_document(stop: Stop) -> dict[str, Any]:
    (row, col), dwell = stop
    written = {"cell": {"row": row, "col": col}, "dwell": dwell}
    return written if type(stop) is Stop else written | {"order": stop.order}


def order_document(order: Order) -> dict[str, Any]:
    written = {
        "id": order.id,
        "stops": list(map(_stop_document, order.stops)),
        "priority": order.priority,
    }
    return written if order.robots is None else written | {"robots": order.robots}


def closure_document(closure: Closure) -> dict[str, Any]:
    cell = {"row": closure.cell.row, "col": closure.cell.col}
    return {"cell": cell, "first_step": closure.first_step, "last_step": closure.last_step}


def _drawn(layers: dict[str, Mask]) -> list[str]:
    rows, cols = next(iter(layers.values())).shape
    picture = np.full((rows, cols), ord("."), np.uint8)
    for mark, mask in layers.items():
        np.copyto(picture, ord(mark), where=mask)
    text = picture.tobytes().decode()
    return [text[first : first + cols] for first in range(0, len(text), cols)]
