"""A plan that someone wants checked, and what a replay says of it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from lockstep.errors import InputError, quoted
from lockstep.model.cells import Cell
from lockstep.model.ids import name_of
from lockstep.model.moves import LETTERS, STEPS
from lockstep.model.problems import Problem

Kind = Literal[
    "off_map",
    "wall",
    "collision",
    "swap",
    "goal_missed",
    "jump",
    "drive",
    "arrow",
    "committed",
    "too_close",
    "closure",
    "stop_missed",
]


class Jump(NamedTuple):
    step: int
    origin: Cell
    landing: Cell


class GivenPath(NamedTuple):
    id: str
    moves: str
    start: Cell | None = None
    jump: Jump | None = None
    """The first step that no move can spell. The moves are waits from then on."""


@dataclass(frozen=True)
class Violation:
    kind: Kind
    step: int
    """Counted from 1. A missed goal is reported at the last step."""
    agents: tuple[str, ...]
    cell: Cell
    detail: str


class Timing(NamedTuple):
    """When the movers of a valid plan are done."""

    arrivals: list[int] | None
    served: list[list[int]] | None = None
    dependencies: list[list[tuple[int, int, int]]] | None = None


@dataclass(frozen=True)
class Verdict:
    steps: int
    violation: Violation | None
    sum_of_costs: int | None = field(default=None, compare=False)
    last_arrival: int | None = field(default=None, compare=False)
    """Both of a valid plan, but not of a body's."""

    @property
    def valid(self) -> bool:
        return self.violation is None


def moves_in_order(problem: Problem, paths: Sequence[GivenPath]) -> list[str]:
    """The moves of each of the problem's movers. Raises InputError unless each has one path."""
    letters = LETTERS if problem.mode == "fleet" else "".join(STEPS)
    help_text = f"{', '.join(letters[1:])} or {letters[0]}"
    starts, moves = dict(problem.movers), {}
    for index, path in enumerate(paths):
        name, pointer = name_of(path.id), f"/paths/{index}"
        if path.id not in starts:
            example = name_of(next(iter(starts)))
            raise InputError(
                f"the problem has no id {name}: its first is {example}", f"{pointer}/id"
            )
        if path.id in moves:
            raise InputError(f"there are two paths for {name}", f"{pointer}/id")
        if path.start not in (None, starts[path.id]):
            detail = (
                f"the path of {name} begins at {path.start}, but its start is {starts[path.id]}"
            )
            raise InputError(detail, f"{pointer}/start")
        if stranger := re.search(f"[^{letters}]", path.moves):
            detail = f"move {stranger.end():,} of {name} is {quoted(stranger[0])}: use {help_text}"
            raise InputError(detail, f"{pointer}/moves")
        moves[path.id] = path.moves
    for missing in (name for name in starts if name not in moves):
        raise InputError(f"there is no path for {name_of(missing)}", "/paths")
    return [moves[name] for name in starts]
