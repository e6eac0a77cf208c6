"""Zooming, following, and small screens."""

import pytest
from playwright.sync_api import expect

from tests.support.maps import crowd, endless
from tests.support.playground import (
    BLUE,
    PHONE,
    WALL,
    cell_under,
    in_chromium,
    new_map,
    paste,
    pixel,
    pixels_in,
    record_captions,
    says,
    solve,
    spot,
    use,
)

FIELD = crowd(["." * 60] * 60, [((2, 2), (57, 57)), ((30, 5), (30, 9))])


def touch(page, *fingers):
    """Each finger goes from one point to another."""
    session = page.context.new_cdp_session(page)
    for part in range(6):
        points = [
            {"x": x + (to_x - x) * part / 5, "y": y + (to_y - y) * part / 5}
            for (x, y), (to_x, to_y) in fingers
        ]
        kind = "touchMove" if part else "touchStart"
        session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


@pytest.mark.parametrize("by", ["wheel", "keys"])
@pytest.mark.in_firefox_too
def test_zoom_is_about_the_pointer(page, by):
    paste(page, FIELD)
    here, there = spot(page, 20, 30), spot(page, 40, 30)
    assert cell_under(page, *here) == "row 20, col 30"
    if by == "wheel":
        page.mouse.wheel(0, -300)
    else:
        page.keyboard.press("+")
    pixel(page, *here)
    assert cell_under(page, *here) == "row 20, col 30"
    assert cell_under(page, *there) in ("row 30, col 30", "row 32, col 30", "row 33, col 30")


def test_the_view_follows_the_agent_that_is_picked(page):
    paste(page, FIELD)
    page.select_option("#speed", "16")
    solve(page, "110 steps")
    says(page, "position", "110 / 110")
    use(page, "pan", (30, 9))
    expect(page.locator("#follow")).to_have_value("1")
    says(page, "picked", "goal at row 30, col 9 · arrives in step 4")
    page.fill("#follow", "0")
    says(page, "picked", "arrives in step 110")
    middle = spot(page, 29.5, 29.5)
    assert int(cell_under(page, *middle).split()[-1]) > 35
    page.fill("#scrub", "0")
    assert int(cell_under(page, *middle).split()[-1]) < 25


@in_chromium
@pytest.mark.parametrize(("scheme", "wall"), [("light", WALL), ("dark", [77, 92, 114])])
def test_a_tap_draws(visit, server, scheme, wall):
    page = visit(server, **PHONE, color_scheme=scheme)
    paste(page, "a.A\n...\n...")
    use(page, "wall")
    page.touchscreen.tap(*spot(page, 0, 1))
    assert pixel(page, *spot(page, 0, 1)) == wall
    solve(page, "4 steps, proven")


@in_chromium
def test_fingers_on_a_solved_map_zoom_and_scroll(visit, server):
    page = visit(server, **PHONE, reduced_motion="reduce")
    paste(page, crowd(["." * 30] * 30, [((15, 15), (15, 18))]))
    solve(page, "3 steps")
    x, y = spot(page, 15, 15)
    scrolled = page.evaluate("scrollY")
    touch(page, ((x, y + 60), (x, y - 60)))
    assert page.evaluate("scrollY") > scrolled
    page.wait_for_timeout(500)  # until the page has stopped gliding
    x, y = spot(page, 15, 15)
    area = pixels_in(page, BLUE)
    touch(page, ((x - 20, y), (x - 80, y)), ((x + 20, y), (x + 80, y)))
    assert pixels_in(page, BLUE) > 3 * area
    assert pixels_in(page, WALL) == 0
    says(page, "headline", "3 steps")


def test_on_a_phone_the_result_comes_into_view(visit, server):
    page = visit(server, viewport=PHONE["viewport"])
    paste(page, "This is not a map.", "did not work")
    expect(page.locator("#result")).to_be_in_viewport(ratio=0.9)
    new_map(page, "ghost")
    expect(page.locator("#board")).to_be_in_viewport(ratio=0.9)


@pytest.mark.parametrize(("width", "height"), [(360, 740), (740, 360)])
def test_no_controls_overlap_on_a_small_screen(visit, server, width, height):
    page = visit(server, viewport={"width": width, "height": height})
    page.select_option("#example", "A mixed warehouse")
    overlaps = """() => {
        const all = [...document.querySelectorAll(".stage :is(button, label, #speed, canvas)")];
        const meet = (a, b) => Math.min(a.right, b.right) - Math.max(a.left, b.left) > 2
            && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 2;
        return all.filter((one) => all.some((other) => one !== other
            && meet(one.getBoundingClientRect(), other.getBoundingClientRect())
        )).map((one) => one.textContent);
    }"""
    assert page.evaluate(overlaps) == []
    assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_agents_keep_their_letters_on_a_phone(visit, server):
    page = visit(server, viewport={"width": 390, "height": 800})
    record_captions(page)
    page.select_option("#example", index=2)
    page.select_option("#example", "Three ghosts in a maze")
    pixel(page, 0, 0)
    assert {"a", "b", "c"} <= set(page.evaluate("written"))


@pytest.mark.parametrize(
    ("problem", "headline"), [(FIELD, "110 steps"), (endless(time_limit_ms=60_000), "Solving")]
)
def test_looking_never_draws(page, problem, headline):
    paste(page, problem)
    use(page, "wall")
    solve(page, headline)
    page.mouse.click(*spot(page, 1, 1))
    page.mouse.down()
    page.mouse.move(*spot(page, 3, 3))
    page.mouse.up()
    says(page, "headline", headline)


def test_a_click_beside_an_agent_picks_it(page):
    paste(page, FIELD)
    page.mouse.click(*spot(page, 31, 6))
    expect(page.locator("#follow")).to_have_value("1")


def test_the_first_screen_is_calm(page):
    assert page.locator("button:visible").all_inner_texts()[:2] == ["Solve", "Live shift"]
    for name in ("transport", "follow", "undo", "agent-count", "save-svg", "run", "cancel"):
        expect(page.locator(f"#{name}")).to_be_hidden()


@pytest.mark.in_firefox_too
def test_on_a_low_screen_the_options_can_be_used_after_a_solve(visit, server):
    page = visit(server, viewport={"width": 1280, "height": 585})
    solve(page, "proven")
    assert page.locator(".more").bounding_box()["height"] > 250
    page.click("text=Options")
    page.locator("#limit").scroll_into_view_if_needed()
    for name in ("#limit", "#board", "#play"):
        expect(page.locator(name)).to_be_in_viewport(ratio=0.9)


def test_on_a_phone_the_playback_controls_are_in_view_after_a_solve(visit, server):
    page = visit(server, viewport=PHONE["viewport"])
    solve(page, "proven")
    for name in ("#play", "#scrub", "#headline"):
        expect(page.locator(name)).to_be_in_viewport(ratio=0.9)
