"""Motions that are kept between calls, under a hash of all that they depend on."""

import hashlib
from typing import NamedTuple

import numpy as np

from lockstep.engine.runtime.budget import Work
from lockstep.engine.space.fleet import Fleet
from lockstep.engine.space.motions import Motions
from lockstep.engine.space.poses import Kind, kind_of
from lockstep.engine.space.table_cache import BETWEEN_CALLS


class KeptMotions(NamedTuple):
    key: bytes
    motions: Motions


def kept_motions(fleet: Fleet) -> Work[list[KeptMotions]]:
    """Each robot's. Those made before a time-out are kept too."""
    problem = fleet.problem
    floor = hashlib.sha256(repr((problem.walls.shape, problem.following)).encode())
    floor.update(np.packbits(fleet.obstacles).data)
    floor.update(np.packbits(problem.walls).data)
    for move, mask in sorted(problem.arrows.items()):
        floor.update(move.encode() + np.packbits(mask).tobytes())
    kinds: dict[Kind, KeptMotions] = {}
    kept = []
    for number, robot in enumerate(fleet.robots):
        if (kind := kind_of(robot)) not in kinds:
            key = hashlib.sha256(floor.digest() + repr(kind).encode()).digest()
            if (motions := BETWEEN_CALLS.get(key)) is None:
                motions = yield from fleet.motions(number)
                BETWEEN_CALLS.put(key, motions, motions.masks.nbytes)
            kinds[kind] = KeptMotions(key, motions)
        kept.append(kinds[kind])
    return kept
