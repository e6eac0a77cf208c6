"""The baseline for /v1/dispatch: token passing (Ma et al. 2017) with dummy paths (Liu et al. 2019).

A robot that needs a route takes the earliest one, by SIPP, to its next stop and on to where it
began the day. Robots then pass each place in the order planned. It cannot deadlock if every robot
begins out of everyone's way. It keeps state, takes all the time it wants, and treats every robot as
the largest of its type. A free robot takes the nearest order, or the first due if orders have a
`due`. It goes to charge below LOW, or below IDLE with nothing to do, and leaves above FULL.
"""

import heapq
import math
from collections import defaultdict
from functools import cache
from itertools import count
from typing import NamedTuple

from tests.reference.layout import Body, Layout, Neighbours, Piece, Stance, body_of
from tests.reference.releases import nodes_of
from tests.reference.replay import Json

LOOKAHEAD = 2.0
SLACK = 0.35
"""Seconds from leaving a place until another robot hears that it is free."""
LOW, IDLE, FULL = 0.4, 0.6, 0.9


class Move(NamedTuple):
    begin: float
    end: float
    piece: Piece
    after: Stance
    dwell: float


class Leg(NamedTuple):
    targets: frozenset[str]
    barred: frozenset[str]
    loaded: bool


class TokenPassing:
    def __init__(self, site: Json, ignores_others: bool = False) -> None:
        self.layout, self.robots, self.ignores_others = (
            Layout(site["layout"]),
            site["robots"],
            ignores_others,
        )
        widest = lambda kind: max(
            robot.get("radius", 0) for robot in self.robots if robot.get("type") == kind
        )
        self.bodies = [
            body_of(robot)._replace(radius=widest(robot.get("type"))) for robot in self.robots
        ]
        self.plans: list[list[Move]] = [[] for _ in self.robots]
        self.released = [0] * len(self.robots)
        self.aims: list[tuple[Json, str | None] | None] = [None] * len(self.robots)
        """Per robot, the stop that its plan is for, and the order that it has been promised."""
        self.leaving, self.entering = defaultdict(list), defaultdict(list)
        for kind in {body.type for body in self.bodies}:
            for start, end in self.layout.edges(kind):
                self.leaving[kind, start].append(end)
                self.entering[kind, end].append(start)
        self.near, self.seconds_to, self.moves_from = (
            cache(self._near),
            cache(self._seconds_to),
            cache(self._moves_from),
        )
        self.pieces = self._all_pieces()
        self.neighbours = Neighbours(self.layout, self.pieces)
        self.askers: dict[str, int] = {}

    def _all_pieces(self) -> list[Piece]:
        queue = [
            (body, self.layout.stance_of(robot)) for body, robot in zip(self.bodies, self.robots)
        ]
        seen, pieces = set(queue), {}
        for body, stance in queue:
            pieces[self.layout.piece(body, stance, stance.node)] = None
            for end in self.leaving[body.type, stance.node]:
                pieces[self.layout.piece(body, stance, end)] = None
                if (state := (body, self.layout.after(body.type, stance, end))) not in seen:
                    seen.add(state)
                    queue.append(state)
        return list(pieces)

    def _near(self, piece: Piece) -> list[Piece]:
        return (
            []
            if self.ignores_others
            else [self.pieces[number] for number in set(self.neighbours.touched_by(piece))]
        )

    def _moves_from(
        self, body: Body, speed: float, turn_speed: float | None, stance: Stance, loaded: bool
    ) -> list:
        robot, layout = {"type": body.type, "speed": speed, "turn_speed": turn_speed}, self.layout
        ends = [
            end
            for end in self.leaving[body.type, stance.node]
            if layout.may_drive(body, stance, end, loaded)
        ]
        return [
            (
                layout.piece(body, stance, end),
                layout.seconds(robot, stance, end),
                layout.after(body.type, stance, end),
            )
            for end in ends
        ]

    def _seconds_to(self, leg: Leg, kind: str | None, speed: float) -> dict[str, float]:
        found, queue = {}, [(0.0, node) for node in sorted(leg.targets)]
        while queue:
            seconds, node = heapq.heappop(queue)
            if node not in found:
                found[node] = seconds
                for start in (
                    self.entering[kind, node]
                    if node in leg.targets or node not in leg.barred
                    else []
                ):
                    heapq.heappush(
                        queue,
                        (
                            seconds
                            + self.layout.seconds(
                                {"type": kind, "speed": speed}, Stance(start, None), node
                            ),
                            start,
                        ),
                    )
        return found

    def _leg(self, stop: Json) -> Leg:
        barred = frozenset().union(*(self.layout.members[zone] for zone in stop.get("avoid", [])))
        return Leg(nodes_of(self.layout, stop), barred, stop.get("loaded", False))

    def __call__(self, request: Json) -> Json:
        robots, orders = (
            [dict(robot) for robot in request["robots"]],
            {order["id"]: order for order in request["orders"]},
        )
        needy = []
        for number, robot in enumerate(robots):
            del self.plans[number][: self.released[number] - len(robot["released"])]
            self.released[number] = len(robot["released"])
            if (
                robot["stops"]
                and robot["stops"][0].get("charge")
                and robot["battery"]["level"] > FULL
            ):
                robot["stops"], self.aims[number] = [], None
            aim = self.aims[number]
            if (
                aim
                and not aim[1]
                and not aim[0].get("charge")
                and (not robot["stops"] or self._leg(robot["stops"][0]) != self._leg(aim[0]))
            ):
                self.aims[number] = None
            needy += [number] * (self.aims[number] is None)
        if needy:
            self._retime(robots)
        for number in sorted(
            needy, key=lambda number: robots[number].get("battery", {}).get("level", 0)
        ):
            self._route(number, robots, orders)
        routes = self._release(robots, orders)
        return {"robots": robots, "orders": list(orders.values()), "routes": routes}

    def _retime(self, robots: list[Json]) -> None:
        """Move every plan up to the present, keeping the order at each place."""
        ready, free_from = [self._busy_for(robot) for robot in robots], {}
        for _, number, index in sorted(
            (m.begin, n, i) for n, plan in enumerate(self.plans) for i, m in enumerate(plan)
        ):
            move = self.plans[number][index]
            waits = [
                end + SLACK
                for piece in self.near(move.piece)
                if piece in free_from
                for end, owner in [free_from[piece]]
                if owner != number
            ]
            begin = max([ready[number], *waits])
            self.plans[number][index] = move = move._replace(
                begin=begin, end=begin + move.end - move.begin
            )
            ready[number], free_from[move.piece] = move.end + move.dwell, (move.end, number)

    def _busy_for(self, robot: Json) -> float:
        stop = (robot["stops"] or [{}])[0]
        if stop.get("node") != robot["at"] or robot["released"]:
            return 0
        return self._charging_seconds(robot) if stop.get("charge") else stop.get("dwell", 0)

    def _charging_seconds(self, robot: Json) -> float:
        return max(FULL - robot["battery"]["level"], 0) * robot["battery"]["charge_time"]

    def _next_work(
        self, robot: Json, origin: str, orders: dict[str, Json]
    ) -> tuple[list[Json], str | None]:
        def way_to(stop: Json) -> float:
            return self.seconds_to(self._leg(stop), robot.get("type"), robot.get("speed", 1)).get(
                origin, math.inf
            )

        promised = {aim[1] for aim in self.aims if aim}
        mine = [
            name
            for name, order in orders.items()
            if name not in promised and robot.get("type") in order.get("types", [robot.get("type")])
        ]
        level = robot.get("battery", {}).get("level", 1)
        if level < (LOW if mine else IDLE):
            taken = {aim[0]["node"] for aim in self.aims if aim and aim[0].get("charge")}
            chargers = [
                {"node": node, "charge": True}
                for node in sorted(self.layout.nodes_marked("charging") - taken)
            ]
            return sorted((stop for stop in chargers if way_to(stop) < math.inf), key=way_to)[
                :1
            ], None
        order = min(
            mine,
            key=lambda name: (orders[name].get("due", 0), way_to(orders[name]["stops"][0])),
            default=None,
        )
        return (orders[order]["stops"] if order else []), order

    def _route(self, number: int, robots: list[Json], orders: dict[str, Json]) -> None:
        robot, kept = robots[number], self.plans[number][: self.released[number]]
        origin = kept[-1].after if kept else self.layout.stance_of(robot)
        stops, order = (
            (robot["stops"], None)
            if robot["stops"]
            else self._next_work(robot, origin.node, orders)
        )
        if not stops:
            return
        # The way home keeps off what the stop after this one bars, since the robot may set out on it.
        home = {"node": self.robots[number]["at"], "avoid": (stops[1:] or [{}])[0].get("avoid", [])}
        dwell = (
            self._charging_seconds(robot) if stops[0].get("charge") else stops[0].get("dwell", 0)
        )
        legs = [self._leg(stops[0]), self._leg(home)]
        if (
            moves := self._sipp(
                number, origin, kept[-1].end if kept else 0, legs, dwell, self._gaps(number, robots)
            )
        ) is not None:
            self.plans[number], self.aims[number] = kept + moves, (stops[0], order)

    def _standing(self, number: int, stance: Stance) -> Piece:
        return self.layout.piece(self.bodies[number], stance, stance.node)

    def _gaps(self, number: int, robots: list[Json]):
        visits = defaultdict(list)
        for other, plan in enumerate(self.plans):
            if other != number:
                stance, since = self.layout.stance_of(robots[other]), -1.0
                for index, move in enumerate(plan):
                    visits[self._standing(other, stance)].append((since, move.begin))
                    visits[move.piece].append(
                        (move.begin if index >= self.released[other] else -1.0, move.end)
                    )
                    stance, since = move.after, move.end
                visits[self._standing(other, stance)].append((since, math.inf))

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
        self, number: int, origin: Stance, now: float, legs: list[Leg], dwell: float, gaps
    ) -> list[Move] | None:
        body, robot, ties = self.bodies[number], self.robots[number], count()
        left = [self.seconds_to(leg, body.type, robot.get("speed", 1)) for leg in legs]
        onward = min(left[1][node] for node in legs[0].targets) + dwell
        until = next(
            (end for begin, end in gaps(self._standing(number, origin)) if begin <= now <= end), now
        )
        stage = int(origin.node in legs[0].targets)
        queue, seen = [(0.0, 0.0, 0, now + dwell * stage, until, stage, origin, None)], set()
        while queue:
            *_, time, until, stage, stance, trail = heapq.heappop(queue)
            if (key := (stage, stance, until)) in seen or time > until:
                continue
            seen.add(key)
            leg = legs[stage]
            if stage and stance.node in leg.targets and until == math.inf:
                moves = []
                while trail:
                    move, trail = trail
                    moves.append(move)
                return moves[::-1]
            for piece, seconds, after in self.moves_from(
                body, robot.get("speed", 1), robot.get("turn_speed"), stance, leg.loaded
            ):
                if after.node not in left[stage] or (
                    after.node in leg.barred and after.node not in leg.targets
                ):
                    continue
                serves = not stage and after.node in leg.targets
                for opens, closes in gaps(piece):
                    if (begin := max(time, opens)) > until:
                        break
                    if begin + seconds <= closes:
                        move = Move(begin, begin + seconds, piece, after, dwell * serves)
                        stay = next(
                            (
                                last
                                for first, last in gaps(self._standing(number, after))
                                if first <= move.end <= last
                            ),
                            -1,
                        )
                        rest = (
                            left[1][after.node] if stage or serves else left[0][after.node] + onward
                        )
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
                                after,
                                (move, trail),
                            ),
                        )
        return None

    def _release(self, robots: list[Json], orders: dict[str, Json]) -> list[Json]:
        first = defaultdict(dict)
        for number, plan in enumerate(self.plans):
            for move in reversed(plan):
                first[move.piece][number] = move.begin

        def must_wait(number: int, move: Move) -> bool:
            return any(
                begin < move.begin
                for near in self.near(move.piece)
                for other, begin in first.get(near, {}).items()
                if other != number
            )

        routes = []
        for number, (robot, plan) in enumerate(zip(robots, self.plans)):
            stop, order = self.aims[number] or ((robot["stops"] or [None])[0], None)
            targets, way = (
                self._leg(stop).targets if stop else (),
                [robot["at"], *robot["released"]],
            )
            lookahead = LOOKAHEAD + robot.get("speed", 1) / robot.get("acceleration", math.inf) / 2
            for move in plan[len(way) - 1 :]:
                ahead = sum(each.end - each.begin for each in plan[1 : len(way) - 1])
                lacks_permit = set(self._gates(move)) - set(robot.get("permits", []))
                if (
                    way[-1] in targets
                    or ahead >= lookahead
                    or lacks_permit
                    or must_wait(number, move)
                ):
                    break
                way.append(move.after.node)
            robot["released"], self.released[number] = way[1:], len(way) - 1
            if way[-1] in targets:
                stops = (
                    [each | {"order": order} for each in orders.pop(order)["stops"]]
                    if order
                    else robot["stops"] or [stop]
                )
                named = {name: value for name, value in stops[0].items() if name != "zone"} | {
                    "node": way[-1]
                }
                robot["stops"] = [named, *stops[1:]]
                self.aims[number] = self.aims[number] and (named, None)
            routes.append(
                {
                    "id": robot["id"],
                    "asks": [
                        {"zone": zone} for zone in self._asks(number, way, lookahead, must_wait)
                    ],
                }
            )
        return routes

    def _gates(self, move: Move) -> list[str]:
        members = self.layout.members
        return [
            zone
            for zone in self.layout.marked("permit_seconds")
            if move.piece.end in members[zone] and move.piece.start not in members[zone]
        ]

    def _asks(self, number: int, way: list[str], lookahead: float, must_wait) -> set[str]:
        """For the zones that it holds, and those that it is next to enter, soon."""
        asks, ahead = (
            {
                zone
                for zone in self.layout.marked("permit_seconds")
                if self.layout.members[zone] & set(way)
            },
            0.0,
        )
        for move in self.plans[number]:
            for zone in self._gates(move):
                if ahead < lookahead + 2 * self.layout.zones[zone][
                    "permit_seconds"
                ] and not must_wait(number, move):
                    asks.add(zone)
            ahead += move.end - move.begin + move.dwell
        return asks
