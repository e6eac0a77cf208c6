"""Orders, pauses and closures, and what is left of them after a restart."""

import json
import shutil

import pytest

from lockstep.errors import InputError
from tests.support.plant import job, ladder
from tests.support.server import ROOT

RELEASED = ROOT / "tests/cases/released/0.3.0"


@pytest.fixture
def plant(plant_of):
    return plant_of(ladder(), {"r": "a0"})


def test_an_order_that_is_sent_again_is_done_once(plant):
    order = job("a/b c", "a1", due=50)
    plant.add(order)
    plant.restart()
    assert plant.api.post("/v1/orders", json=order).status_code == 200
    plant.finish("a/b c")
    assert plant.api.post("/v1/orders", json=order).json["status"] == "finished"
    assert plant.api.post("/v1/orders", json=job("a/b c", "a2")).json["code"] == "conflict"
    plant.run(10)
    assert plant["r"].work == [("pick", "a1")]


def test_orders_can_be_reprioritised_cancelled_and_listed(plant):
    plant.add(job("near", "a1"), job("far", "b3"), job("unwanted", "a2"))
    assert plant.api.patch("/v1/orders/far", json={"priority": 5}).json["priority"] == 5
    assert plant.api.delete("/v1/orders/unwanted").json["status"] == "cancelled"
    plant.finish("near", "far")
    assert plant["r"].work == [("pick", "b3"), ("pick", "a1")]
    listed = plant.api.get("/v1/orders?status=finished&limit=1").json["orders"]
    assert [each["id"] for each in listed] == ["far"]
    assert plant.api.delete("/v1/orders/far").status_code == 409
    assert plant.api.get("/v1/orders/none").status_code == 404
    assert 'lockstep_control_orders{status="finished"} 2.0' in plant.api.get("/metrics").text


@pytest.mark.parametrize(
    ("stop", "pointer"),
    [
        ({"node": "nowhere"}, "/stops/0"),
        ({"node": "a1", "avoid": ["none"]}, "/stops/0/avoid/0"),
        ({"node": "a1", "dwell": "long"}, "/stops/0/dwell"),
        ({"node": "a1", "data": {"actions": "pick"}}, "/stops/0/data/actions"),
        ({"node": "a1", "data": {"actions": [{}]}}, "/stops/0/data/actions/0"),
    ],
)
def test_a_bad_order_is_refused_with_its_place(plant, stop, pointer):
    reply = plant.api.post("/v1/orders", json={"id": "bad", "stops": [stop]})
    assert (reply.status_code, reply.json["errors"][0]["pointer"]) == (422, pointer)


def test_with_no_keys_it_answers_only_to_its_own_name(plant):
    assert plant.api.get("/v1/status", headers={"Host": "example.com"}).status_code == 400


def test_a_pause_and_a_closure_outlast_a_restart(plant):
    plant.add(job("one", "a3"))
    plant.until(lambda: plant["r"].place.real > 1)
    plant.change("r", paused=True)
    closures = {"closed_nodes": [], "closed_edges": [{"start": "a2", "end": "a3"}]}
    assert plant.api.put("/v1/closures", json=closures).json == closures
    plant.restart()
    plant.run(10)
    assert plant["r"].place.real < 2
    plant.change("r", paused=False)
    plant.until(lambda: plant["r"].last_node == "b3")
    plant.finish("one")
    assert plant.api.put("/v1/closures", json={"closed_nodes": ["none"]}).status_code == 422


def test_an_order_whose_station_has_left_the_site_fails_with_the_cause(plant):
    plant.add(job("one", "a1", "a5"))
    plant.until(lambda: plant["r"].work)
    (plant.folder / "layout.json").write_text(json.dumps(ladder(4)))
    plant.restart()
    assert "node a5, which the site lacks" in plant.order("one")["detail"]
    plant.add(job("two", "b1"))
    plant.finish("two")


def test_the_orders_file_is_read_whenever_it_changes(plant_of, tmp_path):
    file = tmp_path / "orders.json"
    file.write_text('[{"id": "half')
    plant = plant_of(ladder(), {"r": "a0"}, orders=str(file))
    plant.run(1)
    assert "the orders file cannot be read" in plant.status["troubles"][0]
    file.write_text(json.dumps([job("lost", "nowhere"), {"id": 1}, job("one", "a1")]), "utf-8-sig")
    plant.run(1)
    plant.finish("one")
    assert len(plant.status["troubles"]) == 2


def test_the_memory_of_the_released_example_is_taken_over_whole(plant_of, tmp_path):
    memory = json.loads((RELEASED / "memory.json").read_text())
    files = {
        name: shutil.copy(RELEASED / f"{name}.json", tmp_path) for name in ("memory", "orders")
    }
    vehicles = {name: {"radius": 0.3} for name in memory["vehicles"]}
    plant = plant_of(RELEASED / "layout.json", {}, vehicles=vehicles, **files)
    plant.run(3)
    for view in plant.status["vehicles"]:
        robot = memory["vehicles"][view["id"]]["robot"]
        assert (view["at"], view["released"]) == (robot["at"], robot["released"])
    statuses = {name: plant.order(name)["status"] for name in memory["known"]}
    expected = dict.fromkeys(memory["finished"], "finished") | {"6": "running", "7": "running"}
    assert statuses == {order["id"]: "open" for order in memory["open"]} | expected

    saved = memory["vehicles"]["demo/1"]
    state = {
        "version": "2.0.0",
        "orderId": saved["update"]["orderId"],
        "orderUpdateId": 3,
        "lastNodeId": "I1",
        "lastNodeSequenceId": 14,
        "nodeStates": [],
        "actionStates": [{"actionId": saved["action"], "actionStatus": "FINISHED"}],
        "operatingMode": "AUTOMATIC",
        "safetyState": {"eStop": "NONE"},
        "errors": [],
    }
    plant.say("uagv/v2/demo/1/state", state)
    plant.master.run_round()
    assert (plant.order("6")["status"], plant.view("demo/1")["at"]) == ("finished", "I1")


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"vehicles": {"r": {}}}, "not MANUFACTURER/SERIAL"),
        ({"vehicles": {"a/r": {"radius": -1}}}, "vehicles.a/r.radius must be"),
        ({"vehicles": {"a/r": {"version": "1.1"}}}, "must be one of: 2.0"),
        ({"password": "secret"}, "'password' is an unknown field"),
        ({"lockstep": "http://me:secret@host"}, "lockstep must be like"),
        ({"ca_file": "none.pem"}, "ca_file"),
    ],
)
def test_bad_settings_are_refused_by_name(plant_of, settings, words):
    with pytest.raises(InputError, match=words) as caught:
        plant_of(ladder(), {"r": "a0"}, **settings)
    assert "secret" not in str(caught.value)
