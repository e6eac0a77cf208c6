import pytest

from lockstep.model.solutions import Outcome
from lockstep.solving import solver as solve_module
from tests.support.maps import EXAMPLE, body, cell, crowd, ghosts
from tests.support.service import client_with, refusal, solve


def test_a_reply_leaves_out_what_does_not_apply():
    common = {"mode", "status", "objective", "map_hash", "cached", "stats"}
    assert set(solve(EXAMPLE)) == common | {"steps", "sum_of_costs", "lower_bound", "paths"}
    assert set(solve(ghosts("a#A"))) == common | {"reason", "detail"}
    assert set(solve(EXAMPLE)["paths"][0]) == {"id", "start", "moves", "arrival"}


def test_null_means_absent(client):
    nulls = dict.fromkeys(["agents", "body", "algorithm", "time_limit_ms", "include_cells"])
    assert client.post("/v1/solve", json=EXAMPLE | nulls).json["steps"] == 7


def test_ids_default_to_the_index():
    problem = crowd(["..."], [((0, 0), (0, 0)), ((0, 1), (0, 2))])
    problem["agents"][0]["id"] = "röbot"
    assert [path["id"] for path in solve(problem)["paths"]] == ["röbot", "1"]


def test_the_hash_follows_meaning_and_not_spelling():
    def map_hash(problem):
        return solve(problem)["map_hash"]

    letters = map_hash(ghosts("aA#bB"))
    trips = [((0, 0), (0, 1)), ((0, 3), (0, 4))]
    assert letters == map_hash(crowd([" .@. "], trips, algorithm="bfs"))
    assert letters != map_hash(crowd(["..#.."], trips[::-1]))
    assert letters != map_hash(ghosts("aA.bB"))
    assert map_hash(body("dq#")) == map_hash(body("..O", body=[cell(0, 0)], targets=[cell(0, 1)]))
    assert map_hash(body("DQ")) != map_hash(body("D", "Q"))


def test_cells_in_a_reply_are_bounded(client):
    problem = ghosts("a" + "." * 1_000_000 + "A", include_cells=True)
    assert (
        refusal(client.post("/v1/solve", json=problem))["errors"][0]["pointer"] == "/include_cells"
    )


@pytest.mark.parametrize(("moves", "bound"), [(["L"], 1), (["W"], 1), (["R"], 2), (["R", "R"], 1)])
def test_a_wrong_plan_is_a_logged_500_and_is_never_cached(
    monkeypatch, caplog, tmp_path, moves, bound
):
    client = client_with(cache_url=f"sqlite:///{tmp_path}/cache")
    with monkeypatch.context() as patch:
        patch.setattr(
            solve_module, "solve_ghosts", lambda *_: Outcome("astar", bound, moves, cost=1)
        )
        assert refusal(client.post("/v1/solve", json=ghosts("aA")), 500)["code"] == "internal_error"
    assert "EngineFault" in caplog.text
    assert solve(ghosts("aA"), client)["cached"] is False
