"""Moves the tolls along a running mean of the overuse (the volume algorithm; Barahona and Anbil
2000), by steps of Polyak's length."""

import math
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from lockstep.engine.runtime.budget import Work
from lockstep.engine.runtime.kernels.arrays import I64
from lockstep.engine.search.incumbent import Incumbent

UNIT = 256
"""What a step costs."""
MOST_TOLL = 48 * UNIT  # five of them must fit 16 bits
_MOST_RULES = 1_000_000  # they are moved without a pause, and take 100 bytes each meanwhile
# All were chosen by trials on crowded rooms, mazes and open maps.
_NEWEST_SHARE = 0.3  # of each running mean
_FIRST_STRIDE, _LAST_STRIDE, _LONGEST_STRIDE = 0.04, 2e-4, 2  # of Polyak's step
_GROWTH, _SHRINKAGE = 1.02, 0.95  # of the stride, as the bound rises or falls


class Relaxation(Protocol):
    """A rule is known by a number. It is listed once it has been broken."""

    def reroute_all(self) -> Work[int]:
        """Returns at most the sum of the cheapest routes' costs."""

    def newly_broken(self) -> Work[I64]: ...

    def users_of(self, rules: I64) -> I64: ...

    def charge(self, rules: I64, changes: I64) -> None: ...


def raise_bound(relaxation: Relaxation, best: Incumbent) -> Work[None]:
    """Until the bound has stopped rising. There must be a plan."""
    rules = charged = np.zeros(0, np.int64)
    tolls: NDArray[np.float64] = np.zeros(0)
    direction: NDArray[np.float64] = np.zeros(0)
    stride = _FIRST_STRIDE
    usual = math.nan
    while stride > _LAST_STRIDE:
        value = (yield from relaxation.reroute_all()) - int(charged.sum())
        best.prove(-(-value // UNIT))  # costs are whole steps, so it may be rounded up
        usual = value if math.isnan(usual) else usual + _NEWEST_SHARE * (value - usual)
        stride = min(stride * (_GROWTH if value > usual + 1 else _SHRINKAGE), _LONGEST_STRIDE)

        fresh = yield from relaxation.newly_broken()
        rules = np.append(rules, fresh)
        charged = np.append(charged, np.zeros_like(fresh))
        tolls = np.append(tolls, np.zeros(len(fresh)))
        direction = np.append(direction, np.zeros(len(fresh)))
        direction += _NEWEST_SHARE * (relaxation.users_of(rules) - 1 - direction)
        # A high toll moves faster, and one of zero cannot fall.
        change = np.where((tolls > 0) | (direction > 0), direction * (1 + tolls / UNIT), 0)
        gap = UNIT * (best.cost or 0) - value
        tolls += stride * gap / max((change * direction).sum(), 1) * change
        np.clip(tolls, 0, MOST_TOLL, out=tolls)
        wanted = tolls.round().astype(np.int64)
        relaxation.charge(rules, wanted - charged)
        charged = wanted
        yield 8_000 + 3 * len(rules)
        if len(rules) > _MOST_RULES:
            return
