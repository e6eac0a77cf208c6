"""What advancing a fleet gives."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, cast, get_args

from lockstep.errors import InputError, InvalidField
from lockstep.model.fleet_checks import OnFault
from lockstep.model.orders import Order, StuckOrder, check_orders
from lockstep.model.problems import FleetProblem
from lockstep.model.requests import Request
from lockstep.model.robots import Closure, Robot
from lockstep.model.solutions import Path

MAX_STEPS = 1_000


@dataclass(frozen=True)
class Call:
    """A request to advance a fleet."""

    request: Request
    steps: int
    on_fault: OnFault = "refuse"
    orders: Sequence[Order] | None = None

    def __post_init__(self) -> None:
        if (mode := self.request.problem.mode) != "fleet":
            raise InputError(f"only a fleet can be advanced, not {mode} mode", "/problem/mode")
        if not (isinstance(self.steps, int) and 1 <= self.steps <= MAX_STEPS):
            raise InvalidField(f"steps must be a whole number from 1 to {MAX_STEPS:,}", "/steps")
        if self.on_fault not in get_args(OnFault):
            raise InvalidField("on_fault must be refuse or isolate", "/on_fault")
        errors = list(self.faults_of_orders.values())
        if self.on_fault == "refuse":
            self.problem.refuse_faults()
            if errors:
                raise type(errors[0])(errors[0].detail, faults=[each.faults[0] for each in errors])

    @cached_property
    def faults_of_orders(self) -> dict[int, InputError]:
        return check_orders(self.problem.walls, self.orders or ())

    @property
    def problem(self) -> FleetProblem:
        return cast(FleetProblem, self.request.problem)


@dataclass(frozen=True)
class Stuck:
    """A robot that cannot reach its next stop or goal."""

    id: str
    reason: Literal["fixed", "unreachable", "blocked", "invalid", "halted", "obstructed", "flat"]
    detail: str
    by: tuple[str, ...] | None = None
    """If it is blocked, the robots in its way. With none, closures are."""


@dataclass(frozen=True)
class Advance:
    """The next moves, and the robots and closures as those leave them."""

    paths: tuple[Path, ...]
    robots: tuple[Robot, ...]
    closures: tuple[Closure, ...]
    stuck: tuple[Stuck, ...]
    orders: tuple[Order, ...] = ()
    """Those that are still open."""
    stuck_orders: tuple[StuckOrder, ...] = ()
