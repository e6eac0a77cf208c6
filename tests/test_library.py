import doctest

import pytest

import lockstep
from tests.formats.samples import MAP, SCENARIO
from tests.support.server import ROOT


def test_the_examples_in_the_docs_run():
    results = doctest.testfile(str(ROOT / "docs/python.md"), module_relative=False)
    assert results.attempted
    assert not results.failed


def test_files_are_read_by_path(tmp_path):
    (tmp_path / "map").write_text(MAP, encoding="utf-16")
    (tmp_path / "scenario").write_text(SCENARIO)
    (problem,) = lockstep.read_problems(tmp_path / "map", tmp_path / "scenario", agent_count=1)
    assert lockstep.solve(problem).steps == 4


@pytest.mark.parametrize(
    "call",
    [
        lambda: lockstep.ghost_problem("aA"),
        lambda: lockstep.ghost_problem([".."], [("a", (0, 0.5), (0, 1))]),
        lambda: lockstep.body_problem(["D."], targets=[(0, -1)]),
        lambda: lockstep.solve(lockstep.ghost_problem(["aA"]), algorithm="guess"),
    ],
)
def test_bad_arguments_raise_our_own_error(call):
    with pytest.raises(lockstep.InputError):
        call()
