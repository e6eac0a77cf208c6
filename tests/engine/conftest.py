"""Here time is counted work, so that no result depends on the speed of the machine."""

import pytest

from lockstep.solving import solver
from tests.support.counted_time import count_time


@pytest.fixture(autouse=True)
def _counted_time(monkeypatch):
    count_time(monkeypatch)
    monkeypatch.setattr(solver, "usable_cores", lambda: 1)
