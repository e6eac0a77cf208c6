"""What callers hand the library, as the model's types. Anything else is an InputError."""

from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from contextlib import suppress
from dataclasses import replace
from operator import index
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from lockstep.errors import InputError, InvalidField, quoted
from lockstep.formats.document import grid_of
from lockstep.model.cells import Cell
from lockstep.model.layouts import Edge
from lockstep.model.maps import Map
from lockstep.model.orders import Order
from lockstep.model.problems import Agent
from lockstep.model.robots import Closure, Robot, Stop, Zone
from lockstep.model.verdicts import GivenPath
from lockstep.settings import Settings

Grid = Sequence[str] | ArrayLike | Map
"""Rows of text, or a matrix in which true or 1 is a wall."""
Pair = Cell | Sequence[int]
_T = TypeVar("_T")

_GRID_HELP = (
    "the grid must be a list of rows of text, or a matrix of 0 and 1 with rows of one length"
)


def rows_of(grid: Any, limits: Settings) -> Sequence[str]:
    if isinstance(grid, Sequence) and all(isinstance(row, str) for row in grid):
        return grid
    try:
        matrix = np.asarray(grid.walls if isinstance(grid, Map) else grid)
    except (TypeError, ValueError):
        raise InvalidField(_GRID_HELP, "/grid") from None
    if matrix.ndim == 1 and matrix.dtype.kind == "U":
        return matrix.tolist()
    if matrix.ndim != 2 or matrix.dtype.kind not in "biuf" or not matrix.size:
        raise InvalidField(_GRID_HELP, "/grid")
    limits.check_map_size(*matrix.shape)
    strays = (matrix != 0) & (matrix != 1)
    if strays.any():
        cell = Cell(*divmod(int(strays.argmax()), matrix.shape[1]))
        detail = f"the grid has {matrix[cell]} at {cell}: use 0 for floor and 1 for a wall"
        raise InputError(detail, f"/grid/{cell.row}")
    return grid_of(matrix == 1)


def cells_of(cells: Any, name: str) -> list[Cell]:
    return _each(cells, name, "Cell(row, col)", lambda _, cell: _cell(cell))


def agents_of(agents: Any) -> list[Agent]:
    def read(number: int, agent: Any) -> Agent:
        name, start, goal = (number, *parts) if len(parts := tuple(agent)) == 2 else parts
        return Agent(str(name), _cell(start), _cell(goal))

    return _each(agents, "agents", "Agent(id, start, goal) or (start, goal)", read)


def robots_of(robots: Any) -> list[Robot]:
    def read(_: int, robot: Robot) -> Robot:
        texts = *robot.shape, robot.committed, robot.memo, robot.heading, robot.drive
        if isinstance(robot.shape, str) or not all(isinstance(text, str) for text in texts):
            raise TypeError("a shape is a list of rows; a heading, drive, moves and memo are text")
        return replace(
            robot,
            id=str(robot.id),
            start=_cell(robot.start),
            goal=None if robot.goal is None else _cell(robot.goal),
            stops=list(map(_stop, robot.stops)),
            goal_zone=None if robot.goal_zone is None else str(robot.goal_zone),
            goal_heading=None if robot.goal_heading is None else str(robot.goal_heading),  # type: ignore[arg-type]
        )

    return _each(robots, "robots", "Robot(id, start, …)", read)


def orders_of(orders: Any) -> list[Order]:
    def read(_: int, order: Order) -> Order:
        if isinstance(order.robots, str):
            raise TypeError("its robots are a list of ids")
        robots = None if order.robots is None else list(map(str, order.robots))
        return Order(str(order.id), list(map(_stop, order.stops)), robots, index(order.priority))

    return _each(orders, "orders", "Order(id, stops, …)", read)


def zones_of(zones: Any) -> list[Zone]:
    def read(_: int, zone: Any) -> Zone:
        name, cells = zone
        return Zone(str(name), list(map(_cell, cells)))

    named = zones.items() if isinstance(zones, Mapping) else zones
    return _each(named, "zones", "Zone(id, cells)", read)


def closures_of(closures: Any) -> list[Closure]:
    def read(_: int, closure: Any) -> Closure:
        cell, first, last = closure
        return Closure(_cell(cell), index(first), index(last))

    return _each(closures, "closures", "Closure(cell, first_step, last_step)", read)


def paths_of(paths: Any) -> list[GivenPath]:
    def read(_: int, path: Any) -> GivenPath:
        given = GivenPath(*path) if is_named else GivenPath(path.id, path.moves, path.start)
        if not (isinstance(given.id, str) and isinstance(given.moves, str)):
            raise TypeError("an id and its moves are text")
        return given

    is_named = isinstance(paths, Mapping)
    return _each(paths.items() if is_named else paths, "paths", "a Path, or moves by id", read)


def document_of(value: Any) -> Any:
    """Named tuples and NumPy's values, as JSON would have them."""
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    if hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, Mapping):
        return {str(name): document_of(each) for name, each in value.items()}
    if isinstance(value, Iterable) and not isinstance(value, str | bytes):
        return list(map(document_of, value))
    return value


def closed_edges_of(edges: Any) -> list[Any]:
    def read(_: int, edge: Any) -> Any:
        if isinstance(edge, Mapping):
            return edge
        start, end = edge.ends if isinstance(edge, Edge) else edge
        return {"start": start, "end": end}

    return _each(edges, "closed_edges", "(start, end)", read)


def _each(items: Any, name: str, form: str, read: Callable[[int, Any], _T]) -> list[_T]:
    if not isinstance(items, Iterable) or getattr(items, "ndim", 1) == 0:
        raise InvalidField(f"{name} must be a list, with each as {form}", f"/{name}")
    results = []
    for number, item in enumerate(items):
        try:
            results.append(read(number, item))
        except (AttributeError, TypeError, ValueError) as error:
            raise InvalidField(
                f"{name}[{number}] must be {form}: {error}", f"/{name}/{number}"
            ) from None
    return results


def _stop(stop: Any) -> Stop:
    """A Stop, or a cell alone."""
    cell, dwell = stop
    if not isinstance(cell, Iterable):
        return Stop(_cell(stop))
    return Stop(_cell(cell), index(dwell)).of_order(getattr(stop, "order", None))


def _cell(cell: Any) -> Cell:
    with suppress(TypeError):
        if not isinstance(cell, Set | Mapping | bytes):
            return Cell(*map(index, cell))
    raise TypeError(f"a cell is two whole numbers, row and col, not {quoted(repr(cell))}")
