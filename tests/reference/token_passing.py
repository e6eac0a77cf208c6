"""The baseline for /v1/dispatch: token passing (Ma et al. 2017) with dummy paths (Liu et al. 2019).

A robot that needs a route takes the earliest one, by SIPP, to its next stop and on to where it
began the day. Robots then pass each place in the order planned. It cannot deadlock if every robot
begins out of everyone's way. It keeps state, takes all the time it wants, and treats every robot as
the largest. A free robot takes the nearest order.
"""

import heapq
import math
from collections import defaultdict
from functools import cache
from itertools import count
from typing import NamedTuple

from tests.reference.layout import Layout, Piece
from tests.reference.replay import Json

LOOKAHEAD = 2.0
SLACK = 0.35
"""Seconds from leaving a place until another robot hears that it is free."""


class Move(NamedTuple):
    begin: float
    end: float
    edge: Piece
    dwell: float


class TokenPassing:
    def __init__(self, site: Json, ignores_others: bool = False) -> None:
        self.layout = Layout(
            site["layout"], max(robot.get("radius", 0) for robot in site["robots"])
        )
        self.near = (lambda piece: {}) if ignores_others else self.layout.near
        self.homes = [robot["at"] for robot in site["robots"]]
        self.plans: list[list[Move]] = [[] for _ in self.homes]
        self.released = [0] * len(self.homes)
        self.aims: list[tuple[Json, str | None] | None] = [None] * len(self.homes)
        """Per robot, the stop that its plan is for, and the order that it has been promised."""
        self.leaving, self.entering = defaultdict(list), defaultdict(list)
        for edge in self.layout.edges:
            self.leaving[edge[0]].append(edge)
            self.entering[edge[1]].append(edge)
        self.seconds_to, self.drive = cache(self._seconds_to), cache(self._drive)

    def _drive(
        self, speed: float, turn_speed: float, heading: float | None, edge: Piece
    ) -> tuple[float, float | None]:
        return self.layout.drive({"speed": speed, "turn_speed": turn_speed}, heading, edge)

    def _seconds_to(
        self, targets: frozenset[str], barred: frozenset[str], speed: float
    ) -> dict[str, float]:
        found, queue = {}, [(0.0, node) for node in sorted(targets)]
        while queue:
            seconds, node = heapq.heappop(queue)
            if node not in found:
                found[node] = seconds
                for edge in self.entering[node] if node in targets or node not in barred else []:
                    heapq.heappush(
                        queue, (seconds + self.drive(speed, math.inf, None, edge)[0], edge[0])
                    )
        return found

    def _ends(self, stop: Json) -> tuple[frozenset[str], frozenset[str]]:
        zones = self.layout.zones
        targets = [stop["node"]] if "node" in stop else zones[stop["zone"]]
        return frozenset(targets), frozenset().union(
            *(zones[zone] for zone in stop.get("avoid", []))
        )

    def __call__(self, request: Json) -> Json:
        robots, orders = (
            [dict(robot) for robot in request["robots"]],
            {order["id"]: order for order in request["orders"]},
        )
        needy = []
        for number, robot in enumerate(robots):
            del self.plans[number][: self.released[number] - len(robot["released"])]
            self.released[number] = len(robot["released"])
            aim = self.aims[number]
            if (
                aim
                and not aim[1]
                and (not robot["stops"] or self._ends(robot["stops"][0]) != self._ends(aim[0]))
            ):
                self.aims[number] = None
            needy += [number] * (self.aims[number] is None)
        if needy:
            self._retime(robots)
        for number in needy:
            self._route(number, robots, orders)
        self._release(robots, orders)
        return {"robots": robots, "orders": list(orders.values())}

    def _retime(self, robots: list[Json]) -> None:
        """Move every plan up to the present, keeping the order at each place."""
        ready, free_from = [self._busy_for(robot) for robot in robots], {}
        for _, number, index in sorted(
            (m.begin, n, i) for n, plan in enumerate(self.plans) for i, m in enumerate(plan)
        ):
            move = self.plans[number][index]
            waits = [
                end + SLACK
                for piece in self.near(move.edge)
                if piece in free_from
                for end, owner in [free_from[piece]]
                if owner != number
            ]
            begin = max([ready[number], *waits])
            self.plans[number][index] = move = move._replace(
                begin=begin, end=begin + move.end - move.begin
            )
            ready[number], free_from[move.edge] = move.end + move.dwell, (move.end, number)

    def _busy_for(self, robot: Json) -> float:
        stop = (robot["stops"] or [{}])[0]
        return (
            stop.get("dwell", 0) if stop.get("node") == robot["at"] and not robot["released"] else 0
        )

    def _route(self, number: int, robots: list[Json], orders: dict[str, Json]) -> None:
        robot, speed, order = robots[number], robots[number].get("speed", 1), None
        kept = self.plans[number][: self.released[number]]
        origin = kept[-1].edge[1] if kept else robot["at"]
        if not robot["stops"]:
            unpromised = [id for id in orders if all(not aim or aim[1] != id for aim in self.aims)]
            if not unpromised:
                return
            order = min(
                unpromised,
                key=lambda id: self.seconds_to(*self._ends(orders[id]["stops"][0]), speed)[origin],
            )
        stop = (orders[order] if order else robot)["stops"][0]
        # The way home keeps off what the stop after this one bars, since the robot may set out on it.
        later = ((orders[order] if order else robot)["stops"][1:] or [{}])[0]
        legs = [
            self._ends(stop),
            self._ends({"node": self.homes[number], "avoid": later.get("avoid", [])}),
        ]
        if (
            moves := self._sipp(
                robot,
                origin,
                kept[-1].end if kept else 0,
                legs,
                stop.get("dwell", 0),
                self._gaps(number, robots),
            )
        ) is not None:
            self.plans[number], self.aims[number] = kept + moves, (stop, order)

    def _gaps(self, number: int, robots: list[Json]):
        visits = defaultdict(list)
        for other, plan in enumerate(self.plans):
            if other != number:
                node, since = robots[other]["at"], -1.0
                for index, move in enumerate(plan):
                    visits[node, node].append((since, move.begin))
                    visits[move.edge].append(
                        (move.begin if index >= self.released[other] else -1.0, move.end)
                    )
                    node, since = move.edge[1], move.end
                visits[node, node].append((since, math.inf))

        @cache
        def gaps(piece: Piece) -> list[tuple[float, float]]:
            found, since = [], -1.0
            for begin, end in sorted(
                visit for near in self.near(piece) for visit in visits.get(near, [])
            ):
                found += [(since, begin - SLACK / 2)] * (begin - SLACK / 2 > since)
                since = max(since, end + SLACK / 2)
            return found + [(since, math.inf)] * (since < math.inf)

        return gaps

    def _sipp(
        self, robot: Json, origin: str, now: float, legs: list, dwell: float, gaps
    ) -> list[Move] | None:
        speed, turn_speed, ties = robot.get("speed", 1), robot.get("turn_speed", math.inf), count()
        left = [self.seconds_to(*leg, speed) for leg in legs]
        onward = min(left[1][node] for node in legs[0][0]) + dwell
        until = next((end for begin, end in gaps((origin, origin)) if begin <= now <= end), now)
        stage = int(origin in legs[0][0])
        queue, seen = (
            [(0.0, 0.0, 0, now + dwell * stage, until, stage, origin, robot.get("heading"), None)],
            set(),
        )
        while queue:
            *_, time, until, stage, node, heading, trail = heapq.heappop(queue)
            if (key := (stage, node, heading, until)) in seen or time > until:
                continue
            seen.add(key)
            if stage and node in legs[1][0] and until == math.inf:
                moves = []
                while trail:
                    move, trail = trail
                    moves.append(move)
                return moves[::-1]
            for edge in self.leaving[node]:
                end, (seconds, turned) = edge[1], self.drive(speed, turn_speed, heading, edge)
                if end not in left[stage] or (end in legs[stage][1] and end not in legs[stage][0]):
                    continue
                serves = not stage and end in legs[0][0]
                for opens, closes in gaps(edge):
                    if (begin := max(time, opens)) > until:
                        break
                    if begin + seconds <= closes:
                        move = Move(begin, begin + seconds, edge, dwell * serves)
                        stay = next(
                            last for first, last in gaps((end, end)) if first <= move.end <= last
                        )
                        rest = left[1][end] if stage or serves else left[0][end] + onward
                        ready = move.end + move.dwell
                        heapq.heappush(
                            queue,
                            (
                                ready + rest,
                                rest,
                                next(ties),
                                ready,
                                stay,
                                stage + serves,
                                end,
                                turned,
                                (move, trail),
                            ),
                        )
        return None

    def _release(self, robots: list[Json], orders: dict[str, Json]) -> None:
        first = defaultdict(dict)
        for number, plan in enumerate(self.plans):
            for move in reversed(plan):
                first[move.edge][number] = move.begin
        for number, (robot, plan) in enumerate(zip(robots, self.plans)):
            stop, order = self.aims[number] or ((robot["stops"] or [None])[0], None)
            targets, way = self._ends(stop)[0] if stop else (), [robot["at"], *robot["released"]]
            for move in plan[len(way) - 1 :]:
                ahead = sum(each.end - each.begin for each in plan[1 : len(way) - 1])
                rivals = (
                    begin
                    for near in self.near(move.edge)
                    for other, begin in first.get(near, {}).items()
                    if other != number
                )
                if (
                    way[-1] in targets
                    or ahead >= LOOKAHEAD
                    or any(begin < move.begin for begin in rivals)
                ):
                    break
                way.append(move.edge[1])
            robot["released"], self.released[number] = way[1:], len(way) - 1
            if way[-1] in targets:
                stops = (
                    [each | {"order": order} for each in orders.pop(order)["stops"]]
                    if order
                    else robot["stops"]
                )
                named = {name: value for name, value in stops[0].items() if name != "zone"} | {
                    "node": way[-1]
                }
                robot["stops"] = [named, *stops[1:]]
                self.aims[number] = self.aims[number] and (named, None)
