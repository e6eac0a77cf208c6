import math

import numpy as np
import pytest
from hypothesis import given, settings

from lockstep.engine.search.incumbent import Incumbent
from lockstep.engine.search.joint.astar import astar
from lockstep.engine.search.joint.shortcuts import take_shortcuts
from lockstep.model.solutions import Unsolvable
from tests.support.stages import (
    BUDGET,
    cases,
    embedded,
    instance_of,
    lacam_plan,
    optimum,
    replayed,
    run,
)


@settings(max_examples=200)
@given(cases)
@pytest.mark.slow
def test_astar_is_exact(case):
    instance, best = instance_of(*case), Incumbent("makespan")
    try:
        steps = replayed(case, run(astar(instance, embedded(instance), best, BUDGET)))
    except Unsolvable:
        steps = math.inf
    assert best.bound <= steps == optimum(case)


def with_some_plan(instance):
    best = Incumbent("makespan")
    if (plan := lacam_plan(instance)) is not None:
        best.offer(plan)
    return best


@settings(max_examples=200)
@given(cases)
@pytest.mark.slow
def test_astar_beats_a_known_plan_or_proves_it(case):
    instance = instance_of(*case)
    best = with_some_plan(instance)
    for _ in range(2 if best.cost is not None else 0):
        best.offer(run(astar(instance, embedded(instance), best, BUDGET)))
        assert best.bound == replayed(case, best.plan) == optimum(case)


@settings(max_examples=100)
@given(cases)
def test_shortcuts_keep_a_plan_legal_and_cut_its_idle_steps(case):
    instance, best = instance_of(*case), Incumbent("makespan")
    if (plan := with_some_plan(instance).plan) is not None and plan.size:
        best.offer(np.pad(plan, ((0, 0), (12, 0))))
        run(take_shortcuts(instance, best, BUDGET))
        assert optimum(case) <= replayed(case, best.plan) <= max(plan.shape[1], 4)
