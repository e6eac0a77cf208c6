"""The time and memory that one solve may use.

A search is a generator. It does a slice of work, yields how much that was, and is resumed for as
long as the budget lasts. Searches never read the clock, so on one core a problem gives one plan.
"""

import math
import mmap
import threading
import weakref
from collections.abc import Generator, Iterator
from contextlib import AbstractContextManager, nullcontext, suppress
from typing import Any, TypeVar

import numpy as np
from numpy.typing import DTypeLike, NDArray

from lockstep.engine.runtime.clock import clock
from lockstep.engine.runtime.helpers import Helpers
from lockstep.engine.runtime.progress import OnProgress, Reporter
from lockstep.model.solutions import Reason

Result = TypeVar("Result")
Work = Generator[int, None, Result]
"""Yields ticks of work done. A tick is a count, weighted to be about ten nanoseconds."""

SLICE = 200_000
"""The ticks after which a kernel returns to Python: soon enough for limits, seldom for speed."""

_COPY_BYTES = 4 << 20  # about a slice of time
_TRACKED_BYTES = 1 << 9  # below this, the finalizer would outweigh the array
_MAPPED_BYTES = 1 << 20  # below this, a system call costs more than malloc keeps
_HEADROOM = 0.85  # the rest is for Python's own objects and NumPy's temporary arrays


class LimitReached(Exception):
    reason: Reason


class OutOfTime(LimitReached):
    reason = "time_limit"


class OutOfMemory(LimitReached):
    reason = "memory_limit"


class Abandoned(Exception):
    """Nobody wants the answer any more."""


class Watcher:
    """Hears how a solve is going, and may end it by raising. This one never does."""

    def begin(self, deadline: float) -> None:
        """Called before each search, however short."""

    def tick(self, deadline: float) -> None:
        """Called between slices of work. `deadline` is by `clock`."""

    def waiting(self) -> AbstractContextManager[None]:
        """Entered while the solve only waits for an identical one."""
        return nullcontext()

    def answered(self, mode: str, status: str, cached: bool) -> None:
        """Called once for each outcome."""

    def stuck(self, reason: str) -> None:
        """Called for each robot that a reply calls stuck."""

    def tally(self, amount: int, *name: str) -> None:
        """Called for what else a reply should add to the metrics: a counter, then its labels."""

    def growing(self, held_bytes: int) -> None:
        """Called before the solve takes more memory."""

    def spare_cores(self, wanted: int) -> int:
        """How many more cores the solve may use, until it asks again after its next slice."""
        return wanted


class Budget:
    def __init__(
        self,
        seconds: float,
        memory_bytes: int,
        watcher: Watcher | None = None,
        on_progress: OnProgress | None = None,
        cores: int = 1,
    ) -> None:
        self.helpers = Helpers(cores - 1)
        self._lock = threading.RLock()  # a finalizer may give back in the middle of taking
        self.reporter = Reporter(on_progress)
        self._deadline = clock() + seconds
        self._capacity = int(memory_bytes * _HEADROOM)
        self._held = self.expanded = 0
        self.watcher = watcher or Watcher()

    def run(self, work: Work[Result]) -> Result:
        """Drive `work` to its end, or raise LimitReached."""
        try:
            while True:
                self.helpers.ticks += next(work)
                self.watcher.tick(self.deadline)
                if self.helpers.most:
                    self.helpers.allowed = self.watcher.spare_cores(self.helpers.wanted)
                self.reporter.look()
                if clock() > self.deadline:
                    raise OutOfTime
        except StopIteration as end:
            return end.value
        except MemoryError:
            raise OutOfMemory from None
        finally:
            if self.helpers.employer:
                self.helpers.dismiss()
                self.watcher.spare_cores(0)
            work.close()

    def try_to_run(self, work: Work[Result]) -> Result | None:
        """The same, but None if a limit comes first."""
        with suppress(LimitReached):
            return self.run(work)
        return None

    @property
    def deadline(self) -> float:
        return self._deadline

    @property
    def seconds_left(self) -> float:
        return self.deadline - clock()

    @property
    def is_spent(self) -> bool:
        return clock() > self.deadline

    def share(self, fraction: float, least: float = 0) -> "Budget":
        """For one step: a part of the time that is left, or else `least` seconds. A budget that
        is overdrawn passes its debt on, so that time allowed beyond it does not add up."""
        seconds = self.seconds_left
        if least > 0 or seconds > 0:
            seconds = max(fraction * seconds, least)
        return _Share(self, clock() + seconds)

    def extended(self, seconds: float) -> "Budget":
        """For work that may run so much longer, or must end so much sooner."""
        return _Share(self, self.deadline + seconds)

    def count(self, states: int) -> None:
        """Add to the search states that the solve has expanded."""
        self.expanded += states

    def portion(self, fraction: float) -> "Budget":
        """A part of the spare memory, for a search that would otherwise starve the others."""
        return _Portion(self, int(fraction * self.spare_bytes))

    @property
    def spare_bytes(self) -> int:
        return self._capacity - self._held

    def zeros(self, shape: int | tuple[int, ...], dtype: DTypeLike) -> NDArray[Any]:
        """A new array, which counts against the budget for as long as it lives."""
        size = (shape if isinstance(shape, int) else math.prod(shape)) * np.dtype(dtype).itemsize
        if size < _TRACKED_BYTES:
            return np.zeros(shape, dtype)
        self.take(size)
        array = np.zeros(shape, dtype) if size < _MAPPED_BYTES else _mapped(shape, dtype, size)
        weakref.finalize(array, self.give_back, size)
        return array

    def recycled(self, shape: tuple[int, ...], dtype: DTypeLike) -> NDArray[Any]:
        """An array that is not cleared. It reuses freed memory, and so spares the page faults."""
        self.take(size := math.prod(shape) * np.dtype(dtype).itemsize)
        weakref.finalize(array := np.empty(shape, dtype), self.give_back, size)
        return array

    def take(self, size: int) -> None:
        with self._lock:
            if size > self.spare_bytes:
                raise OutOfMemory
            self._draw(size)
            self._held += size

    def _draw(self, size: int) -> None:
        self.watcher.growing(self._held + size)

    def give_back(self, size: int) -> None:
        with self._lock:
            self._held -= size

    def grown(self, array: NDArray[Any], length: int) -> Work[NDArray[Any]]:
        """A copy of `array` with zeros added up to `length` rows."""
        larger = self.zeros((length, *array.shape[1:]), array.dtype)
        for part in slices(len(array), max(1, _COPY_BYTES // array[:1].nbytes)):
            larger[part] = array[part]
            yield array[part].nbytes // 32
        return larger


def _mapped(shape: int | tuple[int, ...], dtype: DTypeLike, size: int) -> NDArray[Any]:
    """Zeros straight from the system: malloc would hold on to them after they are freed."""
    try:
        pages = mmap.mmap(-1, size, mmap.MAP_PRIVATE)
    except OSError:
        raise OutOfMemory from None
    with suppress(AttributeError, OSError):  # only Linux has huge pages, and not every Linux
        pages.madvise(mmap.MADV_HUGEPAGE)
    return np.ndarray(shape, dtype, pages)


class _Portion(Budget):
    def __init__(self, whole: Budget, capacity: int) -> None:
        super().__init__(0, 0)
        self._whole = whole
        self._capacity = capacity
        self._lock = whole._lock
        self.helpers = whole.helpers

    def count(self, states: int) -> None:
        self._whole.count(states)

    def _draw(self, size: int) -> None:
        self._whole.take(size)

    def give_back(self, size: int) -> None:
        self._whole.give_back(size)
        super().give_back(size)


class _Share(Budget):
    """The same account of memory and work, with another deadline."""

    def __init__(self, whole: Budget, deadline: float) -> None:
        self._whole: Budget = whole._whole if isinstance(whole, _Share) else whole
        self._lock = whole._lock
        self._deadline = deadline
        self.helpers = whole.helpers
        self.reporter = whole.reporter
        self.watcher = whole.watcher

    @property
    def spare_bytes(self) -> int:
        return self._whole.spare_bytes

    def count(self, states: int) -> None:
        self._whole.count(states)

    def take(self, size: int) -> None:
        self._whole.take(size)

    def give_back(self, size: int) -> None:
        self._whole.give_back(size)


def slices(length: int, size: int = SLICE) -> Iterator[slice]:
    """`range(length)` in pieces."""
    return (slice(first, min(first + size, length)) for first in range(0, length, size))
