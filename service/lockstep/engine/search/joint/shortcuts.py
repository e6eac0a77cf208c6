"""Shortens a plan piece by piece: A* between two of its states, which lie ever further apart."""

from dataclasses import replace

import numpy as np

from lockstep.engine.runtime.budget import Budget, Work
from lockstep.engine.runtime.scheduler import at_most
from lockstep.engine.search.incumbent import Incumbent
from lockstep.engine.search.joint.astar import astar
from lockstep.engine.space.components import Instance
from lockstep.engine.space.graph import Embedding, embedding_of
from lockstep.engine.space.grid import cells_along

_FIRST_WINDOW = 4  # steps
_TICKS_PER_WINDOW_STEP = 500_000
_SET_UP_TICKS = 50_000


def take_shortcuts(instance: Instance, best: Incumbent, budget: Budget) -> Work[None]:
    """Start from the incumbent's plan, and end when a window would hold all of it."""
    embedding = yield from embedding_of(instance, budget)
    window = _FIRST_WINDOW
    while window < (before := best.cost or 0):
        first = 0
        while first + window // 2 < (best.cost or 0):
            yield from _shorten(instance, embedding, slice(first, first + window), best, budget)
            first += window // 3
        if best.cost == before:
            window += window // 3


def _shorten(
    instance: Instance, embedding: Embedding, steps: slice, best: Incumbent, budget: Budget
) -> Work[None]:
    assert best.plan is not None
    before, piece, after = np.split(best.plan, [steps.start, steps.stop], axis=1)
    starts, goals = np.array(
        [
            cells_along(instance.grid, start, route[: steps.stop])[[steps.start, -1]]
            for start, route in zip(instance.starts, best.plan, strict=True)
        ]
    ).T
    rival = Incumbent("makespan")
    rival.offer(piece)
    search = astar(replace(instance, starts=starts, goals=goals), embedding, rival, budget)
    shortest = yield from at_most(_TICKS_PER_WINDOW_STEP * piece.shape[1], search)
    if shortest is not None and shortest.shape[1] < piece.shape[1]:
        best.offer(np.hstack([before, shortest, after]), "astar")
    yield _SET_UP_TICKS
