import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.formats.samples import GHOST, MAP, SCENARIO, case
from tests.support.playground import (
    BAD,
    WALL,
    colour_of,
    drop,
    paste,
    pixels_in,
    problem_sent,
    says,
    solve,
    type_in,
    use,
)
from tests.support.server import ROOT, wait_until

OTHER_MAP = "type octile\nheight 2\nwidth 4\nmap\n.@..\n....\n"
OTHER_SCENARIO = "version 1\n0\tother.map\t4\t2\t0\t0\t2\t0\t4\n"


@pytest.mark.in_firefox_too
def test_files_of_each_kind_open(page, tmp_path):
    (tmp_path / "s.scen").write_text(SCENARIO, encoding="utf-16")
    (tmp_path / "m.map").write_text(MAP)
    page.set_input_files("#files", sorted(tmp_path.iterdir()))
    says(page, "summary", "2 × 4 · 2 agents")
    drop(page, contest_in=GHOST)
    page.select_option("#case", "2 of 2")
    solve(page, "3 steps, proven")


def test_a_count_that_was_just_typed_is_the_one_solved(page):
    drop(page, m_map=MAP, s_scen=SCENARIO)
    says(page, "summary", "2 agents")
    type_in(page, "agent-count", "1")
    page.press("#agent-count", "Control+Enter")
    says(page, "headline", "4 steps, proven")
    says(page, "summary", "2 × 4 · 1 agent")
    assert len(problem_sent(page)["agents"]) == 1


def test_a_scenario_waits_for_the_map_that_it_names(page):
    drop(page, m_map=MAP, s_scen=SCENARIO)
    says(page, "summary", "2 agents")
    drop(page, other_scen=OTHER_SCENARIO)
    says(page, "headline", "Scenario read")
    drop(page, other_map=OTHER_MAP)
    says(page, "summary", "1 agent")
    assert problem_sent(page)["grid"] == [".#..", "...."]


def test_another_solvers_plan_is_watched_and_its_fault_marked(page):
    drop(page, bay_map=case("bay.map"), bay_scen=case("bay.scen"))
    says(page, "summary", "2 × 5")
    drop(page, plan_txt=case("plan_arrows.txt"))
    says(page, "headline", "A valid plan of 6 steps")
    says(page, "position", "6 / 6")
    assert pixels_in(page, BAD) == 0
    paste(page, case("plan_jump.txt"), "This plan breaks a rule")
    says(page, "facts", "jump")
    assert pixels_in(page, BAD) > 0


def test_a_field_belongs_to_its_file(page):
    drop(page, m_map=MAP, s_scen=SCENARIO)
    says(page, "summary", "2 agents")
    type_in(page, "agent-count", "2")
    page.press("#agent-count", "Enter")
    drop(page, other_map=OTHER_MAP, other_scen=OTHER_SCENARIO)
    says(page, "summary", "1 agent")
    expect(page.locator("#agent-count")).to_have_value("")


def test_text_in_the_box_is_what_ctrl_enter_solves(page):
    page.fill("#text", "a....A")
    page.press("#text", "Control+Enter")
    says(page, "headline", "5 steps, proven")


@pytest.mark.parametrize("names", [("floor.yaml", "floor.png"), ("floor.png", "floor.yaml")])
@pytest.mark.in_firefox_too
def test_a_ros_map_and_its_picture_pair_in_either_order(page, tmp_path, names):
    picture = Image.new("L", (3, 1), 0)
    picture.putpixel((1, 0), 255)
    picture.save(tmp_path / "floor.png")
    (tmp_path / "floor.yaml").write_text("image: floor.png\nresolution: 0.5\nnegate: 1\n")
    page.set_input_files("#files", tmp_path / names[0])
    says(page, "headline", "read")
    page.set_input_files("#files", tmp_path / names[1])
    wait_until(lambda: page.inner_text("#summary")[0] == "1" and colour_of(page, 0, 1) == WALL)
    page.select_option("#floor-mode", "fleet")
    use(page, "robot", (0, 0))
    problem = problem_sent(page)
    assert (problem["mode"], problem["grid"]) == ("fleet", [".#."])


def test_another_mode_keeps_the_walls_and_the_agents(page):
    paste(page, "a#A\n...")
    page.select_option("#floor-mode", "body")
    assert colour_of(page, 0, 1) == WALL
    page.select_option("#floor-mode", "fleet")
    solve(page, "Sum of costs 4, proven")


def test_plans_for_any_number_of_a_scenarios_agents_play(page):
    drop(page, m_map=MAP, s_scen=SCENARIO)
    says(page, "summary", "2 agents")
    drop(page, plan_txt="Agent 0: (0,0)->(0,1)->(0,2)->(1,2)->(1,3)->\n")
    says(page, "detail", "It is for 1 agent, and the map keeps its 2")
    expect(page.locator("#agent-count")).to_have_value("")
    type_in(page, "agent-count", "1")
    drop(page, plan_txt="Agent 0: (0,0)->(0,1)->\nAgent 1: (0,2)->(1,2)->\n")
    says(page, "detail", "It is for 2 agents, and the map keeps its 1")


def test_a_scenario_outlives_a_wrong_map(page):
    drop(page, other_scen=OTHER_SCENARIO)
    says(page, "headline", "Scenario read")
    drop(page, tiny_map="type octile\nheight 1\nwidth 1\nmap\n.\n")
    says(page, "headline", "The scenario does not fit this map")
    drop(page, m_map=MAP)
    says(page, "summary", "2 × 4")
    drop(page, other_map=OTHER_MAP)
    wait_until(lambda: colour_of(page, 0, 1) == WALL)
    says(page, "summary", "1 agent")


def test_text_that_is_refused_is_never_answered_for_by_the_map_before_it(page):
    paste(page, "a#A")
    solve(page, "Unsolvable")
    page.fill("#text", "This is not a map.")
    for _ in range(2):
        page.evaluate("document.getElementById('headline').textContent = ''")
        solve(page, "did not work")
    assert pixels_in(page, BAD) == 0


@pytest.mark.parametrize(
    ("count", "words"), [("2.5", "“Agents to take” must be a whole number"), ("9", "9")]
)
def test_a_count_that_cannot_be_is_refused_in_the_pages_words(page, count, words):
    drop(page, m_map=MAP, s_scen=SCENARIO)
    says(page, "summary", "2 agents")
    type_in(page, "agent-count", count)
    solve(page, "did not work")
    says(page, "detail", words)
    assert "agent_count" not in page.inner_text("#detail")


def test_a_compose_file_is_no_ros_map(page):
    drop(page, compose_yaml=(ROOT / "deploy/compose.yaml").read_text())
    says(page, "headline", "did not work")
    says(page, "detail", "Lockstep reads")


def test_the_goals_of_a_plan_that_collides_are_where_its_paths_end(page):
    drop(page, m_map=MAP, plan_txt="Agent 0: (0,0)->(0,1)->\nAgent 1: (0,2)->(0,1)->\n")
    says(page, "facts", "collision")
    page.fill("#follow", "1")
    says(page, "picked", "goal at row 0, col 1")
    drop(page, plan_txt="Agent 0: (0,0)->(0,1)->\n")
    says(page, "headline", "A valid plan of 1 step")
    says(page, "summary", "0 agents")
    page.click("text=Take its agents")
    solve(page, "1 step, proven")


@pytest.mark.parametrize(
    ("text", "words"),
    [("DD.x\n.O.Q", "unknown character 'x'"), ("DD.0\n.O.Q", "'0'"), ("DD..\n.O..", "no target")],
)
def test_a_body_map_with_a_mistake_gets_its_own_error(page, text, words):
    paste(page, text)
    says(page, "summary", "one body")
    solve(page, "did not work")
    says(page, "detail", words)
