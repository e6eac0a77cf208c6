"""Runs several days at once, each in a process of its own."""

import multiprocessing
import signal
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from functools import cached_property
from multiprocessing.pool import Pool
from typing import Any

from lockstep.machine import usable_cores
from lockstep.model.workdays import Workday
from lockstep.settings import Settings
from lockstep.solving.simulation.day import Day, Shift

OnProgress = Callable[[int], None]
"""Hears how many more polls have been made."""
_LOOKING = 0.2  # seconds between two looks at the progress
_CONTEXT = multiprocessing.get_context("spawn")  # a fork would copy threads that prepare layouts
_shared: dict[str, Any] = {}  # in a worker


class Runner(ExitStack):
    """Its workers begin when they are first needed, and end with its `with` block."""

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self._settings = settings
        self._cores = settings.cores or usable_cores()

    @cached_property
    def _polls(self) -> Any:
        return _CONTEXT.Value("q", 0)

    @cached_property
    def _pool(self) -> Pool:
        return self.enter_context(_CONTEXT.Pool(self._cores, _begin, (self._polls, self._settings)))

    def days_of(self, shifts: Sequence[Shift], on_progress: OnProgress) -> Iterator[Workday]:
        """In their order, each as soon as it is done."""
        if min(self._cores, len(shifts)) <= 1:
            for shift in shifts:
                yield _worked(shift, self._settings, on_progress)
            return
        told = self._polls.value
        for result in [self._pool.apply_async(_work_in_a_worker, (each,)) for each in shifts]:
            while not result.ready():
                result.wait(_LOOKING)
                polls = self._polls.value
                on_progress(polls - told)
                told = polls
            yield result.get()


def _worked(shift: Shift, settings: Settings, on_progress: OnProgress) -> Workday:
    day = Day(shift, settings)
    for _ in range(shift.conditions.polls):
        day.poll()
        on_progress(1)
    return day.result()


def _begin(polls: Any, settings: Settings) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent ends it
    _shared.update(polls=polls, settings=settings)


def _count(more: int) -> None:
    with _shared["polls"].get_lock():
        _shared["polls"].value += more


def _work_in_a_worker(shift: Shift) -> Workday:
    return _worked(shift, _shared["settings"], _count)
