"""What is answered."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import Literal, NamedTuple

from lockstep.model.cells import Cell
from lockstep.model.moves import STEPS
from lockstep.model.problems import Mode
from lockstep.model.requests import Objective

Status = Literal["optimal", "feasible", "unsolvable", "unknown"]
Reason = Literal["time_limit", "memory_limit", "within_gap", "unreachable", "blocked"]

Obstacle = Literal["task", "committed", "room"]
_ON_THE_SPOT = STEPS["W"]


class Outcome(NamedTuple):
    """What a search found. It holds no ids, so it serves every spelling of its problem."""

    algorithm: str
    lower_bound: int | None
    """None when there is proof that no plan exists."""
    moves: list[str] | None = None
    reason: Reason | None = None
    culprits: tuple[int, ...] = ()
    """The agents that make the problem unsolvable, by index."""
    obstacle: Obstacle | None = None
    stop: int | None = None
    """The stop that the first of them cannot serve."""
    cost: int | None = None
    """The plan's, under the objective."""
    arrivals: list[int] | None = None
    served: list[list[int]] | None = None
    dependencies: list[list[tuple[int, int, int]]] | None = None
    """Per robot: its move, the index of another robot, and that one's move."""
    expanded: int = 0
    solve_ms: float = 0.0

    @property
    def status(self) -> Status:
        if self.lower_bound is None:
            return "unsolvable"
        if self.moves is None:
            return "unknown"
        return "optimal" if self.cost == self.lower_bound else "feasible"

    @property
    def proven(self) -> bool:
        return self.status in ("optimal", "unsolvable")


class Unsolvable(Exception):
    """Proof that no plan exists: the search that found it, and the agents that it rests on."""

    def __init__(
        self,
        algorithm: str,
        reason: Reason,
        agents: Iterable[int],
        obstacle: Obstacle | None = None,
        stop: int | None = None,
    ) -> None:
        culprits = tuple(map(int, agents if obstacle == "task" else sorted(agents)))
        self.outcome = Outcome(algorithm, None, None, reason, culprits, obstacle, stop)


class Dependency(NamedTuple):
    """A robot may begin its `move` only when `robot` has finished its `robot_move`."""

    move: int
    robot: str
    robot_move: int


@dataclass(frozen=True)
class Path:
    id: str
    start: Cell
    moves: str
    """One of U, D, L, R or W (wait) per step, or a robot's turn: C or A."""
    arrival: int | None = None
    """The step from which it stays on its goal for good, with all its stops served."""
    served: tuple[int, ...] | None = None
    dependencies: tuple[Dependency, ...] | None = None
    orders: tuple[str, ...] = ()
    """The ids of those that it began, when advanced."""

    @property
    def cells(self) -> list[Cell]:
        """Where the mover is at the start, and after each step."""
        return list(cells_along(self))

    def without_last_waits(self) -> "Path":
        """Those of a dwell stay."""
        steps = max(len(self.moves.rstrip("W")), self.arrival or 0)
        return replace(self, moves=self.moves[:steps])


def cells_along(path: Path) -> Iterator[Cell]:
    rows = accumulate(
        (STEPS.get(move, _ON_THE_SPOT)[0] for move in path.moves), initial=path.start.row
    )
    cols = accumulate(
        (STEPS.get(move, _ON_THE_SPOT)[1] for move in path.moves), initial=path.start.col
    )
    return map(Cell, rows, cols)


@dataclass(frozen=True)
class Stats:
    algorithm: str
    expanded: int
    solve_ms: float


@dataclass(frozen=True)
class Progress:
    """How far a solve has come. `cost` is None until it has a plan."""

    elapsed_ms: float
    lower_bound: int
    cost: int | None
    moves: list[str] | None = None
    """Each agent's, if the plan is new and the request asks for them."""


@dataclass(frozen=True)
class Solution:
    """The answer to a problem. A field that does not apply to its status is None."""

    mode: Mode
    status: Status
    steps: int | None
    lower_bound: int | None
    paths: tuple[Path, ...] | None
    reason: Reason | None
    detail: str | None
    map_hash: str
    cached: bool
    stats: Stats
    objective: Objective | None = None
    sum_of_costs: int | None = None
