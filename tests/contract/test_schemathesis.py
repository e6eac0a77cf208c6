import subprocess
from pathlib import Path

from tests.support.effort import cases
from tests.support.server import Server

HOOKS = Path(__file__).with_name("schemathesis_hooks.py")


def test_schemathesis_finds_nothing(program, tmp_path):
    with Server(api_keys="a-key", max_time_ms=2_000) as server:
        done = subprocess.run(
            [
                *(program("schemathesis"), "run", f"{server.url}/openapi.json"),
                *("--checks", "all", "--seed", "1", "--max-examples", str(cases(30, 300))),
                *("--phases", cases("examples,fuzzing", "examples,coverage,fuzzing")),
                *("--header", "Authorization: Bearer a-key", "--generation-database", "none"),
            ],
            env={"SCHEMATHESIS_HOOKS": str(HOOKS)},
            cwd=tmp_path,
            capture_output=True,
            text=True,
        )
    assert done.returncode == 0, done.stdout[-9000:]
