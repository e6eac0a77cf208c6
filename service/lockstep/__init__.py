"""Lockstep moves things across a floor without collisions, and says what it has proven."""

from lockstep.errors import InputError
from lockstep.library import (
    advance,
    body_problem,
    dispatch,
    fleet_problem,
    ghost_problem,
    read_layout,
    read_map,
    read_problems,
    solve,
    verify,
    write_lif,
)
from lockstep.model.advances import Advance, Stuck
from lockstep.model.cells import Cell
from lockstep.model.dispatches import (
    Ask,
    Battery,
    Dispatch,
    Forecast,
    Obstacle,
    SiteOrder,
    SiteStop,
    Vehicle,
)
from lockstep.model.layouts import Area, Edge, Layout, Node, Point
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
    "Area",
    "Ask",
    "Battery",
    "BodyProblem",
    "Cell",
    "Closure",
    "Dependency",
    "Dispatch",
    "Edge",
    "FleetProblem",
    "Forecast",
    "GhostProblem",
    "InputError",
    "Layout",
    "Map",
    "Node",
    "Obstacle",
    "Order",
    "Path",
    "Point",
    "Problem",
    "Progress",
    "Robot",
    "SiteOrder",
    "SiteStop",
    "Solution",
    "Stats",
    "Stop",
    "Stuck",
    "StuckOrder",
    "Vehicle",
    "Verdict",
    "Violation",
    "Zone",
    "__version__",
    "advance",
    "body_problem",
    "dispatch",
    "fleet_problem",
    "ghost_problem",
    "read_layout",
    "read_map",
    "read_problems",
    "solve",
    "verify",
    "write_lif",
]
