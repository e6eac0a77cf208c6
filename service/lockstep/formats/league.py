"""The problems of the League of Robot Runners, and runs of them for its viewer, PlanViz."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from lockstep.errors import InvalidFile, quoted
from lockstep.formats.text import Lines, whole_number
from lockstep.model.cells import Cell, Mask, why_not_floor

_ACTIONS = str.maketrans("UDLRCA", "FFFFRC")
_NOT_PLAYED = {
    "delayConfig": "no robot is delayed",
    "agentCounter": "every move takes one step",
    "agentSize": "every robot fills one cell",
}


class League(NamedTuple):
    walls: Mask
    starts: list[Cell]
    tasks: list[list[Cell]]
    on_offer: int
    """How many tasks are known at a time; or 0 if each robot is dealt its own in turn."""


class Event(NamedTuple):
    """A stop of a task has been served."""

    step: int
    robot: int
    task: int
    stops_done: int


def is_league(document: dict[str, Any]) -> bool:
    return "mapFile" in document


def rules_not_played(document: dict[str, Any]) -> list[str]:
    """A warning for each rule of 2026 that the problem asks for."""
    return [
        f"`{field}` is not played: {instead}, so the count is not the League's"
        for field, instead in _NOT_PLAYED.items()
        if field in document
    ]


def read_cell_lists(text: str, walls: Mask) -> list[list[Cell]]:
    """A file of agents or tasks: their count, and then a line of numbered cells for each."""
    lines = Lines(text)
    lists = []
    count = None
    while (line := lines.take_filled()) is not None:
        if line.startswith("#"):
            continue
        numbers = [whole_number(word.strip()) for word in line.rstrip(",").split(",")]
        if None in numbers or (count is None and len(numbers) > 1):
            expected = "the count" if count is None else "numbers of cells, with commas between"
            raise lines.error(f"expected {expected}, but found {quoted(line)}")
        if count is None:
            count = numbers[0]
            continue
        cells = [Cell(*divmod(number or 0, walls.shape[1])) for number in numbers]
        for cell in cells:
            if fault := why_not_floor(walls, cell):
                raise lines.error(f"the cell at {cell} is {fault}")
        lists.append(cells)
    if not lists or len(lists) < (count or 0):
        raise lines.error(f"the file is cut short: it has {len(lists):,} of {count or 1:,} lines")
    return lists[:count] if count else lists


def league_of(
    document: dict[str, Any], walls: Mask, agents: list[list[Cell]], tasks: list[list[Cell]]
) -> League:
    team = document.get("teamSize")
    if type(team) is not int or not 1 <= team <= len(agents):
        raise InvalidFile(f"teamSize must be from 1 to {len(agents):,}, the agents that are listed")
    reveal = document.get("numTasksReveal", 1)
    if type(reveal) not in (int, float) or not 0 < reveal <= 100:
        raise InvalidFile("numTasksReveal must be a number above 0, and 100 at most")
    strategy = document.get("taskAssignmentStrategy")
    if strategy not in (None, "roundrobin"):
        raise InvalidFile(
            f"the taskAssignmentStrategy {quoted(str(strategy))} is not played: only roundrobin is"
        )
    starts = [cells[0] for cells in agents[:team]]
    return League(walls, starts, tasks, 0 if strategy else max(1, int(reveal * team)))


def planviz_document(
    starts: Sequence[Cell],
    moves: Sequence[str],
    tasks: Sequence[tuple[int, list[Cell]]],
    events: Sequence[Event],
) -> dict[str, Any]:
    """In the form of 2024. `tasks` has each one's first step and cells, by its number."""
    schedules: list[list[str]] = [[] for _ in starts]
    free_from = [0] * len(starts)
    for step, robot, task, stops_done in events:
        if stops_done == 1:
            schedules[robot].append(f"{max(free_from[robot], tasks[task][0])}:{task}")
        free_from[robot] = step
    paths = [",".join(each.translate(_ACTIONS)) for each in moves]
    schedule = [",".join(each) for each in schedules]
    return {
        "version": "2024 LoRR",
        "actionModel": "MAPF_T",
        "teamSize": len(starts),
        "start": [[*start, "E"] for start in starts],
        "numTaskFinished": sum(each.stops_done == len(tasks[each.task][1]) for each in events),
        "makespan": len(moves[0]),
        "actualPaths": paths,
        "plannerPaths": paths,
        "errors": [],
        "actualSchedule": schedule,
        "plannerSchedule": schedule,
        "scheduleErrors": [],
        "events": list(map(list, events)),
        "tasks": [
            [number, step, [part for cell in cells for part in cell]]
            for number, (step, cells) in enumerate(tasks)
        ],
    }
