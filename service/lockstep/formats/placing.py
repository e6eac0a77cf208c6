"""Agents from a file, put on a map and checked with the file's own lines and terms."""

from collections.abc import Sequence
from typing import NamedTuple

from lockstep.errors import InvalidFile, OverLimit, counted
from lockstep.model.cells import Cell, Mask, why_not_floor
from lockstep.model.ids import name_of
from lockstep.model.problems import Agent, FleetProblem, GhostProblem
from lockstep.model.robots import Robot, Zone


class Axes(NamedTuple):
    """How a file gives a place."""

    spelling: str
    swapping: str

    def spelled(self, cell: Cell) -> str:
        return self.spelling.format(*cell)


X_FIRST = Axes("(x {1}, y {0})", "swapping x and y would cure every such line (x is the column)")
ROW_FIRST = Axes(
    "(row {0}, col {1})", "swapping rows and columns would cure every such line (the row is first)"
)


class Entry(NamedTuple):
    line: int
    id: str
    start: Cell
    goal: Cell | None
    choices: Sequence[Cell] = ()
    """With no goal: the cells on which it may end, or none if it may end anywhere."""

    def places(self) -> list[tuple[str, Cell]]:
        goals = [self.goal] if self.goal else self.choices
        return [("start", self.start), *(("goal", cell) for cell in goals)]


class Listing(NamedTuple):
    entries: list[Entry]
    axes: Axes
    warnings: Sequence[str] = ()


def place_agents(walls: Mask, listing: Listing) -> GhostProblem | FleetProblem:
    _check_floor(walls, listing)
    _check_shares(listing)
    agents = [Agent(each.id, each.start, each.goal) for each in listing.entries if each.goal]
    if len(agents) == len(listing.entries):
        return GhostProblem(walls, tuple(agents))
    _check_goals_suffice(listing.entries)
    zones: dict[frozenset[Cell], Zone] = {}
    robots = []
    for _, name, start, goal, choices in listing.entries:
        zone = zones.setdefault(frozenset(choices), Zone(name, choices)).id if choices else None
        robots.append(Robot(name, start, goal, goal_zone=zone))
    return FleetProblem(walls, tuple(robots), zones=tuple(zones.values()))


def check_enough(found: int, wanted: int | None, line: int) -> None:
    if not found:
        raise InvalidFile(f"line {line}: the file has no agent")
    if wanted and found < wanted:
        cause = f"{counted(wanted, 'agent')} were asked for, but the file has only {found:,}"
        raise InvalidFile(f"line {line}: {cause}")


def too_many_agents(most: int, line: int) -> OverLimit:
    return OverLimit(f"line {line}: over the limit of {most:,} agents: ask for fewer")


def _check_shares(listing: Listing) -> None:
    for role in ("goal", "start", "id"):
        owners: dict[object, Entry] = {}
        for entry in listing.entries:
            value = getattr(entry, role)
            if value and (other := owners.setdefault(value, entry)) is not entry:
                both = f"agents {name_of(other.id)} and {name_of(entry.id)}"
                shared = "a name" if role == "id" else f"a {role} {listing.axes.spelled(value)}"
                raise InvalidFile(f"line {entry.line}: {both} share {shared}")


def _check_goals_suffice(entries: list[Entry]) -> None:
    """Match agents to goals by augmenting paths. One that is left over has no goal to end on."""
    owners: dict[Cell, int] = {}
    for spare, entry in enumerate(entries):
        if (entry.goal or entry.choices) and not _augment(entries, owners, spare):
            raise InvalidFile(
                f"line {entry.line}: the potentialGoals leave no goal for agent"
                f" {name_of(entry.id)}. libMultiRobotPlanning lets such an agent stay idle, but"
                " here each must end on one of its own: give the idle ones `potentialGoals: []`"
            )


def _augment(entries: list[Entry], owners: dict[Cell, int], first: int) -> bool:
    wanted_by: dict[Cell, tuple[int, Cell | None]] = {}
    """For each goal that was looked at: who would take it, and what that one would give up."""
    line: list[tuple[int, Cell | None]] = [(first, None)]
    for agent, held in line:
        for _, goal in entries[agent].places()[1:]:
            if goal in wanted_by:
                continue
            wanted_by[goal] = agent, held
            if goal in owners:
                line.append((owners[goal], goal))
                continue
            freed: Cell | None = goal
            while freed:
                owners[freed], freed = wanted_by[freed]
            return True
    return False


def _check_floor(walls: Mask, listing: Listing) -> None:
    strays = [
        each
        for each in listing.entries
        if any(why_not_floor(walls, cell) for _, cell in each.places())
    ]
    if not strays:
        return
    role, cell = next(place for place in strays[0].places() if why_not_floor(walls, place[1]))
    place = f"the {role} {listing.axes.spelled(cell)} of agent {name_of(strays[0].id)}"
    cause = f"{place} is {why_not_floor(walls, cell)}"
    swapped = (Cell(col, row) for each in strays for _, (row, col) in each.places())
    if not any(why_not_floor(walls, cell) for cell in swapped):
        cause += f"; {listing.axes.swapping}"
    raise InvalidFile(f"line {strays[0].line}: {cause}")
