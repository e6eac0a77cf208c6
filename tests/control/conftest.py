from functools import partial

import pytest

from tests.support.plant import Plant


@pytest.fixture
def plant_of(tmp_path, monkeypatch):
    return partial(Plant, tmp_path, monkeypatch)
