"""Searches by turns, and at the same time while there are spare cores.

Each thread takes the search that has had the fewest ticks, for a slice. So a search is in one
thread at a time, but two searches may share nothing that changes, except budgets and the incumbent.
"""

import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from lockstep.engine.runtime.budget import SLICE, Budget, OutOfMemory, Work

_TICKS_ALONE = 25 * SLICE  # so that a short solve always gives the same plan
_NAP_SECONDS = 0.001


@dataclass(eq=False)
class _Entry:
    work: Work[None]
    is_extra: bool
    ticks: int = 0
    is_taken: bool = False


class _Line:
    def __init__(self, entries: list[_Entry], budget: Budget) -> None:
        self.entries = list(entries)
        self.error: BaseException | None = None
        """What a helper has met."""
        self.starved = False
        self._helpers = budget.helpers
        self._lock = threading.Lock()

    def take(self, takes_extras: bool) -> _Entry | None:
        with self._lock:
            free = [e for e in self.entries if not e.is_taken and (takes_extras or not e.is_extra)]
            if entry := min(free, key=lambda each: each.ticks, default=None):
                entry.is_taken = True
            return entry

    def turn(self, entry: _Entry) -> Work[None]:
        until = entry.ticks + SLICE
        try:
            while entry.ticks < until:
                ticks = next(entry.work)
                entry.ticks += ticks
                yield ticks
            entry.is_taken = False
        except (StopIteration, OutOfMemory) as end:
            self.starved |= isinstance(end, OutOfMemory) and not entry.is_extra
            with self._lock:
                self.entries.remove(entry)

    def has_work(self) -> bool:
        with self._lock:
            return not all(entry.is_extra for entry in self.entries)

    def help(self, number: int) -> None:
        try:
            while number < self._helpers.allowed:
                if entry := self.take(takes_extras=True):
                    for _ in self.turn(entry):
                        pass
                else:
                    time.sleep(_NAP_SECONDS)
        except BaseException as error:
            self.error = error


def side_by_side(
    works: Sequence[Work[Any]], budget: Budget, extras: Sequence[Work[None]] = ()
) -> Work[None]:
    """As `in_turns`. The `extras` run only on spare cores, and are not waited for."""
    entries = [_Entry(work, is_extra=work in extras) for work in (*works, *extras)]
    line = _Line(entries, budget)
    helpers = budget.helpers
    try:
        while line.has_work():
            if line.error:
                raise line.error
            if helpers.employer is None and helpers.ticks > _TICKS_ALONE:
                helpers.employer = line
            if helpers.employer is line:
                helpers.wanted = min(helpers.most, len(line.entries) - 1)
                helpers.start(line.help)
            if entry := line.take(takes_extras=False):
                yield from line.turn(entry)
            else:
                time.sleep(_NAP_SECONDS)
                yield 0
    finally:
        if helpers.employer is line:
            helpers.dismiss()
        line.error = None  # its traceback would hold the searches' tables in a cycle
    if line.starved:
        raise OutOfMemory
