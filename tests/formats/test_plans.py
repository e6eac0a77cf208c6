import json

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

import lockstep
from lockstep.formats.plans import WRITERS
from tests.formats.samples import FILES, case, problems
from tests.formats.test_reading import SAVED
from tests.support.maps import fleet, robot
from tests.support.service import client_with, refusal
from tests.support.strategies import ghost_cases

PLANS = sorted({file.name for file in FILES.glob("plan_*")} - {"plan_jump.txt"})
(BAY,) = problems(case("bay.map"), case("bay.scen"))
MOVES = ["RRDURR", "LWLLL"]


def verify(plan, problem=BAY, route="verify"):
    return client_with().post(f"/v1/{route}", json={"problem": problem, "plan": plan})


@pytest.mark.parametrize("name", PLANS)
def test_another_solvers_plan_is_valid(name):
    verdict = verify(case(name)).json
    assert [path["moves"].rstrip("W") for path in verdict.pop("paths")] == MOVES
    assert verdict == {"valid": True, "steps": 6, "sum_of_costs": 11, "last_arrival": 6}
    assert lockstep.verify(lockstep.read_map(FILES / "bay.map"), FILES / name).sum_of_costs == 11


@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
@pytest.mark.parametrize("name", [name for name in PLANS if not name.endswith("json")])
def test_a_plan_reads_the_same_however_it_was_saved(name, save, tmp_path):
    saved = save(case(name))
    (tmp_path / name).write_bytes(saved if isinstance(saved, bytes) else saved.encode())
    assert lockstep.verify(lockstep.read_map(FILES / "bay.map"), tmp_path / name).sum_of_costs == 11


def test_steps_stay_the_plans_length():
    verdict = verify(case("plan_viewer.txt") + "7:(4,0),(0,0),").json
    assert (verdict["steps"], verdict["last_arrival"]) == (7, 6)


@pytest.mark.parametrize(
    ("plan", "kind", "step"),
    [
        (case("plan_jump.txt"), "jump", 1),
        ("Agent 0:(0,0)->(1,0)->(0,4)\nAgent 1:(0,4)", "wall", 1),
        ("Agent 0:(0,0)->(0,1)->(1,1)\nAgent 1:(0,4)->(0,2)", "jump", 1),
        ("Agent 0:(0,0)->(0,0)->(-9,-9)\nAgent 1:(0,4)", "jump", 2),
        ("0:(0,0),(4,0)\n1:(1,0),(3,0)\n2:(2,0),(2,0)", "collision", 2),
    ],
)
def test_the_first_violation_is_named_and_marked(plan, kind, step):
    violation = verify(plan).json["violation"]
    assert (violation["kind"], violation["step"]) == (kind, step)
    assert lockstep.verify(lockstep.read_map(FILES / "bay.map"), plan).violation.kind == kind
    centre = f'cx="{violation["cell"]["col"] + 0.5}" cy="{violation["cell"]["row"] + 0.5}"'
    assert centre in verify(plan, route="render").text


def test_a_lacam_header_gives_the_goals():
    plan = case("plan_lacam_result.txt").replace("6:(4,0),(0,0),", "")
    assert (
        lockstep.verify(lockstep.read_map(FILES / "bay.map"), plan).violation.kind == "goal_missed"
    )


def test_swapped_rows_and_columns_are_pointed_out():
    hint = "legal with its rows and columns swapped"
    swapped = case("plan_arrows.txt").replace("(1,2)", "(2,1)")
    for col in "1234":
        swapped = swapped.replace(f"(0,{col})", f"({col},0)")
    assert hint in refusal(verify(swapped))["detail"]
    assert hint not in refusal(verify(swapped.replace("(2,1)", "(2,0)")))["detail"]
    corner = lockstep.ghost_problem(["a.", "#A"])
    assert hint in lockstep.verify(corner, "0:(0,0)\n1:(0,1)\n2:(1,1)").violation.detail


def test_planviz_may_have_up_and_down_either_way():
    assert verify(case("plan_planviz.json").replace("D,U", "U,D")).json["valid"]


def test_a_schedule_goes_by_name_or_else_by_number():
    count = 12
    problem = lockstep.ghost_problem(["." * count], [((0, n), (0, n)) for n in range(count)])
    for name in ("agent{}", "{}"):
        schedule = {name.format(n): [{"x": n, "y": 0, "t": 0}] for n in range(count)}
        assert lockstep.verify(problem, yaml.dump({"schedule": schedule})).valid


def test_a_step_that_a_schedule_leaves_out_is_a_wait():
    plan = case("plan_schedule.yaml").replace("    - x: 3\n      y: 0\n      t: 2\n", "")
    assert verify(plan).json["paths"][1]["moves"] == MOVES[1]


def test_a_solution_is_read_as_text_too(client):
    assert verify(json.dumps(client.post("/v1/solve", json=BAY).json)).json["valid"]


@pytest.mark.parametrize(
    ("name", "old", "new", "cause"),
    [
        ("plan_arrows.txt", "(0,0)->\n", "(0,", "line 2: expected `(row,col)->`, but found '(0,'"),
        ("plan_arrows.txt", "Agent 1", "Agent 0", "line 2: agent 0 has a second path"),
        ("plan_viewer.txt", "3:", "4:", "line 4: expected `3:(x,y)"),
        ("plan_viewer.txt", ",\n", ",(2,1),\n", "the plan has 3 agents, but the problem has 2"),
        ("plan_schedule.yaml", "t: 3", "t: 2", "line 15: t must rise"),
        ("plan_schedule.yaml", "t: 6", "t: 999999999", "over the limit"),
        ("plan_planviz.json", '"MAPF"', '"MAPF_T"', "with N, E, S or W"),
        ("plan_planviz.json", "L,W,L", "L,F,L", "move 2 of actualPaths[1] is 'F'"),
        ("xml_map.xml", "", "", "a kind that is not read"),
    ],
)
def test_a_wrong_plan_gets_its_place_and_cause(name, old, new, cause):
    report = refusal(verify(case(name).replace(old, new)))
    assert cause in report["detail"]
    assert report["errors"][0]["pointer"] == "/plan"


@given(ghost_cases(), st.sampled_from(list(WRITERS)), st.text(min_size=1, max_size=150))
def test_writing_then_reading_gives_the_same_plan(drawn, style, name):
    agents = [(f"{name}{n or ''}", *trip) for n, trip in enumerate(drawn[1])]
    problem = lockstep.ghost_problem(drawn[0], agents)
    if paths := lockstep.solve(problem).paths:
        read, given = (
            lockstep.verify(problem, plan) for plan in ("".join(WRITERS[style](paths)), paths)
        )
        assert vars(read) == vars(given)


def on_the_yard(plan, goal):
    return verify(plan, fleet(["...."] * 5, robot((2, 0), goal))).json


def test_a_finished_task_says_which_way_up_is():
    verdict = on_the_yard(case("planviz_down.json"), None)
    assert (verdict["paths"][0]["moves"], "warnings" in verdict) == ("DDR", False)
    of_2024 = json.loads(case("planviz_down.json"))
    of_2024 |= {"tasks": [[0, 0, [4, 1]]], "events": [[3, 0, 0, 1]]}
    assert on_the_yard(json.dumps(of_2024), None)["paths"][0]["moves"] == "DDR"


def test_with_nothing_to_say_which_way_up_is_there_is_a_warning():
    plan = case("planviz_down.json").replace('"events"', '"other"')
    assert "which way U leads" in on_the_yard(plan, None)["warnings"][0]
    assert "warnings" not in on_the_yard(plan, (4, 1))
    with pytest.warns(UserWarning, match="read as the row above"):
        lockstep.verify(lockstep.read_map(FILES / "yard.map"), plan)


def test_planviz_may_have_spare_starts():
    assert on_the_yard(case("planviz_spare_starts.json"), (2, 2))["valid"]


def test_a_schedule_may_repeat_a_state():
    (problem,) = problems(case("idle_agent.yaml"))
    verdict = verify(case("idle_agent_plan.yaml"), problem).json
    assert (verdict["valid"], verdict["steps"]) == (True, 2)


def test_a_schedule_has_the_cost_of_its_solution():
    """The idle agent must step aside, which costs nothing."""
    robots = [lockstep.Robot("a", (0, 0), (0, 2)), lockstep.Robot("idle", (0, 1))]
    solution = lockstep.solve(lockstep.fleet_problem(["...", "#.#"], robots))
    written = yaml.safe_load("".join(WRITERS["schedule"](solution.paths)))
    assert written["statistics"] == {"cost": solution.sum_of_costs, "makespan": 2}


@pytest.mark.parametrize("style", WRITERS)
def test_a_written_plan_keeps_its_last_dwell(style):
    worker = lockstep.Robot("0", (0, 0), stops=[lockstep.Stop((0, 1), 3)])
    problem = lockstep.fleet_problem([".."], [worker])
    assert lockstep.verify(problem, "".join(WRITERS[style](lockstep.solve(problem).paths))).valid
