from tests.support.maps import cell, fleet, robot
from tests.support.playground import (
    BLUE,
    FLOOR,
    colour_of,
    new_map,
    paste,
    problem_sent,
    record_captions,
    says,
    solve,
    type_in,
    use,
)


def test_a_fleet_is_drawn_with_the_tools(page):
    new_map(page, "fleet", 4, 5)
    use(page, "robot")
    page.select_option("#kind", "Forklift")
    use(page, "robot", (1, 0))
    page.select_option("#heading", "R")
    page.select_option("#drive", "free")
    use(page, "stop")
    type_in(page, "dwell", "2")
    use(page, "stop", (1, 2))
    use(page, "goal", (1, 3))
    use(page, "arrow", (0, 2))
    use(page, "zone", (3, 3))
    use(page, "pan", (2, 2))
    use(page, "shape", (3, 0), (3, 1))
    page.select_option("#ending", "dock")

    problem = problem_sent(page)
    forklift = {"heading": "R", "drive": "free", "shape": ["x", "X"], "goal": (1, 3)}
    assert problem["grid"][0] == "..>.."
    assert problem["zones"] == [{"id": "dock", "cells": [cell(3, 3)]}]
    assert problem["robots"] == [
        robot((1, 0), stops=[(1, 2, 2)], id="a", **forklift),
        robot((3, 0), id="b", drive="free", shape=["Xx"], goal_zone="dock"),
    ]
    says(page, "headline", "Sum of costs 8, proven")


def test_a_shape_turns_as_it_plays(page):
    beam = robot((1, 1), (1, 1), shape=["x", "X"], drive="free", goal_heading="R")
    paste(page, fleet(["..."] * 3, beam))
    assert [colour_of(page, 0, 1), colour_of(page, 1, 2)] == [BLUE, FLOOR]
    solve(page, "proven")
    says(page, "position", "1 / 1")
    assert [colour_of(page, 0, 1), colour_of(page, 1, 2)] == [FLOOR, BLUE]


def test_stops_are_numbered_and_can_be_reordered_and_given_a_dwell(page):
    paste(
        page, fleet(["....."], robot((0, 0), stops=[(0, 4, 0), (0, 2, 0), (0, 3, 0)], id="tug 17"))
    )
    record_captions(page)
    use(page, "pan", (0, 0))
    page.click("#stops li:nth-child(2) [name=earlier]")
    page.click("#stops li:nth-child(3) [name=remove]")
    page.focus("#stops li:nth-child(1) input")
    page.keyboard.press("ArrowUp")
    assert {"1", "2", "tug 17"} <= set(page.evaluate("written"))
    stops = problem_sent(page)["robots"][0]["stops"]
    assert stops == [{"cell": cell(0, 2), "dwell": 1}, {"cell": cell(0, 4), "dwell": 0}]
