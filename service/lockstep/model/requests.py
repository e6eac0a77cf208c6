"""A problem, and how to solve it."""

import math
from dataclasses import dataclass
from numbers import Real
from typing import Literal, get_args

from lockstep.errors import InputError, InvalidField
from lockstep.model.problems import Problem

Algorithm = Literal["auto", "bfs", "bidirectional"]
Objective = Literal["makespan", "sum_of_costs"]
MAX_SEED = 2**31 - 1


@dataclass(frozen=True)
class Request:
    problem: Problem
    algorithm: Algorithm = "auto"
    time_limit_ms: int | None = None
    include_cells: bool = False
    objective: Objective | None = None
    """As it was named. `minimised` has the default filled in."""
    max_gap: float = 0
    seed: int = 0
    include_dependencies: bool = False
    include_progress_moves: bool = False

    def __post_init__(self) -> None:
        self._check_fields()
        if self.problem.mode == "body":
            if self.algorithm == "bidirectional":
                raise InputError("bidirectional is for ghost mode: use auto or bfs", "/algorithm")
            for name in ("objective", "max_gap", "seed"):
                if getattr(self, name):
                    raise InputError(f"{name} is not for body mode", f"/{name}")
        if self.include_dependencies and getattr(self.problem, "following", True):
            raise InputError(
                "include_dependencies needs fleet mode, with following: false",
                "/include_dependencies",
            )
        if self.algorithm != "auto" and self.problem.mode == "fleet":
            raise InputError(f"{self.algorithm} is not for fleet mode: use auto", "/algorithm")
        if self.algorithm != "auto" and self.minimised != "makespan":
            detail = f"{self.algorithm} finds the fewest steps only: use auto for sum_of_costs"
            raise InputError(detail, "/algorithm")

    def _check_fields(self) -> None:
        if not isinstance(self.problem, Problem):
            raise InvalidField("the problem must be a GhostProblem, BodyProblem or FleetProblem")
        if self.algorithm not in get_args(Algorithm):
            raise InvalidField("algorithm must be auto, bfs or bidirectional", "/algorithm")
        if (limit := self.time_limit_ms) is not None and not (
            isinstance(limit, Real) and limit >= 1
        ):
            raise InvalidField("time_limit_ms must be at least 1", "/time_limit_ms")
        if self.objective not in (None, *get_args(Objective)):
            raise InvalidField("objective must be makespan or sum_of_costs", "/objective")
        if not (isinstance(self.max_gap, int | float) and 0 <= self.max_gap < math.inf):
            raise InvalidField("max_gap must be a number from 0", "/max_gap")
        if not (isinstance(self.seed, int) and 0 <= self.seed <= MAX_SEED):
            raise InvalidField(f"seed must be a whole number from 0 to {MAX_SEED}", "/seed")

    @property
    def minimised(self) -> Objective:
        return self.objective or ("sum_of_costs" if self.problem.mode == "fleet" else "makespan")

    @property
    def question(self) -> str:
        """Equal for the requests that have the same proven outcome."""
        options = (
            self.algorithm,
            self.minimised,
            float(self.max_gap),
            self.seed,
            self.include_dependencies,
        )
        return ":".join(map(str, (*options, self.problem.map_hash)))
