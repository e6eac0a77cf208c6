"""What came of simulated days of work on a site."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from statistics import fmean
from typing import Literal, NamedTuple, get_args

from lockstep.model.dispatches import Vehicle
from lockstep.model.scenarios import Fleet

Activity = Literal["driving", "working", "waiting", "charging", "idle"]
ACTIVITIES: tuple[Activity, ...] = get_args(Activity)
_WORST = 3


class Trip(NamedTuple):
    """Along one edge."""

    start: str
    end: str
    begins: float
    ends: float


class Fate(NamedTuple):
    """Of one order. Times are seconds of the day."""

    types: Sequence[str]
    """Those that could take it."""
    made: float
    due: float | None
    finished: float | None = None


class Workday(NamedTuple):
    robots: Sequence[Vehicle]
    """As they began."""
    seconds: float
    stops_served: int
    waits: Mapping[str, float]
    """Per node, the seconds in which robots that had somewhere to go stood there."""
    times: Sequence[Mapping[Activity, float]]
    trips: Sequence[Sequence[Trip]]
    """These two are per robot. Only its first trips are kept."""
    orders: Sequence[Fate]
    lowest_battery: float | None
    stuck: Sequence[str]
    """Why robots and orders could not get on, at the end."""

    @property
    def stops_per_hour(self) -> float:
        return self.stops_served * 3600 / self.seconds

    @property
    def orders_per_hour(self) -> float:
        return sum(order.finished is not None for order in self.orders) * 3600 / self.seconds

    @property
    def waiting_share(self) -> float:
        return sum(self.waits.values()) / (self.seconds * len(self.robots))

    def lead_times(self) -> list[float]:
        """The shortest first. An order that is not finished counts with its age at the end."""
        return sorted((each.finished or self.seconds) - each.made for each in self.orders) or [0]

    def on_time(self, vehicle_type: str | None = None) -> float | None:
        """The share of the orders that were due within the day. With a type, of its own."""
        results = [
            order.finished is not None and order.finished <= order.due
            for order in self.orders
            if order.due is not None and order.due <= self.seconds
            if vehicle_type is None or vehicle_type in order.types
        ]
        return fmean(results) if results else None


class Spread(NamedTuple):
    """Of one figure over several seeds."""

    mean: float
    low: float
    high: float


class Trial(NamedTuple):
    """One fleet, on a day for each seed."""

    fleet: Fleet
    days: Sequence[Workday]

    @property
    def size(self) -> int:
        return len(self.days[0].robots)

    def spread(self, figure: Callable[[Workday], float | None]) -> Spread | None:
        values = [value for day in self.days if (value := figure(day)) is not None]
        return Spread(fmean(values), min(values), max(values)) if values else None

    def figures(self) -> dict[str, Spread]:
        """Those of the orders, where they apply."""
        spreads = {name: self.spread(figure) for name, figure in _FIGURES.items()}
        return {name: spread for name, spread in spreads.items() if spread}

    def shares(self) -> dict[str | None, dict[Activity, float]]:
        """Of each type's time."""
        by_type = defaultdict(list)
        for day in self.days:
            for robot, times in zip(day.robots, day.times, strict=True):
                by_type[robot.type].append(
                    {each: times.get(each, 0) / day.seconds for each in ACTIVITIES}
                )
        return {
            name: {each: fmean(row[each] for row in rows) for each in ACTIVITIES}
            for name, rows in by_type.items()
        }

    def waits(self) -> dict[str, float]:
        """In a mean day."""
        waits: defaultdict[str, float] = defaultdict(float)
        for day in self.days:
            for node, seconds in day.waits.items():
                waits[node] += seconds / len(self.days)
        return waits

    def worst_places(self) -> list[tuple[str, float]]:
        """Each with its share of all waiting."""
        waits = self.waits()
        total = sum(waits.values())
        return [(node, each / total) for node, each in Counter(waits).most_common(_WORST) if total]

    def stuck(self) -> Iterable[str]:
        return dict.fromkeys(detail for day in self.days for detail in day.stuck)


_FIGURES: dict[str, Callable[[Workday], float | None]] = {
    "orders_per_hour": lambda day: day.orders_per_hour,
    "on_time": Workday.on_time,
    "lead_time_s": lambda day: fmean(day.lead_times()),
    "lead_time_95_s": lambda day: (times := day.lead_times())[int(0.95 * len(times))],
    "lowest_battery": lambda day: day.lowest_battery,
}
