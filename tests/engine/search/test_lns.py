import math

import pytest
from hypothesis import assume, given

from lockstep.engine.runtime.scheduler import at_most
from lockstep.engine.search.incumbent import Incumbent
from lockstep.engine.search.lns.neighbourhoods import search_neighbourhoods
from lockstep.engine.search.lns.replanning import replan_each
from lockstep.engine.search.negotiated.annealing import Annealing
from lockstep.engine.search.prioritized.router import Router
from lockstep.engine.space.tiles import tiles_of
from tests.support.maps import random_trips, rooms
from tests.support.stages import (
    BUDGET,
    cases,
    distances_of,
    instance_of,
    lacam_plan,
    optimum,
    replayed,
    run,
)

CROWD = rooms(32), random_trips(rooms(32), 100)


def annealing_of(instance):
    return Annealing(
        instance,
        run(tiles_of(instance, distances_of(instance), BUDGET)),
        distances_of(instance),
        0,
        BUDGET,
    )


def by_replanning(instance, best):
    return replan_each(Router(instance, distances_of(instance), BUDGET), best, 10**7)


def by_neighbourhoods(instance, best):
    annealing = annealing_of(instance)
    yield from annealing.restart(best.plan.shape[1], best.plan)
    yield from annealing.hasten()
    yield from search_neighbourhoods(annealing, best, 400_000)


def costs_before_and_after(case, improve):
    instance, best = instance_of(*case), Incumbent("makespan")
    best.offer(first := lacam_plan(instance))
    before = best.sum_of_costs
    run(improve(instance, best))
    assert replayed(case, best.plan) <= first.shape[1]
    return before, best.sum_of_costs


@given(cases)
def test_an_improved_plan_is_legal_and_no_longer(case):
    assume(optimum(case) < math.inf)
    for improve in (by_replanning, by_neighbourhoods):
        costs_before_and_after(case, improve)


def test_each_way_improves_a_crowd():
    for improve in (by_replanning, by_neighbourhoods):
        before, after = costs_before_and_after(CROWD, improve)
        assert after < 0.95 * before


@pytest.mark.slow
def test_annealing_ends_only_in_legal_plans_and_mostly_ends():
    ended = []

    @given(cases)
    def anneal(case):
        instance = instance_of(*case)
        annealing = annealing_of(instance)
        run(annealing.restart(max(distances_of(instance))))

        def plan():
            yield from annealing.run(rounds=5)
            return annealing.plan()

        if (found := run(at_most(500_000, plan()))) is not None:
            assert replayed(case, found) >= optimum(case)
        if optimum(case) < math.inf:
            ended.append(found is not None)

    anneal()
    assert sum(ended) > len(ended) / 2
