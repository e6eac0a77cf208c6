"""`make vda5050`: Mosquitto, `lockstep control` and a mixed virtual fleet, all on loopback."""

import json
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from urllib.error import URLError
from urllib.request import Request, urlopen

from virtual_site import run_for, site_for

HERE = Path(__file__).resolve().parent
SPEED = 10
JOBS = [
    ("small", "Store 1", "Cell 3"),
    ("small", "Store 2", "Cell 1"),
    ("small", "Cell 4", "Store 1"),
    ("small", "Store 2", "Cell 2"),
    ("tugger", "Kitting 1", "Line 1"),
    ("forklift", "Dock 1", "Rack 2"),
]


def order_for(number, vehicle_type, source, sink):
    pick = {"zone": source, "dwell": 3, "data": {"actions": [{"actionType": "pick"}]}}
    drop = {"zone": sink, "dwell": 3, "data": {"actions": [{"actionType": "drop"}]}}
    return {
        "id": f"job-{number}",
        "types": [vehicle_type],
        "stops": [pick, drop | {"loaded": True}],
    }


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def call(url, body=None):
    data = body and json.dumps(body).encode()
    with urlopen(Request(url, data, {"Content-Type": "application/json"})) as reply:
        return json.load(reply)


@contextmanager
def running(command, **options):
    with subprocess.Popen(command, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


def start(stack, settings):
    """Returns the address of the control's API, once that answers."""
    folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
    (folder / "settings.json").write_text(json.dumps(settings))
    (folder / "broker.conf").write_text(
        f"listener {settings['port']} 127.0.0.1\nallow_anonymous true\nlog_dest none\n"
    )
    mosquitto = shutil.which("mosquitto") or "/usr/sbin/mosquitto"
    stack.enter_context(running([mosquitto, "-c", folder / "broker.conf"]))
    command = [Path(sys.executable).with_name("lockstep"), "control", "settings.json"]
    control = stack.enter_context(running(command, cwd=folder))
    url = f"http://{settings['bind']}"
    while control.poll() is None:
        with suppress(URLError):
            call(f"{url}/healthz")
            return url
        time.sleep(0.2)
    sys.exit("The control has not started.")


def main():
    settings = json.loads((HERE / "settings.json").read_text())
    settings["layout"] = str(HERE / settings["layout"])
    settings |= {"port": free_port(), "bind": f"127.0.0.1:{free_port()}"}
    with ExitStack() as stack:
        url = start(stack, settings)
        print(f"Watch it at {url}", flush=True)
        site, network = site_for(settings, SPEED)
        for number, job in enumerate(JOBS):
            call(f"{url}/v1/orders", order_for(number, *job))
        statuses = Counter(open=len(JOBS))
        chargers = set()
        while (statuses["open"] or statuses["running"]) and site.seconds < 3_600:
            run_for(site, network, 0.5, SPEED)
            statuses = Counter(each["status"] for each in call(f"{url}/v1/orders")["orders"])
            chargers |= {name for name, each in site.vehicles.items() if each.is_charging}
    print(f"{statuses['finished']} of {len(JOBS)} orders are finished.")
    print(f"These vehicles have charged: {', '.join(sorted(chargers))}.")
    print(f"No two came nearer than {site.least_gap:.2f} m.")
    return statuses["finished"] < len(JOBS) or site.least_gap < 0


if __name__ == "__main__":
    sys.exit(main())
