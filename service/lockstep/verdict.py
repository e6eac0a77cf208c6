"""What a replay says of a plan."""

from dataclasses import dataclass
from typing import Literal

from lockstep.problem import Cell

Kind = Literal["off_map", "wall", "collision", "swap", "goal_missed"]


@dataclass(frozen=True)
class Violation:
    kind: Kind
    step: int
    """Counted from 1. A missed goal is reported at the last step."""
    agents: tuple[str, ...]
    cell: Cell
    detail: str


@dataclass(frozen=True)
class Verdict:
    steps: int
    violation: Violation | None

    @property
    def valid(self) -> bool:
        return self.violation is None
