"""The master control against Mosquitto and the virtual vehicles of vda-5050-lib."""

import os
import signal
import time

import pytest

from examples.vda5050.demo import NODE_MODULES, RADIUS, Demo
from tests.support.server import ROOT

SITE = os.environ.get("VDA5050_SITE", ROOT / "examples/depot.lif.json")


def restart(demo, name):
    demo.processes[name].kill()
    demo.processes[name].wait()
    time.sleep(1)
    demo.start(name)


def test_all_orders_are_finished_through_restarts_and_a_lost_vehicle(program, tmp_path, capfd):
    program("mosquitto")
    program("node")
    if not NODE_MODULES.exists():
        pytest.skip("vda-5050-lib is not installed: run `make build/vda5050`")
    with Demo(SITE, tmp_path, orders=20, time_lapse=25) as demo:
        demo.wait_for(2)
        restart(demo, "master")
        demo.wait_for(5)
        restart(demo, "broker")
        demo.wait_for(8)
        demo.processes["vehicle 0"].send_signal(signal.SIGSTOP)
        capfd.readouterr()
        deadline = time.monotonic() + 60
        while "robot demo/0 is halted" not in capfd.readouterr().err:
            assert time.monotonic() < deadline
            time.sleep(0.2)
        demo.processes["vehicle 0"].send_signal(signal.SIGCONT)
        demo.wait_for(20, seconds=300)
    assert sorted(map(int, demo.finished)) == list(range(20))
    assert len(demo.observer.finished_actions) >= 35  # some may end while the broker is away
    assert demo.observer.errors == set()
    assert 2 * RADIUS <= demo.observer.least_distance < 10
