import json
import re

from playwright.sync_api import expect

from tests.reference.layout import Layout
from tests.reference.releases import check
from tests.support.playground import drop, record_calls, record_captions, says, type_in
from tests.support.server import ROOT, wait_until
from tests.support.sites import layout

FILES = ROOT / "tests/cases/layouts"
NAME = "<img src=x onerror=alert(1)>"
UNDER_NODE = 14  # pixels, at which its name stands


def click_at(page, *spots, up=0):
    """Between some texts on the canvas."""
    page.locator("#site").scroll_into_view_if_needed()
    box = page.locator("#site").bounding_box()
    points = [page.evaluate("(text) => spots[text]", text) for text in spots]
    x, y = (sum(axis) / len(points) for axis in zip(*points, strict=True))
    page.mouse.click(box["x"] + x, box["y"] + y - up)


def last_call(page):
    return page.evaluate("asked.at(-1)")


def test_the_example_runs_and_no_two_robots_ever_hold_one_place(page):
    page.select_option("#example", "A depot, in metres")
    says(page, "site-summary", "42 nodes")
    type_in(page, "site-robots", "9")
    record_calls(page)
    page.select_option("#site-speed", "16")
    page.click("#run")
    expect(page.locator("#facts")).to_contain_text(re.compile(r"^\d\d stops"), timeout=60_000)
    says(page, "headline", "stops an hour")
    says(page, "troubles", "waits for")
    says(page, "detail", "Most waiting is at")
    page.click("text=Pause")
    calls = page.evaluate("asked.filter(({ robots }) => robots)")
    rules = Layout(calls[0]["layout"])
    for call in calls:
        bare = [{"id": each["id"], "at": each["at"], "radius": 0.3} for each in call["robots"]]
        held = [
            one | {"released": each["released"]}
            for one, each in zip(bare, call["robots"], strict=True)
        ]
        check(rules, {"robots": bare}, {"robots": held})
    assert len(calls[-1]["robots"]) == 9


def test_clicks_halt_a_robot_close_a_lane_and_send_an_order(page):
    record_captions(page)
    record_calls(page)
    site = layout("abcda", a=(0, 0), b=(9, 0), c=(9, 6), d=(0, 6), pit=(4, 3))
    site["nodes"][-1]["id"] = NAME
    drop(page, site_json=json.dumps(site))
    says(page, "site-summary", "5 nodes")
    type_in(page, "site-robots", "1")
    click_at(page, "1")
    click_at(page, "a", "b", up=UNDER_NODE)
    click_at(page, NAME, up=UNDER_NODE)
    says(page, "site-hint", NAME)
    page.click("#run")
    says(page, "troubles", "robot 1 is halted")
    first = page.evaluate("asked.find(({ robots }) => robots)")
    assert first["closed_edges"] in (
        [{"start": a, "end": b} for a, b in ends] for ends in (["ab", "ba"], ["ba", "ab"])
    )
    assert first["orders"][0]["stops"][0]["node"] == NAME
    says(page, "site-hint", "No robot can get there")
    assert page.locator("main img").count() == 0
    click_at(page, "1")
    wait_until(lambda: last_call(page)["robots"][0]["released"])


def test_a_file_of_several_fleets_and_levels(page):
    record_captions(page)
    drop(page, tower_yaml=(FILES / "tower.building.yaml").read_text())
    says(page, "site-summary", "5 nodes · 2 levels")
    says(page, "detail", "doors are not opened")
    assert {"ground", "roof", "till", "goods", "garden"} <= set(page.evaluate("written"))
    page.select_option("#fleet", "3")
    says(page, "site-summary", "2 nodes")
    page.reload()
    says(page, "site-summary", "2 nodes")
    page.select_option("#example", "No way to pass")
    expect(page.locator("#solve")).to_be_visible()


def test_a_site_waits_while_the_service_is_busy(page):
    drop(page, plant_xml=(FILES / "plant.xml").read_text())
    says(page, "site-summary", "3 nodes")
    record_calls(page)
    page.evaluate("isBusy = true")
    page.click("#run")
    says(page, "headline", "The service is busy")
    page.evaluate("isBusy = false")
    says(page, "headline", "stops an hour")


def test_a_site_kept_by_version_1_opens(visit, server):
    page = visit(server, "/docs")
    kept = (ROOT / "tests/cases/released/0.3.0/kept_site.json").read_text()
    page.evaluate("(text) => localStorage.setItem('lockstep.document.1', text)", kept)
    page.goto(server.url)
    says(page, "site-summary", "5 nodes · 2 levels")
    expect(page.locator("#site-robots")).to_have_value("2")
    expect(page.locator("#radius")).to_have_value("0.25")
