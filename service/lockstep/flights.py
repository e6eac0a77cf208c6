"""Identical problems that arrive together are solved once."""

import math
import threading
from collections.abc import Callable, Hashable
from contextlib import suppress

from lockstep.budget import Abandoned, LimitReached, Watcher
from lockstep.solution import Outcome

_POLL_SECONDS = 0.1


class _Flight(Watcher):
    """One search, which goes on for as long as anyone waits for it."""

    def __init__(self, leader: Watcher) -> None:
        self._leader = leader
        self.followers: set[Watcher] = set()
        self.under_way = threading.Lock()
        self.under_way.acquire()
        self.result: Outcome | BaseException | None = None

    def begin(self) -> None:
        self._leader.begin()

    def follow(self, peek: Callable[[], tuple[int, int | None]]) -> None:
        self._leader.follow(peek)

    def growing(self, held_bytes: int) -> None:
        self._leader.growing(held_bytes)

    def tick(self, deadline: float) -> None:
        try:
            self._leader.tick(deadline)
        except Abandoned:
            if not self.followers:
                raise


class Flights:
    def __init__(self) -> None:
        self._flights: dict[Hashable, _Flight] = {}

    def share(
        self, key: Hashable, search: Callable[[Watcher], Outcome], watcher: Watcher
    ) -> tuple[Outcome, bool]:
        """The outcome, and whether it came from another caller's search."""
        own = _Flight(watcher)
        while (flight := self._flights.setdefault(key, own)) is not own:
            result = _wait_for(flight, watcher)
            if isinstance(result, Outcome):
                return result, True
            if isinstance(result, Exception) and not isinstance(result, Abandoned):
                raise result
        try:
            outcome = own.result = search(own)
        except BaseException as error:
            own.result = error if own.followers else None  # else a cycle would hold its tables
            raise
        finally:
            del self._flights[key]
            own.under_way.release()
        return outcome, False


def _wait_for(flight: _Flight, watcher: Watcher) -> Outcome | BaseException | None:
    flight.followers.add(watcher)
    try:
        with watcher.waiting():
            while not flight.under_way.acquire(timeout=_POLL_SECONDS):
                with suppress(LimitReached):  # the search meets the same limit, and ends this wait
                    watcher.tick(math.inf)
            flight.under_way.release()
    finally:
        flight.followers.discard(watcher)
    return flight.result
