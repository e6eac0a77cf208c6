import os
import subprocess

import pytest

from tests.support.maps import EXAMPLE
from tests.support.server import LOCKSTEP, Server


def test_servers_share_the_embedded_cache(tmp_path):
    url = f"sqlite:///{tmp_path}/cache"
    with Server(cache_url=url) as one, Server(cache_url=url) as other:
        assert one.get("/healthz").json() == {"status": "ok"}
        assert [server.solve(EXAMPLE)["cached"] for server in (one, other)] == [False, True]


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("LOCKSTEP_MAX_AGENTS", "many"),
        ("LOCKSTEP_CACHE_MB", "0"),
        ("LOCKSTEP_CACHE_URL", "postgres://user:hunter2@db"),
        ("LOCKSTEP_CACHE_URL", "redis://:hunter2@127.0.0.1:port"),
        ("LOCKSTEP_CACHE_URL", "redis://:hunter2@127.0.0.1?colour=red"),
        ("LOCKSTEP_API_KEYS", "hunter2 hunter3"),
        ("LOCKSTEP_API_KEYS", ","),
        ("LOCKSTEP_CORS_ORIGINS", "example.com"),
        ("LOCKSTEP_MAX_AGENT", "5"),
    ],
)
def test_a_wrong_setting_is_refused_by_name(name, value):
    done = subprocess.run(
        [LOCKSTEP, "serve"],
        env=os.environ | {name: value},
        capture_output=True,
        text=True,
        timeout=60,
    )
    assert done.returncode == 2
    assert name in done.stderr
    assert "hunter2" not in done.stderr
