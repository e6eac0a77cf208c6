"""All that the control knows of one vehicle."""

from collections.abc import Sequence
from typing import NamedTuple

from lockstep.control.vda.envelopes import Address, Version
from lockstep.control.vda.states import Error, Report
from lockstep.model.dispatches import Battery, SiteStop, Vehicle
from lockstep.model.layouts import Json, Point
from lockstep.model.scenarios import VehicleType


class Profile(NamedTuple):
    """What the settings say of a vehicle."""

    type: str | None = None
    radius: float | None = None
    footprint: Sequence[Point] | None = None
    speed: float | None = None
    turn_speed: float | None = None
    acceleration: float | None = None
    battery: Battery | None = None
    avoid: Sequence[str] = ()
    version: Version | None = None
    prefix: str | None = None

    @property
    def has_size(self) -> bool:
        return self.radius is not None or self.footprint is not None


class Pose(NamedTuple):
    x: float
    y: float
    level: str | None = None
    heading: float | None = None


class Hold(NamedTuple):
    """The part of the lanes that is a vehicle's, as dispatch has it."""

    at: str
    released: Sequence[str] = ()
    came_from: str | None = None
    heading: float | None = None

    @property
    def way(self) -> list[str]:
        return [self.at, *self.released]


class Base(NamedTuple):
    """The VDA 5050 order in hand. Only one of its updates is under way at a time."""

    message: Json
    """The last update."""
    sequence: int = 0
    """The `sequenceId` of the last node that the vehicle has reached."""
    count: int = 0  # type: ignore[assignment]
    """How many of the released nodes have been sent."""
    actions: Sequence[str] = ()
    """The ids of those of the next stop, once they are sent."""
    is_accepted: bool = False

    @property
    def last_node(self) -> Json:
        """The last that is released, with which the next update must begin."""
        return [node for node in self.message["nodes"] if node["released"]][-1]

    @property
    def has_horizon(self) -> bool:
        return not self.message["nodes"][-1]["released"]


class Kept(NamedTuple):
    """What must outlast a restart. It is stored before any message that follows from it is sent."""

    hold: Hold | None = None
    stops: Sequence[SiteStop] = ()
    base: Base | None = None
    seen: Pose | None = None
    lane: Sequence[str] | None = None
    """The ends of the edge on which it lost its order. It may go on along that one."""
    factsheet: VehicleType | None = None
    has_begun: bool = False
    """Whether it has served a stop of its present order."""
    is_astray: bool = False
    must_rejoin: bool = False
    must_cancel: bool = False
    is_away: bool = False
    pause: str | None = None
    """Why it is to stay paused until an operator resumes it."""
    sent_pause: bool = False
    """The control ends only a pause that it has begun. The same holds for charging."""
    sent_charge: bool = False


class Tracked(NamedTuple):
    """Times are those of the monotonic clock."""

    name: str
    profile: Profile
    kept: Kept = Kept()
    memo: str = ""
    address: Address | None = None
    report: Report | None = None
    heard_at: float = 0
    is_silent: bool = True
    is_placed: bool = False
    """Whether its last report said where on the site it is."""
    old_errors: Sequence[Error] = ()
    """Those that it had before the last update was sent."""
    refusal: str | None = None
    refused_at: float = 0
    cancelled_at: float = 0
    paused_at: float = 0
    stopped_at: float | None = None
    """When the control found that it must not drive on."""
    arrived_at: float | None = None
    in_the_way: Sequence[str] = ()
    """The vehicles that keep it from driving on, or from rejoining."""

    def keeping(self, **changes: object) -> "Tracked":
        return self._replace(kept=self.kept._replace(**changes))  # type: ignore[arg-type]

    @property
    def has_size(self) -> bool:
        return self.profile.has_size or self.kept.factsheet is not None

    @property
    def work(self) -> list[SiteStop]:
        return [stop for stop in self.kept.stops if not stop.charge]

    @property
    def order(self) -> str | None:
        return self.work[0].order if self.work else None

    def robot(self, hold: Hold | None = None) -> Vehicle:
        """As dispatch takes it. The settings count before the factsheet."""
        profile = self.profile
        hold = hold or self.kept.hold or Hold("")
        sheet = self.kept.factsheet or VehicleType()
        shape = profile if profile.has_size else sheet
        battery = profile.battery
        if battery and self.report and self.report.battery is not None:
            battery = battery._replace(level=self.report.battery)
        return Vehicle(
            id=self.name,
            **hold._asdict(),
            type=profile.type,
            radius=shape.radius or 0,
            footprint=shape.footprint,
            speed=profile.speed or sheet.speed,
            turn_speed=sheet.turn_speed if profile.turn_speed is None else profile.turn_speed,
            acceleration=profile.acceleration or sheet.acceleration,
            battery=battery,
            avoid=profile.avoid,
            stops=self.kept.stops,
            memo=self.memo,
        )
