"""The parts of a fleet problem: robots with their stops, zones, and closures."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from functools import lru_cache
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lockstep.model.cells import Cell
from lockstep.model.moves import HEADINGS

Heading = Literal["U", "R", "D", "L"]
Drive = Literal["slide", "forward", "reversing", "free", "fixed"]
ARROWS = {"^": "D", "v": "U", "<": "R", ">": "L"}
"""The move that each one-way cell forbids."""

MAX_SHAPE_SIDE = 32
MAX_SHAPES = 256
MAX_AREA = 500_000
"""Of all robots together. A robot's area is the square of its shape's longer side."""
MAX_SHAPES_AREA = 32_768
"""Of the different shapes together."""
MAX_COMMITTED_AREA = 2_000_000
"""Of all committed moves together, each with the area of its robot."""
MAX_STOPS = 1_000
MAX_DWELL = 10_000_000
"""Of all a robot's stops together."""
MAX_COMMITTED = 10_000
MAX_ZONES = 10_000
MAX_CLOSURES = 100_000
MAX_STEP = 100_000_000
"""The last that a closure may name."""


class Stop(NamedTuple):
    cell: Cell
    dwell: int = 0

    @property
    def order(self) -> str | None:
        """The id of the order that it came from. It is no item, so a stop stays a pair."""
        return None

    def of_order(self, order: str | None) -> "Stop":
        if order is None:
            return self
        stop = _OrderStop(*self)
        stop.order = order
        return stop


class _OrderStop(Stop):
    order: str | None = None


class Zone(NamedTuple):
    id: str
    cells: Sequence[Cell]


class Closure(NamedTuple):
    cell: Cell
    first_step: int
    last_step: int


def closures_after(closures: Sequence[Closure], steps: int) -> tuple[Closure, ...]:
    return tuple(
        Closure(each.cell, max(each.first_step - steps, 1), each.last_step - steps)
        for each in closures
        if each.last_step > steps
    )


@dataclass(frozen=True)
class Robot:
    """Every cell here is that of its pivot."""

    id: str
    start: Cell
    goal: Cell | None = None
    _: KW_ONLY
    shape: Sequence[str] = ("x",)
    heading: Heading = "U"
    drive: Drive = "slide"
    stops: Sequence[Stop] = ()
    goal_zone: str | None = None
    goal_heading: Heading | None = None
    committed: str = ""
    memo: str = ""
    """What `advance` left for its next call."""

    @property
    def has_goal(self) -> bool:
        return self.goal is not None or self.goal_zone is not None

    @property
    def area(self) -> int:
        return max(len(self.shape), *map(len, self.shape), 0) ** 2

    def footprint(self, heading: str = "U") -> NDArray[np.int64]:
        """(cells, 2): where its cells lie from the pivot, when it faces one way. Read only."""
        return footprint_of(tuple(self.shape), heading)

    def offsets(self, heading: str = "U") -> tuple[Cell, ...]:
        """Its footprint, as cells."""
        return _offsets(tuple(self.shape), heading)

    def after(
        self, steps: int, start: Cell, heading: str, served: int, dwelt: int, memo: str = ""
    ) -> "Robot":
        """As some steps leave it, with so many stops served and so many waits made at the next."""
        stops = list(self.stops[served:])
        if dwelt:
            stops[0] = Stop(stops[0].cell, stops[0].dwell - dwelt).of_order(stops[0].order)
        return self._but(
            start=start, heading=heading, stops=stops, committed=self.committed[steps:], memo=memo
        )

    def with_stops(self, stops: Sequence[Stop]) -> "Robot":
        return self._but(stops=stops)

    def _but(self, **changes: object) -> "Robot":
        other = object.__new__(Robot)  # five times as quick as `replace`
        vars(other).update(vars(self), **changes)
        return other

    def with_only_stops(self, count: int) -> "Robot":
        """With no work but its first stops."""
        return self._but(stops=self.stops[:count], goal=None, goal_zone=None, goal_heading=None)


@lru_cache(maxsize=4 * MAX_SHAPES)
def footprint_of(shape: tuple[str, ...], heading: str) -> NDArray[np.int64]:
    width = max(map(len, shape))
    marks = "".join(row.ljust(width) for row in shape)
    places = np.flatnonzero(np.frombuffer(marks.lower().encode(), np.uint8) == ord("x"))
    pivot = marks.index("X") if "X" in marks else places[0]
    offsets = np.column_stack(np.divmod(places, width)) - divmod(pivot, width)
    for _ in range(HEADINGS.index(heading)):
        offsets = offsets[:, ::-1] * (1, -1)
    offsets.flags.writeable = False
    return offsets


@lru_cache(maxsize=MAX_SHAPES)
def _offsets(shape: tuple[str, ...], heading: str) -> tuple[Cell, ...]:
    return tuple(map(Cell._make, footprint_of(shape, heading).tolist()))
