"""The live page of `lockstep control`, with a broker and a virtual vehicle."""

import json
import threading

import pytest
from playwright.sync_api import expect
from virtual_site import run_for, site_for

from tests.support.controls import Control, mosquitto
from tests.support.plant import DISC
from tests.support.playground import UNDER_NODE, click_on_site, record_captions, says
from tests.support.server import free_port, wait_until
from tests.support.sites import layout

NAME = "<img src=x onerror=alert(1)>/1"
KEY = {"Authorization": "Bearer a-key"}


@pytest.fixture
def control(program, tmp_path):
    """acme/1 is running, and acme/2 has never been heard."""
    program("mosquitto")
    file = tmp_path / "layout.json"
    file.write_text(json.dumps(layout("abcda", a=(0, 0), b=(9, 0), c=(9, 6), d=(0, 6))))
    settings = {"layout": file, "port": free_port(), "vehicles": {"acme/1": DISC}}
    both = settings | {"vehicles": {"acme/1": DISC, "acme/2": DISC}}
    keys = {"LOCKSTEP_API_KEYS": "a-key"}
    with (
        mosquitto(tmp_path, settings["port"]),
        Control(tmp_path, both, environment=keys) as control,
    ):
        site, network = site_for(settings, 1)
        is_over = threading.Event()

        def drive():
            while not is_over.is_set():
                run_for(site, network, 0.2, 1)

        (thread := threading.Thread(target=drive)).start()
        yield control
        is_over.set()
        thread.join()
        network.client.loop_stop()


def test_an_operator_watches_and_steps_in(visit, control):
    page = visit(control)
    record_captions(page)
    says(page, "headline", "An API key is needed")
    page.fill("#key", "a-key")
    says(page, "headline", "No vehicle is being released")
    says(page, "troubles", "acme/2")
    page.get_by_label("Mark as away acme/2").click()
    expect(page.locator("#headline")).to_have_text("Running")
    says(page, "robots", "acme/1 has no work")

    click_on_site(page, "c", "d", up=UNDER_NODE)
    wait_until(lambda: control.get("/v1/status", headers=KEY).json()["closures"]["closed_edges"])
    control.post(
        "/v1/orders", json={"id": NAME, "stops": [{"node": "d", "dwell": 99}]}, headers=KEY
    )
    says(page, "robots", "drives towards d")
    page.get_by_label("Pause acme/1").click()
    says(page, "robots", "(paused)")
    page.get_by_label("Resume acme/1").click()
    page.get_by_label(f"Cancel {NAME}").click()
    expect(page.locator("#orders li")).to_have_count(0)
    (order,) = control.get("/v1/orders", headers=KEY).json()["orders"]
    assert order["status"] == "cancelled"
    assert page.locator("main img").count() == 0

    control.kill()
    says(page, "headline", "This page is out of date")
