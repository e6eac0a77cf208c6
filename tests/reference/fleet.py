"""The rules of fleet mode, written plainly, with no code from the service.

    fleet.py PROBLEM.json SOLUTION.json    replays a plan: its makespan and sum of costs
    fleet.py PROBLEM.json                  the least cost by brute force; tiny problems only

A ghost problem is read as a fleet of one-cell robots that slide.
"""

import heapq
import json
import math
import sys
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import count, product
from pathlib import Path
from typing import NamedTuple

from tests.reference.replay import (
    BrokenRule,
    Cell,
    Json,
    agents_of,
    cell_of,
    is_floor,
    moved,
    require,
)

CLOCKWISE = "URDL"
BACK = {"U": "D", "D": "U", "L": "R", "R": "L"}
AGAINST = {"^": "D", "v": "U", "<": "R", ">": "L"}


class State(NamedTuple):
    cell: Cell
    heading: str
    served: int = 0
    """How many stops are done."""
    dwelt: int = 0
    """Waits made so far at the next stop."""


class Action(NamedTuple):
    """What one robot does to the floor in one step."""

    after: State
    covers: frozenset[Cell]
    claims: frozenset[Cell]
    crossings: frozenset[tuple[Cell, Cell]]
    turns: bool


def turned(offset: Cell) -> Cell:
    """A quarter turn clockwise, as the map is seen."""
    return offset[1], -offset[0]


@cache
def offsets(shape: tuple[str, ...], heading: str) -> frozenset[Cell]:
    cells = [(r, c) for r, row in enumerate(shape) for c, mark in enumerate(row) if mark in "xX"]
    top, left = next((cell for cell in cells if shape[cell[0]][cell[1]] == "X"), cells[0])
    found = [(r - top, c - left) for r, c in cells]
    for _ in range(CLOCKWISE.index(heading)):
        found = [turned(offset) for offset in found]
    return frozenset(found)


@cache
def swept(shape: tuple[str, ...], heading: str) -> frozenset[Cell]:
    """The offsets that a clockwise turn from `heading` passes over."""
    found = set()
    for first in offsets(shape, heading):
        last, radius = turned(first), math.hypot(*first)
        span = range(-int(radius) - 1, int(radius) + 2)
        for r, c in product(span, span):
            between = r * first[0] + c * first[1] >= 0 and r * last[0] + c * last[1] >= 0
            if between and abs(math.hypot(r, c) - radius) < 1 - 1e-9:
                found.add((r, c))
    return frozenset(found)


def placed(cells: frozenset[Cell], at: Cell) -> frozenset[Cell]:
    return frozenset((at[0] + r, at[1] + c) for r, c in cells)


class Robot:
    def __init__(self, fields: Json, problem: Json) -> None:
        zones = {zone["id"]: zone["cells"] for zone in problem.get("zones", [])}
        goals = [fields["goal"]] if "goal" in fields else zones.get(fields.get("goal_zone"), [])
        self.grid = problem["grid"]
        self.shape = tuple(fields.get("shape", ["x"]))
        self.drive = fields.get("drive", "slide")
        self.stops = [
            (cell_of(stop["cell"]), stop.get("dwell", 0)) for stop in fields.get("stops", [])
        ]
        self.goals = set(map(cell_of, goals))
        self.goal_heading = fields.get("goal_heading")
        self.committed = fields.get("committed", "")
        self.known_act = cache(self.act)
        self.start = self.serving(State(cell_of(fields["start"]), fields.get("heading", "U")))

    def serving(self, state: State) -> State:
        while state.served < len(self.stops) and self.stops[state.served] == (
            state.cell,
            state.dwelt,
        ):
            state = state._replace(served=state.served + 1, dwelt=0)
        return state

    def covers(self, state: State) -> frozenset[Cell]:
        return placed(offsets(self.shape, state.heading), state.cell)

    def is_home(self, state: State) -> bool:
        at_goal = not self.goals or state.cell in self.goals
        return (
            state.served == len(self.stops)
            and at_goal
            and self.goal_heading in (None, state.heading)
        )

    def allowed(self, heading: str) -> str:
        return {
            "fixed": "W",
            "slide": "WUDLR",
            "forward": "WCA" + heading,
            "reversing": "WCA" + heading + BACK[heading],
            "free": "WCAUDLR",
        }[self.drive]

    def act(self, state: State, move: str) -> Action:
        require(move in self.allowed(state.heading), "a move that the drive cannot make")
        before, sweep, crossings = self.covers(state), frozenset(), frozenset()
        if move in "CA":
            heading = CLOCKWISE[(CLOCKWISE.index(state.heading) + (1 if move == "C" else -1)) % 4]
            after = state._replace(heading=heading, dwelt=0)
            sweep = placed(swept(self.shape, state.heading if move == "C" else heading), state.cell)
        elif move == "W":
            at_stop = state.served < len(self.stops) and self.stops[state.served][0] == state.cell
            after = state._replace(dwelt=state.dwelt + at_stop)
        else:
            after = state._replace(cell=moved(state.cell, move), dwelt=0)
            crossings = frozenset((cell, moved(cell, move)) for cell in before)
        covers = self.covers(after)
        claims = before | covers | sweep
        require(all(is_floor(self.grid, cell, "#@") for cell in claims), "a wall hit")
        marks = (self.grid[row][col] for row, col in (state.cell, after.cell))
        require(all(AGAINST.get(mark) != move for mark in marks), "a move against an arrow")
        return Action(self.serving(after), covers, claims, crossings, move in "CA")


class Fleet:
    def __init__(self, problem: Json) -> None:
        if problem["mode"] == "ghost":
            place = lambda cell: {"row": cell[0], "col": cell[1]}
            robots = [
                {"start": place(start), "goal": place(goal)} for start, goal in agents_of(problem)
            ]
            grid = [
                "".join(mark if mark in "#@" else "." for mark in row) for row in problem["grid"]
            ]
            problem = {"objective": "makespan"} | problem | {"robots": robots, "grid": grid}
        self.robots = [Robot(fields, problem) for fields in problem["robots"]]
        self.objective = problem.get("objective", "sum_of_costs")
        self.following = problem.get("following", True)
        self.closures = [
            (cell_of(closure["cell"]), closure.get("first_step", 1), closure["last_step"])
            for closure in problem.get("closures", [])
        ]
        self.last_event = max(
            [last for *_, last in self.closures] + [len(r.committed) for r in self.robots]
        )

    def step(self, states: Sequence[State], moves: Sequence[str], step: int) -> tuple[State, ...]:
        """The states after step number `step`, counted from 1. Raises BrokenRule."""
        for robot, move in zip(self.robots, moves, strict=True):
            require(robot.committed[step - 1 : step] in ("", move), "a committed move not made")
        actions = [robot.known_act(*pair) for robot, *pair in zip(self.robots, states, moves)]
        covered = [cell for action in actions for cell in action.covers]
        require(len(set(covered)) == len(covered), "a shared cell")
        crossings = {crossing for action in actions for crossing in action.crossings}
        require(not any((to, origin) in crossings for origin, to in crossings), "a swap")
        claimants: dict[Cell, Action] = {}
        for action in actions:
            for cell in action.claims:
                if (other := claimants.setdefault(cell, action)) is not action:
                    require(self.following and not action.turns and not other.turns, "too close")
        closed = (cell for cell, first, last in self.closures if first <= step <= last)
        require(claimants.keys().isdisjoint(closed), "a closed cell")
        return tuple(action.after for action in actions)

    def rest(self, states: Sequence[State], step: int) -> None:
        """Raises BrokenRule unless all may stand still for ever after `step`."""
        for later in range(step + 1, self.last_event + 1):
            self.step(states, "W" * len(states), later)


def trace(fleet: Fleet, paths: Sequence[str]) -> list[tuple[State, ...]]:
    """The robots' states at the start and after each step."""
    history = [tuple(robot.start for robot in fleet.robots)]
    for step, moves in enumerate(zip(*paths, strict=True), 1):
        try:
            history.append(fleet.step(history[-1], moves, step))
        except BrokenRule as broken:
            raise BrokenRule(f"{broken} in step {step}") from None
    return history


def replay(problem: Json, solution: Json) -> dict[str, int]:
    """The value of a whole legal plan under each objective. Raises BrokenRule on any other."""
    fleet, paths = Fleet(problem), [path["moves"] for path in solution["paths"]]
    require(len(paths) == len(fleet.robots), "one path per robot")
    history = trace(fleet, paths)
    fleet.rest(history[-1], len(history) - 1)
    total = 0
    for robot, moves, states in zip(fleet.robots, paths, zip(*history)):
        require(robot.is_home(states[-1]), "a stop or a goal missed")
        done = next(time for time, state in enumerate(states) if state.served == len(robot.stops))
        total += max(done, len(moves.rstrip("W"))) if robot.goals else done
    return {"makespan": len(history) - 1, "sum_of_costs": total}


def legal_moves(robot: Robot, state: State) -> Iterator[str]:
    for move in robot.allowed(state.heading):
        try:
            robot.known_act(state, move)
            yield move
        except BrokenRule:
            pass


def brute_force(problem: Json) -> int | None:
    """The least cost, or None if there is no plan: Dijkstra over joint states.

    Under sum of costs a robot pays for each step until it retires. One with a goal then stays put.
    """
    fleet = Fleet(problem)
    robots, order, seen = fleet.robots, count(), set()
    queue = [(0, next(order), 0, tuple(robot.start for robot in robots), frozenset[int]())]
    while queue:
        cost, _, time, states, retired = heapq.heappop(queue)
        if (key := (min(time, fleet.last_event), states, retired)) in seen:
            continue
        seen.add(key)
        home = {index for index, robot in enumerate(robots) if robot.is_home(states[index])}
        if len(home) == len(robots):
            try:
                fleet.rest(states, time)
                return cost
            except BrokenRule:
                pass
        if fleet.objective == "sum_of_costs":
            retired |= {index for index in home if not robots[index].goals}
            for index in home - retired:
                heapq.heappush(queue, (cost, next(order), time, states, retired | {index}))
        price = len(robots) - len(retired) if fleet.objective == "sum_of_costs" else 1
        choices = [
            "W" if index in retired and robot.goals else list(legal_moves(robot, states[index]))
            for index, robot in enumerate(robots)
        ]
        for moves in product(*choices):
            try:
                after = fleet.step(states, moves, time + 1)
            except BrokenRule:
                continue
            if (min(time + 1, fleet.last_event), after, retired) not in seen:
                heapq.heappush(queue, (cost + price, next(order), time + 1, after, retired))
    return None


if __name__ == "__main__":
    documents = [json.loads(Path(name).read_text()) for name in sys.argv[1:3]]
    try:
        print(replay(*documents) if len(documents) == 2 else brute_force(*documents))
    except BrokenRule as broken:
        sys.exit(f"broken rule: {broken}")
