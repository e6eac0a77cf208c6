"""Where each robot is expected to drive, and when it should be done."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from lockstep.engine.dispatch.goals import Goal, dwell_of
from lockstep.engine.dispatch.itineraries import Itineraries
from lockstep.engine.dispatch.releases import Releases
from lockstep.engine.dispatch.ruler import Ruler
from lockstep.engine.dispatch.scene import Scene
from lockstep.engine.runtime.budget import Budget
from lockstep.engine.runtime.kernels import kernel
from lockstep.engine.runtime.kernels.arrays import I64
from lockstep.engine.search.traffic.timetable import Timetable, moves_of
from lockstep.engine.space.site.distances import FAR
from lockstep.engine.space.site.graph import LATENESS, STEP_SECONDS
from lockstep.engine.space.site.site import spans
from lockstep.model.dispatches import SiteStop

_USUAL_LATENESS = 1.15  # of a whole job, which also meets traffic that nobody has planned yet


class Courses(NamedTuple):
    """Per robot."""

    nodes: list[list[str]]
    """From its node on to its next stop,"""
    seconds: list[list[float]]
    """and when it should reach each."""
    done_in: list[float | None]


def courses_of(
    scene: Scene,
    goals: Sequence[Goal],
    plans: Itineraries,
    timetable: Timetable,
    releases: Releases,
    budget: Budget,
) -> Courses:
    holdings = scene.holdings
    has_arrived = (plans.reached > 0) | (releases["count"] > releases["to_stop"])
    counts = np.where(has_arrived, releases["count"], releases["to_stop"]).astype(np.int64)
    firsts = timetable.routes["first"].astype(np.int64)
    moves = spans(firsts, firsts + counts)
    released = np.diff(holdings.firsts)
    ends = (released + counts).cumsum()
    old, new = spans(ends - counts - released, ends - counts), spans(ends - counts, ends)
    nodes = np.empty(ends[-1], np.int64)
    nodes[old] = holdings.drives["node"]
    nodes[new] = scene.site.graph.motions["node"][timetable.moves["motion"][moves]]
    steps = np.empty(ends[-1])
    steps[old] = holdings.drives["arrival"]
    steps[new] = timetable.moves["end"][moves]
    names = scene.site.lanes.names[nodes].tolist()
    seconds = (steps * (STEP_SECONDS / LATENESS)).round(2).tolist()
    parts = list(map(slice, [0, *ends[:-1].tolist()], ends.tolist()))
    return Courses(
        nodes=[names[part] for part in parts],
        seconds=[seconds[part] for part in parts],
        done_in=_times_until_done(scene, goals, plans, timetable, budget),
    )


@kernel
def _last_arrivals(timetable: Timetable, counts: I64, arrivals: I64) -> None:
    """At the last of so many stops of each route. The counts fall to what the routes have."""
    for number, route in enumerate(timetable.routes):
        served = 0
        for move in moves_of(timetable, route):
            if move.serves and served < counts[number]:
                arrivals[number] = move.end
                served += move.serves
        counts[number] = min(served, counts[number])


def _times_until_done(
    scene: Scene, goals: Sequence[Goal], plans: Itineraries, timetable: Timetable, budget: Budget
) -> list[float | None]:
    """With its own stops; or if it has none, with the order that it heads for."""
    counts = [
        len(goal.own) + bool(goal.charge) if goal.own or goal.parking else len(stops)
        for goal, stops in zip(goals, plans.stops, strict=True)
    ]
    planned = np.maximum(counts - plans.reached, 0)
    arrivals = scene.holdings.robots["ready"].astype(np.int64)
    _last_arrivals(timetable, planned, arrivals)
    ruler = Ruler(scene.atlas)
    times: list[float | None] = []
    for number, (count, reached, legs, steps) in enumerate(
        zip(counts, plans.reached.tolist(), planned.tolist(), arrivals.tolist(), strict=True)
    ):
        stops = plans.stops[number][:count]
        dwells = list(map(dwell_of, stops))
        last = min(reached + legs, count) - 1
        if last < 0:  # it has no route yet
            times.append(None)
            continue
        driving = steps - (sum(dwells[:last]) if legs else 0)
        if last + 1 < count:
            driving += _steps_through(scene, ruler, number, stops[last:])
        steps = max(driving, 0) * (_USUAL_LATENESS / LATENESS) + sum(dwells)
        times.append(round(steps * STEP_SECONDS, 1) if driving < FAR else None)
    budget.try_to_run(ruler.make_lacking())  # for the next call
    return times


def _steps_through(scene: Scene, ruler: Ruler, number: int, stops: Sequence[SiteStop]) -> int:
    profile = scene.atlas.profile_of[number]
    ways = [scene.atlas.way(profile, stop) for stop in stops]
    return sum(ruler.steps_between(profile, before, way) for before, way in pairwise(ways))
