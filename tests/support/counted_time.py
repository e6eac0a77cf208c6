"""A clock that runs only while searches work."""

import threading

from lockstep.engine.runtime import clock
from lockstep.engine.runtime.budget import Budget

SECONDS_PER_TICK = 10e-9
LEAST_TICKS = 200  # of a slice, so that time passes in any loop


class _Time(threading.local):
    seconds = 0.0

    def perf_counter(self):
        return self.seconds


def count_time(monkeypatch):
    time, run = _Time(), Budget.run

    def counted(work):
        try:
            while True:
                ticks = next(work)
                time.seconds += SECONDS_PER_TICK * max(ticks, LEAST_TICKS)
                yield ticks
        except StopIteration as end:
            return end.value
        finally:
            work.close()

    monkeypatch.setattr(clock, "time", time)
    monkeypatch.setattr(Budget, "run", lambda budget, work: run(budget, counted(work)))
