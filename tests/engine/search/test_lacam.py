import math

import pytest
from hypothesis import given, settings

from lockstep.engine.search.lacam.guide_paths import follow_guide_paths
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


@settings(max_examples=200)
@given(cases)
@pytest.mark.slow
def test_lacam_finds_a_legal_plan_exactly_where_there_is_one(case):
    plan, steps = lacam_plan(instance_of(*case)), optimum(case)
    assert plan is None if steps == math.inf else replayed(case, plan) >= steps


def test_lacam_sends_two_agents_the_long_way_round_a_ring():
    case = ["...", ".#.", "..."], [((0, 0), (0, 1)), ((0, 1), (0, 0))]
    assert replayed(case, lacam_plan(instance_of(*case))) >= optimum(case)


def test_lacam_lets_a_crowd_pass_in_narrow_doors():
    case = rooms(32), random_trips(rooms(32), 300)
    instance = instance_of(*case)
    assert replayed(case, lacam_plan(instance, 10**8)) >= max(distances_of(instance))


def guided_plan(case):
    instance = instance_of(*case)
    distances = distances_of(instance)
    return run(follow_guide_paths(instance, distances, list(range(len(distances))), 0, BUDGET))


def test_guide_paths_give_a_legal_plan_or_none():
    found = []

    @settings(max_examples=300)
    @given(cases)
    def follow(case):
        if (plan := guided_plan(case)) is not None:
            found.append(replayed(case, plan))

    follow()
    assert len(found) > 30


def test_guide_paths_lead_a_thin_crowd_home():
    case = rooms(64), random_trips(rooms(64), 60)
    assert replayed(case, guided_plan(case)) >= max(distances_of(instance_of(*case)))
