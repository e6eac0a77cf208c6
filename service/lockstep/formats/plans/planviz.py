"""The plans of PlanViz, for agents that do not turn: JSON with starts and rows of letters."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from lockstep.errors import InvalidFile, quoted
from lockstep.formats.placing import ROW_FIRST
from lockstep.formats.plans.tracks import Plan, Track
from lockstep.model.moves import STEPS
from lockstep.settings import Settings

PATHS = re.compile(r'"(actualPaths|actionModel)"\s{0,9}:')
TWO_READINGS = (
    "PlanViz's versions differ on which way U leads, and neither finished tasks nor the map"
    " decide it here: U was read as the row {}"
)
_STRANGER = re.compile("[^UDLRWT]")
_CHANGES = np.array([STEPS.get(chr(code), (0, 0)) for code in range(128)], np.int8)  # T is a wait


class _Visit(NamedTuple):
    agent: int
    step: int
    place: list[int]


def read_planviz(document: Any, limits: Settings) -> list[Plan]:
    """U leads to the row above in older versions, and below in newer ones. Gives both readings,
    unless they are the same or the file's finished tasks decide."""
    fields = document if isinstance(document, dict) else {}
    if (model := fields.get("actionModel")) != "MAPF":
        raise InvalidFile(
            f"a PlanViz plan must have the actionModel MAPF, not {quoted(str(model))}"
        )
    starts, paths = _team(fields)
    limits.check_agent_count(len(paths))
    walks = list(map(_read_walk, range(len(paths)), paths))
    cells = list(map(_read_start, range(len(starts)), starts))
    readings = [
        [walk * flip + cell for walk, cell in zip(walks, cells, strict=True)]
        for flip in np.array([(1, 1), (-1, 1)], np.int32)
    ]
    if not any(walk[:, 0].any() for walk in walks):
        del readings[1:]
    visits = list(_finished_tasks(fields))
    scores = [sum(_agrees(tracks, visit) for visit in visits) for tracks in readings]
    return [
        Plan(tracks, [1] * len(tracks), ROW_FIRST)
        for tracks, score in zip(readings, scores, strict=True)
        if score == max(scores)
    ]


def _team(fields: dict[str, Any]) -> tuple[list[Any], list[Any]]:
    """The starts and paths. As in PlanViz, starts past the first `teamSize` are spare."""
    starts, paths = fields.get("start"), fields.get("actualPaths")
    if isinstance(starts, list) and isinstance(paths, list):
        if fields.get("teamSize") == len(paths):
            starts = starts[: len(paths)]
        if len(starts) == len(paths) > 0:
            return starts, paths
    raise InvalidFile("`start` and `actualPaths` must be lists, with an item for each agent")


def _finished_tasks(fields: dict[str, Any]) -> Iterator[_Visit]:
    """From the events of 2023, a list for each agent, or those of 2024, one list for all."""
    places = {}
    for task in _list(fields.get("tasks")):
        match task:
            case [int(number), int(row), int(col)] | [int(number), _, [int(row), int(col), *_]]:
                places[number] = [row, col]
    for agent, entry in enumerate(_list(fields.get("events"))):
        match entry:
            case [int(step), int(doer), int(number), 1] if number in places:
                yield _Visit(doer, step, places[number])
        for event in _list(entry):
            match event:
                case [int(number), int(step), "finished"] if number in places:
                    yield _Visit(agent, step, places[number])


def _list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def _agrees(tracks: list[Track], visit: _Visit) -> bool:
    if not (0 <= visit.agent < len(tracks) and visit.step >= 0):
        return False
    track = tracks[visit.agent]
    return track[min(visit.step, len(track) - 1)].tolist() == visit.place


def _read_start(index: int, start: Any) -> Track:
    match start:
        case [int(row), int(col), *_] if max(abs(row), abs(col)) < 10**9:
            return np.array([row, col], np.int32)
    raise InvalidFile(f"start[{index}] must be [row, col], in whole numbers")


def _read_walk(index: int, path: Any) -> Track:
    if not isinstance(path, str):
        raise InvalidFile(f'actualPaths[{index}] must be text, such as "R,R,D"')
    letters = path.upper().replace(",", "").replace(" ", "")
    if stranger := _STRANGER.search(letters):
        move = f"move {stranger.end():,} of actualPaths[{index}] is {quoted(stranger[0])}"
        raise InvalidFile(f"{move}: use U, D, L, R or W")
    return _CHANGES[np.frombuffer(f"W{letters}".encode(), np.uint8)].cumsum(axis=0, dtype=np.int32)
