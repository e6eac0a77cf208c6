"""The second opinion on what cannot be reached."""

import pytest

from lockstep.engine.runtime.scheduler import finished
from lockstep.model.solutions import Unsolvable
from lockstep.schemas.base import load
from lockstep.schemas.problem import ProblemSchema
from lockstep.settings import Settings
from lockstep.solving import solver
from lockstep.verifier.timed_reach import can_do_its_work
from tests.reference import fleets
from tests.reference.fleet import brute_force
from tests.support.maps import body, cell, fleet, ghosts, robot
from tests.support.service import client_with, refusal, solve


def test_it_agrees_with_brute_force_on_one_robot():
    verdicts = set()
    for seed in range(600):
        problem = fleets.tiny(seed)
        problem["robots"] = problem["robots"][:1]
        read = load(ProblemSchema(), problem, Settings()).problem
        verdict, _ = finished(can_do_its_work(read, 0))
        assert (seed, verdict) == (seed, brute_force(problem) is not None)
        verdicts.add(verdict)
    assert verdicts == {True, False}


@pytest.mark.parametrize(
    ("search", "problem", "proof"),
    [
        ("solve_ghosts", ghosts("a.A"), Unsolvable("flood_fill", "unreachable", [0])),
        ("solve_body", body("DD.O", "...Q"), Unsolvable("bfs", "unreachable", [])),
        (
            "solve_fleet",
            fleet(["..."], robot((0, 0), stops=[(0, 2)])),
            Unsolvable("sipp", "unreachable", [0], "task", 0),
        ),
    ],
)
def test_a_false_proof_is_never_sent(monkeypatch, search, problem, proof):
    monkeypatch.setattr(solver, search, lambda *_: proof.outcome)
    assert refusal(client_with().post("/v1/solve", json=problem), 500)["code"] == "internal_error"


def test_a_robot_that_a_closure_drives_down_a_one_way_aisle_is_confirmed_cut_off():
    closures = [{"cell": cell(0, col), "first_step": 3, "last_step": 10**8} for col in (0, 1)]
    problem = fleet(["..>."], robot((0, 1), stops=[(0, 0, 5)]), closures=closures)
    assert solve(problem)["detail"].startswith("robot 0 cannot serve its 1st stop")


def test_a_robot_that_a_commitment_drives_down_a_one_way_aisle_is_confirmed_cut_off():
    problem = fleet(["..>.."], robot((0, 1), (0, 0)), robot((0, 0), committed="RR"))
    assert solve(problem)["detail"].endswith("it is cut off by robot 1")
