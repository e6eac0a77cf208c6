"""Real processes on loopback, for tests and benchmarks."""

import json
import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import requests
from prometheus_client.parser import text_string_to_metric_families

ROOT = Path(__file__).parents[2]
LOCKSTEP = str(Path(sys.executable).with_name("lockstep"))


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_until(condition, seconds=15):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up waiting after {seconds} s"
        time.sleep(0.02)
    return result


class Process:
    """A program that listens on `port` for the length of a `with` block."""

    def __init__(self, command, port, environment=None):
        self.port, self.url = port, f"http://127.0.0.1:{port}"
        self._log = tempfile.NamedTemporaryFile("a", suffix=".log")  # noqa: SIM115
        self.scratch = tempfile.TemporaryDirectory()
        self.process = subprocess.Popen(
            command,
            env=os.environ | {"TMPDIR": self.scratch.name} | (environment or {}),
            stdout=self._log,
            stderr=self._log,
            cwd=ROOT,
            start_new_session=True,
        )

    def __enter__(self):
        try:
            wait_until(self.is_ready, seconds=180)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.kill()
        self._log.close()
        self.scratch.cleanup()

    def kill(self):
        with suppress(ProcessLookupError):
            if self.process.poll() is None:
                os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()

    def is_ready(self):
        assert self.process.poll() is None, self.log
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    @property
    def log(self):
        return Path(self._log.name).read_text()

    @property
    def workers(self):
        pid = self.process.pid
        return [int(word) for word in Path(f"/proc/{pid}/task/{pid}/children").read_text().split()]

    def get(self, path, **options):
        return requests.get(self.url + path, **{"timeout": 90} | options)

    def post(self, path, **options):
        return requests.post(self.url + path, **{"timeout": 90} | options)


class Server(Process):
    """`lockstep serve`. Keyword arguments are settings; the cache is off unless one names it."""

    def __init__(self, workers=1, environment=None, open_files=None, port=None, **settings):
        port = port or free_port()
        named = {f"LOCKSTEP_{name.upper()}": str(value) for name, value in settings.items()}
        command = [LOCKSTEP, "serve", "--bind", f"127.0.0.1:{port}", "--workers", str(workers)]
        if open_files:
            command = ["prlimit", f"--nofile={open_files}", *command]
        super().__init__(
            command, port, {"LOCKSTEP_CACHE_URL": "none"} | named | (environment or {})
        )

    def is_ready(self):
        return super().is_ready() and self.get("/readyz").ok

    def metric(self, name, **labels):
        """The sum of the samples that have these labels."""
        families = text_string_to_metric_families(self.get("/metrics").text)
        samples = [sample for family in families for sample in family.samples]
        return sum(
            sample.value
            for sample in samples
            if sample.name == f"lockstep_{name}" and labels.items() <= sample.labels.items()
        )

    def connect(self, data=b""):
        connection = socket.create_connection(("127.0.0.1", self.port), timeout=30)
        connection.sendall(data)
        return connection

    def shares_of(self, connections):
        """How many of these connections each worker has accepted."""
        ports = {f"{connection.getsockname()[1]:04X}" for connection in connections}
        table = map(str.split, Path("/proc/net/tcp").read_text().splitlines())
        far_ends = {f"socket:[{row[9]}]" for row in table if row[2][-4:] in ports}
        return [len(far_ends.intersection(open_files(pid))) for pid in self.workers]

    def solve(self, problem, **options):
        reply = self.post("/v1/solve", json=problem, **options)
        assert reply.status_code == 200, reply.text
        return reply.json()


def redis_server(port, *options):
    command = ["redis-server", "--bind", "127.0.0.1", "--port", str(port), "--save", "", *options]
    return Process(command, port)


def nginx_before(ports, program, folder):
    """deploy/nginx.conf, with only its addresses and its folder changed."""
    front = free_port()
    text = (ROOT / "deploy/nginx.conf").read_text().replace("/tmp/", f"{folder}/")
    text = text.replace("listen 8080", f"listen 127.0.0.1:{front}")
    for number, port in enumerate(ports, 1):
        text = text.replace(f"replica-{number}:8000", f"127.0.0.1:{port}")
    (folder / "nginx.conf").write_text(text)
    user = "user root;" * (os.geteuid() == 0)  # else its workers could not write to the folder
    options = ["-e", "stderr", "-c", folder / "nginx.conf", "-g", f"daemon off; {user}"]
    return Process([program("nginx"), *options], front)


def raw_post(problem):
    """A request to /v1/solve, as bytes."""
    body = json.dumps(problem)
    head = f"Host: x\r\nContent-Type: application/json\r\nContent-Length: {len(body)}"
    return f"POST /v1/solve HTTP/1.1\r\n{head}\r\n\r\n{body}".encode()


def megabytes(pid, field):
    """A figure from the process's status, such as VmRSS (now) or VmHWM (peak)."""
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return next(int(line.split()[1]) / 1024 for line in lines if line.startswith(field))


def open_files(pid):
    for link in Path(f"/proc/{pid}/fd").iterdir():
        with suppress(FileNotFoundError):  # closed since it was listed
            yield str(link.readlink())
