"""Simulated doors and lifts. A door opens for all who ask, and a lift comes for one robot."""

import random
from collections.abc import Sequence

from lockstep.model.dispatches import Forecast
from lockstep.model.layouts import Layout

_Call = tuple[str, str | None]  # a zone, and for a lift the robot


class Gates:
    def __init__(self, layout: Layout, lateness: float, seed: float) -> None:
        self._layout = layout
        self._lateness = lateness
        self._random = random.Random(seed)
        self._calls: dict[str, list[_Call]] = {}
        self._ready_at: dict[_Call, float] = {}

    def hear(self, routes: Sequence[Forecast], now: float) -> None:
        earlier = self._ready_at
        self._calls = {}
        self._ready_at = {}
        for route in routes:
            for ask in route.asks or ():
                zone = self._layout.zones[self._layout.zone_numbers[ask.zone]]
                call = zone.id, route.id if zone.exclusive else None
                self._calls.setdefault(route.id, []).append(call)
                if call not in self._ready_at:
                    wait = (zone.permit_seconds or 0) * (1 + self._lateness * self._random.random())
                    self._ready_at[call] = earlier.get(call, now + wait)

    def permits_of(self, robot: str, now: float) -> list[str]:
        return [call[0] for call in self._calls.get(robot, ()) if self._ready_at[call] <= now]

    def opens_between(self, then: float, now: float) -> bool:
        return any(then < moment <= now for moment in self._ready_at.values())
