"""From a robot and a stop to the way there: its rules, whether it exists, and how long it takes."""

from collections.abc import Hashable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from lockstep.engine.dispatch.holdings import Holdings
from lockstep.engine.dispatch.kinds import grouped
from lockstep.engine.dispatch.memos import Memo
from lockstep.engine.runtime.budget import Work
from lockstep.engine.runtime.kernels.arrays import I64
from lockstep.engine.space.site.distances import FAR, Pace, Way, distances_along, known_distances
from lockstep.engine.space.site.landmarks import has_landmarks, landmark_table
from lockstep.engine.space.site.lanes import EMPTY, LOADED
from lockstep.engine.space.site.networks import Kind
from lockstep.engine.space.site.regions import Regions
from lockstep.engine.space.site.roads import Nodes, Roads, Rules
from lockstep.model.dispatches import DispatchCall, SiteOrder, SiteStop, nodes_of

NO_STOP = SiteStop()
_MOST_KNOWN = 50_000
_MOST_ROWS = 5_000_000  # of a table for each robot; with more, landmarks stand in for most tables


class Profile(NamedTuple):
    """Robots that have the same one share their ways and their tables."""

    kind: Kind
    radius: float
    avoided: frozenset[str]
    denied: frozenset[str]
    """The zones whose permits it has given up on. It does not even enter those for a stop."""
    pace: Pace


class Atlas:
    """Its answers depend on nothing but its arguments. It only remembers them."""

    def __init__(
        self, call: DispatchCall, holdings: Holdings, memos: Sequence[Memo], roads: Roads
    ) -> None:
        self.roads = roads
        self.regions = Regions(roads)
        self._layout = layout = call.layout
        traits = [
            (kind, robot.radius, tuple(robot.avoid), memo.notes.denied, pace)
            for robot, kind, memo, pace in zip(
                call.robots, holdings.kinds, memos, grouped(holdings.paces), strict=True
            )
        ]
        profiles: dict[Profile, int] = {}
        numbers = {}
        for trait in dict.fromkeys(traits):
            kind, radius, avoid, denied, pace = trait
            profile = Profile(
                kind=kind,
                radius=roads.rounded(radius),
                avoided=frozenset(avoid),
                denied=frozenset(layout.zones[zone].id for zone in denied),
                pace=pace,
            )
            numbers[trait] = profiles.setdefault(profile, len(profiles))
        self.profiles = list(profiles)
        self.profile_of = [numbers[trait] for trait in traits]
        """Per robot, the number of its profile."""
        rows = (holdings.robots["end_state"] - holdings.robots["first_state"]).sum()
        self.is_vast = bool(rows > _MOST_ROWS)
        # A lower bound would do for a bid, but not for a battery.
        self._bounds_will_do = self.is_vast and not any(robot.battery for robot in call.robots)
        self._rules: dict[Hashable, Rules] = {}
        self._ways: list[dict[Hashable, Way]] = [
            self.regions.answers.setdefault(("ways", profile), {}) for profile in profiles
        ]
        """Per profile. Like the lengths below, they outlast the call."""
        self._lengths: list[dict[Hashable, int]] = [
            self.regions.answers.setdefault(("lengths", profile, self._bounds_will_do), {})
            for profile in profiles
        ]
        for ways, lengths in zip(self._ways, self._lengths, strict=True):
            if len(ways) + len(lengths) > _MOST_KNOWN:
                ways.clear()
                lengths.clear()

    def pace_of(self, number: int) -> Pace:
        return self.profiles[self.profile_of[number]].pace

    def way(self, profile: int, stop: SiteStop, is_first_of_order: bool = False) -> Way:
        """A robot is empty until it is given an order, so on the way to one both rules hold."""
        loads = EMPTY
        if stop.loaded and self._layout.has_load_rules:
            loads = LOADED | EMPTY if is_first_of_order else LOADED
        avoid = tuple(stop.avoid) if stop.avoid else ()
        key = stop.node, stop.zone, avoid, loads
        if (way := self._ways[profile].get(key)) is None:
            rules = self._rules_of(profile, avoid, loads)
            way = self._ways[profile][key] = Way(rules, self._granted_targets(profile, stop))
        return way

    def way_to_any(self, profile: int, nodes: frozenset[int]) -> Way:
        """For a robot that is empty."""
        return Way(self._rules_of(profile, (), EMPTY), Nodes(nodes))

    def ways_of(self, profile: int, order: SiteOrder) -> list[Way]:
        return [self.way(profile, stop, index == 0) for index, stop in enumerate(order.stops)]

    def _rules_of(self, profile: int, avoid: tuple[str, ...], loads: int) -> Rules:
        key = profile, avoid, loads
        if (rules := self._rules.get(key)) is None:
            own = self.profiles[profile]
            barred = Nodes(zones=own.avoided.union(own.denied, avoid))
            rules = self._rules[key] = Rules(own.kind, own.radius, loads, barred)
        return rules

    def targets_of(self, stop: SiteStop) -> Nodes:
        """None, if the layout lacks what it names."""
        if stop.node is not None:
            number = self._layout.numbers.get(stop.node)
            return Nodes() if number is None else Nodes(frozenset([number]))
        return Nodes(zones=frozenset([stop.zone])) if stop.zone in self._layout.members else Nodes()

    def _granted_targets(self, profile: int, stop: SiteStop) -> Nodes:
        if not (denied := self.profiles[profile].denied):
            return self.targets_of(stop)
        layout = self._layout
        names = nodes_of(layout, stop).difference(*(layout.members[zone] for zone in denied))
        return Nodes(frozenset(layout.numbers[name] for name in names))

    def states_at(self, way: Way) -> I64:
        """The usual ones on its stop."""
        kind = self.roads.site.kinds[way.rules.kind]
        return kind.usual_states_on(self.roads.numbers_of(way.targets))

    def has_table(self, profile: int, way: Way) -> bool:
        """Whether the steps to a stop can be told with no search."""
        pace = self.profiles[profile].pace
        if self._goes_by_landmarks(way):
            return has_landmarks(self.roads.site, way.rules.kind, pace)
        return known_distances(self.roads, way, pace) is not None

    def _goes_by_landmarks(self, way: Way) -> bool:
        return self._bounds_will_do and way.targets.only is not None

    def steps_from(self, states: I64, profile: int, way: Way) -> Work[I64]:
        """To its stop, alone. A stance that is not usual is taken for the nearest on its node."""
        site = self.roads.site
        kind = site.kinds[way.rules.kind]
        end_state = kind.first_state + len(kind.usual)
        is_usual = states < end_state
        steps = np.empty(len(states), np.int64)
        steps[is_usual] = yield from self._steps_from_usual(states[is_usual], profile, way)
        for index in (~is_usual).nonzero()[0].tolist():
            state = site.graph.states[states[index]]
            onward = site.graph.motions["target"][state["first_motion"] : state["end_motion"]]
            nearby = np.append(kind.usual_states_on(np.array([state["node"]], np.int64)), onward)
            found = yield from self._steps_from_usual(nearby[nearby < end_state], profile, way)
            steps[index] = found.min(initial=FAR)
        return steps

    def _steps_from_usual(self, states: I64, profile: int, way: Way) -> Work[I64]:
        site = self.roads.site
        pace = self.profiles[profile].pace
        first = site.kinds[way.rules.kind].first_state
        if self._goes_by_landmarks(way):
            table = yield from landmark_table(site, way.rules.kind, pace)
            there = table[self.states_at(way) - first].max(axis=0, initial=-FAR)
            bounds = table[states - first].astype(np.int64) - there
            return bounds.max(axis=1).clip(0, FAR)
        table = yield from distances_along(self.roads, way, pace)
        return table[states - first].astype(np.int64)

    def steps_to(self, state: int, profile: int, way: Way) -> Work[int]:
        """The same for one state, and exact."""
        table = yield from distances_along(self.roads, way, self.profiles[profile].pace)
        row = state - self.roads.site.kinds[way.rules.kind].first_state
        if row < len(table):
            return int(table.item(row))
        return int((yield from self.steps_from(np.array([state]), profile, way))[0])

    def known_steps_between(self, profile: int, before: Way, way: Way) -> int | None:
        return self._lengths[profile].get((before.targets, way))

    def steps_between(self, profile: int, before: Way, way: Way) -> Work[int]:
        """From one stop to the next, at best."""
        if (steps := self.known_steps_between(profile, before, way)) is None:
            found = yield from self.steps_from(self.states_at(before), profile, way)
            steps = int(found.min(initial=FAR))
            self._lengths[profile][before.targets, way] = steps
        return steps

    def steps_through(self, profile: int, ways: Sequence[Way]) -> Work[int]:
        """From the first stop to the last."""
        steps = 0
        for before, way in pairwise(ways):
            steps += yield from self.steps_between(profile, before, way)
        return steps
