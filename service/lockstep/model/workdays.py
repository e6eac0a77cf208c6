"""What came of a simulated day's work on a site."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from lockstep.model.advances import Stuck
from lockstep.model.dispatches import Vehicle

_WORST = 3


class Trip(NamedTuple):
    """Along one edge."""

    start: str
    end: str
    begins: float
    ends: float


class Workday(NamedTuple):
    robots: Sequence[Vehicle]
    """As they began."""
    seconds: float
    stops_served: int
    waits: Counter[str]
    """Per node, the seconds in which robots that had somewhere to go stood there."""
    trips: Sequence[Sequence[Trip]]
    """Per robot, its first."""
    stuck: Sequence[Stuck]
    """At the end."""

    @property
    def stops_per_hour(self) -> float:
        return self.stops_served * 3600 / self.seconds

    @property
    def waiting_share(self) -> float:
        return sum(self.waits.values()) / (self.seconds * len(self.robots))

    def worst_places(self) -> list[tuple[str, float]]:
        """Each with its share of all waiting."""
        total = sum(self.waits.values())
        return [
            (node, seconds / total) for node, seconds in self.waits.most_common(_WORST) if total
        ]
