import subprocess
import sys
import zipfile

from tests.support.maps import EXAMPLE
from tests.support.server import ROOT, Server


def test_the_wheel_holds_all_that_the_service_needs(tmp_path):
    build = [
        sys.executable,
        "-m",
        "hatchling",
        "build",
        "--target",
        "wheel",
        "--directory",
        tmp_path,
    ]
    subprocess.run(build, check=True, capture_output=True, cwd=ROOT)
    (wheel,) = tmp_path.glob("lockstep_service-*.whl")
    zipfile.ZipFile(wheel).extractall(tmp_path / "installed")
    with Server(environment={"PYTHONPATH": str(tmp_path / "installed")}) as server:
        assert server.solve(EXAMPLE)["steps"] == 7
        assert server.get("/docs").ok
        (tmp_path / "installed/lockstep/api/static/docs.html").unlink()
        assert not server.get("/docs").ok, "the checkout was served, not the wheel"
