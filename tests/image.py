"""`make check-image`: runs the built image as it is configured, uses it, and stops it."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import requests

from tests.support.maps import EXAMPLE
from tests.support.server import Process, wait_until
from tests.support.sites import SIDING, vehicle

PORT = 8000  # the image's own, which its health check calls
USER = 10001


def output_of(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.strip()


class DockerContainer:
    def __init__(self, image):
        self.config = json.loads(output_of("docker", "inspect", image))[0]["Config"]
        self._name = output_of("docker", "create", "--publish", f"127.0.0.1:{PORT}:{PORT}", image)
        self.start = ["docker", "start", "--attach", self._name]
        self.inside = ["docker", "exec", self._name]

    def master(self, _):
        return int(output_of("docker", "inspect", "--format", "{{.State.Pid}}", self._name))

    def stop(self, _):
        output_of("docker", "stop", "--timeout", "25", self._name)

    def remove(self):
        output_of("docker", "rm", "--force", self._name)


class BuildahContainer:
    """It shares this machine's network, so the service listens on loopback alone."""

    def __init__(self, image):
        self.config = json.loads(output_of("buildah", "inspect", image))["Docker"]["config"]
        self._name = output_of("buildah", "from", "--pull-never", image)
        self.inside = ["buildah", "run", self._name, "--"]
        arguments = [word.replace("0.0.0.0", "127.0.0.1") for word in self.config["Cmd"]]
        self.start = [*self.inside, *self.config["Entrypoint"], *arguments]

    def master(self, pid):
        """The first process below buildah's own."""
        while Path(f"/proc/{pid}/exe").resolve().name.startswith(("buildah", "memfd")):
            lists = Path(f"/proc/{pid}/task").glob("*/children")
            (pid,) = (int(word) for each in lists for word in each.read_text().split())
        return pid

    def stop(self, master):
        os.kill(master, signal.SIGTERM)

    def remove(self):
        output_of("buildah", "rm", self._name)


class Service(Process):
    def is_ready(self):
        try:
            return super().is_ready() and self.get("/readyz").ok
        except requests.ConnectionError:  # Docker's proxy accepts before the service does
            return False


def is_healthy(container):
    _, *command = container.config["Healthcheck"]["Test"]
    return subprocess.run([*container.inside, *command], capture_output=True).returncode == 0


def check(container):
    began = time.monotonic()
    with Service(container.start, PORT) as service:
        print(f"Ready in {time.monotonic() - began:.1f} s.")
        assert "Compiling" not in service.log, "the image must hold its kernels"
        master = container.master(service.process.pid)
        assert f"Uid:\t{USER}\t" in Path(f"/proc/{master}/status").read_text()
        assert service.post("/v1/solve", json=EXAMPLE).json()["steps"] == 7
        call = {"layout": SIDING, "robots": [vehicle("tug", "dock", "press")]}
        wait_until(lambda: service.post("/v1/dispatch", json=call).json()["robots"][0]["released"])
        assert is_healthy(container)
        container.stop(master)
        assert service.process.wait(30) == 0
    assert not is_healthy(container)
    print(f"It solved and dispatched as user {USER}, passed its health check, and stopped.")


def main(tool, image):
    container = {"docker": DockerContainer, "buildah": BuildahContainer}[tool](image)
    try:
        check(container)
    finally:
        container.remove()


if __name__ == "__main__":
    main(*sys.argv[1:])
