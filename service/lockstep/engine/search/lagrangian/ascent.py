"""Moves the multipliers along a running mean of the overuse, by steps of Polyak's length
(the volume algorithm; Barahona and Anbil 2000)."""

import math

import numpy as np
from numpy.typing import NDArray

from lockstep.engine.runtime.budget import Work
from lockstep.engine.search.incumbent import Incumbent
from lockstep.engine.search.lagrangian.multipliers import MOST_MULTIPLIER, UNIT
from lockstep.engine.search.lagrangian.relaxation import GhostRelaxation

_MOST_RULES = 1_000_000  # they are moved without a pause, and take 100 bytes each meanwhile
# All were chosen by trials on crowded rooms, mazes and open maps.
_NEWEST_SHARE = 0.3  # of each running mean
_FIRST_STRIDE, _LAST_STRIDE, _LONGEST_STRIDE = 0.04, 2e-4, 2  # of Polyak's step
_GROWTH, _SHRINKAGE = 1.02, 0.95  # of the stride, as the bound rises or falls


def raise_bound(relaxation: GhostRelaxation, best: Incumbent) -> Work[None]:
    """Until the bound has stopped rising. There must be a plan."""
    rules = charged = np.zeros(0, np.int64)
    multipliers: NDArray[np.float64] = np.zeros(0)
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
        multipliers = np.append(multipliers, np.zeros(len(fresh)))
        direction = np.append(direction, np.zeros(len(fresh)))
        direction += _NEWEST_SHARE * (relaxation.users_of(rules) - 1 - direction)
        # A high multiplier moves faster, and one of zero cannot fall.
        change = np.where(
            (multipliers > 0) | (direction > 0), direction * (1 + multipliers / UNIT), 0
        )
        gap = UNIT * (best.cost or 0) - value
        multipliers += stride * gap / max((change * direction).sum(), 1) * change
        np.clip(multipliers, 0, MOST_MULTIPLIER, out=multipliers)
        wanted = multipliers.round().astype(np.int64)
        relaxation.charge(rules, wanted - charged)
        charged = wanted
        yield 8_000 + 3 * len(rules)
        if len(rules) > _MOST_RULES:
            return
