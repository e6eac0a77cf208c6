"""Distances for bids and forecasts, which cannot wait for a table to be made."""

import numpy as np

from lockstep.engine.dispatch.atlas import Atlas
from lockstep.engine.runtime.budget import Work
from lockstep.engine.runtime.kernels.arrays import I64
from lockstep.engine.runtime.scheduler import finished
from lockstep.engine.space.site.distances import FAR, Way
from lockstep.engine.space.site.graph import LATENESS, STEP_SECONDS

_DETOUR = 1.3  # of a way over the straight line


class Ruler:
    """It goes by the straight line where it lacks a table, and notes that."""

    def __init__(self, atlas: Atlas) -> None:
        self.lacking: dict[tuple[int, Way], None] = {}
        self._atlas = atlas

    def steps_from(self, states: I64, profile: int, way: Way) -> I64:
        if self._atlas.has_table(profile, way):
            return finished(self._atlas.steps_from(states, profile, way))[0]
        return self._by_crow(self._atlas.roads.site.graph.states["node"][states], profile, way)

    def steps_to(self, state: int, profile: int, way: Way) -> int:
        if not self._atlas.is_vast and self._atlas.has_table(profile, way):
            return finished(self._atlas.steps_to(state, profile, way))[0]
        return int(self.steps_from(np.array([state]), profile, way)[0])

    def steps_between(self, profile: int, before: Way, way: Way) -> int:
        atlas = self._atlas
        if (steps := atlas.known_steps_between(profile, before, way)) is not None:
            return steps
        if atlas.has_table(profile, way):
            return finished(atlas.steps_between(profile, before, way))[0]
        start = atlas.roads.any_of(before.targets)
        return FAR if start is None else int(self._by_crow(np.array([start]), profile, way)[0])

    def _by_crow(self, nodes: I64, profile: int, way: Way) -> I64:
        self.lacking[profile, way] = None
        roads = self._atlas.roads
        if (end := roads.any_of(way.targets)) is None:
            return np.full(len(nodes), FAR)
        metres = _DETOUR * abs(roads.site.lanes.points[nodes] - roads.site.lanes.points[end])
        seconds = LATENESS * metres / self._atlas.profiles[profile].pace.speed
        steps: I64 = np.minimum(seconds / STEP_SECONDS, FAR - 1).astype(np.int64)
        return steps

    def make_lacking(self) -> Work[bool]:
        """Returns whether there were any."""
        for profile, way in self.lacking:
            yield from self._atlas.steps_from(np.zeros(0, np.int64), profile, way)
        return bool(self.lacking)
