import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.reference.replay import BrokenRule, replay
from tests.support.maps import EXAMPLE, body, cell, crowd, ghosts
from tests.support.service import client_with, refusal, solve
from tests.support.strategies import body_cases, ghost_cases

PAIR = ghosts("ab.", "BA#")
SLIDER = body("DD..", "..OQ")


def verify(problem, **moves):
    paths = [{"id": name, "moves": letters} for name, letters in moves.items()]
    return client_with().post("/v1/verify", json={"problem": problem, "paths": paths})


@pytest.mark.parametrize("problem", [EXAMPLE, body("D..Q")])
def test_a_solutions_paths_fit_as_they_are(client, problem):
    solution = solve(problem, include_cells=True)
    reply = client.post("/v1/verify", json={"problem": problem, "paths": solution["paths"]})
    assert (reply.json["valid"], reply.json["steps"]) == (True, solution["steps"])
    assert reply.json.get("sum_of_costs") == solution.get("sum_of_costs")


def test_an_agent_waits_after_its_last_move():
    verdict = verify(PAIR, b="DL", a="WRD").json
    assert verdict == {"valid": True, "steps": 3, "sum_of_costs": 5, "last_arrival": 3}


@pytest.mark.parametrize(
    ("problem", "moves", "violation"),
    [
        (PAIR, {"a": "WU", "b": ""}, ("off_map", 2, ["a"], cell(0, 0))),
        (PAIR, {"a": "", "b": "RD"}, ("wall", 2, ["b"], cell(1, 2))),
        (PAIR, {"a": "R", "b": "L"}, ("swap", 1, ["a", "b"], cell(0, 1))),
        (PAIR, {"a": "WWWR", "b": "W"}, ("collision", 4, ["a", "b"], cell(0, 1))),
        (PAIR, {"a": "DR", "b": "W"}, ("goal_missed", 2, ["b"], cell(0, 1))),
        (SLIDER, {"body": "RRR"}, ("off_map", 3, ["body"], cell(0, 3))),
        (SLIDER, {"body": "WRD"}, ("wall", 3, ["body"], cell(1, 2))),
        (SLIDER, {"body": "R"}, ("goal_missed", 1, ["body"], cell(0, 1))),
    ],
)
def test_the_first_broken_rule_is_named(problem, moves, violation):
    verdict = verify(problem, **moves).json
    assert verdict["valid"] is False
    assert tuple(map(verdict["violation"].get, ["kind", "step", "agents", "cell"])) == violation


@pytest.mark.parametrize(
    ("paths", "pointer"),
    [
        ([{"id": "a", "moves": ""}], "/paths"),
        ([{"id": "z", "moves": ""}], "/paths/0/id"),
        ([{"id": "a", "moves": ""}] * 2, "/paths/1/id"),
        ([{"id": "a", "moves": "Rx"}], "/paths/0/moves"),
        ([{"id": "a", "moves": "", "start": cell(1, 1)}], "/paths/0/start"),
        ([{"id": "a", "moves": "R", "cells": [cell(0, 0)] * 2}], "/paths/0/cells"),
    ],
)
def test_paths_that_do_not_fit_the_problem_are_refused(client, paths, pointer):
    report = refusal(client.post("/v1/verify", json={"problem": PAIR, "paths": paths}))
    assert report["errors"][0]["pointer"] == pointer


def test_pointers_lead_into_the_problem():
    assert refusal(verify(ghosts("aA", "?.")))["errors"][0]["pointer"] == "/problem/grid/1"


def agrees_with_the_reference(problem, rng):
    """Damage a real plan, and compare the two replayers."""
    solution = solve(problem)
    if not solution.get("steps"):
        return True
    path, step = rng.choice(solution["paths"]), rng.randrange(solution["steps"])
    moves = list(path["moves"])
    other = rng.randrange(len(moves))
    moves[step], moves[other] = moves[other], rng.choice([moves[step], *"UDLRW"])
    path["moves"] = "".join(moves)
    valid = verify(problem, **{each["id"]: each["moves"] for each in solution["paths"]}).json[
        "valid"
    ]
    try:
        replay(problem, solution)
    except BrokenRule:
        return not valid
    return valid


@settings(max_examples=200)
@given(ghost_cases(), body_cases(), st.randoms())
def test_verdicts_agree_with_the_reference_replayer(ghost_case, body_case, rng):
    grid, cells, targets = body_case
    assert agrees_with_the_reference(crowd(*ghost_case), rng)
    lists = {"body": [cell(*c) for c in cells], "targets": [cell(*c) for c in targets]}
    assert agrees_with_the_reference(body(*grid, **lists), rng)
