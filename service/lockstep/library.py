"""What `import lockstep` offers. The engine is loaded on first use, since that takes a second."""

import pathlib
import warnings
from collections.abc import Callable, Iterable, Mapping
from numbers import Integral
from os import PathLike
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

import numpy as np
import orjson

from lockstep import arguments
from lockstep.arguments import Grid, Pair
from lockstep.errors import InvalidField
from lockstep.files import layouts
from lockstep.files.disk import files_of
from lockstep.files.plans import check_plan
from lockstep.files.problems import read_contents
from lockstep.formats.grid import read_body_grid, read_fleet_grid, read_ghost_grid
from lockstep.formats.layouts.lif import lif_document, lost_in_lif
from lockstep.formats.text import File
from lockstep.model.advances import Advance, Call
from lockstep.model.dispatches import Dispatch, Obstacle, SiteOrder, Vehicle
from lockstep.model.fleet_checks import OnFault
from lockstep.model.layouts import Layout
from lockstep.model.maps import Map
from lockstep.model.orders import Order
from lockstep.model.problems import Agent, BodyProblem, FleetProblem, GhostProblem, Problem
from lockstep.model.requests import Algorithm, Objective, Request
from lockstep.model.robots import Closure, Robot, Zone
from lockstep.model.solutions import Path, Progress, Solution
from lockstep.model.verdicts import GivenPath, Verdict
from lockstep.schemas.base import load
from lockstep.schemas.dispatch import DispatchRequestSchema
from lockstep.schemas.layout import layout_document
from lockstep.settings import Settings

if TYPE_CHECKING:
    from lockstep.solving.solver import Solver

Json = Mapping[str, Any]
_checked_layouts: WeakKeyDictionary[Layout, Layout] = WeakKeyDictionary()


def ghost_problem(
    grid: Grid, agents: Iterable[Agent | tuple[Pair, Pair]] | None = None
) -> GhostProblem:
    """Agents that move at once: letters on the grid, or a list. Raises InputError."""
    limits = Settings.for_own_work()
    listed = None if agents is None else arguments.agents_of(agents)
    return read_ghost_grid(arguments.rows_of(grid, limits), listed, limits)


def body_problem(
    grid: Grid, body: Iterable[Pair] | None = None, targets: Iterable[Pair] | None = None
) -> BodyProblem:
    """A rigid body and its targets: letters on the grid, or lists. Raises InputError."""
    limits = Settings.for_own_work()
    return read_body_grid(
        arguments.rows_of(grid, limits),
        None if body is None else arguments.cells_of(body, "body"),
        None if targets is None else arguments.cells_of(targets, "targets"),
        limits,
    )


def fleet_problem(
    grid: Grid,
    robots: Iterable[Robot],
    zones: Mapping[str, Iterable[Pair]] | Iterable[Zone] = (),
    closures: Iterable[Closure] = (),
    following: bool = True,
    *,
    on_fault: OnFault = "refuse",
) -> FleetProblem:
    """Robots of any shape, with stops to serve. Raises InputError.

    With `isolate`, faults of single robots are left for an `advance` that isolates them too.
    """
    if not isinstance(following, int | np.bool_):
        raise InvalidField("following must be true or false", "/following")
    limits = Settings.for_own_work()
    parts = arguments.robots_of(robots), arguments.zones_of(zones), arguments.closures_of(closures)
    return read_fleet_grid(
        arguments.rows_of(grid, limits), *parts, bool(following), limits, on_fault
    )


def read_problems(
    file: str | PathLike[str],
    scenario: str | PathLike[str] | None = None,
    agent_count: int | None = None,
    *,
    cell_size: float | None = None,
) -> list[Problem]:
    """The problems in a file of any format, or in a map and its agents. Raises InputError."""
    files = files_of(
        _opened(file), None if scenario is None else _opened(scenario), agent_count, cell_size
    )
    contents = read_contents(files, Settings.for_own_work())
    _warn(contents.warnings)
    return [request.problem for request in contents.requests()]


def read_map(file: str | PathLike[str], *, cell_size: float | None = None) -> Map:
    """The walls in a file of any format. `cell_size` is in metres. Raises InputError."""
    files = files_of(_opened(file), None, None, cell_size)
    contents = read_contents(files, Settings.for_own_work())
    _warn(contents.warnings)
    return contents.only_map()


def read_layout(
    file: str | PathLike[str], *, fleet: str | int | None = None, cell_size: float | None = None
) -> Layout:
    """The site in a file of any format. `fleet` says whose lanes to take. Raises InputError."""
    files = files_of(_opened(file), None, None, cell_size)
    name = None if fleet is None else str(fleet)
    reading = layouts.read_layout(files, name, Settings.for_own_work())
    _warn(reading.warnings)
    return reading.layout


def write_lif(
    layout: Layout, file: str | PathLike[str], *, vehicle_type: str | None = None
) -> None:
    """Save a layout in the VDMA's Layout Interchange Format. It warns of what that cannot say."""
    layout = _checked(layout)
    _warn(lost_in_lif(layout))
    document = lif_document(layout, vehicle_type)
    pathlib.Path(file).write_bytes(orjson.dumps(document, option=orjson.OPT_INDENT_2))


def solve(
    problem: Problem,
    *,
    algorithm: Algorithm = "auto",
    time_limit_ms: int | None = None,
    objective: Objective | None = None,
    max_gap: float = 0,
    seed: int = 0,
    include_dependencies: bool = False,
    on_progress: Callable[[Progress], object] | None = None,
    cores: int | None = None,
) -> Solution:
    """The least cost, or the best that the limits allow: see the solution's status.

    `on_progress` hears of each better bound or plan, at most ten times a second. If it raises, the
    solve ends with that error. A long solve uses up to `cores`; by default, the machine's.
    """
    request = Request(
        problem, algorithm, time_limit_ms, False, objective, max_gap, seed, include_dependencies
    )
    _refuse_faults(problem)
    if not (cores is None or (isinstance(cores, Integral) and cores >= 1)):
        raise InvalidField("cores must be a whole number from 1", "/cores")
    return _solver(cores).solve(request, on_progress=on_progress)


def advance(
    problem: FleetProblem,
    steps: int,
    *,
    time_limit_ms: int | None = None,
    seed: int = 0,
    include_dependencies: bool = False,
    on_fault: OnFault = "refuse",
    orders: Iterable[Order] = (),
) -> Advance:
    """A fleet's next moves, and its robots and closures as those leave them."""
    from lockstep.solving import advancing

    request = Request(
        problem, time_limit_ms=time_limit_ms, seed=seed, include_dependencies=include_dependencies
    )
    call = Call(request, steps, on_fault, arguments.orders_of(orders))
    return advancing.advance(call, Settings.for_own_work())


def dispatch(
    layout: Layout | Json,
    robots: Iterable[Vehicle | Json],
    *,
    orders: Iterable[SiteOrder | Json] = (),
    closed_nodes: Iterable[str] = (),
    closed_edges: Iterable[tuple[str, str] | Json] = (),
    obstacles: Iterable[Obstacle | Json] = (),
    lookahead: float = 2,
    now: float | None = None,
    time_limit_ms: int | None = None,
    seed: int = 0,
) -> Dispatch:
    """How far each real robot may safely drive now. Any part may be given as its JSON."""
    from lockstep.solving import dispatching

    request = {
        "layout": _checked(layout),
        "robots": robots,
        "orders": orders,
        "closed_nodes": closed_nodes,
        "closed_edges": arguments.closed_edges_of(closed_edges),
        "obstacles": obstacles,
        "lookahead": lookahead,
        "now": now,
        "time_limit_ms": time_limit_ms,
        "seed": seed,
    }
    settings = Settings.for_own_work()
    call = load(DispatchRequestSchema(), arguments.document_of(request), settings)
    return dispatching.dispatch(call, settings, waits=True)


def verify(
    problem: Problem | Map, paths: Mapping[str, str] | Iterable[Path] | str | PathLike[str]
) -> Verdict:
    """Replay a plan, and name the first rule that it breaks.

    `paths` is a solution's, or moves by id, or a plan's file: its text, or its `pathlib.Path`.
    A file may be checked against a map alone.
    """
    if not isinstance(problem, Problem | Map):
        raise InvalidField("give a problem or a map, and then the plan")
    _refuse_faults(problem)
    plan: File | list[GivenPath]
    if isinstance(paths, str | PathLike):
        plan = File(paths) if isinstance(paths, str) else _opened(paths)
    else:
        plan = arguments.paths_of(paths)
    solver = _solver()
    checked = check_plan(problem, plan, solver.verify, solver.settings)
    _warn(checked.warnings)
    return checked.verdict


def _checked(layout: Layout | Json) -> Any:
    """A Layout from Python goes through the schema once, as JSON does."""
    if not isinstance(layout, Layout):
        return layout
    if layout not in _checked_layouts:
        document = {"layout": arguments.document_of(layout_document(layout)), "robots": []}
        _checked_layouts[layout] = load(
            DispatchRequestSchema(), document, Settings.for_own_work()
        ).layout
    return _checked_layouts[layout]


def _refuse_faults(problem: Problem | Map) -> None:
    if isinstance(problem, FleetProblem):
        problem.refuse_faults()


def _warn(messages: Iterable[str]) -> None:
    for message in messages:
        warnings.warn(message, stacklevel=3)


def _opened(file: str | PathLike[str]) -> File:
    path = pathlib.Path(file)
    return File(path.read_bytes(), str(path))


def _solver(cores: int | None = None) -> "Solver":
    from lockstep.solving.solver import Solver

    return Solver(Settings.for_own_work(cores))
