"""Every reply here is checked by the reference rules."""

import random
import re

import pytest

from tests.reference.workday import workday
from tests.support import counted_time
from tests.support.calls import dispatch
from tests.support.effort import cases
from tests.support.sites import SIDING, layout, open_floor, stuck_in, vehicle
from tests.support.small_sites import can_finish, drive, has_work, small_site

RING = layout("abcdefa", a=(0, 0), b=(3, 0), c=(6, 0), d=(6, 3), e=(3, 3), f=(0, 3))
ROOMS = ["....#....", ".........", "....#....", "##.###.##", ".........", ".#.#.#.#."]


def finish(site, *robots, **more):
    return drive(dispatch, {"layout": site, "robots": list(robots)} | more)


def places(reply):
    return [robot["at"] for robot in reply["robots"]]


def busy_site(count, seed=0, **fields):
    cells = [f"{r},{c}" for r, row in enumerate(ROOMS) for c, mark in enumerate(row) if mark == "."]
    starts = random.Random(seed).sample(cells, count)
    robots = [{"id": at, "at": at, "radius": 0.45} | fields for at in starts]
    stops = [{"node": name, "dwell": 2} for name in ("0,0", "0,8", "5,0", "5,4", "5,8", "2,5")]
    return {"layout": {"grid": ROOMS}, "robots": robots, "places": stops}


@pytest.mark.parametrize("first", range(0, cases(100, 1_000), 100))
@pytest.mark.slow
def test_work_that_can_be_done_is_done_and_else_stuck_says_who_blocks(first):
    outcomes = set()
    for seed in range(first, first + 100):
        request = small_site(seed)
        reply = drive(dispatch, request, rng=random.Random(seed))
        assert has_work(reply) != can_finish(request), seed
        assert all(each["by"] for each in reply["stuck"] if each["reason"] == "blocked"), seed
        outcomes.add(has_work(reply))
    assert outcomes == {True, False}


def test_an_idle_robot_moves_only_when_it_is_in_the_way():
    assert places(finish(SIDING, vehicle("tug", "dock", "press"), vehicle("idle", "press"))) == [
        "press",
        "bay",
    ]
    assert places(finish(SIDING, vehicle("tug", "dock", "bay"), vehicle("idle", "press"))) == [
        "bay",
        "press",
    ]


@pytest.mark.parametrize(("lookahead", "count"), [(0, 1), (2, 3), (100, 9)])
def test_a_release_covers_the_lookahead_and_ends_at_the_stop(lookahead, count):
    robots = [vehicle("tug", "0,0", "0,9", "0,0")]
    reply = dispatch({"layout": {"grid": ["." * 12]}, "robots": robots, "lookahead": lookahead})
    (route,) = reply["routes"]
    assert route["nodes"] == [f"0,{col}" for col in range(1, 10)]
    assert route["seconds"] == pytest.approx(range(1, 10), rel=0.1)
    assert count <= len(reply["robots"][0]["released"]) <= count + 1


def test_a_route_says_whom_it_waits_for():
    robots = [vehicle("ahead", "cross", "bay", released=["bay"]), vehicle("tug", "dock", "press")]
    reply = dispatch({"layout": SIDING, "robots": robots})
    assert reply["routes"][1]["waits_for"] == ["ahead"]
    assert reply["stuck"] == []


def test_a_halted_robot_is_gone_round_or_else_named():
    broken = vehicle("broken", "b", "e", halted=True)
    assert places(finish(RING, vehicle("tug", "a", "c"), broken)) == ["c", "b"]
    reply = finish(RING, vehicle("tug", "a", "c"), broken, closed_nodes=["e"])
    assert stuck_in(reply) == {"tug": ("blocked", "broken"), "broken": ("halted",)}


def test_a_closed_edge_is_closed_one_way():
    closed = [{"start": "dock", "end": "cross"}]
    assert places(finish(SIDING, vehicle("tug", "bay", "dock"), closed_edges=closed)) == ["dock"]
    reply = finish(SIDING, vehicle("tug", "dock", "bay"), closed_edges=closed)
    assert stuck_in(reply) == {"tug": ("unreachable",)}


def test_a_robot_drives_off_a_node_that_has_closed_under_it():
    assert places(finish(RING, vehicle("tug", "a", "d"), closed_nodes=["a"])) == ["d"]


def test_faults_of_some_robots_do_not_still_the_others():
    reply = finish(
        open_floor(4),
        vehicle("one", "0,0", "0,3"),
        vehicle("same spot", "0,0"),
        vehicle("lost", "3,0", "the moon"),
        vehicle("sound", "3,3", "2,0"),
    )
    assert stuck_in(reply) == dict.fromkeys(["one", "same spot", "lost"], ("invalid",))
    assert places(reply)[-1] == "2,0"


def test_a_release_that_is_no_edge_is_kept_clear_of():
    robots = [vehicle("flies", "0,1", released=["2,2"]), vehicle("sound", "1,0", "1,3")]
    reply = dispatch({"layout": open_floor(4), "robots": robots})
    assert stuck_in(reply) == {"flies": ("invalid",)}
    assert "3,2" in reply["routes"][1]["nodes"]


def test_a_lift_takes_one_robot_at_a_time():
    up, down = {"level": "1"}, {"level": "0"}
    site = layout(
        "ahLUgc",
        "bh",
        "gd",
        zones=[{"id": "lift", "nodes": ["L", "U"], "exclusive": True}],
        **{"a": (0, 0, down), "b": (2, 2, down), "h": (2, 0, down), "L": (4, 0, down)},
        **{"c": (0, 0, up), "d": (2, 2, up), "g": (2, 0, up), "U": (4, 0, up)},
    )
    assert places(finish(site, vehicle("up", "a", "c"), vehicle("down", "c", "a"))) == ["c", "a"]


def test_a_stop_in_a_zone_gains_its_node():
    site = RING | {"zones": [{"id": "docks", "nodes": ["b", "e"]}]}
    robots = [vehicle("tug", "a", {"zone": "docks"})]
    assert dispatch({"layout": site, "robots": robots})["robots"][0]["stops"] == [{"node": "b"}]


@pytest.mark.parametrize(
    "robot",
    [
        vehicle("tug", "a", "c", avoid=["shelves"]),
        vehicle("tug", "a", {"node": "c", "avoid": ["shelves"]}),
    ],
)
def test_a_zone_to_avoid_is_entered_only_for_a_stop(robot):
    site = RING | {"zones": [{"id": "shelves", "nodes": ["b", "c"]}]}
    assert dispatch({"layout": site, "robots": [robot]})["routes"][0]["nodes"] == list("fedc")


def test_orders_are_done_by_those_who_may_and_the_rest_say_why():
    orders = [
        {"id": "any", "stops": [{"node": "c"}, {"node": "f"}]},
        {"id": "own", "stops": [{"node": "e"}], "robots": ["far"]},
        {"id": "nobody's", "stops": [{"node": "e"}], "robots": ["gone"]},
        {"id": "nowhere", "stops": [{"node": "the moon"}]},
    ]
    reply = finish(RING, vehicle("near", "d"), vehicle("far", "a"), orders=orders)
    reasons = {each["id"]: each["reason"] for each in reply["stuck_orders"]}
    assert reasons == {"nobody's": "no_robot", "nowhere": "invalid"}
    assert {each["id"] for each in reply["orders"]} == reasons.keys()


def test_the_more_urgent_order_goes_first():
    orders = [
        {"id": "near", "stops": [{"node": "b"}]},
        {"id": "urgent", "stops": [{"node": "d"}], "priority": 1},
    ]
    reply = dispatch({"layout": RING, "robots": [vehicle("tug", "a")], "orders": orders})
    assert reply["routes"][0]["nodes"][-1] == "d"


def test_an_untidy_layout_far_from_the_origin_works():
    spots = dict(
        zip("abcdefi", [(0, 0), (4, 4), (0, 4), (4, 0), (4, 4), (8, 4), (9, 9)], strict=True)
    )
    site = layout(
        "abef", "ab", "aa", "cd", **{n: (x + 7e6, y - 5e6) for n, (x, y) in spots.items()}
    )
    robots = vehicle("one", "a", "f"), vehicle("crosses", "c", "d", "i")
    reply = finish(site, *robots)
    assert (places(reply), stuck_in(reply)) == (["f", "d"], {"crosses": ("unreachable",)})


def damaged(memo, rng):
    head, _, moves = memo.rpartition(" ")
    noise = "".join(rng.choices("ABCDEFGHKMg/é ", k=rng.randrange(80)))
    numbers = re.sub(r"\b\d+\b", lambda _: str(rng.choice([0, 1, 9_999_999])), head)
    return rng.choice([f"{head} {noise}", f"{head} {moves[2:]}", f"{numbers} {moves}", "", "d1"])


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.slow
def test_nothing_that_happens_between_calls_is_unsafe_or_stops_the_work(seed):
    rng = random.Random(seed)
    site = busy_site(7, seed, turn_speed=90)
    cells = [stop["node"] for stop in site["places"]]
    robots = [each | {"stops": rng.sample(site["places"], 3)} for each in site["robots"]]

    def meddle(request, call):
        robots = request["robots"] = [dict(each) for each in request["robots"]]
        robot = rng.choice(robots)
        request["closed_nodes"] = rng.sample(["1,4", "3,2", "3,6", "1,1"], 1) if call < 40 else []
        if call >= 40:
            request["robots"] = [each | {"halted": False} for each in robots]
        elif call % 10 == 9:
            held = {node for each in robots for node in (each["at"], *each["released"])}
            robot |= {"at": rng.choice([*sorted(set(cells) - held), robot["at"]]), "released": []}
        elif call == 15:
            request["layout"] = {"grid": [*ROOMS, "." * 9]}
        elif call == 25:
            robots.remove(robot)
        elif call % 3:
            robot["memo"] = damaged(robot.get("memo", ""), rng)
        else:
            robot |= {"halted": call % 2 == 0, "stops": rng.sample(site["places"], 2)}

    request = {"layout": site["layout"], "robots": robots}
    reply = drive(dispatch, request, between=meddle, least_calls=41)
    assert not has_work(reply)


@pytest.mark.slow
@pytest.mark.parametrize("forgets", [False, True])
def test_late_robots_all_keep_working(forgets):
    calls = iter(range(10**6))

    def call(body):
        if forgets and next(calls) % 50 == 0:
            body = body | {"robots": [each | {"memo": None} for each in body["robots"]]}
        return dispatch(body | {"time_limit_ms": 10})

    day = workday(call, busy_site(6), 1, minutes=5, lateness=1)
    assert day["stops_served"] > 40
    assert day["longest_gap_s"] < 150


@pytest.mark.slow
@pytest.mark.parametrize("as_orders", [False, True])
def test_on_a_large_site_robots_get_on_however_short_the_calls(as_orders, monkeypatch):
    monkeypatch.setattr(counted_time, "SECONDS_PER_TICK", 200e-9)  # a flood then takes 20 ms
    request = {"layout": {"grid": ["." * 170] * 170}, "time_limit_ms": 1, "robots": []}
    for row in range(0, 160, 20):
        stops = [{"node": f"{row + as_orders},9"}, {"node": f"{row},150"}]
        robot = {"id": str(row), "at": f"{row},0", "turn_speed": 90}
        request["robots"].append(robot if as_orders else robot | {"stops": stops})
        if as_orders:
            request.setdefault("orders", []).append({"id": str(row), "stops": stops})
    for _ in range(12):
        request["robots"] = dispatch(request)["robots"]
    assert all(robot["released"] for robot in request["robots"])
