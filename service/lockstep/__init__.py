"""Lockstep finds the fewest steps to move things across a grid, and says whether that is proven."""

from lockstep.errors import InputError
from lockstep.library import (
    advance,
    body_problem,
    fleet_problem,
    ghost_problem,
    read_map,
    read_problems,
    solve,
    verify,
)
from lockstep.model.advances import Advance, Stuck
from lockstep.model.cells import Cell
from lockstep.model.maps import Map
from lockstep.model.orders import Order, StuckOrder
from lockstep.model.problems import Agent, BodyProblem, FleetProblem, GhostProblem, Problem
from lockstep.model.robots import Closure, Robot, Stop, Zone
from lockstep.model.solutions import Dependency, Path, Progress, Solution, Stats
from lockstep.model.verdicts import Verdict, Violation
from lockstep.version import __version__

__all__ = [
    "Advance",
    "Agent",
    "BodyProblem",
    "Cell",
    "Closure",
    "Dependency",
    "FleetProblem",
    "GhostProblem",
    "InputError",
    "Map",
    "Order",
    "Path",
    "Problem",
    "Progress",
    "Robot",
    "Solution",
    "Stats",
    "Stop",
    "Stuck",
    "StuckOrder",
    "Verdict",
    "Violation",
    "Zone",
    "__version__",
    "advance",
    "body_problem",
    "fleet_problem",
    "ghost_problem",
    "read_map",
    "read_problems",
    "solve",
    "verify",
]
