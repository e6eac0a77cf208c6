import pytest

from tests.support.maps import EXAMPLE, body, crowd, endless, ghosts
from tests.support.service import client_with, refusal


def batch(problems, **settings):
    return client_with(**settings).post("/v1/batch", json={"problems": problems})


def test_results_keep_the_order_and_a_bad_problem_fails_alone():
    results = batch([EXAMPLE, ghosts("a?A"), None, body("D.Q")]).json["results"]
    assert [list(result) for result in results] == [
        ["solution"],
        ["error"],
        ["error"],
        ["solution"],
    ]
    assert [results[index]["solution"]["steps"] for index in (0, 3)] == [7, 2]
    assert results[1]["error"]["errors"][0]["pointer"] == "/problems/1/grid/0"


def test_repeats_are_solved_once_and_keep_their_ids():
    results = batch([ghosts("a.A"), crowd(["..."], [((0, 0), (0, 2))])]).json["results"]
    first, second = (result["solution"] for result in results)
    assert (first["cached"], second["cached"], first["stats"]) == (False, True, second["stats"])
    assert (first["paths"][0]["id"], second["paths"][0]["id"]) == ("a", "0")


def test_hard_problems_do_not_starve_the_rest():
    easy = [body("D" + "." * 500_000 + "Q"), EXAMPLE]
    results = batch([endless(1), endless(2), *easy], max_time_ms=1500).json["results"]
    assert [r["solution"]["status"] for r in results] == [
        "unknown",
        "unknown",
        "optimal",
        "optimal",
    ]


def test_time_that_the_easy_ones_leave_goes_back_to_the_hard_one():
    easy = [ghosts("a" + "." * length + "A") for length in range(99)]
    results = batch([endless(), *easy], max_time_ms=1000).json["results"]
    assert results[0]["solution"]["stats"]["solve_ms"] > 10 * 1000 / 100


@pytest.mark.slow
def test_the_whole_reply_shares_one_limit_on_cells():
    problem = ghosts("a" + "." * 600_000 + "A", include_cells=True)
    assert [list(each) for each in batch([problem] * 2).json["results"]] == [
        ["solution"],
        ["error"],
    ]


def test_the_number_of_problems_is_bounded():
    assert batch([]).json == {"results": []}
    assert refusal(batch([{}] * 1001))["code"] == "over_limit"
