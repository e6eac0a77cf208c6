import json
import re
import subprocess

import pytest
from playwright.sync_api import expect

from tests.reference.layout import Layout
from tests.reference.releases import check
from tests.support.playground import (
    PHONE,
    UNDER_NODE,
    click_on_site,
    drop,
    in_chromium,
    paste,
    record_calls,
    record_captions,
    says,
    spot_on_site,
    type_in,
)
from tests.support.server import LOCKSTEP, ROOT, wait_until
from tests.support.sites import layout

FILES = ROOT / "tests/cases/layouts"
NAME = "<img src=x onerror=alert(1)>"
RING = layout("abcda", a=(0, 0), b=(9, 0), c=(9, 6), d=(0, 6))


def open_ring(page, robots=1):
    record_captions(page)
    record_calls(page)
    drop(page, site_json=json.dumps(RING))
    says(page, "site-summary", "4 nodes")
    type_in(page, "site-robots", robots)
    expect(page.locator("#robots li")).to_have_count(robots)


def run(page):
    page.select_option("#site-speed", "Infinity")
    page.click("#run")


def last_call(page):
    return page.evaluate("asked.at(-1)")


@pytest.mark.parametrize("example", ["A depot, in metres", "A factory with three types of vehicle"])
def test_the_examples_run_and_no_two_robots_ever_hold_one_place(page, example):
    page.select_option("#example", example)
    says(page, "site-summary", "nodes")
    record_calls(page)
    run(page)
    expect(page.locator("#facts")).to_contain_text(re.compile(r"^[2-9] stops"), timeout=60_000)
    says(page, "headline", "stops an hour")
    says(page, "detail", "Most waiting is at")
    page.click("text=Pause")
    first, *later = page.evaluate("asked.filter(({ robots }) => robots)")
    # The requests do not show who asks for a door, so those rules are left out.
    rules = Layout(first["layout"] | {"zones": []})
    for call in later:
        assert "layout_hash" in call
        bare = [each | {"released": []} for each in call["robots"]]
        check(rules, {"robots": bare}, {"robots": call["robots"]})


@pytest.mark.in_firefox_too
def test_clicks_halt_a_robot_close_a_lane_and_send_an_order(page):
    record_captions(page)
    record_calls(page)
    site = layout("abcda", a=(0, 0), b=(9, 0), c=(9, 6), d=(0, 6), pit=(4, 3))
    site["nodes"][-1]["id"] = NAME
    drop(page, site_json=json.dumps(site))
    says(page, "site-summary", "5 nodes")
    type_in(page, "site-robots", "1")
    expect(page.locator("#robots li")).to_have_count(1)
    click_on_site(page, "1")
    click_on_site(page, "a", "b", up=UNDER_NODE)
    click_on_site(page, NAME, up=UNDER_NODE)
    says(page, "site-hint", NAME)
    page.click("#run")
    says(page, "headline", "The whole fleet stands still")
    says(page, "robots", "1 is halted at")
    first = page.evaluate("asked.find(({ robots }) => robots)")
    assert first["closed_edges"] in (
        [{"start": a, "end": b} for a, b in ends] for ends in (["ab", "ba"], ["ba", "ab"])
    )
    assert first["orders"][0]["stops"][0]["node"] == NAME
    says(page, "troubles", "yours 1")
    assert page.locator("main img").count() == 0
    click_on_site(page, "1")
    wait_until(lambda: last_call(page)["robots"][0]["released"])


def test_a_file_of_several_fleets_and_levels(page):
    record_captions(page)
    drop(page, tower_yaml=(FILES / "tower.building.yaml").read_text())
    says(page, "site-summary", "5 nodes · 2 levels")
    says(page, "vehicles", "Robots: 3")
    wait_until(lambda: {"ground", "roof", "till", "garden"} <= set(page.evaluate("written")))
    page.reload()
    run(page)
    says(page, "facts", "stop")
    says(page, "warnings", "permit")
    page.select_option("#example", "No way to pass")
    expect(page.locator("#solve")).to_be_visible()


@pytest.mark.in_firefox_too
def test_a_site_waits_while_the_service_is_busy(page):
    open_ring(page)
    page.evaluate("isBusy = true")
    page.click("#run")
    says(page, "headline", "The service is busy")
    page.wait_for_timeout(1500)
    page.select_option("#site-speed", "1")
    page.evaluate("isBusy = false")
    says(page, "headline", "stops an hour")
    times = page.evaluate("asked.filter(({ robots }) => robots).map(({ now }) => now)")
    assert times.count(0) > 2
    assert sorted(set(times))[:2] in ([0], [0, pytest.approx(0.5)])


def test_a_site_kept_by_version_1_opens(visit, server):
    page = visit(server, "/docs")
    kept = (ROOT / "tests/cases/released/0.3.0/kept_site.json").read_text()
    page.evaluate("(text) => localStorage.setItem('lockstep.document.1', text)", kept)
    page.goto(server.url)
    says(page, "site-summary", "5 nodes · 2 levels")
    expect(page.locator("#site-robots")).to_have_value("2")
    expect(page.locator("#radius")).to_have_value("0.25")


@pytest.mark.in_firefox_too
def test_closures_halts_and_settings_outlive_a_reload_and_a_new_count(page):
    open_ring(page)
    page.click("#robots >> text=Halt")
    click_on_site(page, "a", "b", up=UNDER_NODE)
    type_in(page, "minutes", 7)
    page.reload()
    record_calls(page)
    type_in(page, "site-robots", 2)
    page.click("#run")
    says(page, "robots", "1 is halted")
    says(page, "facts", "stops")
    assert [each["halted"] for each in last_call(page)["robots"]] == [True, False]
    assert len(last_call(page)["closed_edges"]) == 2
    expect(page.locator("#minutes")).to_have_value("7")


def test_a_site_that_a_drawing_has_replaced_outlives_a_reload(page):
    open_ring(page, robots=2)
    paste(page, "a.A")
    says(page, "notices", "Your site has been replaced")
    page.reload()
    expect(page.locator("#example [value^=earlier]")).to_have_count(1)
    page.select_option("#example", "earlier 0")
    says(page, "site-summary", "4 nodes")
    expect(page.locator("#site-robots")).to_have_value("2")


def test_a_layout_with_no_way_there_and_back_leaves_the_open_site(page):
    open_ring(page)
    drop(page, bad_json=json.dumps(RING | {"edges": [{"start": "a", "end": "b"}]}))
    says(page, "detail", "no two nodes of the layout can be driven between")
    run(page)
    says(page, "headline", "stops an hour")


@pytest.mark.parametrize("count", ["0", "2.5"])
def test_a_count_that_cannot_be_is_not_run(page, count):
    open_ring(page)
    type_in(page, "site-robots", count)
    page.click("#run")
    says(page, "detail", "“Robots” must be a whole number from 1 to 500")
    expect(page.locator("#run")).to_have_text("Run")


@in_chromium
def test_runs_stand_side_by_side_and_become_a_scenario(page, tmp_path):
    open_ring(page)
    page.click("text=Shape, speed and battery")
    for name, value in {"length": "1.2", "width": "0.6", "speed": "2", "runtime": "60"}.items():
        page.fill(f"[name={name}]", value)
    type_in(page, "minutes", 1)
    for count in (1, 2):
        type_in(page, "site-robots", count)
        run(page)
        says(page, "runs", f"Run {count}")
    page.click("#runs >> text=Run 1")  # nothing covers it
    page.reload()
    rows = page.locator("#runs tr").all_inner_texts()
    assert rows[1].split() == ["Robots", "robot:", "1", "robot:", "2"]
    assert "1.2 × 0.6 m, radius 0.3 m, 2 m/s, battery 60 min" in rows[2]
    for name in ("layout", "scenario"):
        with page.expect_download() as download:
            page.click(f"#save-{name}")
        download.value.save_as(tmp_path / f"{name}.json")
    command = [
        LOCKSTEP,
        "simulate",
        "layout.json",
        "scenario.json",
        "--minutes",
        "1",
        "--seeds",
        "1",
    ]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "orders an hour" in done.stdout.lower()


@pytest.mark.in_firefox_too
def test_a_site_is_shared_by_link(page, visit, server):
    open_ring(page, robots=2)
    page.click("#robots >> text=Halt")
    page.click("#share-site")
    says(page, "site-notice", "link")
    other = visit(server, "/" + page.evaluate("location.hash"))
    says(other, "robots", "1 is halted")
    says(other, "robots", "2 has no work, and stands at")


def test_the_view_follows_a_robot_through_a_lift(page):
    nodes = [
        {"id": f"{level}{x}", "x": x, "y": 0, "level": level} for level in "gr" for x in (0, 60)
    ]
    ends = ("g0", "g60", {}), ("r0", "r60", {}), ("g60", "r60", {"seconds": 5})
    edges = [{"start": a, "end": b, "two_way": True, "max_speed": 1} | more for a, b, more in ends]
    zones = [{"id": name, "nodes": [name]} for name in ("g0", "r0")]
    record_captions(page)
    drop(page, site_json=json.dumps({"nodes": nodes, "edges": edges, "zones": zones}))
    says(page, "site-summary", "2 levels")
    type_in(page, "site-robots", 1)
    expect(page.locator("#robots li")).to_have_count(1)
    page.click("#robots >> text=Follow")
    page.evaluate(
        """() => {
            const { width, height } = document.getElementById("site").getBoundingClientRect();
            window.lost = 0;
            window.watch = setInterval(() => {
                const [x, y] = spots["1"];
                lost += x < 0 || x > width || y < 0 || y > height;
            }, 20);
        }"""
    )
    run(page)
    expect(page.locator("#facts")).to_contain_text(re.compile(r"^[2-9] stops"), timeout=60_000)
    assert page.evaluate("lost") == 0
    assert page.evaluate("written.filter((text) => text === '5 m' || text === '2 m').length")


def test_a_lane_is_closed_by_keyboard(page):
    open_ring(page)
    page.focus("#site")
    page.keyboard.press("ArrowDown")
    says(page, "site-hint", "Click to close the lane from a to b")
    page.keyboard.press("Enter")
    says(page, "site-hint", "Click to open the lane from a to b")


@in_chromium
def test_a_tap_hits_what_is_under_the_finger(visit, server):
    page = visit(server, **PHONE)
    open_ring(page)
    page.touchscreen.tap(*spot_on_site(page, "1"))
    says(page, "robots", "1 is halted")
    page.touchscreen.tap(*spot_on_site(page, "c", "d", up=UNDER_NODE))
    says(page, "site-hint", "Click to open the lane from c to d")
