import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lockstep.engine.search.conflict_log import new_conflict_log
from lockstep.engine.search.incumbent import Incumbent
from lockstep.engine.search.negotiated.conflict_optimizer import ConflictOptimizer
from lockstep.engine.search.prioritized.priorities import PrioritizedPlanner
from lockstep.engine.search.prioritized.router import Router
from lockstep.engine.space.tiles import tiles_of
from tests.support.maps import random_trips, rooms
from tests.support.stages import (
    BUDGET,
    cases,
    distances_of,
    instance_of,
    optimum,
    replayed,
    run,
)

every_kind = pytest.mark.parametrize("kind", [PrioritizedPlanner, ConflictOptimizer])


def negotiator(kind, instance):
    order, conflicts = list(range(len(instance.agents))), new_conflict_log()
    if kind is PrioritizedPlanner:
        return kind(Router(instance, distances_of(instance), BUDGET), order, conflicts)
    return kind(
        instance,
        run(tiles_of(instance, distances_of(instance), BUDGET)),
        order,
        conflicts,
        0,
        BUDGET,
    )


def negotiated(negotiation, claims):
    claims += negotiation.claims
    while negotiation.waiting and negotiation.claims < claims:
        run(negotiation.step())
    best = Incumbent("makespan")
    if not negotiation.waiting:
        run(negotiation.offer(best))
    return best.plan


@every_kind
@pytest.mark.slow
def test_negotiated_plans_are_legal_and_in_time_and_most_are_found(kind):
    found = []

    @given(cases, st.integers(0, 6))
    def negotiate(case, slack):
        instance, steps = instance_of(*case), optimum(case)
        horizon = (max(distances_of(instance)) if steps == math.inf else steps) + slack
        negotiation = negotiator(kind, instance)
        run(negotiation.restart(horizon, {}))
        if (plan := negotiated(negotiation, claims=100)) is not None:
            assert steps <= replayed(case, plan) <= horizon
        if steps < math.inf:
            found.append(plan is not None)

    negotiate()
    assert sum(found) > len(found) / 2


@every_kind
def test_negotiation_finds_a_plan_and_then_a_shorter_one(kind):
    case = rooms(32), random_trips(rooms(32), 80)
    instance = instance_of(*case)
    bound, negotiation = max(distances_of(instance)), negotiator(kind, instance)
    run(negotiation.restart(2 * bound, {}))
    assert replayed(case, negotiated(negotiation, claims=5_000)) <= 2 * bound
    run(negotiation.lower(bound + 8))
    assert replayed(case, negotiated(negotiation, claims=5_000)) <= bound + 8


@pytest.mark.parametrize("slack", [0, 1, 60])
def test_routes_found_near_the_shortest_on_a_large_floor_are_legal(slack):
    case = rooms(130, 13), random_trips(rooms(130, 13), 300)
    instance = instance_of(*case)
    horizon, negotiation = (
        max(distances_of(instance)) + slack,
        negotiator(ConflictOptimizer, instance),
    )
    run(negotiation.restart(horizon, {}))
    assert replayed(case, negotiated(negotiation, claims=5_000)) <= horizon
