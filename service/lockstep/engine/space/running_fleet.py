"""A fleet whose work goes on after this call.

Its motions are kept between calls. Its robots finish each dwell that they begin, and do not end up
in a trap: a state from which they could not get back to the rest of the floor.
"""

import hashlib
from functools import cached_property

import numpy as np

from lockstep.engine.runtime.budget import Work
from lockstep.engine.runtime.kernels.arrays import I32
from lockstep.engine.runtime.table_cache import BETWEEN_CALLS
from lockstep.engine.space.fleet import Fleet
from lockstep.engine.space.motions import TRAP, Motions
from lockstep.engine.space.poses import Kind, kind_of
from lockstep.engine.space.regions import traps_of
from lockstep.engine.space.state_distances import FAR
from lockstep.model.robots import footprint_of

_MOST_STATES = 1 << 20  # the floods that find traps would take a larger floor too long
_DENSE = 0.4  # robots to a cell; in a thinner crowd, one-way traffic costs more than it saves
_DENSE_ROBOTS = 40


class RunningFleet(Fleet):
    finishes_dwells = True

    @cached_property
    def _floor(self) -> bytes:
        problem = self.problem
        digest = hashlib.sha256(repr((problem.walls.shape, problem.following)).encode())
        digest.update(np.packbits(self.obstacles).data)
        digest.update(np.packbits(problem.walls).data)
        for move, mask in sorted(problem.arrows.items()):
            digest.update(move.encode() + np.packbits(mask).tobytes())
        return digest.digest()

    @cached_property
    def keys(self) -> list[bytes]:
        """Per robot, a hash of all that its motions depend on."""
        kinds = list(map(kind_of, self.robots))
        keys = {
            kind: hashlib.sha256(self._floor + repr(kind).encode()).digest() for kind in {*kinds}
        }
        return [keys[kind] for kind in kinds]

    @cached_property
    def is_dense(self) -> bool:
        """Whether it is a packed crowd of one-cell robots."""
        count = len(self.robots)
        if count < _DENSE_ROBOTS or self.places > _MOST_STATES:
            return False
        if count < _DENSE * self.floor_cells:
            return False
        shapes = {tuple(robot.shape) for robot in self.robots}
        return all(len(footprint_of(shape, "U")) == 1 for shape in shapes)

    def all_motions(self) -> Work[list[Motions]]:
        """Per robot. Those made before a time-out are kept too."""
        made = {}
        for key, number in dict(zip(self.keys, range(len(self.keys)), strict=True)).items():
            made[key] = yield from self.motions(number)
        return [made[key] for key in self.keys]

    def _new_motions(self, number: int, kind: Kind) -> Work[Motions]:
        if (motions := BETWEEN_CALLS.get(self.keys[number])) is None:
            motions = yield from super()._new_motions(number, kind)
            robot = self.robots[number]
            cannot_back_out = robot.drive == "forward" and len(robot.footprint()) > 1
            is_small = len(motions.masks) <= _MOST_STATES
            if (self.problem.arrows or cannot_back_out) and is_small and motions.masks.any():
                motions.masks[(yield from traps_of(motions, self.budget))] |= TRAP
            BETWEEN_CALLS.put(self.keys[number], motions, motions.masks.nbytes)
        return motions

    def _fill_without_goal(self, number: int, motions: Motions, table: I32) -> Work[None]:
        """It ends outside the traps, if it can get out of them after its last stop."""
        is_trap = motions.masks & TRAP != 0
        if not is_trap.any():
            table[:] = 0
            return
        last = [self.place_of(self.robots[number].start), *self.stops_of(number)["place"]][-1]
        is_there = is_trap.reshape(self.places, -1)[last]
        fits = motions.masks.reshape(self.places, -1)[last] != 0
        is_doomed = is_trap[self.start_of(number)] or is_there[fits].all()
        table[:] = 0 if is_doomed else np.where(is_trap, FAR, 0)
        yield len(table) // 8
