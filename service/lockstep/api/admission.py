"""Who may do long work.

Nobody can tell a hard problem from its size, so every request begins at once. One that outgrows a
small allowance of time or memory must then get a slot, or is refused. Probes, cache hits and easy
problems never get that far, so they do not queue behind the others.
"""

import math
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from werkzeug.exceptions import ServiceUnavailable

from lockstep.api.slots import Slots
from lockstep.budget import Abandoned, OutOfTime, Watcher

TICKET = "lockstep.ticket"
FREE_SECONDS = 0.025
FREE_BYTES = 4 << 20
SMALL_BODY_BYTES = 128 << 10
DRAIN_SECONDS = 4.0

_WAIT_SECONDS = 1.0
_SHORTEST_WAIT_SECONDS = 0.05
_POLL_SECONDS = 0.005
_MAX_WAITING = 24  # of a worker's threads; the rest stay free for quick requests


def busy(detail: str) -> ServiceUnavailable:
    return ServiceUnavailable(f"{detail}: try again shortly", retry_after=2)


def shutting_down() -> ServiceUnavailable:
    return busy("the server is shutting down")


class Admission:
    def __init__(self, slots: int) -> None:
        self.slots = Slots(slots)
        self.large_bodies = Slots(slots + 1)  # one more, so that a large cache hit can pass
        self.waiting_room = threading.Semaphore(_MAX_WAITING)
        self.stop_at = math.inf

    def drain(self) -> None:
        """Let the solves under way run a little longer, and then return their best."""
        self.stop_at = min(self.stop_at, time.perf_counter() + DRAIN_SECONDS)

    @property
    def is_draining(self) -> bool:
        return self.stop_at < math.inf


class Ticket(Watcher):
    """One request's standing: what it holds, and what became of it."""

    def __init__(self, admission: Admission, request_id: str, client: socket.socket | None) -> None:
        self.admission, self.id = admission, request_id
        self.answers: list[tuple[str, str, bool]] = []
        self.error_code: str | None = None
        self.was_cut_short = False
        self._client = client
        self._held: dict[Slots, int] = {}
        self._free_until = self._next_look = 0.0
        self._deadline = math.inf
        self._is_waiting = False

    def begin(self) -> None:
        self._deadline = math.inf
        self._look_around()

    def tick(self, deadline: float) -> None:
        self._deadline = deadline
        self._look_around()
        if time.perf_counter() > self.admission.stop_at:
            self.was_cut_short = True
            raise OutOfTime

    def growing(self, held_bytes: int) -> None:
        if held_bytes > FREE_BYTES:
            self._hold_slot()

    def answered(self, mode: str, status: str, cached: bool) -> None:
        self.answers.append((mode, status, cached))

    @contextmanager
    def waiting(self) -> Iterator[None]:
        if not self.admission.waiting_room.acquire(blocking=False):
            raise busy("too many requests are waiting")
        self._is_waiting = True
        try:
            yield
        finally:
            self._is_waiting = False
            self.admission.waiting_room.release()

    def admit_large_body(self) -> None:
        self._hold(self.admission.large_bodies, "too many large requests are under way")

    @property
    def holds_anything(self) -> bool:
        return bool(self._held)

    def close(self) -> None:
        while self._held:
            slots, slot = self._held.popitem()
            slots.give_back(slot)

    def _look_around(self) -> None:
        now = time.perf_counter()
        if now < self._next_look:
            return
        self._next_look = now + _POLL_SECONDS
        if not self._free_until:
            self._free_until = time.thread_time() + FREE_SECONDS
            return
        if not self._is_waiting and time.thread_time() > self._free_until:
            self._hold_slot()
        if self._client and _has_left(self._client):
            raise Abandoned

    def _hold_slot(self) -> None:
        self._hold(self.admission.slots, "every slot for long work is busy")

    def _hold(self, slots: Slots, refusal: str) -> None:
        if slots in self._held:
            return
        if (slot := slots.take()) is None:
            now = time.perf_counter()
            give_up = now + max(_SHORTEST_WAIT_SECONDS, min(_WAIT_SECONDS, self._deadline - now))
            with self.waiting():
                while (slot := slots.take()) is None:
                    if time.perf_counter() > give_up:
                        raise busy(refusal)
                    time.sleep(_POLL_SECONDS)
        self._held[slots] = slot


def _has_left(client: socket.socket) -> bool:
    try:
        return client.recv(1, socket.MSG_PEEK | socket.MSG_DONTWAIT) == b""
    except BlockingIOError:
        return False
    except OSError:
        return True
