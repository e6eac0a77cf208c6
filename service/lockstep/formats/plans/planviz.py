"""The plans of PlanViz: JSON with starts and rows of letters."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from lockstep.errors import InvalidFile, quoted
from lockstep.formats.placing import ROW_FIRST
from lockstep.formats.plans.tracks import Plan, Track
from lockstep.model.moves import HEADINGS, STEPS
from lockstep.settings import Settings

PATHS = re.compile(r'"(actualPaths|actionModel)"\s{0,9}:')
TWO_READINGS = (
    "PlanViz's versions differ on which way U leads, and neither finished tasks nor the map"
    " decide it here: U was read as the row {}"
)
_COMPASS = "NESW"
_CHANGES = np.array([STEPS.get(chr(code), (0, 0)) for code in range(128)], np.int8)


class _Visit(NamedTuple):
    agent: int
    step: int
    place: list[int]


def read_planviz(document: Any, limits: Settings) -> list[Plan]:
    """U leads to the row above in older versions, and below in newer ones. Gives both readings,
    unless they are the same or the file's finished tasks decide."""
    fields = document if isinstance(document, dict) else {}
    if (model := fields.get("actionModel")) not in ("MAPF", "MAPF_T"):
        raise InvalidFile(
            f"a PlanViz plan must have the actionModel MAPF or MAPF_T, not {quoted(str(model))}"
        )
    starts, paths = _team(fields)
    limits.check_agent_count(len(paths))
    if model == "MAPF_T":
        return [_with_turns(starts, paths)]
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


def _letters_of(index: int, path: Any, allowed: str) -> str:
    if not isinstance(path, str):
        raise InvalidFile(f'actualPaths[{index}] must be text, such as "R,R,W"')
    letters = path.upper().replace(",", "").replace(" ", "").replace("T", "W")
    if stranger := re.search(f"[^{allowed}W]", letters):
        move = f"move {stranger.end():,} of actualPaths[{index}] is {quoted(stranger[0])}"
        raise InvalidFile(f"{move}: use {', '.join(allowed)} or W")
    return letters


def _walk_of(moves: str) -> Track:
    return _CHANGES[np.frombuffer(f"W{moves}".encode(), np.uint8)].cumsum(axis=0, dtype=np.int32)


def _read_walk(index: int, path: Any) -> Track:
    return _walk_of(_letters_of(index, path, "UDLR"))


def _with_turns(starts: list[Any], paths: list[Any]) -> Plan:
    """F is a step ahead, R a turn clockwise and C one the other way."""
    tracks = []
    routes = []
    for index, (start, path) in enumerate(zip(starts, paths, strict=True)):
        cell = _read_start(index, start)
        if len(start) < 3 or start[2] not in tuple(_COMPASS):
            raise InvalidFile(f"start[{index}] must be [row, col, heading], with N, E, S or W")
        codes = np.frombuffer(_letters_of(index, path, "FRC").encode(), np.uint8).astype(np.int16)
        turns = np.select([codes == ord("R"), codes == ord("C")], [1, -1])
        ahead = np.frombuffer(HEADINGS.encode(), np.uint8)[
            (_COMPASS.index(start[2]) + turns.cumsum()) % 4
        ]
        moves = np.select(
            [codes == ord("F"), turns > 0, turns < 0], [ahead, ord("C"), ord("A")], codes
        )
        routes.append(moves.astype(np.uint8).tobytes().decode())
        tracks.append(_walk_of(routes[-1]) + cell)
    return Plan(tracks, [1] * len(tracks), ROW_FIRST, routes=routes)
