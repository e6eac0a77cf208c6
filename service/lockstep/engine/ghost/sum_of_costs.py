"""The searches for the least sum of arrivals, and their order.

The searches for makespan give the first plan, or the proof that there is none. Then one search
improves the plan and others raise the bound, by turns.
"""

from contextlib import suppress
from threading import Event

import numpy as np

from lockstep.engine.ghost.makespan import find_plans, has_few_states
from lockstep.engine.runtime.budget import SLICE, Budget, OutOfMemory, Work
from lockstep.engine.runtime.scheduler import at_most, borrowed, favoured, metered, until
from lockstep.engine.runtime.side_by_side import side_by_side
from lockstep.engine.search.bounds.lone_distances import lone_distances
from lockstep.engine.search.cbs import independence
from lockstep.engine.search.incumbent import Incumbent, arrivals_of
from lockstep.engine.search.joint.fleet_astar import fleet_astar
from lockstep.engine.search.lagrangian.ascent import raise_bound
from lockstep.engine.search.lagrangian.relaxation import GhostRelaxation
from lockstep.engine.search.lns.neighbourhoods import search_neighbourhoods
from lockstep.engine.search.lns.replanning import replan_each
from lockstep.engine.search.negotiated.annealing import Annealing
from lockstep.engine.search.prioritized.router import Router
from lockstep.engine.space.components import Instance
from lockstep.engine.space.fleet import Fleet
from lockstep.engine.space.graph import embedding_of
from lockstep.engine.space.tiles import MAX_CELLS, tiles_of
from lockstep.model.cells import Cell
from lockstep.model.problems import FleetProblem
from lockstep.model.robots import Robot

_RUN_GROWTH = 5  # a longer run gains little, so few are worth making
_EXTRA_ROUNDS = (4, 2, 3)  # of the first run on each spare core, so that no two runs are alike
_PROVABLE_DELAYS = 60  # about the most delayed agents for which CBS ends
_MOST_TURNS = 8  # so that neither the plan nor the bound is ever left alone
_RELAXATION_TURNS = 1 / 6
_EXTRA_TURNS = 1 / 4
_HEAD_START = 2_000  # ticks for each step of the lone routes: a first run at its slowest
_ENDLESS = 1 << 62


def minimise_sum_of_costs(
    instance: Instance, seed: int, best: Incumbent, budget: Budget
) -> Work[None]:
    """Work until the plan is settled. Raises Unsolvable if there is none."""
    distances = yield from lone_distances(instance, best, budget)
    yield from until(lambda: best.settled, _search(instance, distances, seed, best, budget))


def _find_first_plan(
    instance: Instance, distances: list[int], seed: int, best: Incumbent, budget: Budget
) -> Work[None]:
    first = Incumbent("makespan", max(distances))
    search = find_plans(instance, distances, "auto", seed, first, budget)
    yield from until(lambda: first.plan is not None, search)
    if first.plan is None:
        raise OutOfMemory
    best.offer(first.plan, first.algorithm)


def _search(
    instance: Instance, distances: list[int], seed: int, best: Incumbent, budget: Budget
) -> Work[None]:
    has_run = Event()
    improving = _improve(instance, distances, seed, best, budget, has_run)
    extras = [
        _anneal(instance, distances, seed + rounds, best, budget.portion(0.4), has_run, rounds)
        for rounds in _EXTRA_ROUNDS[: budget.helpers.most]
    ]

    def begin() -> Work[None]:
        yield from until(has_run.is_set, _find_first_plan(instance, distances, seed, best, budget))
        if not has_few_states(instance):  # CBS starts from the best plan, so wait for a good one
            first_run = until(has_run.is_set, borrowed(improving))
            yield from at_most(_HEAD_START * sum(distances), first_run)

    yield from side_by_side([begin()], budget, list(map(borrowed, extras)))
    proofs = [_search_groups(instance, distances, best, budget)]
    if has_few_states(instance):  # CBS is at its worst where there is no room to give way
        proofs.append(_search_jointly(instance, best, budget))
    assert best.plan is not None
    share = (_PROVABLE_DELAYS / max(1, int(np.sum(arrivals_of(best.plan) > distances)))) ** 2
    turns = min(max(share, 1 / _MOST_TURNS), _MOST_TURNS)
    searches = [
        improving,
        favoured(_relax(instance, distances, best, budget), _RELAXATION_TURNS),
        *(favoured(proof, turns) for proof in proofs),
    ]
    yield from side_by_side(searches, budget, [favoured(each, _EXTRA_TURNS) for each in extras])


def _relax(instance: Instance, distances: list[int], best: Incumbent, budget: Budget) -> Work[None]:
    if len(instance.grid.exits) <= MAX_CELLS:
        budget = budget.portion(0.4)
        with suppress(OutOfMemory):
            tiles = yield from tiles_of(instance, distances, budget)
            yield from raise_bound(GhostRelaxation(instance, tiles, distances, budget), best)


def _search_groups(
    instance: Instance, distances: list[int], best: Incumbent, budget: Budget
) -> Work[None]:
    if instance.size <= independence.MAX_CELLS:
        budget = budget.portion(0.6)
        embedding = yield from embedding_of(instance, budget)
        yield from independence.IndependentGroups(
            instance, embedding, distances, best, budget
        ).run()


def _search_jointly(instance: Instance, best: Incumbent, budget: Budget) -> Work[None]:
    cols = instance.grid.cols
    budget = budget.portion(0.6)
    trips = zip(instance.starts.tolist(), instance.goals.tolist(), strict=True)
    robots = [
        Robot(str(n), *(Cell(*divmod(end, cols)) for end in trip)) for n, trip in enumerate(trips)
    ]
    fleet = Fleet(FleetProblem(instance.grid.exits.reshape(-1, cols) == 0, tuple(robots)), budget)
    best.offer((yield from fleet_astar(fleet, list(range(len(robots))), best, budget)), "astar")


def _improve(
    instance: Instance,
    distances: list[int],
    seed: int,
    best: Incumbent,
    budget: Budget,
    has_run: Event,
) -> Work[None]:
    with suppress(OutOfMemory):
        yield from _anneal(instance, distances, seed, best, budget, has_run, rounds=1)
    yield from replan_each(Router(instance, distances, budget), best, _ENDLESS)


def _anneal(
    instance: Instance,
    distances: list[int],
    seed: int,
    best: Incumbent,
    budget: Budget,
    has_run: Event,
    rounds: int,
) -> Work[None]:
    """Runs of growing length, each followed by half as much neighbourhood search."""
    if len(instance.grid.exits) > MAX_CELLS:
        return
    annealing = Annealing(
        instance, (yield from tiles_of(instance, distances, budget)), distances, seed, budget
    )
    yield from annealing.restart(max(distances) * 9 // 8 + 24)
    while True:
        _, ticks = yield from metered(annealing.run(rounds))
        best.offer(annealing.plan(), "negotiated")
        has_run.set()
        yield from search_neighbourhoods(annealing, best, ticks // 2 + SLICE)
        rounds *= _RUN_GROWTH
