"""Who may do long work.

Nobody can tell a hard problem from its size, so every request begins at once. One that outgrows a
small allowance of time or memory needs a slot. If all are busy it goes on in its worker's express
lane, which holds one request for a short while; past that it gets a slot, or is refused. Probes,
cache hits and easy problems never get that far, so they do not queue behind the others.
"""

import math
import mmap
import socket
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from werkzeug.exceptions import ServiceUnavailable

from lockstep.api.slots import Slots
from lockstep.engine.runtime.budget import Abandoned, OutOfTime, Watcher
from lockstep.engine.runtime.clock import clock

TICKET = "lockstep.ticket"
FREE_SECONDS = 0.025
FREE_BYTES = 4 << 20
EXPRESS_SECONDS = 0.4  # enough for work of 250 ms that shares its core's caches
EXPRESS_BYTES = 192 << 20
SMALL_BODY_BYTES = 128 << 10
DRAIN_SECONDS = 4.0

_WAIT_SECONDS = 1.0
_EXPRESS_WAIT_SECONDS = 2.0
_SHORTEST_WAIT_SECONDS = 0.05
_POLL_SECONDS = 0.005
_QUIET_SECONDS = 0.1  # with no other request, after which a solve may use the idle cores
_MAX_WAITING = 24  # of a worker's threads; the rest stay free for quick requests


def busy(detail: str) -> ServiceUnavailable:
    return ServiceUnavailable(f"{detail}: try again shortly", retry_after=2)


def shutting_down() -> ServiceUnavailable:
    return busy("the server is shutting down")


class Admission:
    def __init__(self, slots: int) -> None:
        self.slots = Slots(slots)
        self.lent = Slots(slots)
        """As many are held as there are slots that long solves use as spare cores."""
        self._demand = memoryview(mmap.mmap(-1, 8)).cast("d")
        self.large_bodies = Slots(slots + 1)  # one more, so that a large cache hit can pass
        self.express_lane = threading.Lock()
        self.express_line: set[Ticket] = set()
        self.waiting_room = threading.Semaphore(_MAX_WAITING)
        self.stop_at = math.inf

    def note_demand(self) -> None:
        """Tell all workers that a request has come, or is waiting."""
        self._demand[0] = time.monotonic()

    @property
    def is_quiet(self) -> bool:
        return time.monotonic() > self._demand[0] + _QUIET_SECONDS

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
        self.stuck_reasons: Counter[str] = Counter()
        self.tallies: Counter[tuple[str, ...]] = Counter()
        self.error_code: str | None = None
        self.was_cut_short = self.is_abandoned = False
        self.on_admission: Callable[[], None] = lambda: None
        self._client = client
        self._held: dict[Slots, int] = {}
        self._borrowed: list[tuple[int, int | None]] = []
        """Each a slot, and its mark in `lent`."""
        self._is_in_express_lane = False
        self._began = self._next_look = 0.0
        self._deadline = math.inf
        self._is_waiting = False
        admission.note_demand()

    def begin(self, deadline: float) -> None:
        self._deadline = deadline
        self._look_around()

    def tick(self, deadline: float) -> None:
        self._deadline = deadline
        self._look_around()
        if time.perf_counter() > self.admission.stop_at:
            self.was_cut_short = True
            raise OutOfTime

    def growing(self, held_bytes: int) -> None:
        if held_bytes > FREE_BYTES:
            self._make_room(is_short=held_bytes <= EXPRESS_BYTES)

    def spare_cores(self, wanted: int) -> int:
        admission = self.admission
        if not (admission.slots in self._held and admission.is_quiet):
            wanted = 0
        while len(self._borrowed) > wanted:
            slot, mark = self._borrowed.pop()
            admission.slots.give_back(slot)
            if mark is not None:
                admission.lent.give_back(mark)
        if len(self._borrowed) < wanted and (free := admission.slots.take()) is not None:
            self._borrowed.append((free, admission.lent.take()))
        return len(self._borrowed)

    def answered(self, mode: str, status: str, cached: bool) -> None:
        self.answers.append((mode, status, cached))

    def stuck(self, reason: str) -> None:
        self.stuck_reasons[reason] += 1

    def tally(self, amount: int, *name: str) -> None:
        self.tallies[name] += amount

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
        permits = self.admission.large_bodies
        self._wait_for(lambda: self._take(permits), "too many large requests are under way")

    @property
    def holds_anything(self) -> bool:
        return bool(self._held) or self._is_in_express_lane

    def close(self) -> None:
        self.spare_cores(0)
        self._leave_express_lane()
        while self._held:
            slots, slot = self._held.popitem()
            slots.give_back(slot)

    def _look_around(self) -> None:
        now = time.perf_counter()
        if now < self._next_look:
            return
        self._next_look = now + _POLL_SECONDS
        if not self._began:
            self._began = time.thread_time()
            return
        if not self._is_waiting and (spent := time.thread_time() - self._began) > FREE_SECONDS:
            self._make_room(is_short=spent <= EXPRESS_SECONDS)
        if self.is_abandoned or (self._client and _has_left(self._client)):
            self.is_abandoned = True
            raise Abandoned

    def _make_room(self, is_short: bool) -> None:
        """Hold a slot, or for short work the express lane."""
        admission, refusal = self.admission, "every slot for long work is busy"

        def has_slot() -> bool:
            if self._take(admission.slots):
                self._leave_express_lane()
                self.on_admission()
            elif not is_short and self._is_in_express_lane and admission.express_line:
                raise busy(refusal)  # rather than keep short work waiting
            return admission.slots in self._held

        def has_either() -> bool:
            if not (has_slot() or self._is_in_express_lane):
                self._is_in_express_lane = admission.express_lane.acquire(blocking=False)
            return self._is_in_express_lane or admission.slots in self._held

        if not is_short:
            self._wait_for(has_slot, refusal)
        elif not has_either():
            admission.express_line.add(self)
            try:
                self._wait_for(has_either, refusal, _EXPRESS_WAIT_SECONDS)
            finally:
                admission.express_line.discard(self)

    def _leave_express_lane(self) -> None:
        if self._is_in_express_lane:
            self._is_in_express_lane = False
            self.admission.express_lane.release()

    def _take(self, slots: Slots) -> bool:
        if slots not in self._held and (slot := slots.take()) is not None:
            self._held[slots] = slot
        return slots in self._held

    def _wait_for(
        self, has_come: Callable[[], bool], refusal: str, seconds: float = _WAIT_SECONDS
    ) -> None:
        if has_come():
            return
        now = clock()
        give_up = now + max(_SHORTEST_WAIT_SECONDS, min(seconds, self._deadline - now))
        with self.waiting():
            while not has_come():
                self.admission.note_demand()
                if clock() > give_up:
                    raise busy(refusal)
                time.sleep(_POLL_SECONDS)


def _has_left(client: socket.socket) -> bool:
    try:
        return client.recv(1, socket.MSG_PEEK | socket.MSG_DONTWAIT) == b""
    except BlockingIOError:
        return False
    except OSError:
        return True
