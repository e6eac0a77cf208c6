"""Seeded random numbers for kernels. Numba's own are per thread, so plans would not repeat."""

import numpy as np

from lockstep.engine.runtime.kernels import inline
from lockstep.engine.runtime.kernels.arrays import U64, signed

_MULTIPLIER, _INCREMENT = np.uint64(6364136223846793005), np.uint64(1442695040888963407)


def new_rng(seed: int) -> U64:
    return np.array([seed + 1], np.uint64)


@inline
def random_below(rng: U64, limit: int) -> int:
    rng[0] = rng[0] * _MULTIPLIER + _INCREMENT
    return signed(rng[0] >> np.uint64(33)) * limit >> 31
