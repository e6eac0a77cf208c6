"""What each robot is to do next. The steps for orders, charging and parking each add to this."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lockstep.engine.dispatch.atlas import Atlas
from lockstep.engine.runtime.kernels.arrays import I64
from lockstep.engine.space.site.distances import Way
from lockstep.engine.space.site.graph import STEP_SECONDS, steps_in
from lockstep.model.dispatches import DispatchCall, SiteStop, is_at

_LEAST_DWELL = 0.5  # seconds, until the client can have dropped a stop


class Goal(NamedTuple):
    own: Sequence[SiteStop] = ()
    """The stops that it has been given."""
    charge: SiteStop | None = None
    """One that comes before those, with the time to charge as its dwell."""
    order: int | None = None
    """One that it heads for after them."""
    parking: SiteStop | None = None
    """Where it goes if it has none of these."""
    oldest: int | None = None
    """If it has bid for orders, the oldest that it could take."""
    needs_charge: bool = False
    """Whether its battery keeps it from work."""

    @property
    def has_work(self) -> bool:
        return bool(self.own or self.charge) or self.order is not None


def own_goals(call: DispatchCall) -> list[Goal]:
    return [Goal([stop for stop in robot.stops if not stop.charge]) for robot in call.robots]


def stops_of(call: DispatchCall, goal: Goal) -> Sequence[SiteStop]:
    stops = goal.own
    if goal.charge:
        stops = [goal.charge, *stops]
    if goal.order is not None:
        stops = [*stops, *call.orders[goal.order].stops]
    return [goal.parking] if goal.parking else stops


def dwell_of(stop: SiteStop) -> int:
    """In steps."""
    return steps_in(max(stop.dwell or 0, _LEAST_DWELL))


def dwells_of(seconds: Sequence[float]) -> I64:
    """The same for many at once."""
    steps = np.maximum(seconds, _LEAST_DWELL) / STEP_SECONDS
    rounded: I64 = np.minimum(steps, steps_in(np.inf)).round().astype(np.int64)
    return rounded


def count_reached(call: DispatchCall, node: str, stops: Sequence[SiteStop]) -> int:
    """Of the first stops, how many are served on a node."""
    count = 0
    while count < len(stops) and is_at(call.layout, node, stops[count]):
        count += 1
    return count


def ways_to(
    atlas: Atlas, number: int, goal: Goal, stops: Sequence[SiteStop], first: int, count: int
) -> list[Way]:
    """To so many of a goal's stops, from the first."""
    profile = atlas.profile_of[number]
    ways = [atlas.way(profile, stop) for stop in stops[first : first + count]]
    if goal.order is not None and 0 <= (index := len(goal.own) + bool(goal.charge) - first) < count:
        ways[index] = atlas.way(profile, stops[first + index], is_first_of_order=True)
    if goal.charge and goal.own and not first:
        # Until the charge is given, its first stop is its next: it keeps to that one's rules.
        later = atlas.way(profile, goal.own[0])
        barred = later.targets._replace(zones=later.targets.zones | later.rules.barred.zones)
        ways[0] = Way(later.rules._replace(barred=barred), ways[0].targets)
    return ways
