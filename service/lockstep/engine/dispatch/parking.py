"""Where each robot with no work waits. Places in a row fill from the far end."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from lockstep.engine.dispatch.goals import Goal, stops_of
from lockstep.engine.dispatch.scene import Scene
from lockstep.engine.dispatch.spots import by_crow, nearest_of
from lockstep.engine.runtime.budget import Budget, Work
from lockstep.engine.space.site.roads import kept
from lockstep.engine.space.site.standing import Standing
from lockstep.model.dispatches import SiteStop
from lockstep.model.layouts import Layout


class _Rows(NamedTuple):
    """By the numbers of the parking nodes."""

    depths: dict[int, int]
    """How many lanes lead to it from the nearest node that is no parking place."""
    deeper: dict[int, list[int]]
    """The places that come next in its row."""


def with_parking(scene: Scene, goals: Sequence[Goal], budget: Budget) -> list[Goal]:
    """A robot that has arrived has no goal, and can be asked aside like any other."""
    goals = list(goals)
    idle = [
        number
        for number, goal in enumerate(goals if scene.call.layout.parking else ())
        if not goal.has_work and number not in scene.standstills.fixed
    ]
    if idle:
        car_park = _CarPark(scene, goals, idle)
        budget.try_to_run(car_park.fill())
        for number, node in car_park.spots.items():
            if node != scene.end_of(number):
                goals[number] = goals[number]._replace(
                    parking=SiteStop(scene.site.lanes.names[node])
                )
    return goals


def _rows_of(layout: Layout) -> _Rows:
    numbers = layout.numbers
    onward: defaultdict[int, set[int]] = defaultdict(set)
    front: set[int] = set()
    for lane in layout.lanes:
        if lane.end in layout.parking:
            is_in_a_row = lane.start in layout.parking
            (onward[numbers[lane.start]] if is_in_a_row else front).add(numbers[lane.end])
    depths: dict[int, int] = {}
    depth = 1
    while front:
        depths |= dict.fromkeys(front, depth)
        front = {each for node in front for each in onward[node]} - depths.keys()
        depth += 1
    depths = {numbers[name]: 0 for name in layout.parking} | depths
    deeper = {
        node: sorted(each for each in onward[node] if depths[each] > depths[node])
        for node in depths
    }
    return _Rows(depths, deeper)


class _CarPark:
    def __init__(self, scene: Scene, goals: Sequence[Goal], idle: list[int]) -> None:
        self.spots: dict[int, int] = {}
        """By robot. It is sound whenever the work pauses."""
        self._scene = scene
        self._idle = idle
        layout = scene.call.layout
        self._rows = kept(("parking rows", layout.digest), lambda: _rows_of(layout))
        self._free = set(self._rows.depths)
        for number, (robot, goal) in enumerate(zip(scene.call.robots, goals, strict=True)):
            if goal.has_work or number in scene.standstills.fixed:
                names = [stop.node for stop in stops_of(scene.call, goal)[:1] if stop.node]
                names += [] if robot.released else [robot.at]
                self._free.difference_update(map(layout.numbers.get, names))

    def fill(self) -> Work[None]:
        """Those that have arrived come first, so a row fills in the order of their coming."""
        scene = self._scene
        arrived = {number: scene.end_of(number) for number in self._idle}
        under_way = {number: scene.memos[number].notes.spot for number in self._idle}
        for wishes in (arrived, under_way):
            places = {number: node for number, node in wishes.items() if node in self._free}
            for number in sorted(places, key=lambda each: -self._rows.depths[places[each]]):
                if number not in self.spots and (node := places[number]) in self._free:
                    yield from self._move_up(number, node)
        if lacking := [number for number in self._idle if number not in self.spots]:
            yield from self._choose(lacking)

    def _move_up(self, number: int, node: int) -> Work[None]:
        is_there = node == self._scene.end_of(number)
        if not is_there or self._rows.deeper[node]:
            states = yield from self._within_reach(number)
            if not (is_there or node in states):
                return
            while deeper := self._free_beyond(node, states):
                node = deeper[0]
        self.spots[number] = node
        self._free.remove(node)

    def _free_beyond(self, node: int, states: dict[int, int]) -> list[int]:
        return [each for each in self._rows.deeper[node] if each in self._free and each in states]

    def _choose(self, lacking: list[int]) -> Work[None]:
        scene = self._scene
        standing = None
        for number in lacking:
            states = yield from self._within_reach(number)
            ends = [
                node for node in self._free & states.keys() if not self._free_beyond(node, states)
            ]
            if not ends:
                continue
            standing = standing or (yield from self._standing())
            radius = scene.call.robots[number].radius
            roomy = _with_room(by_crow(scene, number, ends), states, standing, radius)
            if (node := (yield from nearest_of(scene, number, roomy))) is not None:
                self.spots[number] = node
                self._free.remove(node)
                standing.add(states[node], radius)
            yield 10_000 + 50 * len(ends)

    def _standing(self) -> Work[Standing]:
        scene = self._scene
        standing = Standing(scene.site.graph)
        for number, node in self.spots.items():
            state = scene.start_of(number)
            if node != scene.end_of(number):
                state = (yield from self._within_reach(number))[node]
            standing.add(state, scene.call.robots[number].radius)
        return standing

    def _within_reach(self, number: int) -> Work[dict[int, int]]:
        """The places that a robot may drive to and is not trapped in, each with its state there."""
        scene = self._scene
        atlas, states = scene.atlas, scene.site.graph.states
        start = scene.start_of(number)
        way = atlas.way_to_any(atlas.profile_of[number], frozenset())
        components = yield from atlas.regions.components(way.rules)
        key = "parking", way.rules, components.item(start)
        if (found := atlas.regions.answers.get(key)) is None:
            way = atlas.way_to_any(atlas.profile_of[number], frozenset(self._rows.depths))
            arrivals = np.array((yield from atlas.regions.arrivals((start,), way)), np.int64)
            arrivals = arrivals[states["world"][arrivals] >= states["world"][start]]
            arrivals = arrivals[
                atlas.roads.mask_of(way.rules.barred)[states["node"][arrivals]] == 0
            ]
            found = dict(zip(states["node"][arrivals].tolist(), arrivals.tolist(), strict=True))
            atlas.regions.answers[key] = found
        return found


def _with_room(
    nodes: list[int], states: dict[int, int], standing: Standing, radius: float
) -> Iterator[int]:
    return (node for node in nodes if standing.has_room(states[node], radius))
