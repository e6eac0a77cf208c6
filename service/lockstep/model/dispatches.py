"""A call to dispatch real robots, and its reply."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from lockstep.errors import InputError, InvalidField
from lockstep.model.advances import Stuck
from lockstep.model.fleet_checks import check_count
from lockstep.model.ids import check_ids, name_of
from lockstep.model.layouts import MAX_NUMBER, Layout, check_number
from lockstep.model.orders import MAX_ORDERS, StuckOrder
from lockstep.model.requests import MAX_SEED
from lockstep.model.robots import MAX_STOPS

MAX_VEHICLES = 5_000
MAX_RELEASED = 1_000
DEFAULT_TIME_LIMIT_MS = 100


class SiteStop(NamedTuple):
    """At a node, or at any node of a zone. With both, the node counts."""

    node: str | None = None
    zone: str | None = None
    dwell: float | None = None
    """A forecast. The client drops a stop when its work is done."""
    avoid: Sequence[str] | None = None
    """Zones to keep out of, on the way to this stop."""
    order: str | None = None


class SiteOrder(NamedTuple):
    id: str
    stops: Sequence[SiteStop]
    robots: Sequence[str] | None = None
    priority: int = 0


class Vehicle(NamedTuple):
    """A robot on a layout. It holds its node and its released edges."""

    id: str
    at: str
    released: Sequence[str] = ()
    radius: float = 0
    speed: float = 1
    turn_speed: float | None = None
    heading: float | None = None
    stops: Sequence[SiteStop] = ()
    avoid: Sequence[str] = ()
    halted: bool = False
    memo: str = ""

    @property
    def end(self) -> str:
        """The last node that it may drive to."""
        return self.released[-1] if self.released else self.at


class Forecast(NamedTuple):
    """A robot's expected way from where it is on to its next stop."""

    id: str
    nodes: Sequence[str]
    seconds: Sequence[float]
    """From now until it reaches each."""
    waits_for: Sequence[str] | None = None


@dataclass(frozen=True)
class DispatchCall:
    layout: Layout
    robots: Sequence[Vehicle]
    orders: Sequence[SiteOrder] = ()
    closed_nodes: Sequence[str] = ()
    closed_edges: Sequence[tuple[str, str]] = ()
    lookahead: float = 2
    time_limit_ms: int | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        check_count(self.robots, MAX_VEHICLES, "robots", "/robots")
        check_count(self.orders, MAX_ORDERS, "orders", "/orders")
        check_ids((robot.id for robot in self.robots), "robot")
        check_ids((order.id for order in self.orders), "order")
        for index, robot in enumerate(self.robots):
            try:
                self._check_robot(robot)
            except InputError as error:
                raise error.within(f"/robots/{index}") from None
        for index, order in enumerate(self.orders):
            try:
                if not order.stops:
                    raise InputError(f"order {name_of(order.id)} has no stop", "/stops")
                self._check_stops(order.stops)
            except InputError as error:
                raise error.within(f"/orders/{index}") from None
        self.layout.check_known(self.closed_nodes, "closed_nodes", "/closed_nodes")
        for index, ends in enumerate(self.closed_edges):
            for role, name in zip(("start", "end"), ends, strict=True):
                if name not in self.layout.numbers:
                    detail = f"the {role} of a closed edge, {name_of(name)}, is no node"
                    raise InputError(detail, f"/closed_edges/{index}/{role}")
        check_number(self.lookahead, 0, "lookahead", "/lookahead")
        if self.time_limit_ms is not None:
            check_number(self.time_limit_ms, 1, "time_limit_ms", "/time_limit_ms")
        if not (isinstance(self.seed, int) and 0 <= self.seed <= MAX_SEED):
            raise InvalidField(f"seed must be a whole number from 0 to {MAX_SEED}", "/seed")

    def _check_robot(self, robot: Vehicle) -> None:
        if robot.at not in self.layout.numbers:
            raise InputError(
                f"robot {name_of(robot.id)} is at {name_of(robot.at)}, which is no node", "/at"
            )
        check_count(robot.released, MAX_RELEASED, "released nodes", "/released")
        self.layout.check_known(robot.released, "the release", "/released")
        check_number(robot.radius, 0, "radius", "/radius")
        check_number(robot.speed, 0, "speed", "/speed", above=True)
        if robot.turn_speed is not None:
            check_number(robot.turn_speed, 0, "turn_speed", "/turn_speed", above=True)
        if robot.heading is not None:
            check_number(robot.heading, -MAX_NUMBER, "heading", "/heading")
        self._check_zones(robot.avoid, "/avoid")
        self._check_stops(robot.stops)

    def _check_stops(self, stops: Sequence[SiteStop]) -> None:
        check_count(stops, MAX_STOPS, "stops", "/stops")
        for index, stop in enumerate(stops):
            if stop.node is None and stop.zone is None:
                raise InputError("a stop needs a node or a zone", f"/stops/{index}")
            if stop.dwell is not None and not 0 <= stop.dwell <= MAX_NUMBER:
                check_number(stop.dwell, 0, "dwell", f"/stops/{index}/dwell")
            if stop.avoid:
                self._check_zones(stop.avoid, f"/stops/{index}/avoid")

    def _check_zones(self, names: Sequence[str], pointer: str) -> None:
        for index, name in enumerate(names):
            if name not in self.layout.members:
                raise InputError(f"{name_of(name)} is no zone of the layout", f"{pointer}/{index}")

    def nodes_of(self, stop: SiteStop) -> frozenset[str]:
        """Where a stop can be served; nowhere, if the layout lacks what it names."""
        if stop.node is not None:
            return frozenset([stop.node] if stop.node in self.layout.numbers else [])
        return self.layout.members.get(stop.zone or "", frozenset())


@dataclass(frozen=True)
class Dispatch:
    """The robots with their releases extended, and what they are expected to do."""

    robots: tuple[Vehicle, ...]
    orders: tuple[SiteOrder, ...]
    routes: tuple[Forecast, ...]
    stuck: tuple[Stuck, ...] = ()
    stuck_orders: tuple[StuckOrder, ...] = ()
