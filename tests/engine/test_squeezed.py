import subprocess
import sys

import pytest

from tests.engine.squeezed import CHECKS
from tests.support.server import ROOT


@pytest.mark.parametrize("check", [check.__name__ for check in CHECKS])
@pytest.mark.slow
def test_with_tiny_slices_and_tiny_stores(check):
    command = [sys.executable, "-m", "tests.engine.squeezed", check]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-3000:]
