"""Admits robots to a busy stop in turn, only as many as keep it fed.

Turns go by when each robot would have arrived with nobody in its way, so none is passed for ever.
One whose turn is far off comes no nearer than its wait is long, and keeps away from the ways in to
all busy stops. A dead end takes one robot at a time.
"""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from lockstep.engine.runtime.kernels.arrays import I64
from lockstep.engine.search.windowed.window import STEPS, Window, measure
from lockstep.engine.space.fleet import Fleet

_CHANGE_OVER = 2  # steps, for one robot to leave a stop and the next to come
_LEAD = 32  # steps that a robot may come early, since it will be held up on the way
_DEAD_END_LEAD = 22  # there, those who come early are in the way of those who leave
_CLEARANCE = 4  # cells round the way in that the waiting keep free
_MOUTH = 2  # the same, for the next in line at a dead end
_STALLED = 60  # steps; after these a robot keeps nobody behind it waiting
_DEEPEST = 200  # cells of dead end


class _Waiter(NamedTuple):
    due: int
    steps: int
    dwell: int
    number: int


def admit(fleet: Fleet, window: Window, places: I64) -> None:
    """Tell those who must wait how near to come. `places` has each robot's."""
    if not (queues := _queues(window)):
        return
    standing = dict(zip(places.tolist(), range(len(places)), strict=True))
    for stop, queue in queues.items():
        dead_end = _dead_end_at(fleet, stop)
        inside = {standing[cell] for cell in dead_end if cell in standing}
        queue.sort(key=lambda waiter: (waiter.number not in inside, waiter))
        if _hold_back(window, queue, len(dead_end), inside):
            _keep_clear(fleet, window, stop, len(dead_end) + _CLEARANCE)
    measure(window)


def _queues(window: Window) -> dict[int, list[_Waiter]]:
    """For each stop that is the next of several robots."""
    robots = window.robots
    members = window.roster.members
    indices = members["first_stop"] + robots["stage"]
    is_coming = (indices < members["end_stop"]) & (robots["legs"] > 0)
    (numbers,) = (is_coming & (robots["stalled"] < _STALLED)).nonzero()
    stops = window.roster.stops[indices[numbers]]
    _, groups, counts = np.unique(stops["place"], return_inverse=True, return_counts=True)
    is_shared = counts[groups] > 1
    numbers = numbers[is_shared]
    stops = stops[is_shared]
    steps = robots["first_leg"][numbers]
    due = np.where(steps > 0, steps - robots["lost"][numbers] - robots["queued"][numbers], -1 << 40)
    dwells = stops["dwell"] - robots["dwelt"][numbers]
    queues = defaultdict(list)
    for place, *waiter in np.column_stack([stops["place"], due, steps, dwells, numbers]).tolist():
        queues[place].append(_Waiter(*waiter))
    return queues


def _dead_end_at(fleet: Fleet, place: int) -> list[int]:
    """The cells from a place up to the first junction, if it has only one way out."""
    cells: list[int] = []
    while len(cells) < _DEEPEST:
        onward = [near for near in fleet.floor_around(place) if near not in cells[-1:]]
        if len(onward) != 1:
            break
        cells.append(place)
        place = onward[0]
    return cells


def _hold_back(window: Window, queue: list[_Waiter], depth: int, inside: set[int]) -> bool:
    """Returns whether any must wait far off."""
    robots = window.robots
    # The window sees a robot out of a short dead end, and keeps the next from meeting it.
    is_taken = 2 * depth > STEPS and any(robots["left"][number] for number in inside)
    lead = _DEAD_END_LEAD if depth else _LEAD
    is_busy = False
    free_from = 0
    for turn, waiter in enumerate(queue):
        is_first = turn == 0 and (waiter.number in inside or not is_taken)
        if free_from > lead + depth + _CLEARANCE:
            robots["wait_at"][waiter.number] = free_from - lead
            robots["keep_off"][waiter.number] = depth + _CLEARANCE
            robots["stands_aside"][waiter.number] = is_busy = True
        elif depth and not is_first and waiter.steps <= free_from + depth + lead:
            robots["wait_at"][waiter.number] = depth + _MOUTH + 1
            robots["keep_off"][waiter.number] = depth + _MOUTH
        begins = max(free_from, min(waiter.steps, free_from + lead))
        free_from = begins + waiter.dwell + _CHANGE_OVER + 2 * depth
    return is_busy


def _keep_clear(fleet: Fleet, window: Window, stop: int, reach: int) -> None:
    layer = {stop}
    seen = {stop}
    for nearness in range(min(reach + 2, 255), 0, -1):
        cells = list(layer)
        window.nearness[cells] = np.maximum(window.nearness[cells], nearness)
        layer = {near for cell in cells for near in fleet.floor_around(cell)} - seen
        seen |= layer
