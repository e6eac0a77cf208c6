"""Where each robot is expected to drive, and when it should be done."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lockstep.engine.dispatch.goals import Goal, dwells_of
from lockstep.engine.dispatch.itineraries import Itineraries
from lockstep.engine.dispatch.releases import Releases
from lockstep.engine.dispatch.ruler import Ruler
from lockstep.engine.dispatch.scene import Scene
from lockstep.engine.runtime.budget import Budget
from lockstep.engine.runtime.kernels import kernel
from lockstep.engine.runtime.kernels.arrays import I64
from lockstep.engine.search.traffic.onward import Onward, onward_of
from lockstep.engine.search.traffic.timetable import Timetable, moves_of
from lockstep.engine.space.site.distances import FAR
from lockstep.engine.space.site.graph import LATENESS, STEP_SECONDS
from lockstep.engine.space.site.site import spans
from lockstep.model.dispatches import SiteStop

_FULLY_FORECAST = 2_000  # robots; to list the whole ways of more would take most of a call
_MOST_ONWARD = 1_000_000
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
    most = np.where(has_arrived, 0, _most_onward(len(counts)))
    onward = onward_of(plans.fleet, timetable.routes, most)
    released = np.diff(holdings.firsts)
    ends = (released + counts + onward.counts).cumsum()
    planned = ends - onward.counts
    old = spans(planned - counts - released, planned - counts)
    new, beyond = spans(planned - counts, planned), spans(planned, ends)
    nodes = np.empty(ends[-1], np.int64)
    nodes[old] = holdings.drives["node"]
    nodes[new] = scene.site.graph.motions["node"][timetable.moves["motion"][moves]]
    nodes[beyond] = onward.nodes
    steps = np.empty(ends[-1])
    steps[old] = holdings.drives["arrival"]
    steps[new] = timetable.moves["end"][moves]
    steps[beyond] = onward.steps
    names = scene.site.lanes.names[nodes].tolist()
    seconds = (steps * (STEP_SECONDS / LATENESS)).round(2).tolist()
    parts = list(map(slice, [0, *ends[:-1].tolist()], ends.tolist()))
    return Courses(
        nodes=[names[part] for part in parts],
        seconds=[seconds[part] for part in parts],
        done_in=_times_until_done(scene, goals, plans, timetable, onward, budget),
    )


def _most_onward(robots: int) -> int:
    """Nodes for each, beyond its route."""
    return _MOST_ONWARD // robots if robots <= _FULLY_FORECAST else 0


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
    scene: Scene,
    goals: Sequence[Goal],
    plans: Itineraries,
    timetable: Timetable,
    onward: Onward,
    budget: Budget,
) -> list[float | None]:
    """With its own stops; or if it has none, with the order that it heads for."""
    counts = np.array(
        [
            len(goal.own) + bool(goal.charge) if goal.own or goal.parking else len(stops)
            for goal, stops in zip(goals, plans.stops, strict=True)
        ]
    )
    planned = np.maximum(counts - plans.reached, 0)
    arrivals = scene.holdings.robots["ready"].astype(np.int64)
    _last_arrivals(timetable, planned, arrivals)
    ends_short = (onward.arrivals < FAR) & (counts > plans.reached)
    planned[ends_short] = 1
    arrivals[ends_short] = onward.arrivals[ends_short]
    known = np.minimum(plans.reached + planned, counts)  # the stops that its route leads to
    own = [stops[:count] for stops, count in zip(plans.stops, counts.tolist(), strict=True)]
    dwells = np.append(0, dwells_of([stop.dwell or 0 for stops in own for stop in stops])).cumsum()
    firsts = counts.cumsum() - counts
    on_the_way = dwells[firsts + np.maximum(known - 1, 0)] - dwells[firsts]
    driving = np.maximum(arrivals - np.where(planned, on_the_way, 0), 0)
    ruler = Ruler(scene.atlas)
    (numbers,) = ((known > 0) & (known < counts)).nonzero()
    for number, last in zip(numbers.tolist(), (known[numbers] - 1).tolist(), strict=True):
        driving[number] += _steps_through(scene, ruler, number, own[number][last:])
    budget.try_to_run(ruler.make_lacking())  # for the next call
    steps = driving * (_USUAL_LATENESS / LATENESS) + dwells[firsts + counts] - dwells[firsts]
    seconds = (steps * STEP_SECONDS).round(1).astype(object)
    seconds[(known == 0) | (driving >= FAR)] = None
    return list(seconds)


def _steps_through(scene: Scene, ruler: Ruler, number: int, stops: Sequence[SiteStop]) -> int:
    profile = scene.atlas.profile_of[number]
    steps = 0
    before = scene.atlas.way(profile, stops[0])
    for stop in stops[1:]:
        way = scene.atlas.way(profile, stop)
        steps += ruler.steps_between(profile, before, way)
        before = way
    return steps
