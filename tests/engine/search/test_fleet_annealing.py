import math
import random

import pytest

import lockstep
from lockstep.engine.runtime.budget import Budget
from lockstep.engine.search.conflict_log import new_conflict_log
from lockstep.engine.search.incumbent import Incumbent, spelled
from lockstep.engine.search.negotiated.fleet_annealing import anneal
from lockstep.engine.search.negotiated.fleet_congestion import count_in, new_congestion, slots_of
from lockstep.engine.search.negotiated.fleet_optimizer import FleetOptimizer
from lockstep.engine.search.prioritized.fleet_router import FleetRouter
from lockstep.engine.space.fleet import Fleet
from lockstep.engine.space.grid import route_of
from lockstep.model.moves import LETTERS
from lockstep.model.solutions import Unsolvable
from lockstep.schemas.base import load
from lockstep.schemas.problem import ProblemSchema
from lockstep.settings import Settings
from tests.reference import fleet as rules
from tests.reference import fleets
from tests.reference.replay import BrokenRule
from tests.support.maps import fleet, robot
from tests.support.stages import run
from tests.support.wild import wild

OPEN = ["." * 20] * 20


def fleet_of(document):
    return Fleet(load(ProblemSchema(), document, Settings()).problem, Budget(math.inf, 1 << 30))


def annealed(document, rounds):
    """The moves of each robot and their sum of costs, or None if conflicts were left."""
    robots, best = fleet_of(document), Incumbent("sum_of_costs")
    router, numbers = FleetRouter(robots, "sum_of_costs"), list(range(len(robots.robots)))
    try:
        run(router.commit())
    except Unsolvable:
        return None
    lone = {number: run(router.lone_route(number)) for number in numbers}
    if any(route is None for route in lone.values()):
        return None
    routes = run(anneal(robots, lone, max(map(len, lone.values())) + 20, rounds, 1))
    planner = FleetOptimizer(router, numbers, new_conflict_log(), 1)
    if not run(planner.adopt(routes)):
        return None
    run(planner.offer(best))
    return spelled(best.plan, robots.budget), best.cost


def collide_by_the_rules(document, moves):
    try:
        rules.trace(rules.Fleet(document), moves)
    except BrokenRule:
        return True
    return False


def share_a_place(document, moves):
    robots = fleet_of(document)
    table, shared = run(new_congestion(robots, len(moves[0]), robots.budget)), False
    for number, letters in enumerate(moves):
        motions = run(robots.motions(number))
        slots, start = slots_of(robots, motions), robots.start_of(number)
        shared = count_in(table, motions, slots, start, route_of(letters), 1, 0)
    return shared


@pytest.mark.parametrize("following", [True, False])
@pytest.mark.slow
def test_two_routes_share_a_place_exactly_if_they_collide(following):
    rng, verdicts = random.Random(1), []
    shapes = [["x"], ["x"], ["x", "X"], ["xx"], ["x.", ".X"], ["x.x"]]
    for _ in range(600):
        pair = [
            robot(
                start,
                shape=rng.choice(shapes),
                heading=rng.choice("URDL"),
                drive=rng.choice(["slide", "free"]),
            )
            for start in ((9, 9), (rng.randint(7, 11), rng.randint(8, 11)))
        ]
        document = fleet(OPEN, *pair, following=following)
        one, other = rules.Fleet(document).robots
        if not one.covers(one.start) & other.covers(other.start):
            letters = (LETTERS if each["drive"] == "free" else "WUDLR" for each in pair)
            moves = ["".join(rng.choices(each, k=3)) for each in letters]
            verdicts.append(collide_by_the_rules(document, moves))
            assert share_a_place(document, moves) == verdicts[-1], (document, moves)
    assert 50 < sum(verdicts) < len(verdicts) - 50


def test_annealing_a_wild_fleet_gives_a_legal_plan_at_the_cost_that_it_claims():
    plans = 0
    for document in map(wild, range(40)):
        if found := annealed(document, 6):
            problem, (moves, cost) = fleet_of(document).problem, found
            ids = (each.id for each in problem.robots)
            verdict = lockstep.verify(problem, dict(zip(ids, moves, strict=True)))
            assert (verdict.valid, verdict.sum_of_costs) == (True, cost)
            plans += 1
    assert plans >= 15


def test_more_rounds_make_a_cheaper_plan():
    document = fleets.mixed(OPEN, 30, 1)
    assert annealed(document, 40)[1] < annealed(document, 1)[1]


def test_annealing_moves_no_idle_robot_that_is_in_nobodys_way():
    busy = [robot((row, 0), (9 - row, 9), drive="forward") for row in range(10)]
    idle = [robot((row, 18)) for row in range(20)]
    moves, _ = annealed(fleet(OPEN, *busy, *idle), 10)
    assert set("".join(moves[len(busy) :])) == {"W"}
