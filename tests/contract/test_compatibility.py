import json
from functools import reduce
from operator import getitem

import pytest

from tests.contract.breaks import breaks
from tests.support.contract import RELEASED
from tests.support.server import ROOT

CURRENT = (ROOT / "openapi/openapi.json").read_text()
PROBLEM, SOLUTION = "components schemas Problem", "components schemas Solution"


def breaks_after(place, value):
    """Set the value at a place in the contract, or delete it for None."""
    changed = json.loads(CURRENT)
    *parents, key = place.split()
    holder = reduce(getitem, parents, changed)
    if value is None:
        del holder[key]
    else:
        holder[key] = value
    return breaks(json.loads(CURRENT), changed)


def test_clients_of_the_released_contract_keep_working():
    assert breaks(json.loads(RELEASED.read_text()), json.loads(CURRENT)) == []


@pytest.mark.parametrize(
    ("place", "value"),
    [
        ("paths /v1/verify", None),
        ("paths /v1/solve post responses 422", None),
        ("paths /v1/solve post operationId", "find"),
        ("paths /v1/solve post security", [{"apiKey": []}]),
        ("paths /v1/solve post parameters", [{"in": "query", "name": "x", "required": True}]),
        (f"{PROBLEM} properties algorithm", None),
        (f"{PROBLEM} required", ["mode", "grid", "algorithm"]),
        (f"{PROBLEM} properties time_limit_ms maximum", 5),
        (f"{PROBLEM} properties algorithm enum", ["auto"]),
        (f"{PROBLEM} properties agents nullable", None),
        ("components schemas Cell properties row type", "string"),
        (f"{SOLUTION} properties steps", None),
        (f"{SOLUTION} required", ["mode"]),
        (f"{SOLUTION} properties status enum", ["optimal", "perhaps"]),
        ("components schemas Fault properties pointer", None),
    ],
)
def test_the_check_catches_a_break(place, value):
    assert breaks_after(place, value)


@pytest.mark.parametrize(
    ("place", "value"),
    [
        (f"{PROBLEM} properties colour", {"type": "integer"}),
        (f"{PROBLEM} properties time_limit_ms maximum", 10**6),
        (f"{SOLUTION} properties moves_made", {"type": "integer"}),
        ("paths /v2/solve", {"post": {}}),
    ],
)
def test_the_check_allows_an_addition(place, value):
    assert breaks_after(place, value) == []
