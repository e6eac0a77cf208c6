"""A robot that has got no nearer for a while is given a way out. If it has none, it is blocked."""

import random

import numpy as np

from lockstep.engine.fleet.way_out import WayOut
from lockstep.engine.fleet.whole_routes import WholeRoutes
from lockstep.engine.runtime.budget import Work
from lockstep.engine.runtime.kernels.arrays import I64
from lockstep.engine.space.running_fleet import RunningFleet

Blocked = dict[int, list[int]]
"""Some robots, each with those in its way."""

_DENSE_PATIENCE = 1_500  # steps; a way out of a packed crowd holds up a good part of it
_LEAST_PATIENCE, _MOST_PATIENCE = 20, 400  # steps; in a larger crowd, long stalls are usual
_GIVING_UP = 100  # steps more, after which a robot that has found no way out is called blocked


def patience_of(fleet: RunningFleet) -> int:
    """The steps that a robot may stall before it is given a way out."""
    if fleet.is_dense:
        return min(4 * len(fleet.robots), _DENSE_PATIENCE)
    return min(max(len(fleet.robots) ** 2 // 20, _LEAST_PATIENCE), _MOST_PATIENCE)


def longest_first(numbers: I64, stalls: I64) -> list[int]:
    return numbers[np.argsort(-stalls[numbers], kind="stable")].tolist()


def free(
    fleet: RunningFleet,
    leaders: list[int],
    stalls: I64,
    whole: WholeRoutes,
    blocked: Blocked,
    rng: random.Random,
) -> Work[None]:
    """Add each leader to `whole` or to `blocked`, until one is held up by the ways before it."""
    for leader in leaders:
        if leader in whole.routes:
            continue
        booked = whole.booked_places()
        way_out = WayOut(fleet, leader, booked, rng.getrandbits(30))
        is_last_try = not booked and stalls[leader] >= patience_of(fleet) + _GIVING_UP
        if is_last_try:
            blocked[leader] = way_out.in_the_way  # in case that time runs out
        attempt = yield from way_out.find()
        if (yield from whole.add(fleet, attempt.routes)):
            for number in (leader, *whole.routes):
                blocked.pop(number, None)
        elif attempt.is_hopeless or is_last_try:
            blocked[leader] = attempt.in_the_way
        elif booked:
            return
