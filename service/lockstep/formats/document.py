"""Writes a problem as the JSON document that the service reads."""

from typing import Any

import numpy as np

from lockstep.problem import BodyProblem, Mask, Problem


def document_of(problem: Problem) -> dict[str, Any]:
    if not isinstance(problem, BodyProblem):
        agents = [
            {"id": name, "start": start._asdict(), "goal": goal._asdict()}
            for name, start, goal in problem.agents
        ]
        return {"mode": "ghost", "grid": _drawn({"#": problem.walls}), "agents": agents}
    layers = {"O": problem.walls, "D": problem.body}
    if not (problem.body & problem.targets).any():
        return {"mode": "body", "grid": _drawn(layers | {"Q": problem.targets})}
    targets = [{"row": row, "col": col} for row, col in np.argwhere(problem.targets).tolist()]
    return {"mode": "body", "grid": _drawn(layers), "targets": targets}


def _drawn(layers: dict[str, Mask]) -> list[str]:
    rows, cols = next(iter(layers.values())).shape
    picture = np.full((rows, cols), ord("."), np.uint8)
    for mark, mask in layers.items():
        np.copyto(picture, ord(mark), where=mask)
    text = picture.tobytes().decode()
    return [text[first : first + cols] for first in range(0, len(text), cols)]
