import http.client
import json
import socket
import subprocess

import pytest
import yaml

from lockstep.control.configuration import read_configuration
from lockstep.formats.text import File
from lockstep.server.capacity import memory_ceiling_mb
from lockstep.server.master import GRACE_SECONDS
from lockstep.settings import Settings
from lockstep.version import __version__
from tests.support.contract import CURRENT, faults
from tests.support.maps import EXAMPLE, ghosts
from tests.support.server import ROOT, Server, free_port, nginx_before, redis_server
from tests.support.sites import SIDING, vehicle


@pytest.fixture
def proxy(program, tmp_path):
    with nginx_before([free_port(), free_port()], program, tmp_path) as nginx:
        yield nginx


@pytest.fixture
def cluster(program, tmp_path):
    program("redis-server")
    store = free_port()
    url = f"redis://127.0.0.1:{store}"
    with (
        redis_server(store),
        Server(cache_url=url) as one,
        Server(cache_url=url) as two,
        nginx_before([one.port, two.port], program, tmp_path) as nginx,
    ):
        yield nginx, one, two


def test_what_one_replica_solved_is_a_hit_on_the_other(cluster):
    nginx, *replicas = cluster
    hits = [nginx.post("/v1/solve", json=EXAMPLE).json()["cached"] for _ in range(4)]
    assert hits == [False, True, True, True]
    assert all(replica.metric("solves_total") for replica in replicas)


def test_a_layout_that_one_replica_was_sent_is_known_to_the_other(cluster):
    _, one, two = cluster
    robots = [vehicle("tug", "dock", "press"), vehicle("idle", "bay")]
    call = {"robots": robots, "time_limit_ms": 1000}
    known = one.post("/v1/dispatch", json=call | {"layout": SIDING}).json()["layout_hash"]
    reply = two.post("/v1/dispatch", json=call | {"layout_hash": known}).json()
    assert reply["robots"][0]["released"][0] == "cross"
    orders = [{"id": "job", "stops": [{"node": "bay"}]}]
    two.post("/v1/dispatch", json=call | {"layout_hash": known, "orders": orders})
    assert (one.metric("orders_given_total"), two.metric("orders_given_total")) == (0, 1)


def test_the_other_replica_takes_the_traffic_of_a_killed_one(cluster):
    nginx, one, two = cluster
    for steps in range(1, 12):
        if steps == 5:
            one.kill()
        assert nginx.post("/v1/solve", json=ghosts("a".ljust(steps) + "A")).json()["steps"] == steps
    two.kill()
    assert nginx.post("/v1/solve", json=EXAMPLE).json()["code"] == "busy"


def test_refused_uploads_drop_no_replica(cluster):
    nginx, *_ = cluster
    for _ in range(8):
        assert nginx.post("/v1/solve", data=b" " * (4 << 20)).status_code == 415
        assert nginx.post("/v1/solve", json=EXAMPLE).ok
    assert "upstream server" not in nginx.log


@pytest.mark.parametrize(
    ("request_line", "header", "status"),
    [
        ("nonsense", "", 400),
        ("GET /%zz HTTP/1.1", "", 400),
        ("GET /.problem HTTP/1.1", "", 404),
        ("TRACE / HTTP/1.1", "", 405),
        ("POST /v1/solve HTTP/1.1", "Content-Length: 99999999\r\n", 413),
        (f"GET /{'x' * 9_000} HTTP/1.1", "", 414),
        ("GET / HTTP/1.1", f"Cookie: {'x' * 9_000}\r\n", 431),
        ("POST /v1/solve HTTP/1.1", "Transfer-Encoding: gzip\r\n", 501),
    ],
    ids=lambda value: str(value)[:20],
)
def test_the_proxy_refuses_in_problem_json(proxy, request_line, header, status):
    with socket.create_connection(("127.0.0.1", proxy.port), timeout=9) as connection:
        connection.sendall(f"{request_line}\r\nHost: x\r\n{header}\r\n".encode())
        reply = http.client.HTTPResponse(connection)
        reply.begin()
        report = json.load(reply)
    assert (reply.status, reply.getheader("Content-Type")) == (status, "application/problem+json")
    assert (report["status"], faults(CURRENT, "ErrorReport", report)) == (status, [])


def test_the_dockerfile_passes_hadolint(program):
    done = subprocess.run(
        [program("hadolint"), ROOT / "Dockerfile"], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout


def test_the_manifests_leave_room_for_the_memory_ceiling_and_the_drain():
    replica = yaml.safe_load((ROOT / "deploy/compose.yaml").read_text())["services"]["replica-1"]
    assert int(replica["mem_limit"][:-1]) >= memory_ceiling_mb(Settings(), replica["cpus"])
    assert int(replica["stop_grace_period"][:-1]) > GRACE_SECONDS

    deployment = next(yaml.safe_load_all((ROOT / "deploy/kubernetes/lockstep.yaml").read_text()))
    pod = deployment["spec"]["template"]["spec"]
    limits = pod["containers"][0]["resources"]["limits"]
    assert 1024 * int(limits["memory"][:-2]) >= memory_ceiling_mb(Settings(), int(limits["cpu"]))
    assert pod["terminationGracePeriodSeconds"] > GRACE_SECONDS


def test_kubernetes_runs_the_image_of_this_version():
    manifest = (ROOT / "deploy/kubernetes/lockstep.yaml").read_text()
    assert f"image: lockstep-service:{__version__}\n" in manifest


def test_the_control_in_the_compose_file_has_settings_that_fit_it():
    services = yaml.safe_load((ROOT / "deploy/compose.yaml").read_text())["services"]
    control = services["control"]
    sources = {each.split(":")[1]: each.split(":")[0] for each in control["volumes"]}
    settings = json.loads((ROOT / "deploy" / sources[control["command"][1]]).read_text())
    settings["layout"] = str(ROOT / "deploy" / sources[settings["layout"]])
    configuration = read_configuration(File(json.dumps(settings)), Settings())
    assert configuration.broker in control["depends_on"]
    assert sources[str(configuration.store.parent)] == "control-store"
    assert control["ports"][0].endswith(configuration.bind.removeprefix("0.0.0.0"))
