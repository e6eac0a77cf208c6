"""`lockstep control` and Mosquitto as real processes."""

import json
import shutil

from tests.support.server import LOCKSTEP, Process, free_port


def mosquitto(folder, port, *lines):
    file = folder / "mosquitto.conf"
    lines = lines or ["allow_anonymous true"]
    file.write_text("\n".join(["user root", f"listener {port} 127.0.0.1", *lines, ""]))
    return Process([shutil.which("mosquitto") or "/usr/sbin/mosquitto", "-c", file], port)


class Control(Process):
    def __init__(self, folder, settings, port=None, environment=None):
        port = port or free_port()
        file = folder / "settings.json"
        given = {"store": str(folder / "store"), "bind": f"127.0.0.1:{port}"} | settings
        file.write_text(json.dumps(given, default=str))
        super().__init__([LOCKSTEP, "control", file], port, environment)

    def is_ready(self):
        return super().is_ready() and self.get("/healthz").ok

    def statuses(self):
        orders = self.get("/v1/orders?limit=10000").json()["orders"]
        return {order["id"]: order["status"] for order in orders}
