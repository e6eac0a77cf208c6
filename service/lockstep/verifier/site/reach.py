"""A second opinion on "cannot reach": a plain flood over the stances of one robot.

It is far slower than the planner's, and a stuck robot is asked about in every call. So a flood is
kept, and one that a time limit has cut short goes on in the next call.
"""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from itertools import pairwise
from typing import NamedTuple

from lockstep.engine.runtime.budget import Work
from lockstep.engine.runtime.table_cache import BETWEEN_CALLS
from lockstep.model.dispatches import DispatchCall, SiteStop, Vehicle, is_at, nodes_of
from lockstep.model.driving import Stance, may_turn_onto, stance_after, stance_of
from lockstep.model.layouts import Edge
from lockstep.verifier.site.covers import Piece, covers_of, lane_of, pieces_of
from lockstep.verifier.site.floor import Floor, cover_of_obstacle
from lockstep.verifier.site.releases import admits_load, marks_of

_BATCH = 64  # stances whose ways are checked against the floor together
_TICKS_PER_LANE = 300
_BYTES_PER_STANCE = 200
_BYTES_PER_LANE = 60
_MOST_FLOODS = 16  # that are kept for one kind of robot and one set of rules


class _Rules(NamedTuple):
    """All that decides where a robot can go, but for where it starts."""

    robot: Vehicle
    loads: tuple[bool, ...]
    barred: tuple[str, ...]


class _Flood(NamedTuple):
    seeds: frozenset[Stance]
    reached: dict[str, set[Stance]]
    """By node."""
    frontier: list[Stance]


class Reach:
    def __init__(self, call: DispatchCall, fixed: Sequence[Vehicle] | None = None) -> None:
        """With `fixed`, those robots and the obstacles stand in the way. Walls always do."""
        self._layout = layout = call.layout
        self._closed = frozenset([*call.closed_nodes, *call.closed_edges])
        obstacles = () if fixed is None else tuple(call.obstacles)
        held = [
            (piece, robot.radius)
            for robot in fixed or ()
            for piece in pieces_of(layout, robot, robot.released)
        ]
        covers = covers_of(layout, [piece for piece, _ in held])
        things = [*covers, *map(cover_of_obstacle, obstacles)]
        radii = [*(radius for _, radius in held), *(obstacle.radius for obstacle in obstacles)]
        self._floor = Floor(layout, things, radii)
        self._has_floor = bool(things or layout.grid)
        self._taken = {mark for piece, _ in held for mark in marks_of(layout, piece.end)}
        self._key: Hashable = layout.digest, self._closed, obstacles, tuple(held)

    def can_serve(
        self, robot: Vehicle, stops: Sequence[SiteStop], is_an_order: bool = False
    ) -> Work[bool]:
        """From the end of its release. It sets out for an order empty, whatever the stop says."""
        layout = self._layout
        stance = stance_of(layout, robot)
        for start, end in pairwise([robot.at, *robot.released]):
            stance = stance_after(layout, lane_of(layout, robot.type, start, end), stance.heading)
        body = self._body_of(robot)
        stances = {self._simplified(body, stance)}
        for number, stop in enumerate(stops):
            loads = (
                {bool(stop.loaded), False} if is_an_order and not number else {bool(stop.loaded)}
            )
            rules = _Rules(body, tuple(sorted(loads)), (*robot.avoid, *(stop.avoid or ())))
            if not (stances := (yield from self._arrivals(rules, frozenset(stances), stop))):
                return False
        return True

    def _body_of(self, robot: Vehicle) -> Vehicle:
        return Vehicle(
            id="",
            at="",
            type=robot.type,
            radius=robot.radius if self._has_floor else 0,
            footprint=tuple(robot.footprint or ()) if self._has_floor else (),
            turn_speed=0 if robot.turn_speed == 0 else None,
        )

    def _minds_heading(self, body: Vehicle) -> bool:
        return bool(body.footprint) or body.turn_speed == 0 or self._layout.has_turn_rules

    def _simplified(self, body: Vehicle, stance: Stance) -> Stance:
        return stance if self._minds_heading(body) else Stance(stance.node)

    def _arrivals(
        self, rules: _Rules, seeds: frozenset[Stance], stop: SiteStop
    ) -> Work[set[Stance]]:
        layout = self._layout
        ends = [name for name in nodes_of(layout, stop) if not layout.node(name).pass_through]
        arrivals = {stance for stance in seeds if is_at(layout, stance.node, stop)}
        if not ends:
            return arrivals
        key = "reach", self._key, rules
        floods: list[_Flood] = BETWEEN_CALLS.take(key) or []
        try:
            if any(self._rules_out(rules, flood, seeds, ends) for flood in floods):
                return arrivals
            flood = next((each for each in floods if each.seeds == seeds), None)
            if flood is None:
                floods = [*floods[-_MOST_FLOODS:], flood := _Flood(seeds, {}, list(seeds))]
            while flood.frontier:
                yield self._spread(rules, flood)
        finally:
            size = _BYTES_PER_STANCE * sum(len(each.reached) for each in floods)
            BETWEEN_CALLS.put(key, floods, size)
        return arrivals.union(*(flood.reached.get(name, ()) for name in ends))

    def _rules_out(
        self, rules: _Rules, flood: _Flood, seeds: frozenset[Stance], ends: list[str]
    ) -> bool:
        """Whether a flood has found all that the seeds can reach, and none of the ends."""
        is_whole = not flood.frontier and all(
            self._has_gone_on_from(rules, flood, seed) for seed in seeds
        )
        return is_whole and flood.reached.keys().isdisjoint(ends)

    def _has_gone_on_from(self, rules: _Rules, flood: _Flood, stance: Stance) -> bool:
        is_passed = stance in flood.reached.get(stance.node, ())
        return stance in flood.seeds or (is_passed and not self._is_barred(rules, stance.node))

    def _is_barred(self, rules: _Rules, node: str) -> bool:
        """Such a node may be entered for a stop, but never passed."""
        return any(node in self._layout.members[zone] for zone in rules.barred)

    def _spread(self, rules: _Rules, flood: _Flood) -> int:
        """From some of its frontier. Returns the ticks that took."""
        layout, body = self._layout, rules.robot
        leaving = self._leaving(body.type)
        minds_heading = self._minds_heading(body)
        batch = flood.frontier[-_BATCH:]
        ways = [
            (stance, lane)
            for stance in batch
            for lane in leaving.get(stance.node, ())
            if self._is_open(rules, stance, lane)
            and (minds_heading or lane.end not in flood.reached)
        ]
        shut = self._too_near(body, ways) if self._has_floor else set()
        del flood.frontier[-_BATCH:]
        for number, (stance, lane) in enumerate(ways):
            after = (
                stance_after(layout, lane, stance.heading) if minds_heading else Stance(lane.end)
            )
            if number not in shut and after not in flood.reached.get(lane.end, ()):
                flood.reached.setdefault(lane.end, set()).add(after)
                if not self._is_barred(rules, lane.end):
                    flood.frontier.append(after)
        return _TICKS_PER_LANE * (len(ways) + len(batch))

    def _is_open(self, rules: _Rules, stance: Stance, lane: Edge) -> bool:
        return (
            lane.end not in self._closed
            and lane.ends not in self._closed
            and all(admits_load(lane, load) for load in rules.loads)
            and self._taken.isdisjoint(marks_of(self._layout, lane.end))
            and may_turn_onto(self._layout, rules.robot, stance, lane)
        )

    def _too_near(self, body: Vehicle, ways: list[tuple[Stance, Edge]]) -> set[int]:
        outline = tuple(body.footprint or ())
        pieces = [
            Piece(body.type, outline, stance.heading if outline else None, lane.start, lane.end)
            for stance, lane in ways
        ]
        radii = [body.radius] * len(pieces)
        floor = self._floor
        near = floor.near(pieces, radii)
        shut = {way for way, thing in near if not floor.is_clear(pieces[way], body.radius, thing)}
        return shut.union(floor.near_walls(pieces, radii))

    def _leaving(self, vehicle_type: str | None) -> dict[str, list[Edge]]:
        key = "leaving", self._layout.digest, vehicle_type
        if (leaving := BETWEEN_CALLS.get(key)) is None:
            lanes = self._layout.lanes_for(vehicle_type)
            leaving = defaultdict(list)
            for lane in lanes.values():
                leaving[lane.start].append(lane)
            BETWEEN_CALLS.put(key, leaving, _BYTES_PER_LANE * len(lanes))
        return leaving
