"""Agreement with the C++ textbook solver. THOROUGH=1 runs twenty-five times as many maps."""

import pytest

from tests.reference import Textbook, generated
from tests.support.effort import cases
from tests.support.maps import contest_problems
from tests.support.service import solve

SCALE = cases(1, 25)


@pytest.fixture(scope="module")
def textbook(program, tmp_path_factory):
    program("g++")
    return Textbook(tmp_path_factory.mktemp("textbook"))


@pytest.mark.parametrize(
    ("kind", "count"), [("ghost-tiny", 40), ("body", 40), ("ghost-maze", 2), ("ghost-tunnel", 2)]
)
def test_every_algorithm_agrees_with_the_textbook(textbook, kind, count):
    mode, text = kind.partition("-")[0], generated(kind, count * SCALE, 7)
    answers, _ = textbook.run(mode, text)
    for algorithm in ["auto", "bfs", "bidirectional"][: 2 + (mode == "ghost")]:
        solutions = [solve(each, algorithm=algorithm) for each in contest_problems(text, mode)]
        assert {solution["status"] for solution in solutions} <= {"optimal", "unsolvable"}
        assert [solution.get("steps") for solution in solutions] == answers
