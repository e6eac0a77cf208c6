"""The plans of libMultiRobotPlanning: YAML with a list of x, y and t for each agent."""

import re
from collections.abc import Iterator, Sequence

import numpy as np
import yaml

from lockstep.errors import OverLimit, quoted
from lockstep.formats.placing import X_FIRST
from lockstep.formats.plans.tracks import Plan, Track
from lockstep.formats.text import clean
from lockstep.formats.yaml_tree import Node, read_tree
from lockstep.model.solutions import Path, cells_along
from lockstep.settings import Settings

SCHEDULE = re.compile(r"""\bschedule['"]?\s{0,9}:""")
_NUMBERED = re.compile(r"agent([0-9]{1,9})")
_MOST_PLACES = 10_000_000  # a step that is left out is a wait, so a short file can be a long plan


def write_schedule(paths: Sequence[Path]) -> Iterator[str]:
    """Under the agents' own names, by which that project's viewer finds them."""
    paths = [path.without_last_waits() for path in paths]
    cost = sum(len(path.moves) if path.arrival is None else path.arrival for path in paths)
    makespan = max(len(path.moves) for path in paths)
    yield f"statistics:\n  cost: {cost}\n  makespan: {makespan}\nschedule:\n"
    for path in paths:
        yield f"  {_key(path.id)}:\n"
        for step, (row, col) in enumerate(cells_along(path)):
            yield f"    - x: {col}\n      y: {row}\n      t: {step}\n"


def _key(name: str) -> str:
    return yaml.safe_dump(name, default_style='"', width=1 << 20).rstrip("\n")


def read_schedule(text: str, limits: Settings) -> Plan:
    schedule = read_tree(clean(text)).fields("the file", "schedule")["schedule"]
    if not schedule.value:
        raise schedule.error("the schedule has no agent")
    agents = schedule.fields("the schedule")
    limits.check_agent_count(len(agents))
    names = list(agents)
    if all(map(_NUMBERED.fullmatch, names)):  # a YAML writer may sort agent10 before agent2
        names.sort(key=lambda name: int(name.removeprefix("agent")))
    tracks, room = [], _MOST_PLACES
    for name in names:
        tracks.append(_read_track(name, agents[name], room))
        room -= len(tracks[-1])
    return Plan(tracks, [agents[name].line for name in names], X_FIRST, names)


def _read_track(name: str, node: Node, room: int) -> Track:
    states = node.items(f"the schedule of {quoted(name)}")
    if not states:
        raise node.error(f"the schedule of {quoted(name)} is empty")
    table = np.array(list(map(_read_state, states)), np.int32)
    stays = np.diff(table[:, 2], append=table[-1, 2] + 1)
    if table[0, 2] != 0:
        raise states[0].error(f"the schedule of {quoted(name)} must begin at t 0")
    is_repeat = np.append((table[1:] == table[:-1]).all(axis=1), False)  # as cbs_ta writes them
    for index in np.flatnonzero((stays < 1) & ~is_repeat)[:1]:
        raise states[index + 1].error(f"t must rise, but it was {table[index, 2]} already")
    if table[-1, 2] >= room:
        raise OverLimit(
            f"line {node.line}: over the limit of {_MOST_PLACES:,} places in a schedule"
        )
    return np.repeat(table[:, :2], stays, axis=0)


def _read_state(node: Node) -> list[int]:
    fields, numbers = node.fields("a state", "x", "y", "t"), []
    for name in "yxt":
        number = fields[name].whole_number()
        if number is None or abs(number) >= 10**9:
            raise fields[name].error(f"`{name}` must be a whole number of up to nine digits")
        numbers.append(number)
    return numbers
