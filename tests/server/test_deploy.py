import subprocess

import pytest
import yaml

from lockstep.server import GRACE_SECONDS
from lockstep.server.capacity import memory_ceiling_mb
from lockstep.settings import Settings
from tests.support.maps import EXAMPLE, ghosts
from tests.support.server import ROOT, Process, Server, free_port, redis_server


@pytest.fixture
def cluster(program, tmp_path):
    """deploy/nginx.conf, with only its addresses and its folder changed, over two replicas."""
    program("redis-server")
    store, front = free_port(), free_port()
    url = f"redis://127.0.0.1:{store}"
    with redis_server(store), Server(cache_url=url) as one, Server(cache_url=url) as two:
        text = (ROOT / "deploy/nginx.conf").read_text().replace("/tmp/", f"{tmp_path}/")
        text = text.replace("listen 8080", f"listen 127.0.0.1:{front}")
        for number, replica in enumerate((one, two), 1):
            text = text.replace(f"replica-{number}:8000", f"127.0.0.1:{replica.port}")
        (tmp_path / "nginx.conf").write_text(text)
        command = [
            program("nginx"),
            "-e",
            "stderr",
            "-c",
            tmp_path / "nginx.conf",
            "-g",
            "daemon off;",
        ]
        with Process(command, front) as nginx:
            yield nginx, one, two


def test_what_one_replica_solved_is_a_hit_on_the_other(cluster):
    nginx, *replicas = cluster
    hits = [nginx.post("/v1/solve", json=EXAMPLE).json()["cached"] for _ in range(4)]
    assert hits == [False, True, True, True]
    assert all(replica.metric("solves_total") for replica in replicas)


def test_the_other_replica_takes_the_traffic_of_a_killed_one(cluster):
    nginx, one, two = cluster
    for steps in range(1, 12):
        if steps == 5:
            one.kill()
        assert nginx.post("/v1/solve", json=ghosts("a".ljust(steps) + "A")).json()["steps"] == steps
    two.kill()
    assert nginx.post("/v1/solve", json=EXAMPLE).json()["code"] == "busy"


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
