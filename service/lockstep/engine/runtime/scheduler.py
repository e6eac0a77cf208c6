"""Sharing one core between searches, by counted work and never by the clock."""

from collections import deque
from collections.abc import Callable, Sequence

from lockstep.engine.runtime.budget import SLICE, OutOfMemory, Result, Work


def in_turns(works: Sequence[Work[None]], turn: int = SLICE) -> Work[None]:
    """Run the works by turns, with equal ticks for each. One that runs out of memory drops out,
    and that is raised once the others have ended."""
    if len(works) == 1:
        return (yield from works[0])
    line = deque((work, 0) for work in works)
    starved = False
    while line:
        work, spent = line.popleft()
        try:
            while spent < turn:
                ticks = next(work)
                spent += ticks
                yield ticks
            line.append((work, spent - turn))
        except StopIteration:
            pass
        except OutOfMemory:
            starved = True
    if starved:
        raise OutOfMemory


def favoured(work: Work[Result], turns: float) -> Work[Result]:
    """The same work, which gets so many turns for each one of the others."""
    try:
        while True:
            yield int(next(work) / turns)
    except StopIteration as end:
        return end.value


def at_most(ticks: int, work: Work[Result]) -> Work[Result | None]:
    """The work's result, or None if it has not ended after so many ticks."""
    try:
        while ticks > 0:
            spent = next(work)
            ticks -= spent
            yield spent
    except StopIteration as end:
        return end.value
    return None


def until(is_done: Callable[[], bool], work: Work[Result]) -> Work[Result | None]:
    """The work's result, or None if it has become needless first."""
    try:
        while not is_done():
            yield next(work)
    except StopIteration as end:
        return end.value
    work.close()
    return None


def metered(work: Work[Result]) -> Work[tuple[Result, int]]:
    """The work's result, and the ticks that it took."""
    total = 0
    try:
        while True:
            ticks = next(work)
            total += ticks
            yield ticks
    except StopIteration as end:
        return end.value, total


def finished(work: Work[Result]) -> tuple[Result, int]:
    """The result and ticks of work that is short enough to do without a pause."""
    counted = metered(work)
    try:
        while True:
            next(counted)
    except StopIteration as end:
        return end.value


def borrowed(work: Work[object]) -> Work[None]:
    """The same work, which can be taken up again after this has been closed."""
    for ticks in work:  # noqa: UP028
        yield ticks
