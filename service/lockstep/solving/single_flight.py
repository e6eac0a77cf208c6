"""Identical problems that arrive together are solved once."""

import math
from collections.abc import Callable, Hashable
from concurrent.futures import Future, wait
from contextlib import suppress

from lockstep.engine.runtime.budget import Abandoned, LimitReached, Watcher
from lockstep.model.solutions import Outcome

_POLL_SECONDS = 0.1


class _Flight(Watcher):
    """One search, which goes on for as long as anyone waits for it."""

    def __init__(self, leader: Watcher) -> None:
        self._leader = leader
        self.followers: set[Watcher] = set()
        self.result: Future[Outcome] = Future()

    def begin(self, deadline: float) -> None:
        self._leader.begin(deadline)

    def growing(self, held_bytes: int) -> None:
        self._leader.growing(held_bytes)

    def spare_cores(self, wanted: int) -> int:
        return self._leader.spare_cores(wanted)

    def tick(self, deadline: float) -> None:
        try:
            self._leader.tick(deadline)
        except Abandoned:
            if not self.followers:
                raise


class SingleFlight:
    def __init__(self) -> None:
        self._flights: dict[Hashable, _Flight] = {}

    def share(
        self, key: Hashable, search: Callable[[Watcher], Outcome], watcher: Watcher
    ) -> tuple[Outcome, bool]:
        """The outcome, and whether it came from another caller's search."""
        own = _Flight(watcher)
        while (flight := self._flights.setdefault(key, own)) is not own:
            _wait_for(flight, watcher)
            if not isinstance(flight.result.exception(), Abandoned):
                return flight.result.result(), True
        try:
            own.result.set_result(search(own))
        except BaseException as error:
            # With nobody to take it, the error would only make a cycle that holds the tables.
            own.result.set_exception(error if own.followers else Abandoned())
            raise
        finally:
            del self._flights[key]
        return own.result.result(), False


def _wait_for(flight: _Flight, watcher: Watcher) -> None:
    flight.followers.add(watcher)
    try:
        with watcher.waiting():
            while not wait([flight.result], _POLL_SECONDS).done:
                with suppress(LimitReached):  # the search meets the same limit, and ends this wait
                    watcher.tick(math.inf)
    finally:
        flight.followers.discard(watcher)
