"""A call to dispatch real robots, and its reply."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from lockstep.errors import InputError, InvalidField
from lockstep.model.advances import Stuck
from lockstep.model.ids import check_ids, name_of
from lockstep.model.layouts import Ends, Json, Layout, Point
from lockstep.model.orders import StuckOrder

MAX_VEHICLES = 5_000
MAX_RELEASED = 1_000
MAX_FOOTPRINT_POINTS = 64
MAX_OBSTACLES = 5_000
DEFAULT_TIME_LIMIT_MS = 100
DEFAULT_RESERVE = 0.15

Waiting = Literal["robot", "permit", "charger", "time"]


class SiteStop(NamedTuple):
    """At a node, or at any node of a zone. With both, the node counts."""

    node: str | None = None
    zone: str | None = None
    dwell: float | None = None
    """A forecast. The client drops a stop when its work is done."""
    avoid: Sequence[str] | None = None
    """Zones to keep out of, on the way to this stop."""
    order: str | None = None
    loaded: bool | None = None
    """Whether the robot carries a load on the way to this stop."""
    charge: bool | None = None
    """Lockstep gives such a stop, and takes it away."""
    data: Json | None = None

    @property
    def place(self) -> str:
        """As it stands in a sentence."""
        if self.node is None:
            return f"zone {name_of(self.zone or '')}"
        return f"node {name_of(self.node)}"


class SiteOrder(NamedTuple):
    id: str
    stops: Sequence[SiteStop]
    robots: Sequence[str] | None = None
    priority: int = 0
    types: Sequence[str] | None = None
    due: float | None = None

    def is_for(self, robot: "Vehicle") -> bool:
        is_named = self.robots is None or robot.id in self.robots
        return is_named and (self.types is None or robot.type in self.types)


class Battery(NamedTuple):
    level: float
    """As a share of a full charge, like `reserve`."""
    runtime: float
    """Seconds that a full charge lasts."""
    charge_time: float
    """Seconds from empty to full."""
    reserve: float = DEFAULT_RESERVE

    @property
    def spare_seconds(self) -> float:
        """Until it is down to its reserve."""
        return (self.level - self.reserve) * self.runtime


class Vehicle(NamedTuple):
    """A robot on a layout. It holds all the floor that it sweeps on its released edges."""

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
    type: str | None = None
    footprint: Sequence[Point] | None = None
    came_from: str | None = None
    acceleration: float | None = None
    battery: Battery | None = None
    permits: Sequence[str] | None = None

    @property
    def end(self) -> str:
        """The last node that it may drive to."""
        return self.released[-1] if self.released else self.at


class Obstacle(NamedTuple):
    """A thing on the floor, such as a vehicle that a person is driving."""

    id: str
    x: float
    y: float
    radius: float
    level: str | None = None


class Ask(NamedTuple):
    """For a permit."""

    zone: str
    node: str
    """By which the robot enters the zone."""


class Forecast(NamedTuple):
    """A robot's expected way from where it is on to its next stop."""

    id: str
    nodes: Sequence[str]
    seconds: Sequence[float]
    """From now until it reaches each."""
    waits_for: Sequence[str] | None = None
    waiting: Waiting | None = None
    asks: Sequence[Ask] | None = None
    order: str | None = None
    done_in: float | None = None


def nodes_of(layout: Layout, stop: SiteStop) -> frozenset[str]:
    """Where a stop can be served; nowhere, if the layout lacks what it names."""
    if stop.node is not None:
        return frozenset([stop.node] if stop.node in layout.numbers else [])
    return layout.members.get(stop.zone or "", frozenset())


def is_at(layout: Layout, node: str, stop: SiteStop) -> bool:
    if stop.node is not None:
        return node == stop.node
    return node in layout.members.get(stop.zone or "", ())


@dataclass(frozen=True)
class DispatchCall:
    """It checks that its parts fit together. Their values are checked where they are read."""

    layout: Layout
    robots: Sequence[Vehicle]
    orders: Sequence[SiteOrder] = ()
    closed_nodes: Sequence[str] = ()
    closed_edges: Sequence[Ends] = ()
    obstacles: Sequence[Obstacle] = ()
    lookahead: float = 2
    now: float | None = None
    time_limit_ms: int | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        check_ids((robot.id for robot in self.robots), "robot")
        check_ids((order.id for order in self.orders), "order")
        check_ids((obstacle.id for obstacle in self.obstacles), "obstacle")
        for index, robot in enumerate(self.robots):
            try:
                self._check_robot(robot)
            except InputError as error:
                raise error.within(f"/robots/{index}") from None
        for index, order in enumerate(self.orders):
            try:
                self._check_order(order)
            except InputError as error:
                raise error.within(f"/orders/{index}") from None
        self._check_closures()
        self._check_obstacles()

    def _check_robot(self, robot: Vehicle) -> None:
        layout = self.layout
        if robot.at not in layout.numbers:
            raise InputError(f"{_the(robot)} is at {name_of(robot.at)}, which is no node", "/at")
        if robot.came_from is not None and robot.came_from not in layout.numbers:
            detail = f"{_the(robot)} came from {name_of(robot.came_from)}, which is no node"
            raise InputError(detail, "/came_from")
        if not all(map(layout.numbers.__contains__, robot.released)):
            layout.check_known(robot.released, "the release", "/released")
        if layout.types:
            layout.check_type(robot.type, _the(robot), "/type")
        if robot.avoid:
            self._check_zones(robot.avoid, "/avoid")
        if robot.permits:
            self._check_zones(robot.permits, "/permits")
        self._check_stops(robot.stops)

    def _check_order(self, order: SiteOrder) -> None:
        if not order.stops:
            raise InputError(f"order {name_of(order.id)} has no stop", "/stops")
        if order.due is not None and self.now is None:
            detail = f"order {name_of(order.id)} has `due`, so the request needs `now`"
            raise InvalidField(detail, "/due")
        self._check_stops(order.stops)
        for index, stop in enumerate(order.stops):
            if stop.charge:
                detail = (
                    f"order {name_of(order.id)} has a stop to charge; only Lockstep gives those"
                )
                raise InputError(detail, f"/stops/{index}/charge")

    def _check_stops(self, stops: Sequence[SiteStop]) -> None:
        for index, stop in enumerate(stops):
            if stop.node is None and stop.zone is None:
                raise InputError("a stop needs a node or a zone", f"/stops/{index}")
            if stop.avoid:
                self._check_zones(stop.avoid, f"/stops/{index}/avoid")

    def _check_zones(self, names: Sequence[str], pointer: str) -> None:
        for index, name in enumerate(names):
            if name not in self.layout.members:
                raise InputError(f"{name_of(name)} is no zone of the layout", f"{pointer}/{index}")

    def _check_closures(self) -> None:
        self.layout.check_known(self.closed_nodes, "closed_nodes", "/closed_nodes")
        for index, ends in enumerate(self.closed_edges):
            for role, name in zip(("start", "end"), ends, strict=True):
                if name not in self.layout.numbers:
                    detail = f"the {role} of a closed edge, {name_of(name)}, is no node"
                    raise InputError(detail, f"/closed_edges/{index}/{role}")

    def _check_obstacles(self) -> None:
        """One on a level that the layout lacks would keep no robot away."""
        for index, obstacle in enumerate(self.obstacles):
            if obstacle.level not in self.layout.levels:
                has = "no level" if obstacle.level is None else f"level {name_of(obstacle.level)}"
                known = ", ".join(name_of(each or "none") for each in list(self.layout.levels)[:20])
                detail = f"obstacle {name_of(obstacle.id)} has {has}, but the nodes have: {known}"
                raise InputError(detail, f"/obstacles/{index}/level")


def _the(robot: Vehicle) -> str:
    return f"robot {name_of(robot.id)}"


@dataclass(frozen=True)
class Dispatch:
    """The robots with their releases extended, and what they are expected to do."""

    robots: tuple[Vehicle, ...]
    orders: tuple[SiteOrder, ...]
    routes: tuple[Forecast, ...]
    stuck: tuple[Stuck, ...] = ()
    stuck_orders: tuple[StuckOrder, ...] = ()
    layout_hash: str = ""
