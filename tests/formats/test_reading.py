import pytest

from tests.formats.samples import (
    BAY,
    BODY,
    GHOST,
    MAP,
    SCENARIO,
    YAML,
    case,
    convert,
    grid,
    problems,
)
from tests.support.maps import cell
from tests.support.service import refusal, solve

BAY_PAIR = [case("bay.map"), case("bay.scen")]
BARE_MAPS = ["bay.map", "comma.map", "emitters.map", "kiva.map", "matrix.json", "matrix.csv"]
KINDS = [
    [GHOST],
    [BODY],
    [MAP, SCENARIO],
    [YAML],
    [case("course.txt")],
    *([case(name), case("comma.agents")] for name in BARE_MAPS),
]
SAVED = {
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "byte order mark as text": lambda text: "\ufeff" + text,
    "utf-8 with a mark": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16 with no mark": lambda text: text.encode("utf-16-be"),
    "no final newline": lambda text: text.rstrip("\n"),
    "a Markdown fence": lambda text: f"```text\n{text}```\n",
    "ctrl-z": lambda text: text + "\x1a",
    "blank lines around": lambda text: f"\n \n{text}\n\n",
    "a blank line after each": lambda text: text.replace("\n", "\r\n\r\n"),
    "spaces after lines": lambda text: text.replace("\n", "  \n"),
    "non-breaking spaces": lambda text: text.replace(" ", "\u00a0"),
    "non-breaking spaces in latin-1": lambda text: text.replace(" ", "\u00a0").encode("latin-1"),
}


@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
@pytest.mark.parametrize("files", KINDS)
def test_a_file_reads_the_same_however_it_was_saved(files, save):
    assert problems(*map(save, files)) == problems(*files)


def test_contest_cases_are_ready_to_solve():
    assert [solve(problem)["steps"] for problem in problems(GHOST) + problems(BODY)] == [4, 3, 3, 1]


def test_x_is_the_column_and_agents_keep_their_names():
    trips = [{"start": cell(0, 0), "goal": cell(1, 3)}, {"start": cell(0, 2), "goal": cell(1, 0)}]
    for files, names in (([MAP, SCENARIO], "01"), ([YAML], ["left", "right"])):
        agents = [{"id": name} | trip for name, trip in zip(names, trips, strict=True)]
        assert problems(*files) == [{"mode": "ghost", "grid": ["...#", ".#.."], "agents": agents}]
        assert problems(*files, agent_count=1)[0]["agents"] == agents[:1]


@pytest.mark.parametrize(
    ("clean", "old", "new"),
    [
        ([GHOST], "4 2 1\n", "\n\n\t4  2\t1 \n"),
        ([GHOST], "0 0 0\n", ""),
        ([GHOST], "a  A\n", "a..A\t \n"),
        ([GHOST], "6 4 2", "Sample Input\n\n6 4 2"),
        ([BODY], "2 4", "Sample Input:\n2 4"),
        ([MAP, SCENARIO], "type octile\n", ""),
        ([MAP, SCENARIO], "version 1\n", ""),
        ([MAP, SCENARIO], "height 2\nwidth 4\nmap", "WIDTH\t4\n Height 2\nMap"),
        ([MAP, SCENARIO], "\t", "  "),
        ([MAP, SCENARIO], "m.map\t4\t2", "my maps/m 2.map\t0\t0"),
        ([MAP, SCENARIO], "3.41", "3,41"),
        ([case("course.txt")], " ", "\t"),
        ([case("course.txt")], ". . . . . \n@ @ . @ @", "0 0 0 0 0\n1 1 0 1 1"),
        ([case("course.txt")], ". . . . . \n@ @ . @ @", ".....\n##.##"),
        ([case("comma.map"), case("comma.agents")], ",", " ; "),
        ([case("comma.map"), case("comma.agents")], "@@.@@", "T#.xé"),
        ([YAML], "[3, 0]", "!!python/tuple [3, 0]  # a comment"),
        ([YAML], "map:", "#####\n---\ndynamic_obstacles: {}\nmap:"),
        ([YAML], "[0, 0]", "\n      - 0\n      - 0"),
    ],
)
def test_another_spelling_reads_like_the_clean_file(clean, old, new):
    assert any(old in text for text in clean)
    assert problems(*(text.replace(old, new) for text in clean)) == problems(*clean)


@pytest.mark.parametrize("obstacles", ["", ", obstacles: ", ", obstacles: []"])
def test_flow_style_yaml_with_no_obstacles_and_an_alias(obstacles):
    text = "{map: {dimensions: [2, 1]%s}, agents: [{name: 007, start: &s [1, 0], goal: *s}]}"
    agent = {"id": "007", "start": cell(0, 1), "goal": cell(0, 1)}
    assert problems(text % obstacles) == [{"mode": "ghost", "grid": [".."], "agents": [agent]}]


def test_a_long_list_of_obstacles_reads_as_the_parser_would_read_it():
    listed = "".join(f"    - [{n % 50}, {2 + n // 50}]\n" for n in range(0, 900, 3))
    text = YAML.replace("[4, 2]", "[50, 20]").replace("agents:", listed + "agents:")
    assert problems(text) == problems(text.replace("]\n", "] \n"))
    assert "line 305: the obstacle [47, 20]" in convert(text.replace("[47, 19]", "[47, 20]")).text


@pytest.mark.parametrize("agents", ["bay.scen", "comma.agents", "bay.yaml", "plan_arrows.txt"])
@pytest.mark.parametrize("name", BARE_MAPS)
def test_any_map_pairs_with_any_agents(name, agents):
    (problem,) = problems(case(name), case(agents).replace("name: agent", "name: "))
    assert problem == problems(*BAY_PAIR)[0]


def test_a_course_instance_gives_the_row_first():
    assert problems(case("course.txt")) == problems(*BAY_PAIR)


@pytest.mark.parametrize(
    "text",
    [
        "00000\n11011",
        "0E0,0,0,0,0\n,,,,\n1e+00,1,0,1,1\n,,,,",
        "0 0 0 0 0\n1\t1 0  1 1",
        '"0";"0";"0";"0";"0";\n1;1;0;1;1;',
        "0.0, 0.0, 0.000e+00, 0, 0\n1.0, 1.000e+00, 0, 1, 1",
        "[[0. 0. 0.\n  0. 0.]\n [1. 1. 0. 1. 1.]]",
        "[\n [false, false, False, 0, 0],\n [TRUE, true, 0, 1, 1,],\n]",
        "2 5\n. . . . .\n@ @ . @ @",
        "map: {dimensions: [5, 2], obstacles: [[0, 1], [1, 1], [3, 1], [4, 1]]}\nagents: []",
    ],
)
def test_a_map_alone(text):
    assert grid(text) == BAY


@pytest.mark.parametrize("text", ["0 1\n1 1", "0,1\n1,1", "01\n11"])
def test_a_narrow_matrix_is_not_taken_for_a_header(text):
    assert grid(text) == [".#", "##"]


def test_potential_goals_are_zones():
    text = case("potential_goals_choice.yaml")
    (problem,) = problems(text)
    assert [zone["cells"] for zone in problem["zones"]] == [[cell(0, 3), cell(0, 1)]]
    assert solve(problem)["steps"] == 1
    (problem,) = problems(text.replace("[[3, 0], [1, 0]]", "[]", 1))
    assert ["goal_zone" in robot for robot in problem["robots"]] == [False, True]


def test_our_own_json_keeps_its_options():
    (problem,) = problems(case("fenced.json").replace('"grid"', '"time_limit_ms": 77, "grid"'))
    assert (solve(problem)["steps"], problem["time_limit_ms"]) == (3, 77)


def test_a_scenario_of_several_maps_gives_the_lines_of_this_one():
    mixed = SCENARIO.replace("1\tm.map", "1\tmaps/Other.map")
    (problem,) = problems(MAP, mixed, map_name="C:\\maps\\other.map")
    assert [agent["start"] for agent in problem["agents"]] == [cell(0, 2)]
    for name, cause in ((None, "name is not given"), ("third.map", "none is 'third.map'")):
        assert cause in refusal(convert(MAP, mixed, map_name=name))["detail"]


def test_a_scenario_for_another_map_gets_a_warning():
    warning = "the scenario is for 'm.map', but the map is 'other.map'"
    assert convert(MAP, SCENARIO, map_name="other.map").json["warnings"] == [warning]
    assert "warnings" not in convert(MAP, SCENARIO, map_name="maps/m.map").json


def test_an_agent_that_would_get_no_goal_is_refused_with_the_difference():
    text = case("spare_agent.yaml")
    assert "line 6: the potentialGoals leave no goal for agent far" in convert(text).json["detail"]
    assert solve(*problems(text.replace("[[2, 0]]", "[[2, 0], [0, 0]]", 1)))["status"] == "optimal"


@pytest.mark.parametrize("name", ["excel.csv", "savetxt.csv"])
def test_a_matrix_may_have_a_heading(name):
    assert grid(case(name)) == ["..#", ".#."]
