import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.brute_force import ghost_steps
from tests.support.maps import EXAMPLE, crowd, endless, ghosts, random_trips
from tests.support.service import client_with, solve
from tests.support.strategies import ghost_cases

ALGORITHMS = ["auto", "bfs", "bidirectional"]
every_algorithm = pytest.mark.parametrize("algorithm", ALGORITHMS)


def ring(side):
    """A hollow square, and its cells in clockwise order."""
    last = side - 1
    cells = [(0, c) for c in range(last)] + [(r, last) for r in range(last)]
    cells += [(last - r, last - c) for r, c in cells]
    return ["." * side, *["." + "#" * (side - 2) + "."] * (side - 2), "." * side], cells


@every_algorithm
def test_one_agent_waits_for_the_other_to_cross(algorithm):
    solution = solve(EXAMPLE, algorithm=algorithm)
    assert (solution["status"], solution["steps"], solution["lower_bound"]) == ("optimal", 7, 7)


def test_waiting_is_preferred_to_a_dance_of_the_same_length():
    assert [path["moves"].count("W") for path in solve(EXAMPLE)["paths"]] == [3, 3]


@every_algorithm
def test_agents_cannot_pass_in_a_corridor(algorithm):
    solution = solve(ghosts("aB.Ab"), algorithm=algorithm)
    assert (solution["status"], solution["reason"]) == ("unsolvable", "blocked")
    assert "agents a and b" in solution["detail"]


@every_algorithm
def test_a_goal_behind_walls_names_its_agent(algorithm):
    solution = solve(ghosts("aAb#B"), algorithm=algorithm)
    assert (solution["status"], solution["reason"]) == ("unsolvable", "unreachable")
    assert solution["detail"] == "walls cut agent b off from its goal"


@every_algorithm
@pytest.mark.parametrize("side", [2, 3, 6])
def test_a_full_ring_turns(algorithm, side):
    grid, cells = ring(side)
    trips = zip(cells, cells[2:] + cells[:2], strict=True)
    assert solve(crowd(grid, trips), algorithm=algorithm)["steps"] == 2


@every_algorithm
def test_a_ring_keeps_its_order(algorithm):
    grid, cells = ring(200)
    a, b, c = cells[0], cells[100], cells[300]
    assert solve(crowd(grid, [(a, b), (b, a), (c, c)]), algorithm=algorithm)["reason"] == "blocked"


@every_algorithm
def test_an_agent_in_nobodys_way_goes_straight_and_stays(algorithm):
    problem = ghosts(
        "a.......A",
        ".........",
        "b.B...cC.",
    )
    moves = [path["moves"] for path in solve(problem, algorithm=algorithm)["paths"]]
    assert moves == ["RRRRRRRR", "RRWWWWWW", "RWWWWWWW"]


@every_algorithm
@pytest.mark.slow
def test_distances_do_not_overflow_sixteen_bits(algorithm):
    assert solve(ghosts("a" + "." * 70_000 + "A"), algorithm=algorithm)["steps"] == 70_001


@pytest.mark.slow
def test_nor_do_those_of_two_agents():
    assert solve(ghosts("ab" + "." * 70_000 + "AB"))["steps"] == 70_002


def test_a_lone_agent_needs_little_memory_for_a_long_way():
    problem = ghosts("a" + "." * 999_999 + "A")
    assert client_with(solve_memory_mb=24).post("/v1/solve", json=problem).json["steps"] == 10**6


@settings(max_examples=300)
@given(ghost_cases())
def test_every_algorithm_agrees_with_brute_force(case):
    steps = ghost_steps(*case)
    for algorithm in ALGORITHMS:
        solution = solve(crowd(*case), algorithm=algorithm)
        assert solution["status"] == ("unsolvable" if steps is None else "optimal")
        assert solution.get("steps") == steps


@given(ghost_cases(states=100_000, side=5), st.randoms())
def test_turning_mirroring_and_reordering_keep_the_steps(case, rng):
    grid, trips = case
    last = len(grid) - 1
    variants = [
        (grid, rng.sample(trips, len(trips))),
        (grid[::-1], [[(last - r, c) for r, c in trip] for trip in trips]),
        (
            ["".join(column) for column in zip(*grid[::-1], strict=True)],
            [[(c, last - r) for r, c in trip] for trip in trips],
        ),
    ]
    steps = solve(crowd(*case)).get("steps")
    assert [solve(crowd(*variant)).get("steps") for variant in variants] == [steps] * 3


@pytest.mark.parametrize("algorithm", ["bfs", "bidirectional"])
@pytest.mark.parametrize(
    ("limits", "fields", "reason"),
    [({}, {"time_limit_ms": 30}, "time_limit"), ({"solve_memory_mb": 2}, {}, "memory_limit")],
)
def test_a_limit_gives_unknown_with_a_true_bound(algorithm, limits, fields, reason):
    solution = solve(endless(), client_with(**limits), algorithm=algorithm, **fields)
    assert (solution["status"], solution["reason"]) == ("unknown", reason)
    trips = [(agent["start"], agent["goal"]) for agent in endless()["agents"]]
    longest = max(abs(a["row"] - b["row"]) + abs(a["col"] - b["col"]) for a, b in trips)
    assert solution["lower_bound"] == longest
    assert "steps" not in solution


def test_a_joint_search_can_stop_inside_one_expansion():
    grid = ["." * 60] * 60
    problem = crowd(grid, random_trips(grid, 1_000), algorithm="bfs", time_limit_ms=50)
    assert solve(problem)["status"] == "unknown"


@pytest.mark.parametrize(
    ("problem", "algorithm"),
    [(ghosts("aAb#B"), "flood_fill"), (ghosts("aB" + "." * 300 + "Ab"), "corridor_order")],
)
def test_a_proof_with_no_search_says_what_found_it(problem, algorithm):
    assert solve(problem)["stats"] | {"solve_ms": 0} == {
        "algorithm": algorithm,
        "expanded": 0,
        "solve_ms": 0,
    }


def test_expanded_counts_states():
    solution = solve(ghosts("ab" + "." * 300 + "AB", "#." + "#" * 302))
    assert (solution["stats"]["algorithm"], solution["stats"]["expanded"]) == ("prioritized", 604)
