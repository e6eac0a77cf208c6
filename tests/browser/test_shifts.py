import re

import pytest
from playwright.sync_api import expect

from tests.support.maps import cell, fleet, robot
from tests.support.playground import (
    BAD,
    in_chromium,
    new_map,
    paste,
    pixels_in,
    problem_sent,
    record_calls,
    says,
    use,
)
from tests.support.server import Server, wait_until

PAIR = fleet(["....."] * 4, robot((0, 0)), robot((3, 4)))


def begin_shift(page):
    record_calls(page)
    page.select_option("#speed", "16")
    page.click("#shift")
    says(page, "facts", "stops served a step")


def last_problems(page, count):
    return page.evaluate(f"asked.slice(-{count}).map(({{ problem }}) => problem)")


@pytest.mark.in_firefox_too
def test_a_shift_finishes_orders_at_the_zones_and_heeds_a_new_wall(page):
    paste(page, PAIR | {"zones": [{"id": "dock", "cells": [cell(3, 0)]}]})
    begin_shift(page)
    use(page, "wall", (1, 2))
    # A wall is left out only while a robot stands on it.
    wait_until(lambda: [each["grid"][1] for each in last_problems(page, 9)] == ["..#.."] * 9)
    expect(page.locator("#facts")).to_contain_text(re.compile(r": [1-9]\d* orders"))
    ends = page.evaluate("asked.flatMap(({ orders }) => orders).map(({ stops }) => stops[1].cell)")
    assert ends == [cell(3, 0)] * len(ends)
    page.click("text=End the shift")
    expect(page.locator("#shift")).to_have_text("Live shift")


def test_a_shift_on_a_bare_floor_brings_robots_and_keeps_the_map(page):
    new_map(page, "ghost", 6, 9)
    use(page, "wall", (2, 2))
    begin_shift(page)
    (problem,) = last_problems(page, 1)
    assert (problem["grid"][2], len(problem["robots"])) == ("..#......", 3)
    says(page, "summary", "6 × 9 · 0 agents")


def test_a_trapped_robot_is_marked_and_the_others_keep_out(page):
    grid = [".......", ".#####.", ".>>>#>.", ".#####.", "......."]
    paste(page, fleet(grid, robot((2, 3), id="trapped"), robot((0, 0)), robot((4, 6))))
    begin_shift(page)
    says(page, "troubles", "trapped")
    assert pixels_in(page, BAD) > 0
    wait_until(lambda: page.evaluate("asked.length") > 60, 60)
    places = {
        tuple(each["start"].values()) for p in last_problems(page, 60) for each in p["robots"]
    }
    assert places.isdisjoint({(2, 1), (2, 2)})


def test_no_work_is_dealt_in_a_one_way_aisle_that_is_walled_off(page):
    grid = ["." * 14, "." + "#" * 12 + ".", "." + ">" * 12 + ".", "." + "#" * 13]
    paste(page, fleet(grid, robot((3, 0), drive="fixed"), robot((0, 13)), robot((0, 12))))
    begin_shift(page)
    use(page, "wall", (2, 12))
    wait_until(lambda: [each["grid"][2][12] for each in last_problems(page, 40)] == ["#"] * 40, 60)
    cells = page.evaluate(
        """asked.slice(-40).flatMap(({ orders, problem }) => [...orders, ...problem.robots])
            .flatMap(({ stops }) => stops).map(({ cell }) => cell)"""
    )
    assert cells
    assert [each for each in cells if each["row"] == 2 and 0 < each["col"] < 12] == []


def test_a_shift_that_serves_nothing_says_so(page):
    paste(page, fleet(["..."], robot((0, 0), drive="fixed")))
    begin_shift(page)
    says(page, "headline", "The shift serves nothing")


def test_erasing_in_a_shift_spares_the_robots(page):
    paste(page, PAIR | {"grid": [".#...", *PAIR["grid"][1:]]})
    begin_shift(page)
    use(page, "erase", (0, 0), (0, 1))
    page.click("text=End the shift")
    problem = problem_sent(page)
    assert (len(problem["robots"]), problem["grid"][0]) == (2, ".....")


def test_a_shift_waits_while_the_service_is_busy(page):
    paste(page, PAIR)
    begin_shift(page)
    page.evaluate("isBusy = true")
    says(page, "headline", "The service is busy")
    page.evaluate("isBusy = false")
    says(page, "headline", "Live shift")


@in_chromium
def test_a_shift_outlives_its_server(visit):
    with Server() as server:
        page = visit(server)
        paste(page, PAIR)
        begin_shift(page)
    says(page, "headline", "cannot be reached")
    with Server(port=server.port):
        says(page, "headline", "Live shift")


def test_a_shift_whose_station_is_walled_off_is_not_green(page):
    grid = ["...#.", "...##", ".....", "....."]
    paste(page, PAIR | {"grid": grid, "zones": [{"id": "dock", "cells": [cell(0, 4)]}]})
    begin_shift(page)
    says(page, "troubles", "row 0, col 4")
    expect(page.locator("#result")).to_have_attribute("data-tone", "warn")


def test_a_shift_whose_call_hangs_is_not_green(page):
    paste(page, PAIR)
    begin_shift(page)
    page.evaluate("() => { window.fetch = () => new Promise(() => {}); }")
    says(page, "headline", "The service is not answering")
