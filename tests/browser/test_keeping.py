"""No slip loses a drawing."""

import base64
import json
import zlib

import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.formats.samples import GHOST, MAP, SCENARIO
from tests.support.maps import EXAMPLE, cell, fleet, robot
from tests.support.playground import (
    FLOOR,
    WALL,
    colour_of,
    drop,
    new_map,
    paste,
    problem_sent,
    says,
    solve,
    type_in,
    use,
)

DRAWING = [".#.", "...", "..."]


@pytest.fixture
def drawn(page):
    new_map(page, "ghost")
    use(page, "agent", (0, 0), (0, 2))
    use(page, "wall", (0, 1))
    return page


@pytest.mark.in_firefox_too
def test_a_drawing_outlives_a_reload(drawn):
    drawn.reload()
    assert problem_sent(drawn)["grid"] == DRAWING


def test_the_address_never_holds_a_stale_map(drawn, visit, server):
    drawn.click("#share")
    says(drawn, "notice", "link")
    link = drawn.evaluate("location.hash")
    use(drawn, "wall", (2, 2))
    assert drawn.evaluate("location.hash") == ""
    drawn.reload()
    assert problem_sent(drawn)["grid"] == [".#.", "...", "..#"]
    assert problem_sent(visit(server, f"/{link}"))["grid"] == DRAWING


def test_a_link_of_version_1_opens(visit, server):
    packed = zlib.compress(json.dumps(EXAMPLE).encode(), wbits=-15)
    page = visit(server, f"/#map={base64.urlsafe_b64encode(packed).decode()}")
    says(page, "summary", "5 × 5 · 2 agents")
    solve(page, "7 steps, proven")


def test_undo_and_redo(drawn):
    drawn.keyboard.press("Control+z")
    assert colour_of(drawn, 0, 1) == FLOOR
    drawn.click("#redo")
    assert colour_of(drawn, 0, 1) == WALL


def test_slips_leave_the_drawing_as_it_is(drawn, server):
    paste(drawn, "This is not a map.", "did not work")
    drawn.fill("#text", "")
    solution = server.solve(problem_sent(drawn))
    says(drawn, "headline", "proven")
    drop(drawn, solution_json=json.dumps(solution))
    says(drawn, "headline", "A valid plan of 4 steps")
    assert problem_sent(drawn)["grid"] == DRAWING


def test_a_drawing_is_one_undo_behind_the_examples(drawn):
    for index in (1, 2):
        drawn.select_option("#example", index=index)
    drawn.click("#undo")
    assert problem_sent(drawn)["grid"] == DRAWING


@pytest.mark.parametrize("change", ["count", "scenario"])
def test_edits_and_options_outlive_a_new_reading(page, change):
    drop(page, m_map=MAP, s_scen=SCENARIO)
    says(page, "summary", "2 × 4 · 2 agents")
    use(page, "wall", (1, 2))
    page.select_option("#objective", "sum_of_costs")
    if change == "count":
        type_in(page, "agent-count", "1")
        page.press("#agent-count", "Enter")
    else:
        drop(page, t_scen="".join(SCENARIO.splitlines(keepends=True)[:2]))
    says(page, "detail", "Your walls are kept")
    problem = problem_sent(page)
    assert (problem["grid"], problem["objective"]) == (["...#", ".##."], "sum_of_costs")
    assert len(problem["agents"]) == 1


def test_a_new_cell_size_moves_the_robots_and_leaves_a_notice_about_the_walls(page, tmp_path):
    Image.new("L", (4, 4), 255).save(tmp_path / "floor.png")
    page.set_input_files("#files", tmp_path / "floor.png")
    says(page, "summary", "4 × 4")
    expect(page.locator("#agent-count")).to_be_hidden()
    page.select_option("#floor-mode", "fleet")
    use(page, "robot", (3, 0))
    use(page, "stop", (0, 3))
    use(page, "wall", (1, 2))
    type_in(page, "cell-size", "2")
    (moved,) = problem_sent(page)["robots"]
    assert (moved["start"], moved["stops"][0]["cell"]) == (cell(1, 0), cell(0, 1))
    says(page, "headline", "proven")
    says(page, "notices", "drawn walls and arrows have not")
    page.click("#notices >> text=Undo")
    assert colour_of(page, 1, 2) == WALL
    expect(page.locator("#cell-size")).to_have_value("")


def test_an_agent_that_was_drawn_on_a_scenario_outlives_a_new_count(page):
    drop(page, m_map=MAP, s_scen=SCENARIO)
    says(page, "summary", "2 agents")
    use(page, "agent", (0, 1), (0, 2))
    for count, ids in (1, ["0", "a"]), (2, ["0", "1", "a"]):
        type_in(page, "agent-count", count)
        assert [each["id"] for each in problem_sent(page)["agents"]] == ids


def test_a_plan_for_fewer_robots_changes_nothing(page):
    paste(page, fleet(["....."] * 3, *(robot((0, col)) for col in range(5))))
    before = problem_sent(page)
    says(page, "headline", "proven")
    for moves, headline in ("D", "A valid plan"), ("U", "breaks a rule"), ("?", "did not work"):
        paths = [{"id": name, "moves": moves} for name in "01"]
        drop(page, plan_json=json.dumps({"paths": paths}))
        says(page, "headline", headline)
    assert problem_sent(page) == before


def test_all_comes_back_with_its_mode(page):
    page.select_option("#example", "A mixed warehouse")
    use(page, "wall", (9, 10))
    before = problem_sent(page)
    page.select_option("#floor-mode", "body")
    use(page, "body", (2, 2))
    use(page, "target", (2, 5))
    page.select_option("#floor-mode", "ghost")
    says(page, "summary", "10 agents")
    page.reload()
    page.select_option("#floor-mode", "fleet")
    assert problem_sent(page) == before
    page.select_option("#floor-mode", "body")
    solve(page, "3 steps, proven")


@pytest.mark.in_firefox_too
def test_ctrl_z_in_a_number_field_leaves_the_drawing(drawn):
    type_in(drawn, "rows", 7)
    drawn.keyboard.press("Control+z")
    assert colour_of(drawn, 0, 1) == WALL


@pytest.mark.in_firefox_too
def test_a_replaced_drawing_is_listed_at_once_and_its_notice_stays(drawn):
    paste(drawn, "a.A")
    expect(drawn.locator("#example [value='earlier 0']")).to_contain_text("3 × 3")
    solve(drawn, "2 steps")
    use(drawn, "wall", (0, 1))
    drawn.click("#notices >> text=Undo")
    assert problem_sent(drawn)["grid"] == DRAWING
    says(drawn, "notices", "Undo has replaced your later work")
    drawn.click("#notices >> text=Dismiss")
    expect(drawn.locator("#notices li")).to_have_count(0)


def test_a_drawing_outlives_a_link_in_another_tab(drawn, server):
    drawn.wait_for_timeout(700)  # until it is kept
    packed = zlib.compress(json.dumps(EXAMPLE).encode(), wbits=-15)
    other, later = drawn.context.new_page(), drawn.context.new_page()
    other.goto(f"{server.url}/#map={base64.urlsafe_b64encode(packed).decode()}")
    says(other, "summary", "5 × 5")
    drawn.goto("about:blank")
    other.goto("about:blank")
    later.goto(server.url)
    says(later, "summary", "5 × 5")
    later.select_option("#example", "earlier 0")
    assert problem_sent(later)["grid"] == DRAWING


def test_each_case_keeps_its_edits(page):
    drop(page, contest_in=GHOST)
    says(page, "summary", "4 × 6")
    use(page, "wall", (1, 2))
    for name in ("2 of 2", "1 of 2"):
        page.select_option("#case", name)
    assert colour_of(page, 1, 2) == WALL


def test_an_edited_example_loses_its_name(page):
    page.select_option("#example", "No way to pass")
    use(page, "wall", (1, 0))
    expect(page.locator("#example")).to_have_value("")


def test_a_wall_takes_the_place_of_a_target(page):
    paste(page, "D.Q\n..Q")
    use(page, "wall", (0, 2))
    assert colour_of(page, 0, 2) == WALL
    solve(page, "3 steps, proven")


FLEET_OF_0_2_0 = {
    "mode": "fleet",
    "grid": ["....", ".#>."],
    "robots": [
        {
            "id": "tug",
            "start": {"row": 0, "col": 0},
            "heading": "R",
            "drive": "forward",
            "stops": [{"cell": {"row": 0, "col": 3}, "dwell": 2}],
        }
    ],
}


def test_a_link_to_a_fleet_of_version_1_opens(visit, server):
    packed = zlib.compress(json.dumps(FLEET_OF_0_2_0).encode(), wbits=-15)
    page = visit(server, f"/#map={base64.urlsafe_b64encode(packed).decode()}")
    assert problem_sent(page)["robots"] == FLEET_OF_0_2_0["robots"]


def test_a_kept_drawing_of_version_1_opens(visit, server):
    kept = {"cases": [FLEET_OF_0_2_0], "index": 0, "example": "", "source": None, "reading": {}}
    page = visit(server, "/docs")
    page.evaluate(
        "(text) => localStorage.setItem('lockstep.document.1', text)",
        json.dumps(kept | {"limit": None}),
    )
    page.goto(server.url)
    assert problem_sent(page)["robots"] == FLEET_OF_0_2_0["robots"]
