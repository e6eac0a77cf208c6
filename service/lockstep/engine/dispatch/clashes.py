"""Robots whose holdings break the rules as a call begins."""

from collections import defaultdict
from typing import Annotated, NamedTuple

import numpy as np

from lockstep.engine.dispatch.holdings import Holdings
from lockstep.engine.runtime.kernels import kernel
from lockstep.engine.runtime.kernels.arrays import I32
from lockstep.engine.runtime.kernels.records import Rows, record, rows_of
from lockstep.engine.search.prioritized.reservation_table import NOBODY
from lockstep.engine.search.traffic.fleet import Robots
from lockstep.engine.search.traffic.timetable import Holds
from lockstep.engine.space.site.graph import Graph
from lockstep.engine.space.site.nearness import MARGIN
from lockstep.engine.space.site.places import NONE
from lockstep.model.dispatches import DispatchCall
from lockstep.model.ids import listed, name_of

_CLASH = record(
    robot=np.int32, other=np.int32, place=np.int32, other_place=np.int32, gap=np.float64
)


class Clashes(NamedTuple):
    faults: dict[int, str]
    """Of the robots that are invalid."""
    too_near: dict[int, set[int]]
    """For each robot that only stands too near some others, and drives no nearer, those."""


def clashes_of(call: DispatchCall, holdings: Holdings, holds: Holds) -> Clashes:
    faults: dict[int, str] = {}
    too_near = defaultdict(set)
    for (one, other), can_part in _pairs_that_clash(holdings, holds).items():
        if can_part:
            too_near[one].add(other)
            too_near[other].add(one)
        else:
            names = listed(call.robots[each].id for each in (one, other))
            for each in (one, other):
                faults.setdefault(each, f"what robots {names} hold overlaps")
    return Clashes(faults | _broken_releases(call, holdings), dict(too_near))


@kernel
def _list_clashes(
    graph: Graph,
    robots: Robots,
    holds: Holds,
    holders: I32,
    clashes: Annotated[Rows, rows_of(_CLASH)],
) -> int:
    """Past the end of `clashes`, it only counts."""
    for hold in holds:
        holders[hold.place] = hold.robot
    count = 0
    for hold in holds:
        place = graph.places[hold.place]
        for near in graph.near[place.first_near : place.end_near]:
            other = holders[near.place]
            if other == NOBODY or other == hold.robot:
                continue
            if near.gap < robots[hold.robot].radius + robots[other].radius - MARGIN:
                if count < len(clashes):
                    clash = clashes[count]
                    clash.robot = hold.robot
                    clash.other = other
                    clash.place = hold.place
                    clash.other_place = near.place
                    clash.gap = near.gap
                count += 1
    return count


def _pairs_that_clash(holdings: Holdings, holds: Holds) -> dict[tuple[int, int], bool]:
    """Each with whether the two are apart, and nearest where they stand now."""
    graph = holdings.site.graph
    holders = np.full(len(graph.places), NOBODY, np.int32)
    clashes = np.empty(0, _CLASH)
    while (count := _list_clashes(graph, holdings.robots, holds, holders, clashes)) > len(clashes):
        clashes = np.empty(count, _CLASH)

    def stands_on(number: int, place: int) -> bool:
        state = graph.states[holdings.states[number]]
        return place in graph.stands[state["first_stand"] : state["end_stand"]]

    least: dict[tuple[int, int], float] = defaultdict(lambda: np.inf)
    standing: dict[tuple[int, int], float] = defaultdict(lambda: np.inf)
    for clash in clashes:
        one, other = int(clash["robot"]), int(clash["other"])
        pair = min(one, other), max(one, other)
        least[pair] = min(least[pair], clash["gap"])
        if stands_on(one, clash["place"]) and stands_on(other, clash["other_place"]):
            standing[pair] = min(standing[pair], clash["gap"])
    return {pair: gap > 0 and gap >= standing[pair] - 2 * MARGIN for pair, gap in least.items()}


def _broken_releases(call: DispatchCall, holdings: Holdings) -> dict[int, str]:
    faults: dict[int, str] = {}
    (drives,) = (holdings.drives["motion"] == NONE).nonzero()
    for drive, number in zip(drives.tolist(), holdings.owners_of(drives).tolist(), strict=True):
        robot = call.robots[number]
        start, end, *_ = [robot.at, *robot.released][drive - holdings.firsts[number] :]
        way = f"from {name_of(start)} to {name_of(end)}"
        edge = "edge" if robot.type is None else "edge of its type"
        faults.setdefault(
            number, f"robot {name_of(robot.id)} is released {way}, which is no {edge}"
        )
    return faults
