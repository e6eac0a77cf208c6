"""Which robots get nothing more in this call, and the roads that are left to the others."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from lockstep.engine.dispatch.clashes import clashes_of
from lockstep.engine.dispatch.holdings import Holdings, holds_of
from lockstep.engine.dispatch.memos import Memo
from lockstep.engine.dispatch.obstacles import Clutter, clutter_of, obstructed_robots
from lockstep.engine.space.site.roads import Roads, kept, narrowed, open_roads
from lockstep.model.dispatches import DispatchCall

_CALLS_A_TURN = 3  # in which one of two robots that stand too near tries to drive away


class Standstills(NamedTuple):
    faults: dict[int, str]
    obstructed: dict[int, list[str]]
    """With the obstacles that each one's release touches."""
    too_near: dict[int, set[int]]
    """For each robot that stands too near some others, those."""
    giving_way: set[int]
    """Those of them that stay while another drives off."""
    fixed: set[int]
    """All that get nothing more."""
    open_roads: Roads
    """As if there were no obstacles and no fixed robots."""
    roads: Roads
    clutter: Clutter | None

    @property
    def out_of_action(self) -> set[int]:
        return self.fixed - self.giving_way


def standstills_of(call: DispatchCall, holdings: Holdings, memos: Sequence[Memo]) -> Standstills:
    holds = holds_of(holdings, holdings.robots)
    clashes = clashes_of(call, holdings, holds)
    obstructed = obstructed_robots(call, holdings)
    halted = (number for number, robot in enumerate(call.robots) if robot.halted)
    out_of_action = {*clashes.faults, *obstructed, *halted}
    giving_way = _giving_way(call, memos, clashes.too_near, out_of_action)
    fixed = out_of_action | giving_way
    roads = bare_roads = open_roads(holdings.site, call.closed_nodes, call.closed_edges)
    clutter = None
    if fixed or call.obstacles:
        held = holds[np.isin(holds["robot"], list(fixed))]
        radii = holdings.robots["radius"]
        key = (
            holdings.site.full_key,
            len(call.robots),
            tuple(call.obstacles),
            *(column.tobytes() for column in (held["robot"], held["place"], radii[held["robot"]])),
            *((call.robots[each].at, *call.robots[each].released) for each in clashes.faults),
        )
        clutter = kept(("clutter", key), lambda: clutter_of(call, holdings, held, clashes.faults))
        roads = narrowed(bare_roads, clutter.widest, np.unique(radii), key)
    return Standstills(
        faults=clashes.faults,
        obstructed=obstructed,
        too_near=clashes.too_near,
        giving_way=giving_way,
        fixed=fixed,
        open_roads=bare_roads,
        roads=roads,
        clutter=clutter,
    )


def _giving_way(
    call: DispatchCall, memos: Sequence[Memo], too_near: Mapping[int, set[int]], fixed: set[int]
) -> set[int]:
    """One that is driving off goes on. Otherwise they take turns, and one with work begins."""

    def turn_of(number: int) -> tuple[bool, int, bool, int]:
        robot = call.robots[number]
        return not robot.released, memos[number].failures // _CALLS_A_TURN, not robot.stops, number

    staying: set[int] = set()
    for number in sorted(too_near.keys() - fixed, key=turn_of):
        if number not in staying:
            staying |= too_near[number] - fixed
    return staying
