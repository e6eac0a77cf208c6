import random

import pytest

import lockstep
from tests.reference import fleets, shift
from tests.reference.league import check_orders
from tests.support.contract import CURRENT, faults
from tests.support.maps import cell, fleet, robot, rooms
from tests.support.service import client_with, refusal

OPEN = ["." * 12] * 8


def order(name, *cells, **more):
    return {"id": name, "stops": [{"cell": cell(*each)} for each in cells]} | more


def post(problem, orders, steps=30, **more):
    body = {"problem": problem | {"time_limit_ms": 100}, "steps": steps, "orders": orders} | more
    return body, client_with().post("/v1/advance", json=body)


def advance(problem, orders, steps=30, **more):
    body, reply = post(problem, orders, steps, **more)
    assert reply.status_code == 200, reply.text
    assert not faults(CURRENT, "Advance", reply.json)
    check_orders(body, reply.json)
    return reply.json


def begun(reply):
    return [path.get("orders", []) for path in reply["paths"]]


def test_each_robot_takes_the_nearest_order_and_then_the_next():
    robots = robot((0, 0), id="a"), robot((7, 11), id="b")
    orders = [
        order("far", (7, 5), (7, 6)),
        order("b's", (7, 9), (7, 8)),
        order("a's", (0, 2), (0, 3)),
    ]
    reply = advance(fleet(OPEN, *robots), orders)
    assert (begun(reply), reply["orders"]) == ([["a's"], ["b's", "far"]], [])


def test_a_higher_priority_goes_first_however_far():
    orders = [order("near", (0, 1)), order("urgent", (7, 11), (7, 0), priority=1)]
    reply = advance(fleet(OPEN, robot((0, 0), id="a")), orders, 20)
    assert (begun(reply), [each["id"] for each in reply["orders"]]) == ([["urgent"]], ["near"])
    assert reply["robots"][0]["stops"][0]["order"] == "urgent"


def test_an_order_that_is_blocked_starves_no_other():
    problem = fleet(["....."], robot((0, 0), id="r"), robot((0, 1), id="s"))
    orders = [order("x", (0, 4), robots=["r"]), order("y", (0, 2), robots=["r"], priority=-1)]
    for _ in range(12):
        reply = advance(problem, orders, 5)
        problem, orders = problem | {"robots": reply["robots"]}, reply["orders"]
    assert [each["id"] for each in orders] == ["x"]
    assert [(each["id"], each["reason"]) for each in reply["stuck"]] == [("r", "blocked")]


def test_an_order_goes_only_to_a_robot_that_may_and_can_do_it():
    grid = ["....#..", "....#.."]
    robots = robot((0, 0), id="a"), robot((1, 3), id="b"), robot((0, 6), id="c", drive="fixed")
    orders = [
        order("b's", (0, 1), robots=["b"]),
        order("across", (0, 2), (0, 5)),
        order("c's", (1, 6), robots=["c", "gone"]),
    ]
    reply = advance(fleet(grid, *robots), orders)
    assert begun(reply) == [[], ["b's"], []]
    reasons = [(each["id"], each["reason"]) for each in reply["stuck_orders"]]
    assert reasons == [("across", "unreachable"), ("c's", "no_robot")]


def test_one_way_floor_decides_the_order_of_the_stops():
    orders = [order("back", (0, 4), (0, 1)), order("on", (0, 1), (0, 4))]
    assert begun(advance(fleet(["..>.."], robot((0, 0), id="a")), orders)) == [["on"]]


def test_a_breakdown_before_the_first_stop_frees_the_order():
    robots, orders = [robot((0, 0), id="a"), robot((7, 0), id="b")], [order("x", (0, 11))]
    first, second = advance(fleet(OPEN, *robots), orders, 3)["robots"]
    assert first["start"] == cell(0, 3)
    assert begun(advance(fleet(OPEN, first | {"drive": "fixed"}, second), orders)) == [[], ["x"]]


def test_a_robot_goes_to_its_goal_only_once_no_order_is_left():
    reply = advance(fleet(OPEN, robot((0, 5), (0, 0), id="a")), [order("x", (0, 9))])
    assert (begun(reply), reply["robots"][0]["start"]) == ([["x"]], cell(0, 0))


@pytest.mark.parametrize("following", [True, False])
def test_all_orders_are_finished_once(following):
    rng, grid = random.Random(1), rooms(16)
    floor = fleets.floor_of(grid)
    robots = [
        robot(start, id=str(n), drive="forward") for n, start in enumerate(rng.sample(floor, 20))
    ]
    orders = [order(str(n), *rng.sample(floor, 2), priority=n % 3) for n in range(40)]
    taken = []
    for _ in range(25):
        reply = advance(fleet(grid, *robots, following=following), orders, rng.choice([1, 7, 23]))
        robots, orders = reply["robots"], reply["orders"]
        taken += [name for names in begun(reply) for name in names]
    assert sorted(map(int, taken)) == list(range(40))


@pytest.mark.parametrize(
    ("orders", "pointer"),
    [
        ([order("a", (0, 0)), order("a", (0, 1))], "/orders/1/id"),
        ([order("a")], "/orders/0/stops"),
        ([order("a", (0, 0), (99, 0))], "/orders/0/stops/1/cell"),
    ],
)
def test_a_wrong_order_is_refused_at_its_place(orders, pointer):
    _, reply = post(fleet(OPEN, robot((0, 0))), orders)
    assert refusal(reply)["errors"][0]["pointer"] == pointer


def test_the_library_takes_orders():
    problem = lockstep.fleet_problem(OPEN, [lockstep.Robot("a", (0, 0))])
    moved = lockstep.advance(problem, 3, orders=[lockstep.Order("x", [(0, 2), (5, 5)])])
    (stop,) = moved.robots[0].stops
    assert (moved.paths[0].orders, stop, stop.order) == (("x",), ((5, 5), 0), "x")


@pytest.mark.slow
@pytest.mark.parametrize("following", [True, False])
def test_a_packed_floor_keeps_working(following):
    def call(body):
        problem = body["problem"] | {"time_limit_ms": 30, "following": following}
        reply = client_with().post("/v1/advance", json=body | {"problem": problem})
        return reply.json

    robots = 120 if following else 90
    assert shift.shift(call, ["." * 12] * 12, robots, 1, 100)["stops_served"] > (
        60 if following else 20
    )


@pytest.mark.slow
def test_a_packed_crowd_does_not_all_press_towards_its_stops():
    rng = random.Random(1)
    cells = [cell(row, col) for row in range(16) for col in range(16)]
    west = [each for each in cells if each["col"] < 8]
    robots = [
        {"start": start, "drive": "forward", "stops": [{"cell": at} for at in rng.sample(west, 30)]}
        for start in rng.sample(cells, 180)
    ]
    problem = {"mode": "fleet", "grid": ["." * 16] * 16, "robots": robots, "time_limit_ms": 1_000}
    after = (
        client_with().post("/v1/advance", json={"problem": problem, "steps": 100}).json["robots"]
    )
    assert sum(each["start"]["col"] >= 12 for each in after) > 20
    assert sum(30 - len(each["stops"]) for each in after) > 200
