"""Stops the agents of a shortest plan from dawdling, in about the time that the proof took."""

from contextlib import suppress

from lockstep.engine.runtime.budget import Budget, OutOfMemory, Work
from lockstep.engine.runtime.scheduler import at_most, metered
from lockstep.engine.search.incumbent import Incumbent
from lockstep.engine.search.lns.neighbourhoods import search_neighbourhoods
from lockstep.engine.search.lns.replanning import replan_each
from lockstep.engine.search.negotiated.annealing import Annealing
from lockstep.engine.search.prioritized.router import Router
from lockstep.engine.space.components import Instance
from lockstep.engine.space.tiles import MAX_CELLS, Tiles, tiles_of

_LEAST_TICKS = 3_000_000  # a caller does not feel these, and a small plan needs no more
_MOST_TICKS = 200_000_000  # the proof is in hand, and the caller is waiting
_SURVEY_TICKS = 2  # for each agent and cell, with the searches that follow
_BOOKING_TICKS = 16  # for each move
_TICKS_PER_DELAY = 20_000  # of neighbourhood search, for each step of delay that is left


def last_pass(
    instance: Instance,
    distances: list[int],
    tiles: Tiles | None,
    seed: int,
    ticks: int,
    best: Incumbent,
    budget: Budget,
) -> Work[None]:
    """`tiles` are those that the proof has surveyed, if it needed any."""
    ticks = min(max(ticks * 5 // 4, _LEAST_TICKS), _MOST_TICKS)
    if best.sum_of_costs == sum(distances):
        return
    is_small = (
        len(instance.grid.exits) <= MAX_CELLS
        and _SURVEY_TICKS * instance.size * len(distances) < ticks
    )
    if is_small:
        with suppress(OutOfMemory):
            tiles = tiles or (yield from tiles_of(instance, distances, budget))
            annealing = Annealing(instance, tiles, distances, seed, budget)
            return (yield from _in_table(annealing, sum(distances), ticks, best))
    if _BOOKING_TICKS * sum(distances) < ticks:
        yield from replan_each(Router(instance, distances, budget), best, ticks // 4)


def _in_table(annealing: Annealing, least: int, ticks: int, best: Incumbent) -> Work[None]:
    assert best.plan is not None
    steps = best.plan.shape[1]
    left = ticks - (yield from metered(at_most(ticks, _anneal(annealing, steps, best))))[1]
    if left <= 0:  # the crowd is too tight to settle again so soon
        yield from annealing.restart(steps, best.plan)
        yield from at_most(ticks // 4, annealing.hasten())
        best.offer(annealing.plan())
        return
    yield from search_neighbourhoods(
        annealing, best, min(left, _TICKS_PER_DELAY * (best.sum_of_costs - least))
    )
    yield from annealing.restart(steps, best.plan)
    yield from annealing.hasten()
    best.offer(annealing.plan())


def _anneal(annealing: Annealing, steps: int, best: Incumbent) -> Work[None]:
    yield from annealing.restart(steps)
    yield from annealing.run(1, may_grow=False)
    best.offer(annealing.plan())
