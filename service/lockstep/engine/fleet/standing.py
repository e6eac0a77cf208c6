"""A running fleet as it stands after some of a call's steps."""

from collections.abc import Collection, Sequence

import numpy as np

from lockstep.engine.runtime.kernels.arrays import I64
from lockstep.engine.search.windowed.window import STEPS, Window
from lockstep.engine.space.fleet import Fleet
from lockstep.engine.space.poses import turns
from lockstep.engine.space.running_fleet import RunningFleet
from lockstep.model.cells import Cell
from lockstep.model.moves import HEADINGS
from lockstep.model.moves import STEPS as CHANGES
from lockstep.model.robots import Robot, closures_after

_FORESIGHT = 300  # steps; longer than it takes to leave any real corridor
_LATEST_CLOSURE = 1 << 16  # a route that waits for a later end would only fill memory


def places_in(window: Window) -> I64:
    """Each robot's."""
    roster = window.roster
    return window.robots["state"] >> roster.kinds["shift"][roster.members["kind"]]


def robots_after(fleet: Fleet, window: Window, done: int, memos: Sequence[str]) -> list[Robot]:
    rows = window.robots[["state", "stage", "dwelt"]].tolist()
    robots = []
    for robot, place, (state, stage, dwelt), memo in zip(
        fleet.robots, places_in(window).tolist(), rows, memos, strict=True
    ):
        heading = HEADINGS[state % 4] if turns(robot) else robot.heading
        robots.append(
            robot.after(done, Cell(*divmod(place, fleet.cols)), heading, stage, dwelt, memo)
        )
    return robots


def fleet_after(fleet: Fleet, window: Window, done: int, idle: Collection[int]) -> RunningFleet:
    """The `idle` robots are left with no work."""
    robots = (
        robots_after(fleet, window, done, [""] * len(fleet.robots)) if done else list(fleet.robots)
    )
    for number in idle:
        robots[number] = robots[number].with_only_stops(0)
    closures = closures_after(fleet.problem.closures, done) if done else fleet.problem.closures
    if (fleet.closures["last"] > done + _LATEST_CLOSURE).any():
        closures = tuple(
            each._replace(last_step=min(each.last_step, _LATEST_CLOSURE))
            for each in closures
            if each.first_step <= _LATEST_CLOSURE
        )
    return RunningFleet(fleet.problem.but(robots=tuple(robots), closures=closures), fleet.budget)


def endangered(fleet: Fleet, window: Window, done: int) -> list[int]:
    """The robots on narrow ground that a closure or a commitment will claim after the window."""
    firsts = fleet.closures["first"] - done
    threatened = [fleet.closures["place"][(firsts > STEPS) & (firsts <= _FORESIGHT)]]
    is_free = np.ones(len(fleet.robots), np.bool_)
    for number, robot in enumerate(fleet.robots):
        if len(robot.committed) > done + STEPS:
            is_free[number] = False
            changes = [CHANGES.get(move, (0, 0)) for move in robot.committed[: done + _FORESIGHT]]
            cells = np.cumsum(changes, axis=0)[done + STEPS :] + robot.start
            threatened.append(cells @ (fleet.cols, 1))
    places = places_in(window)
    (numbers,) = (is_free & np.isin(places, np.concatenate(threatened))).nonzero()
    return [
        number for number in numbers.tolist() if len(fleet.floor_around(int(places[number]))) <= 2
    ]
