"""The smallest fleet that finishes a given share of its orders on time.

Robots are added to the types whose orders are late, until the share is met. Then they are taken
away again, in ever smaller steps, until no type can spare one.
"""

import math
from collections.abc import Callable, Sequence

from lockstep.model.scenarios import Fleet
from lockstep.model.workdays import Trial
from lockstep.solving.simulation.trials import Bench

_GROWTH = 1.5
_FRUITLESS = 2  # larger fleets in a row that do no better; then the site is the limit
Counts = tuple[int, ...]


def share_on_time(trial: Trial, vehicle_type: str | None = None) -> float:
    spread = trial.spread(lambda day: day.on_time(vehicle_type))
    return spread.mean if spread else 1


def smallest_fleet(
    bench: Bench, first: Fleet, required: float, on_trial: Callable[[Trial], None]
) -> Trial | None:
    """None if no fleet that was tried is good enough."""
    trials: dict[Counts, Trial] = {}

    def tried(counts: Counts) -> Trial:
        if counts not in trials:
            (trials[counts],) = bench.trials_of([first._replace(robots=counts)])
            on_trial(trials[counts])
        return trials[counts]

    types = [own.vehicle.type for own in bench.ranges]
    counts = tuple(max(count, 1) for count in first.robots)
    best, fruitless = -1.0, 0
    while (share := share_on_time(trial := tried(counts))) < required:
        best, fruitless = max(best, share), 0 if share > best else fruitless + 1
        counts = _grown(counts, [share_on_time(trial, name) for name in types], required)
        if fruitless == _FRUITLESS or bench.room_for(Fleet(counts)) < sum(counts):
            return None
    steps = [max(count // 3, 1) for count in counts]
    while any(steps):
        number = max(range(len(types)), key=lambda each: (steps[each], counts[each]))
        fewer = (*counts[:number], counts[number] - steps[number], *counts[number + 1 :])
        is_a_fleet = fewer[number] >= 0 and any(fewer)
        if is_a_fleet and _is_served(bench, fewer) and share_on_time(tried(fewer)) >= required:
            counts = fewer
        else:
            steps[number] //= 2
    return trials[counts]


def _grown(counts: Counts, shares: Sequence[float], required: float) -> Counts:
    return tuple(
        math.ceil(_GROWTH * count) if share < required or share == min(shares) else count
        for count, share in zip(counts, shares, strict=True)
    )


def _is_served(bench: Bench, counts: Counts) -> bool:
    """Whether each flow still has a robot, however few its orders are."""
    present = {own.vehicle.type for own, count in zip(bench.ranges, counts, strict=True) if count}
    return all(not present.isdisjoint(stream.types) for stream in bench.work.streams)
