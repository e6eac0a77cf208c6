"""What the control does when vehicles, or the people round them, do not keep to the plan."""

import pytest

from tests.support.plant import DISC, job, ladder

BOX = [{"x": x, "y": y} for x in (-0.6, 0.6) for y in (-0.3, 0.3)]


@pytest.mark.parametrize("version", ["2.0", "2.1", "3.0"])
def test_an_order_is_picked_and_dropped_once(plant_of, version):
    plant = plant_of(ladder(), {"r": "a0"}, {"r": DISC | {"version": version}})
    plant.add(job("one", "a2", "b4"), job("two", "b4", "b4"))
    plant.finish("one", "two")
    assert sorted(plant["r"].work) == [
        ("drop", "b4"),
        ("drop", "b4"),
        ("pick", "a2"),
        ("pick", "b4"),
    ]
    assert {each["version"] for each in plant.orders_to("r")} == {f"{version}.0"}


def test_a_stop_with_no_actions_is_served_by_standing_for_its_dwell(plant_of):
    plant = plant_of(ladder(), {"r": "a0"})
    plant.add({"id": "visit", "stops": [{"node": "a1", "dwell": 20}]})
    plant.finish("visit")
    assert 24 <= plant.site.seconds <= 28
    assert plant["r"].work == []


def test_a_vehicle_is_stopped_before_one_that_a_person_has_put_in_its_way(plant_of):
    plant = plant_of(ladder(), {"r": "a0", "moved": "b2"}, lookahead=30)
    plant.add(job("across", "a5", robots=["acme/r"]))
    plant.until(lambda: plant["r"].place.real > 2)
    plant["moved"].push_to(13, 0)
    plant.run(2)
    assert plant.view("r")["detail"] == "it is stopped for acme/moved"
    assert plant.view("moved")["state"] == "manual"
    plant["moved"].mode = "AUTOMATIC"
    plant.until(lambda: "cancelOrder" in plant.instants_to("r"))
    plant["moved"].push_to(8, 3)
    plant["moved"].mode = "AUTOMATIC"
    plant.finish("across")
    assert plant.instants_to("r")[:3] == ["startPause", "cancelOrder", "stopPause"]
    assert plant.view("moved")["state"] == "ready"


def test_it_goes_round_a_vehicle_that_stays_in_its_way(plant_of):
    plant = plant_of(ladder(), {"r": "a0", "moved": "b2"}, lookahead=30)
    plant.add(job("across", "a5", robots=["acme/r"]))
    plant.until(lambda: plant["r"].place.real > 2)
    plant["moved"].push_to(13, 0)
    plant.finish("across")


def test_a_vehicle_that_is_put_on_a_node_of_anothers_way_is_not_driven_into(plant_of):
    plant = plant_of(ladder(), {"r": "a0", "moved": "b2"}, lookahead=30)
    plant.add(job("across", "a5", robots=["acme/r"]))
    plant.until(lambda: plant["r"].place.real > 2)
    plant["moved"].place, plant["moved"].last_node = 12, "a3"
    plant.finish("across")


def test_one_first_heard_between_nodes_is_an_obstacle_until_it_is_on_a_node(plant_of):
    plant = plant_of(ladder(), {"r": "a0", "between": "a1"})
    plant["between"].place = 6
    plant.add(job("round", "a2", robots=["acme/r"]), job("own", "a0", robots=["acme/between"]))
    plant.finish("round")
    assert (plant.view("between")["state"], plant.orders_to("between")) == ("astray", [])
    plant["between"].place = 4
    plant.finish("own")


@pytest.mark.parametrize("how", ["manual", "cancelled", "restarted"])
def test_an_order_that_is_cleared_between_nodes_goes_on_from_there(plant_of, how):
    plant = plant_of(ladder(), {"r": "a0"}, {"r": {"footprint": BOX}})
    vehicle = plant["r"]
    plant.add(job("one", "a0", "a4"))
    plant.until(lambda: vehicle.place.real > 6)
    place = vehicle.place
    vehicle.restart() if how == "restarted" else vehicle.clear_order()
    if how == "manual":
        vehicle.mode = "MANUAL"
        plant.run(1)
        count = len(plant.orders_to("r"))
        plant.run(10)
        assert len(plant.orders_to("r")) == count
        assert plant.view("r")["released"]
        vehicle.mode = "AUTOMATIC"
    plant.finish("one")
    assert vehicle.work == [("pick", "a0"), ("drop", "a4")]
    first = [each for each in plant.orders_to("r") if not each["orderUpdateId"]][-1]["nodes"][0]
    assert (first["nodeId"], first["nodePosition"]["x"]) == ("lockstep-start", place.real)


def test_a_vehicle_that_is_driven_elsewhere_carries_its_load_on_from_there(plant_of):
    plant = plant_of(ladder(), {"r": "a0"})
    plant.add(job("one", "a0", "a4"))
    plant.until(lambda: plant["r"].place.real > 6)
    plant["r"].push_to(8, 3)
    plant.run(3)
    assert "at" not in plant.view("r")
    plant["r"].mode = "AUTOMATIC"
    plant.finish("one")
    assert plant["r"].work == [("pick", "a0"), ("drop", "a4")]


def test_a_vehicle_that_restarts_in_the_middle_of_a_pick_does_not_pick_again(plant_of):
    plant = plant_of(ladder(), {"r": "a0"})
    plant.add(job("one", "a1", "a4"))
    plant.until(lambda: plant["r"].last_node == "a1")
    plant.run(1)
    plant["r"].restart()
    plant.run(10)
    assert plant.order("one")["status"] == "failed"
    assert "cannot say how much" in plant.order("one")["detail"]


def test_a_refused_order_is_not_sent_again_at_once(plant_of):
    plant = plant_of(ladder(), {"r": "a0"})
    plant["r"].refuses = "everything"
    plant.add(job("one", "a4"))
    plant.run(25)
    assert len(plant.orders_to("r")) == 1
    assert "it cannot do everything" in plant.view("r")["detail"]
    plant["r"].refuses = None
    plant.finish("one")


@pytest.mark.parametrize(
    ("fault", "cause"), [("refuses", "cannot do drop"), ("fails", "no pallet")]
)
def test_an_action_that_cannot_be_done_fails_its_order_with_the_cause(plant_of, fault, cause):
    plant = plant_of(ladder(), {"r": "a0"})
    setattr(plant["r"], fault, "drop")
    plant.add(job("bad", "a0", "a2", priority=1), job("good", "a5"))
    plant.finish("good")
    assert plant.order("bad")["status"] == "failed"
    assert cause in plant.order("bad")["detail"]


def test_a_vehicle_that_is_left_with_a_load_waits_for_an_operator(plant_of):
    plant = plant_of(ladder(), {"r": "a0"})
    order = job("one", "a0", "a4")
    order["stops"][1]["loaded"] = True
    plant.add(order)
    plant.until(lambda: plant["r"].place.real > 2)
    assert plant.api.delete("/v1/orders/one").json["status"] == "cancelled"
    plant.add(job("two", "a1"))
    plant.run(20)
    assert "may still carry the load of order one" in plant.view("r")["detail"]
    plant.change("r", paused=False)
    plant.finish("two")
    assert plant["r"].work == [("pick", "a0"), ("pick", "a1")]


@pytest.mark.parametrize(
    ("field", "value", "state"),
    [
        ("is_paused", True, "paused"),
        ("mode", "SERVICE", "manual"),
        ("is_localised", False, "unlocalised"),
    ],
)
def test_a_vehicle_that_is_not_ready_gets_no_order(plant_of, field, value, state):
    plant = plant_of(ladder(), {"r": "a0"})
    plant.run(1)
    before = getattr(plant["r"], field)
    setattr(plant["r"], field, value)
    plant.run(1)
    plant.add(job("one", "a2"))
    plant.run(5)
    assert (plant.view("r")["state"], plant.orders_to("r"), plant.instants_to("r")) == (
        state,
        [],
        [],
    )
    setattr(plant["r"], field, before)
    plant.finish("one")


def test_a_silent_vehicle_is_noticed_and_keeps_what_it_holds(plant_of):
    plant = plant_of(ladder(), {"r": "a0", "other": "a5"}, silence=5)
    plant.add(job("one", "a3", robots=["acme/r"]))
    plant.until(lambda: plant["r"].place.real > 5)
    plant.site.switched_off.add("acme/r")
    plant.run(6)
    assert plant.view("r")["state"] == "silent"
    plant.add(job("round", "a0", robots=["acme/other"]))
    plant.finish("round")
    plant.site.switched_off.clear()
    plant.finish("one")


def test_one_that_has_never_reported_holds_all_up_until_it_is_marked_as_away(plant_of, capfd):
    plant = plant_of(ladder(), {"r": "a0", "absent": "b2"})
    plant.site.switched_off.add("acme/absent")
    plant.add(job("one", "a2"))
    plant.run(5)
    assert (plant.orders_to("r"), plant.api.get("/readyz").status_code) == ([], 503)
    assert "acme/absent: it has not reported" in plant.status["troubles"][0]
    assert capfd.readouterr().err.count("acme/absent: it has not reported") == 1
    assert plant.change("r", away=True).status_code == 409
    assert plant.change("absent", away=True).json["state"] == "away"
    plant.finish("one")
    plant.site.switched_off.clear()
    plant.until(lambda: plant.view("absent")["state"] == "ready")


def test_messages_that_cannot_be_read_are_named_and_change_nothing(plant_of):
    plant = plant_of(ladder(), {"r": "a0"})
    plant.run(1)
    whole = plant["r"].state()
    spoilt = [whole | {key: bad} for key in whole for bad in (None, [[]], {"x": "?"}, 1e300)]
    for message in [b"", b"[]", b"\xff", {}, *spoilt]:
        for kind in ("state", "connection", "factsheet"):
            plant.say(f"uagv/v2/acme/r/{kind}", message)
        plant.master.run_round()
    plant.say("uagv/v2/acme/r/state", {})
    plant.master.run_round()
    assert "a state message from acme/r is ignored: the message has no" in str(plant.status)
    plant.add(job("one", "a2"))
    plant.finish("one")


def test_an_old_state_that_comes_again_is_not_believed(plant_of):
    plant = plant_of(ladder(), {"r": "a0"})
    old = plant["r"].state()
    plant.add(job("one", "a4"))
    plant.until(lambda: plant["r"].place.real > 6)
    plant.say("uagv/v2/acme/r/state", old)
    plant.master.run_round()
    assert plant.view("r")["at"] == "a1"


def test_a_vehicle_with_no_size_in_the_settings_has_that_of_its_factsheet(plant_of):
    plant = plant_of(ladder(), {"r": "a0"}, {"r": {}})
    plant.run(1)
    assert "factsheet" in plant.view("r")["detail"]
    physical = {"speedMax": 1.5, "length": 1.2, "width": 0.6}
    plant.say("uagv/v2/acme/r/factsheet", {"physicalParameters": physical})
    plant.run(1)
    plant.restart()
    plant.run(1)
    assert plant.view("r")["state"] == "ready"
    assert sorted(plant.view("r")["footprint"], key=str) == sorted(BOX, key=str)


def test_a_door_is_entered_only_once_it_is_granted(plant_of):
    plant = plant_of(ladder(id="door 1/a", nodes=["a2"], permit_seconds=5), {"r": "a0"})
    plant.site.shut_doors.add("door 1/a")
    plant.add(job("one", "a3"))
    plant.say("lockstep/zones/door%201%2Fa/grant", {"grants": ["acme/r"]})
    plant.run(15)
    assert (plant["r"].last_node, plant.view("r")["asks"]) == ("a1", ["door 1/a"])
    plant.site.shut_doors.clear()
    plant.finish("one")
    plant.run(1)
    assert [each for topic, each in plant.sent if topic.endswith("/ask")][-1]["asks"] == []


def test_a_vehicle_charges_and_stops_charging_before_it_drives_off(plant_of):
    traits = DISC | {"battery": {"level": 0.17, "runtime": 1_500, "charge_time": 100}}
    plant = plant_of(ladder(id="dock", nodes=["b0"], charging=True), {"r": "a0"}, {"r": traits})
    plant.add(job("one", "a5", "b3"))
    plant.finish("one")
    assert plant.instants_to("r")[:2] == ["startCharging", "stopCharging"]
    assert plant["r"].level > 0.17
