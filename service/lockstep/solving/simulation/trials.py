"""Tries fleets on a site, each with several seeds."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from itertools import islice
from typing import NamedTuple

from lockstep.model.dispatches import Vehicle
from lockstep.model.scenarios import Fleet
from lockstep.model.workdays import Trial
from lockstep.solving.simulation.day import Conditions, Shift
from lockstep.solving.simulation.runs import OnProgress, Runner
from lockstep.solving.simulation.work import Work
from lockstep.solving.survey import Range, placed


class Bench(NamedTuple):
    """All that stays the same from one fleet to the next."""

    ranges: Sequence[Range]
    work: Work
    conditions: Conditions
    seeds: int
    runner: Runner
    progress: Callable[[int], AbstractContextManager[OnProgress]]
    """For so many polls."""
    own_robots: Sequence[Vehicle] = ()
    """If there are any, these are the fleet."""

    def room_for(self, fleet: Fleet) -> int:
        """How many of its robots fit on the site."""
        return len(self._robots_of(fleet))

    def _robots_of(self, fleet: Fleet) -> Sequence[Vehicle]:
        return self.own_robots or placed(self.ranges, fleet.robots, self.conditions.seed)

    def trials_of(self, fleets: Sequence[Fleet]) -> Iterator[Trial]:
        layout = self.ranges[0].site.layout
        shifts = []
        for fleet in fleets:
            robots, closed = self._robots_of(fleet), self._closed_chargers(fleet)
            for seed in range(self.conditions.seed, self.conditions.seed + self.seeds):
                shifts.append(
                    Shift(layout, robots, self.work, self.conditions._replace(seed=seed), closed)
                )
        with self.progress(self.conditions.polls * len(shifts)) as on_progress:
            days = self.runner.days_of(shifts, on_progress)
            for fleet in fleets:
                yield Trial(fleet, list(islice(days, self.seeds)))

    def _closed_chargers(self, fleet: Fleet) -> list[str]:
        """A type keeps the first of its own, in the layout's order."""
        closed = []
        for own in self.ranges:
            if (count := (fleet.chargers or {}).get(own.vehicle.type or "")) is not None:
                chargers = [name for name in own.stand_names if name in own.site.layout.chargers]
                closed += chargers[count:]
        return closed
