"""Whether two-way traffic can pass a corridor in time: one machine, with set-up times.

Those who go one way are taken as interchangeable. Whoever passes kth does so no sooner than the
kth earliest could, and no later than the kth most urgent must. That only makes it easier.
"""

import numpy as np

from lockstep.engine.runtime.budget import Work
from lockstep.engine.runtime.kernels import inline, kernel
from lockstep.engine.runtime.kernels.arrays import I64, I64Table

_NEVER = 1 << 40


@inline
def _pass(free: int, windows: I64Table, rank: int) -> int:
    time = max(free, windows[0, rank])
    return time if time <= windows[1, rank] else _NEVER


@kernel
def _admit(free: I64Table, forth: I64Table, back: I64Table, idle: I64, rank: int) -> None:
    """Let one more go forth, unless `rank` is -1. `free` has, for each count that has gone back,
    the earliest time for the next to go forth and for the next to go back."""
    for count in range(len(free)):
        went_forth = _pass(free[count, 0], forth, rank) if rank >= 0 else _NEVER
        went_back = _pass(free[count - 1, 1], back, count - 1) if count else _NEVER
        if rank >= 0 or count:
            free[count, 0] = min(went_forth, went_back + idle[1]) + 1
            free[count, 1] = min(went_back, went_forth + idle[0]) + 1


def can_pass(forth: I64Table, back: I64Table, idle: I64) -> Work[bool]:
    """Each direction is two rows: the first and the last moments at which its agents could pass.
    `idle` is how long the corridor stands empty when it turns after each direction."""
    forth = np.sort(forth)
    back = np.sort(back)
    free = np.zeros((back.shape[1] + 1, 2), np.int64)
    for rank in range(-1, forth.shape[1]):
        _admit(free, forth, back, idle, rank)
        yield 200 + len(free)
    return bool(free[-1, 0] < _NEVER)
