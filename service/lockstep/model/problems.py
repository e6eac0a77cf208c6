"""What is asked: the three kinds of problem, and what makes them valid."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import InitVar, dataclass, field, fields
from functools import cached_property
from typing import Any, ClassVar, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lockstep.errors import InputError
from lockstep.model.cells import Cell, Mask, why_not_floor
from lockstep.model.fleet_checks import OnFault, RobotFault, check_fleet
from lockstep.model.ids import check_ids, name_of
from lockstep.model.robots import Closure, Robot, Zone

Mode = Literal["ghost", "body", "fleet"]


class Agent(NamedTuple):
    id: str
    start: Cell
    goal: Cell


def _digest(mode: Mode, masks: list[Mask], rest: bytes = b"") -> str:
    rows, cols = masks[0].shape
    digest = hashlib.sha256(f"{mode} {rows} {cols}\n".encode())
    for mask in masks:
        digest.update(np.packbits(mask).data)
    digest.update(rest)
    return digest.hexdigest()


@dataclass(frozen=True, eq=False)
class GhostProblem:
    """Agents that move at once, and never share a cell or swap places."""

    mode: ClassVar[Mode] = "ghost"
    walls: Mask
    agents: tuple[Agent, ...]

    def __post_init__(self) -> None:
        if not self.agents:
            detail = "there is no agent: add letters such as a and A to the grid, or list agents"
            raise InputError(detail, "/agents")
        check_ids((agent.id for agent in self.agents), "agent")
        self._check_places("start")
        self._check_places("goal")

    def _check_places(self, role: str) -> None:
        owners: dict[Cell, Agent] = {}
        for index, agent in enumerate(self.agents):
            cell = getattr(agent, role)
            if fault := why_not_floor(self.walls, cell):
                detail = f"the {role} of agent {name_of(agent.id)} ({cell}) is {fault}"
                raise InputError(detail, f"/agents/{index}/{role}")
            if (other := owners.setdefault(cell, agent)) is not agent:
                both = f"{name_of(other.id)} and {name_of(agent.id)}"
                raise InputError(
                    f"agents {both} share a {role} ({cell})", f"/agents/{index}/{role}"
                )

    @cached_property
    def ends(self) -> NDArray[np.int64]:
        """(2, agents): the starts, then the goals, each as row × width + col."""
        cols = self.walls.shape[1]
        starts = [row * cols + col for _, (row, col), _ in self.agents]
        goals = [row * cols + col for _, _, (row, col) in self.agents]
        return np.array([starts, goals], np.int64)

    @property
    def movers(self) -> list[tuple[str, Cell]]:
        """The id and start of each path of a plan."""
        return [(agent.id, agent.start) for agent in self.agents]

    @cached_property
    def map_hash(self) -> str:
        """The SHA-256 of the problem's meaning, whatever its spelling and ids."""
        return _digest(self.mode, [self.walls], self.ends.astype("<i8", copy=False).tobytes())


@dataclass(frozen=True, eq=False)
class BodyProblem:
    """One rigid body that slides until any of its cells covers a target."""

    mode: ClassVar[Mode] = "body"
    walls: Mask
    body: Mask
    targets: Mask

    def __post_init__(self) -> None:
        if not self.body.any():
            raise InputError("there is no body: add a D to the grid, or list its cells", "/body")
        if not self.targets.any():
            raise InputError("there is no target: add a Q to the grid, or list targets", "/targets")

    @property
    def anchor(self) -> Cell:
        """The body's first cell in reading order, which its path follows."""
        return Cell(*divmod(int(self.body.argmax()), self.body.shape[1]))

    @cached_property
    def box(self) -> tuple[slice, slice]:
        """The rows and columns that the body spans."""
        top, bottom = _span(self.body.any(axis=1))
        return slice(top, bottom), slice(*_span(self.body[top:bottom].any(axis=0)))

    @property
    def movers(self) -> list[tuple[str, Cell]]:
        """The id and start of each path of a plan."""
        return [("body", self.anchor)]

    @cached_property
    def map_hash(self) -> str:
        """The SHA-256 of the problem's meaning, whatever its spelling."""
        return _digest(self.mode, [self.walls, self.body, self.targets])


def _flat(closure: Closure) -> tuple[int, ...]:
    """Sorts as the closure does, but Python compares flat tuples of numbers three times as fast."""
    return *closure.cell, closure.first_step, closure.last_step


def _span(flags: Mask | np.bool_) -> tuple[int, int]:
    text = flags.tobytes()
    return text.index(1), text.rindex(1) + 1


@dataclass(frozen=True, eq=False)
class FleetProblem:
    """Robots of any shape, with stops to serve."""

    mode: ClassVar[Mode] = "fleet"
    walls: Mask
    robots: tuple[Robot, ...]
    arrows: dict[str, Mask] = field(default_factory=dict)
    """For each move that some one-way cell forbids, those cells."""
    zones: tuple[Zone, ...] = ()
    closures: tuple[Closure, ...] = ()
    following: bool = True
    on_fault: InitVar[OnFault] = "refuse"
    faults: tuple[RobotFault, ...] = field(init=False)
    """Those of single robots, if they were not refused. Only advancing can work round them."""

    def __post_init__(self, on_fault: OnFault) -> None:
        faults = check_fleet(self.walls, self.robots, self.zones, self.closures)
        object.__setattr__(self, "faults", tuple(faults))
        if on_fault == "refuse":
            self.refuse_faults()

    def refuse_faults(self) -> None:
        if self.faults:
            first = self.faults[0].error
            raise type(first)(first.detail, faults=[each.error.faults[0] for each in self.faults])

    def but(self, **changes: Any) -> "FleetProblem":
        """A problem that is made from this one. It is taken on trust, which saves the checks."""
        other = object.__new__(FleetProblem)
        vars(other).update(
            {each.name: getattr(self, each.name) for each in fields(self)}, **changes
        )
        return other

    def goals_of(self, robot: Robot) -> Sequence[Cell]:
        """The cells on which it may end; none if it may end anywhere."""
        if robot.goal_zone is not None:
            return self._zone_cells[robot.goal_zone]
        return [robot.goal] if robot.goal else []

    @cached_property
    def _zone_cells(self) -> dict[str, list[Cell]]:
        return {name: sorted(set(cells)) for name, cells in self.zones}

    @property
    def movers(self) -> list[tuple[str, Cell]]:
        """The id and start of each path of a plan."""
        return [(robot.id, robot.start) for robot in self.robots]

    @cached_property
    def map_hash(self) -> str:
        """The SHA-256 of the problem's meaning, whatever its spelling and ids."""
        used = dict.fromkeys(
            robot.goal_zone for robot in self.robots if robot.goal_zone is not None
        )
        zone_numbers: dict[str | None, int] = {name: number for number, name in enumerate(used)}
        robots = [
            (
                r.start,
                r.offsets(),
                r.heading,
                r.drive,
                r.stops,
                r.goal,
                zone_numbers.get(r.goal_zone),
                r.goal_heading,
                r.committed,
            )
            for r in self.robots
        ]
        zones, moves = [self._zone_cells[name] for name in used], sorted(self.arrows)
        rules = json.dumps(
            [robots, zones, sorted(dict.fromkeys(self.closures), key=_flat), moves, self.following]
        )
        return _digest(
            self.mode, [self.walls, *map(self.arrows.__getitem__, moves)], rules.encode()
        )


Problem = GhostProblem | BodyProblem | FleetProblem
