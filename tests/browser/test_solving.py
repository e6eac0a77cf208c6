import json
import subprocess

import pytest
from playwright.sync_api import expect

from tests.support.maps import EXAMPLE, cell, crowd, endless, fleet, random_trips, robot
from tests.support.playground import (
    BAD,
    BLUE,
    colour_of,
    in_chromium,
    is_marked,
    new_map,
    paste,
    pixels_in,
    problem_sent,
    says,
    solve,
    spot,
    type_in,
    use,
)
from tests.support.server import Server, wait_until

ROOM = ["." * 20] * 20


@pytest.mark.in_firefox_too
def test_draw_solve_and_play_to_the_end(page):
    new_map(page, "ghost")
    page.mouse.move(*spot(page, 0, 1))
    page.mouse.down()
    page.mouse.move(*spot(page, 1, 1))
    page.mouse.up()
    use(page, "agent", (0, 0), (0, 2))
    solve(page, "6 steps, proven")
    says(page, "position", "6 / 6")
    assert colour_of(page, 0, 2) == BLUE
    page.click("#back")
    says(page, "position", "5 / 6")
    page.fill("#scrub", "2")
    says(page, "position", "2 / 6")
    page.click("#solve")
    says(page, "facts", "from the cache")


def test_every_example_ends_in_a_proof(page):
    for name in page.locator("#example [label=Grids] option").all_inner_texts():
        page.select_option("#example", name)
        solve(page, "Unsolvable" if name == "No way to pass" else ", proven")
    says(page, "detail", "agents a and b")


def test_an_error_marks_its_cell(page):
    paste(page, "a.A\n.?.\n...")
    solve(page, "did not work")
    says(page, "detail", "unknown character '?' at row 1, col 1")
    assert is_marked(page, 1, 1)


def test_a_walled_in_goal_is_marked_with_its_agent(page):
    paste(page, "a.#A\nb.##\n...B")
    solve(page, "Unsolvable")
    cells = [(0, 0), (0, 3), (2, 3)]
    assert [is_marked(page, *cell) for cell in cells] == [True, True, False]


def test_marks_are_brought_into_view(page):
    paste(page, crowd([".#" + "." * 98, "##" + "." * 98] + ["." * 100] * 98, [((3, 3), (0, 0))]))
    for _ in range(6):
        page.click("#zoom-in")
    solve(page, "Unsolvable")
    assert pixels_in(page, BAD) > 0


def test_what_a_drawing_lacks_is_said_in_its_own_terms(page):
    new_map(page, "ghost")
    solve(page, "did not work")
    says(page, "detail", "there is no agent yet: place one with the Agent tool")
    use(page, "agent", (0, 0), (0, 2), (2, 1))
    solve(page, "did not work")
    says(page, "detail", "agent b has no goal: pick its cell with the Agent tool")
    assert is_marked(page, 2, 1)


def test_an_id_shows_as_text(page):
    name = "<img src=x onerror=alert(1)>"
    problem = crowd([".#."], [((0, 0), (0, 2))])
    problem["agents"][0]["id"] = name
    paste(page, problem)
    solve(page, "Unsolvable")
    says(page, "detail", name)
    page.fill("#follow", name)
    says(page, "picked", "goal at row 0, col 2")
    assert page.locator("main img").count() == 0


def test_cost_and_bound_close_in_on_an_unproven_result(page):
    paste(page, crowd(ROOM, random_trips(ROOM, 150), time_limit_ms=2000))
    page.select_option("#objective", "sum_of_costs")
    solve(page, "Solving")
    expect(page.locator("#meter")).to_be_visible()
    says(page, "headline", "not proven")
    cost, bound = (int(page.inner_text(name).replace(",", "")) for name in ("#cost", "#bound"))
    says(page, "headline", f"Sum of costs {cost:,}")
    says(page, "detail", f"A gap of {cost - bound} to the bound")


def test_a_files_time_limit_is_in_its_field(page):
    paste(page, endless(time_limit_ms=200))
    page.click("text=Options")
    expect(page.locator("#limit")).to_have_value("0.2")
    solve(page, "No plan yet")
    says(page, "detail", "A longer time limit, under Options")
    type_in(page, "limit", "")
    assert "time_limit_ms" not in problem_sent(page)


def test_a_long_solve_shows_that_it_works_and_can_be_cancelled(page, server):
    paste(page, endless(time_limit_ms=60_000))
    solve(page, "Solving")
    wait_until(lambda: server.metric("busy_slots") == 1)
    page.click("#cancel")
    says(page, "headline", "Cancelled")
    wait_until(lambda: server.metric("busy_slots") == 0, seconds=5)


@in_chromium
def test_curl_and_downloads(visit, server):
    page = visit(server, permissions=["clipboard-read", "clipboard-write"])
    paste(page, EXAMPLE)
    solve(page, "7 steps")
    page.click("#copy-curl")
    says(page, "notice", "command")
    command = page.evaluate("navigator.clipboard.readText()")
    assert json.loads(subprocess.check_output(["sh", "-c", command]))["steps"] == 7
    for button, words in (("#save-json", '"steps":7'), ("#save-svg", "<animateTransform")):
        with page.expect_download() as download:
            page.click(button)
        assert words in download.value.path().read_text()


def test_a_map_too_large_for_a_link_keeps_its_answer(page):
    grid = ["." * 200] * 200
    cells = [start for start, _ in random_trips(grid, 2500)]
    paste(page, crowd(grid, [(cell, cell) for cell in cells]))
    solve(page, "0 steps, proven")
    page.click("#share")
    says(page, "notice", "too large for a link")
    says(page, "headline", "0 steps, proven")


@pytest.mark.in_firefox_too
def test_by_keyboard_and_with_keys_on(visit):
    with Server(api_keys="a-key") as server:
        page = visit(server)
        new_map(page, "body", 1, 5)
        # The cursor stays where it was when the tool changes.
        for tool, keys in (
            ("body", ["ArrowRight", "Enter"]),
            ("target", ["ArrowRight"] * 3 + [" "]),
        ):
            page.press(f"#tools [value={tool}]", "Space")
            page.focus("#board")
            for key in keys:
                page.keyboard.press(key)
        page.keyboard.press("Control+Enter")
        expect(page.locator("#key")).to_be_focused()
        page.keyboard.type("a-key")
        page.keyboard.press("Control+Enter")
        says(page, "headline", "3 steps, proven")


def test_a_double_click_on_cancel_only_cancels(page):
    paste(page, endless(time_limit_ms=60_000))
    solve(page, "Solving")
    page.dblclick("#cancel", delay=60)
    page.wait_for_timeout(300)
    says(page, "headline", "Cancelled")


@pytest.mark.in_firefox_too
def test_cancel_keeps_the_plan_that_the_meter_shows(page):
    paste(page, crowd(ROOM, random_trips(ROOM, 150), time_limit_ms=60_000))
    page.select_option("#objective", "sum_of_costs")
    solve(page, "Solving")
    expect(page.locator("#cost")).to_contain_text(",")
    page.click("#cancel")
    says(page, "headline", "Cancelled, with a plan that is not proven")
    says(page, "detail", f"its sum of costs is {page.inner_text('#cost')}.")
    expect(page.locator("#transport")).to_be_visible()


@pytest.mark.parametrize(
    ("limit", "words"),
    [("-1", "“Time limit, seconds” must be"), ("9999", "9,999 s is above the cap of 60 s")],
)
def test_a_time_limit_that_cannot_be_is_refused_in_seconds(page, limit, words):
    page.click("text=Options")
    type_in(page, "limit", limit)
    solve(page, "did not work")
    says(page, "detail", words)


def test_robots_that_block_each_other_are_named_with_their_errands(page):
    one = robot((0, 0), stops=[(0, 3)])
    zones = [{"id": "dock", "cells": [cell(0, 0)]}]
    paste(page, fleet(["...."], one, robot((0, 2), goal_zone="dock"), zones=zones))
    solve(page, "Unsolvable")
    says(page, "troubles", "robot 0 must stop at row 0, col 3")
    says(page, "troubles", "robot 1 must end in zone dock")
