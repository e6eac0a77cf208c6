"""The command itself, with Mosquitto, the service, and vehicles that others have written."""

import json
import os
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest
import requests
from virtual_site import Network

import lockstep
from tests.support.chaos import Chaos, fleet_of
from tests.support.controls import Control, mosquitto
from tests.support.plant import DISC
from tests.support.server import LOCKSTEP, ROOT, Server, free_port, wait_until

DEPOT = ROOT / "examples/depot.lif.json"
NODE_MODULES = ROOT / "build/vda5050/node_modules"
VEHICLES = Path(__file__).with_name("vehicles")
SHORT_FLOW = {"types": ["small"], "pick_up": ["Cell 1"], "drop_off": ["Cell 3"], "per_hour": 1}
ONE = {"layout": DEPOT, "vehicles": {"acme/1": DISC}}


@pytest.fixture(autouse=True)
def _broker(program):
    program("mosquitto")


def test_vehicles_of_two_other_libraries_finish_their_orders_through_the_service(program, tmp_path):
    if not NODE_MODULES.exists():
        pytest.skip("vda-5050-lib is not installed: run `make build/vda5050`")
    npm = [program("node"), VEHICLES / "npm_vehicle.js"]
    pypi = [sys.executable, VEHICLES / "pypi_vehicle.py"]
    fleet = {"npm/1": (npm, "C0"), "npm/2": (npm, "J5"), "pypi/1": (pypi, "A2")}
    layout = lockstep.read_layout(DEPOT)
    port = free_port()
    with ExitStack() as stack:
        stack.enter_context(mosquitto(tmp_path, port))
        service = stack.enter_context(Server(api_keys="service-key"))
        settings = {"layout": DEPOT, "port": port, "lockstep": service.url, "lookahead": 15}
        settings["vehicles"] = dict.fromkeys(fleet, DISC)
        secret = {"LOCKSTEP_SERVICE_KEY": "service-key"}
        control = stack.enter_context(Control(tmp_path, settings, environment=secret))
        listener = Network("127.0.0.1", port)
        stack.callback(listener.client.loop_stop)
        wait_until(listener.client.is_connected)
        listener.client.subscribe("uagv/v2/+/+/state")
        for name, (command, start) in fleet.items():
            options = dict(zip(("manufacturer", "serialNumber"), name.split("/"), strict=True))
            position = layout.node(start).point._asdict() | {"theta": 0, "mapId": "map"}
            options |= {"port": port, "position": position | {"lastNodeId": start}, "timeLapse": 20}
            environment = os.environ | {"NODE_PATH": str(NODE_MODULES)}
            vehicle = subprocess.Popen([*command, json.dumps(options)], env=environment)
            stack.enter_context(vehicle)
            stack.callback(vehicle.kill)
            action = {"actionType": "noop", "actionParameters": [{"key": "duration", "value": 1}]}
            stops = [{"zone": zone, "data": {"actions": [action]}} for zone in ("Rack 1", "Lathe")]
            control.post("/v1/orders", json={"id": name, "robots": [name], "stops": stops})
        wait_until(lambda: list(control.statuses().values()) == ["finished"] * 3, seconds=90)
        messages = list(listener.received())
        for name in fleet:
            requests.patch(f"{control.url}/v1/vehicles/{name}", json={"paused": True}, timeout=9)

        def all_have_paused():
            messages.extend(listener.received())
            paused = (each for _, each in messages if each.get("paused"))
            return len({(each["manufacturer"], each["serialNumber"]) for each in paused}) == 3

        wait_until(all_have_paused)
    states = [message for topic, message in messages if topic.endswith("state")]
    assert len(states) > 30
    assert [error for state in states for error in state["errors"]] == []


def test_a_second_control_on_one_store_does_not_start(tmp_path):
    with Control(tmp_path, ONE | {"port": free_port()}) as first:
        command = [LOCKSTEP, "control", tmp_path / "settings.json"]
        second = subprocess.run(
            [*command, "--bind", f"127.0.0.1:{free_port()}"], capture_output=True, text=True
        )
        assert (second.returncode, first.get("/healthz").ok) == (2, True)
        assert "another `lockstep control` is running" in second.stderr
        assert first.get("/v1/status").json()["troubles"] == ["the broker cannot be reached"]
        keyless = subprocess.run([*command, "--bind", "0.0.0.0:1"], capture_output=True, text=True)
        assert "set LOCKSTEP_API_KEYS" in keyless.stderr


def test_it_logs_in_over_tls_and_logs_no_secret(program, tmp_path):
    key, certificate, logins = (tmp_path / name for name in ("key", "certificate", "logins"))
    subject = ["-subj", "/CN=broker", "-addext", "subjectAltName=IP:127.0.0.1"]
    files = ["-keyout", key, "-out", certificate]
    for command in (
        [program("openssl"), "req", "-x509", "-newkey", "rsa:2048", "-nodes", *subject, *files],
        [program("mosquitto_passwd"), "-b", "-c", logins, "control", "open-sesame"],
    ):
        subprocess.run(command, check=True, capture_output=True)
    port = free_port()
    lines = f"certfile {certificate}", f"keyfile {key}", f"password_file {logins}"
    settings = ONE | {"port": port, "ca_file": certificate, "prefix": "plant/hall/v2"}
    with mosquitto(tmp_path, port, *lines, "log_type all") as broker:
        for password, trouble in ("wrong-sesame", "Not authorized"), ("open-sesame", "has not rep"):
            secrets = {"BROKER_USERNAME": "control", "BROKER_PASSWORD": password, "API_KEYS": "k"}
            environment = {f"LOCKSTEP_{name}": value for name, value in secrets.items()}
            with Control(tmp_path, settings, environment=environment) as control:
                wait_until(lambda: trouble in control.log)  # noqa: B023
                assert control.get("/v1/status").status_code == 401
                assert control.get("/v1/status", headers={"Authorization": "Bearer k"}).ok
                assert "sesame" not in control.log
        assert "plant/hall/v2/acme/1/state" in broker.log


@pytest.mark.filterwarnings("ignore")
def test_no_order_is_lost_and_no_vehicle_is_hit_while_all_goes_wrong(tmp_path):
    scenario = json.loads((ROOT / "examples/factory.scenario.json").read_text())
    vehicles = fleet_of(scenario, [3, 1, 1])
    shift = Chaos(tmp_path, ROOT / "examples/factory.lif.json", vehicles, [SHORT_FLOW], speed=8)
    outcome = shift.run(12, {"control": 1, "broker": 1}, interferences=2)
    assert outcome.least_gap >= 0
    assert outcome.miscounted == []
    assert outcome.statuses.keys() <= {"finished", "failed"}, outcome
    assert outcome.statuses["finished"] >= 2
