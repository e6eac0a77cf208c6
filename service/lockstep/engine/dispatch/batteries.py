"""How much work each robot's battery allows.

Robots that share chargers cannot all come at the last moment. So their turns are scheduled
backwards from the times at which they would reach their reserves, earliest deadline first.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from lockstep.engine.dispatch.atlas import NO_STOP
from lockstep.engine.dispatch.goals import Goal, count_reached, dwell_of
from lockstep.engine.dispatch.scene import Scene
from lockstep.engine.runtime.budget import Budget, Work
from lockstep.engine.space.site.distances import FAR
from lockstep.engine.space.site.graph import LATENESS, STEP_SECONDS
from lockstep.model.dispatches import Battery, SiteStop

FULL = 0.98
"""A level. Many batteries never say 1."""
ENOUGH = 0.6
"""Of the charge above the reserve: with this, a robot leaves its charger for work."""
SHORT_TURN = 0.12
"""Of a full charge: the least for which a robot may keep a charger that another needs."""
TOPPING_UP = 0.75
"""A level, below which a robot with no work drives to a charger."""
_SCARCE = 0.8  # of the time, that chargers must be in use for their robots to keep their levels
_DELAYS = 1.5  # traffic may make work take this many times as long
_MARGIN = 0.03  # of a full charge
_CHANGE_OVER = 40  # seconds, for one robot to leave a charger and the next to come
_MOST_CHANGE_OVER = 0.02  # of a battery's runtime


class Energy(NamedTuple):
    """Of one robot. Times are in steps, as planned for a robot alone."""

    battery: Battery
    dock: int | None
    """The charger that it has been given."""
    chargers: frozenset[int] = frozenset()
    """Those that it can drive onto."""
    to_charger: int | None = None
    """The nearest, from now. None if there has been no time to find out."""
    job: int = 0
    """For its own stops, until it is next empty,"""
    after_job: int = 0
    """and from there to a charger."""
    allowance: float = 0
    """The most work that it should take on, with the way to a charger after it."""
    limit: float = 0
    """The same, if it were to keep its charger for only a short turn."""

    @property
    def spare(self) -> float:
        return self.battery.spare_seconds / STEP_SECONDS

    @property
    def full_spare(self) -> float:
        return self.battery._replace(level=FULL).spare_seconds / STEP_SECONDS

    @property
    def has_enough(self) -> bool:
        return self.spare >= ENOUGH * self.full_spare

    def lasts(self, steps: float) -> bool:
        """Whether it would not be flat by then, if nothing were late."""
        return steps * STEP_SECONDS / LATENESS <= self.battery.level * self.battery.runtime


Energies = Mapping[int, Energy]


def energies_of(scene: Scene, goals: Sequence[Goal], budget: Budget) -> Energies:
    """Of the robots that have batteries."""
    energies = {
        number: Energy(robot.battery, _dock_of(scene, number))
        for number, robot in enumerate(scene.call.robots)
        if robot.battery
    }

    def measure() -> Work[None]:
        for number in energies.keys() - scene.standstills.out_of_action:
            energies[number] = yield from _measured(scene, number, goals[number], energies[number])

    budget.try_to_run(measure())
    return _with_allowances(scene, energies) if energies else energies


def _dock_of(scene: Scene, number: int) -> int | None:
    robot = scene.call.robots[number]
    is_docked = robot.stops and robot.stops[0].charge and robot.stops[0].node == robot.end
    return scene.end_of(number) if is_docked and robot.end in scene.call.layout.chargers else None


def _chargers_for(scene: Scene, profile: int) -> frozenset[int]:
    atlas, site = scene.atlas, scene.site
    own = atlas.profiles[profile]
    if (chargers := atlas.regions.answers.get(("chargers", own))) is None:
        layout = site.layout
        names = layout.chargers.difference(*(layout.members[zone] for zone in own.denied))
        kind = site.kinds[own.kind]
        motions = site.graph.motions
        is_open = atlas.roads.open_to(atlas.way(profile, NO_STOP).rules).view(np.bool_)
        is_own = (motions["target"] - kind.first_state).astype(np.uint32) < len(kind.usual)
        nodes = np.intersect1d(motions["node"][is_open & is_own], [*map(layout.numbers.get, names)])
        nodes = nodes.astype(np.int64)
        chargers = frozenset(nodes[~site.lanes.is_doorway[nodes]].tolist())
        atlas.regions.answers["chargers", own] = chargers
    return chargers


def _measured(scene: Scene, number: int, goal: Goal, energy: Energy) -> Work[Energy]:
    atlas = scene.atlas
    profile = atlas.profile_of[number]
    chargers = _chargers_for(scene, profile)
    robot = scene.call.robots[number]
    if robot.end in scene.call.layout.chargers and robot.end not in scene.call.closed_nodes:
        chargers |= {scene.end_of(number)}
    home = atlas.way_to_any(profile, chargers)
    start, ready = scene.start_of(number), scene.ready_of(number)
    to_charger = ready + (yield from atlas.steps_to(start, profile, home))
    energy = energy._replace(chargers=chargers, to_charger=to_charger)
    if not (stops := _job_of(goal.own)):
        return energy
    job = ready + sum(map(dwell_of, stops))
    ways = [
        atlas.way(profile, stop) for stop in stops[count_reached(scene.call, robot.end, stops) :]
    ]
    if not ways:
        return energy._replace(job=job, after_job=to_charger - ready)
    job += yield from atlas.steps_to(start, profile, ways[0])
    job += yield from atlas.steps_through(profile, ways)
    if job >= FAR:  # it is told that it is cut off, which no charge would mend
        return energy
    after_job = yield from atlas.steps_between(profile, ways[-1], home)
    return energy._replace(job=job, after_job=after_job)


def _job_of(stops: Sequence[SiteStop]) -> Sequence[SiteStop]:
    """The first stop, and those that must follow it with no charge between."""
    count = 1
    while count < len(stops) and (
        stops[count].loaded or (stops[0].order and stops[count].order == stops[0].order)
    ):
        count += 1
    return stops[:count]


def _with_allowances(scene: Scene, energies: Energies) -> Energies:
    """A robot takes a long turn early only while a charger is free. Else it might as well work.

    Scarce chargers cannot make up for time that they lose, so none is left free for long.
    """
    groups = defaultdict(list)
    for number, energy in energies.items():
        if energy.to_charger is not None:
            groups[energy.chargers].append(number)
    users = Counter(node for nodes, numbers in groups.items() for node in [*nodes] * len(numbers))
    claims = {number: scene.memos[number].notes.spot for number in energies}
    taken = {*claims.values(), *(energy.dock for energy in energies.values())}
    allowed = dict(energies)
    for chargers, numbers in groups.items():
        places = sum(len(numbers) / users[node] for node in chargers) or 1
        line = {each: energies[each] for each in numbers if energies[each].dock is None}
        are_scarce = sum(_charging_share(energies[each]) for each in numbers) > _SCARCE * places
        soon_free = {energies[each].dock for each in numbers if energies[each].has_enough}
        soon_free -= {claims[each] for each in line}
        for_short = _latest_turns(line, SHORT_TURN, places)
        for_long = _latest_turns(line, ENOUGH, places)
        for number in numbers:
            energy = energies[number]
            allowance = limit = for_short.get(number, _deadline_of(energy)) / _DELAYS
            if energy.battery.level >= FULL:
                allowance = limit = energy.spare
            elif energy.dock is not None:
                allowance = limit if energy.has_enough and not are_scarce else 0
            elif claims[number] in chargers or not chargers <= taken:
                is_called = are_scarce and energy.battery.level < TOPPING_UP
                allowance = 0 if is_called else for_long[number] / _DELAYS
            elif are_scarce and not energy.has_enough and chargers & soon_free:
                allowance = 0
            allowed[number] = energy._replace(allowance=allowance, limit=limit)
    return allowed


def _charging_share(energy: Energy) -> float:
    """Of its time, in the long run."""
    battery = energy.battery
    return battery.charge_time / (battery.charge_time + battery.runtime)


def _deadline_of(energy: Energy) -> float:
    return energy.spare - _MARGIN * energy.battery.runtime / STEP_SECONDS


def _latest_turns(line: Energies, share: float, places: float) -> dict[int, float]:
    """The step by which each robot must be on a charger, if all take that share of a charge."""
    latest = {}
    next_turn = np.inf
    for number in sorted(line, key=lambda each: -_deadline_of(line[each])):
        battery = line[number].battery
        change_over = min(_CHANGE_OVER, _MOST_CHANGE_OVER * battery.runtime)
        turn = (share * battery.charge_time + change_over) / STEP_SECONDS
        next_turn = latest[number] = min(_deadline_of(line[number]), next_turn - turn / places)
    return latest


def flat_robots(scene: Scene, goals: Sequence[Goal], energies: Energies) -> set[int]:
    """Those that can reach no charger. One that can still do its own stops is left to do them."""
    flat = set()
    for number, energy in energies.items():
        goal = goals[number]
        if energy.to_charger is None or goal.charge:
            continue
        if not goal.own:
            is_flat = not energy.lasts(energy.to_charger)
        elif energy.after_job >= FAR:
            is_flat = energy.spare <= 0 or not energy.lasts(energy.job)
        else:
            is_flat = not energy.lasts(energy.job + energy.after_job)
        if is_flat and number not in scene.standstills.fixed:
            flat.add(number)
    return flat
