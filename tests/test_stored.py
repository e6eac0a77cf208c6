"""What users stored with 0.3.0 still opens. The files were written by that release."""

import json

import pytest

import lockstep
from tests.reference.errands import finish
from tests.support.calls import advance, dispatch
from tests.support.server import ROOT

FOLDER = ROOT / "tests/cases/released/0.3.0"


def stored(name):
    return json.loads((FOLDER / name).read_text())


def test_a_converted_layout_opens_whole():
    layout = lockstep.read_layout(FOLDER / "layout.json")
    written = stored("layout.json")["layout"]
    assert [(node.id, node.x, node.y) for node in layout.nodes] == [
        tuple(node.values()) for node in written["nodes"]
    ]
    assert (len(layout.edges), len(layout.zones)) == (len(written["edges"]), len(written["zones"]))


def test_a_dispatch_goes_on_from_its_memos():
    request = stored("dispatch.json")
    assert [route["nodes"][-1] for route in dispatch(request)["routes"]] == ["I2", "F1", "D3", "I0"]
    assert finish(dispatch, request)["left"] == []


def test_a_dispatch_memo_keeps_its_robot_on_an_order_that_is_nearly_as_near():
    request = json.loads((ROOT / "tests/cases/dispatch/order_closed_after_pick.json").read_text())
    orders = [{"id": "far", "stops": [{"node": "n8"}]}, {"id": "near", "stops": [{"node": "n3"}]}]
    request |= {"closed_nodes": [], "orders": orders, "lookahead": 0}
    assert dispatch(request)["routes"][0]["order"] == "far"
    request["robots"][0]["memo"] = ""
    assert dispatch(request)["routes"][0]["order"] == "near"


@pytest.mark.parametrize("forgets", [False, True])
def test_a_fleet_goes_on_from_its_memos(forgets):
    request = stored("advance.json") | {"steps": 40}
    for robot in request["problem"]["robots"] * forgets:
        del robot["memo"]
    assert advance(request)["orders"] == []
