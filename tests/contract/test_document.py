import json

import pytest

from lockstep.control.web.app import create_app
from lockstep.settings import Settings
from tests.support.server import ROOT

TEXT = (ROOT / "openapi/openapi.json").read_text()
CONTRACT = json.loads(TEXT)
OPERATIONS = [(path, each) for path, route in CONTRACT["paths"].items() for each in route.values()]
OPERATIONS = [(path, each) for path, each in OPERATIONS if isinstance(each, dict)]


def examples():
    for path, operation in OPERATIONS:
        for content_type, request in operation.get("requestBody", {}).get("content", {}).items():
            (reply,) = operation["responses"]["200"]["content"].values()
            for name, example in request["examples"].items():
                expected = reply.get("examples", {}).get(name, {}).get("value")
                yield path.format(mode=name), content_type, example["value"], expected


def without_stats(value):
    if isinstance(value, dict):
        return {k: sorted(v) if k == "stats" else without_stats(v) for k, v in value.items()}
    return list(map(without_stats, value)) if isinstance(value, list) else value


def test_the_committed_contract_is_current(client):
    assert client.get("/openapi.json").text == TEXT, "run `make openapi`"


def test_the_committed_contract_of_the_control_is_current():
    text = create_app(Settings()).extensions["contract"].text()
    assert text == (ROOT / "openapi/control.json").read_text(), "run `make openapi`"


def test_everything_is_named_and_described():
    assert all(operation["operationId"].isalpha() for _, operation in OPERATIONS)
    for schema in CONTRACT["components"]["schemas"].values():
        assert all(each["description"] for each in [schema, *schema["properties"].values()])
    for response in CONTRACT["components"]["responses"].values():
        assert response["content"]["application/problem+json"]["schema"]


@pytest.mark.parametrize(("path", "content_type", "body", "expected"), list(examples()))
def test_each_example_gets_its_reply(client, path, content_type, body, expected):
    data = body if isinstance(body, str) else json.dumps(body)
    reply = client.post(path, data=data, content_type=content_type)
    assert reply.status_code == 200
    if expected is not None:
        assert without_stats(reply.json if reply.is_json else reply.text) == without_stats(expected)
