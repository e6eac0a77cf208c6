import os
import shutil
import subprocess
import sys

from tests.support.server import ROOT

KERNEL = """
from lockstep.helper import number
from lockstep.kernels import kernel

@kernel
def answer(base: int) -> int:
    return base + number()
"""
HELPER = "from lockstep.kernels import inline\n\n@inline\ndef number():\n    return {}\n"


def test_an_edit_in_another_file_compiles_the_kernel_again(tmp_path):
    package = shutil.copytree(ROOT / "service/lockstep", tmp_path / "lockstep")
    (package / "sample.py").write_text(KERNEL)

    def run(number):
        (package / "helper.py").write_text(HELPER.format(number))
        command = [sys.executable, "-Bc", "from lockstep.sample import answer; print(answer(0))"]
        environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "kernels")}
        done = subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        return int(done.stdout), "Compiling" in done.stderr

    assert [run(1), run(1), run(2)] == [(1, True), (1, False), (2, True)]
