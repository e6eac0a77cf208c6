"""Puts robots on a site so that none touches another. They fill the parking places first."""

import random
from collections import Counter
from collections.abc import Sequence

from lockstep.engine.space.site.networks import headings_in
from lockstep.engine.space.site.standing import Standing
from lockstep.model.dispatches import Vehicle
from lockstep.solving.survey.ranges import Range

_TRIES = 20  # random orders of the nodes, before a site is called full
_MOST_USED = 0.7


def placed(ranges: Sequence[Range], counts: Sequence[int], seed: int) -> list[Vehicle]:
    """Of each type, as many as fit, up to its count."""
    rng = random.Random(seed)
    most: list[list[int]] = [[] for _ in counts]
    for _ in range(_TRIES):
        if sum(map(len, most)) < sum(counts):
            most = max(most, _states_for(ranges, counts, rng), key=lambda each: sum(map(len, each)))
    robots = []
    numbers: Counter[str | None] = Counter()
    for own, states in zip(ranges, most, strict=True):
        name = own.vehicle.type
        for rank, state in enumerate(states):
            numbers[name] += 1
            prefix = "" if name is None else f"{name}-"
            robot = _robot_in(own, state, f"{prefix}{numbers[name]}")
            robots.append(_drained(robot, _MOST_USED * rank / len(states)))
    return robots


def _drained(robot: Vehicle, share: float) -> Vehicle:
    """Of its charge above the reserve. If all began full, a short run would need no charger."""
    if not (battery := robot.battery):
        return robot
    level = battery.level - share * max(battery.level - battery.reserve, 0)
    return robot._replace(battery=battery._replace(level=round(level, 3)))


def _states_for(
    ranges: Sequence[Range], counts: Sequence[int], rng: random.Random
) -> list[list[int]]:
    """The type with the fewest stands chooses first."""
    standing = Standing(ranges[0].site.graph)
    chosen: list[list[int]] = [[] for _ in counts]
    for number in sorted(range(len(counts)), key=lambda each: len(ranges[each].stand_names)):
        radius = ranges[number].vehicle.radius
        for state in _best_first(ranges[number], rng):
            if len(chosen[number]) == counts[number]:
                break
            if standing.has_room(state, radius):
                standing.add(state, radius)
                chosen[number].append(state)
    return chosen


def _best_first(own: Range, rng: random.Random) -> list[int]:
    site = own.site
    layout = site.layout
    states = rng.sample(own.stands.tolist(), len(own.stands))
    names = site.lanes.names[site.graph.states["node"][states]]
    ranks = {
        state: (name not in layout.parking, name in layout.guards or name in layout.chargers)
        for state, name in zip(states, names, strict=True)
    }
    return sorted(states, key=ranks.__getitem__)


def _robot_in(own: Range, state: int, name: str) -> Vehicle:
    site, kind = own.site, own.kind
    robot = own.vehicle.robot(name, site.lanes.names[site.graph.states["node"][state]])
    if kind.network.is_free:
        return robot
    incoming = site.incoming
    arrivals = incoming.motions[incoming.firsts[state] : incoming.firsts[state + 1]]
    lanes = site.graph.motions["lane"][arrivals].tolist()
    return robot._replace(
        heading=float(headings_in(kind.usual[state - kind.first_state])),
        came_from=site.layout.lanes[lanes[0]].start if lanes else None,
    )
