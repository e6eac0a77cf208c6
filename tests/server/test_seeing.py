import base64
import json

import pytest
import requests

from tests.support.maps import EXAMPLE, body, ghosts
from tests.support.server import Server

KEY = {"Authorization": "Bearer second-key"}


@pytest.fixture(scope="module")
def guarded():
    with Server(api_keys="first-key, second-key", cors_origins="https://app.example") as server:
        yield server


def test_metrics_add_up_across_workers_and_their_labels_are_bounded(tmp_path):
    with Server(workers=2, cache_url=f"sqlite:///{tmp_path}/cache") as server:
        for number in range(30):
            server.solve(EXAMPLE)
            server.get(f"/nowhere-{number}")
        server.solve(body("DOQ"))
        for _ in range(5):
            assert server.metric("requests_total", route="/v1/solve", status="200") == 31
        assert server.metric("request_seconds_count", route="other") == 30
        assert server.metric("solves_total", mode="body", status="unsolvable") == 1
        assert server.metric("cache_hits_total") == 29
        assert "nowhere" not in server.get("/metrics").text


def test_each_request_has_one_json_line_with_its_id_and_nothing_private(guarded):
    guarded.post("/v1/solve", json=ghosts("a.#.#?A"), headers=KEY | {"X-Request-ID": "mine-1"})
    made = guarded.get(
        "/a%0A%7B%22forged%22:1%7D%C2%85?key=first-key", headers={"X-Request-ID": '"'}
    )
    with guarded.connect(b"GET / HTTP/1.1\r\nAuthorization Bearer first-key\r\n\r\n") as connection:
        assert b"400 Bad Request" in (reply := connection.recv(999))
        assert b"application/problem+json" in reply

    lines = [json.loads(line) for line in guarded.log.splitlines()]
    for request_id, status in (("mine-1", 422), (made.headers["X-Request-ID"], 404)):
        assert [line["status"] for line in lines if line.get("request_id") == request_id] == [
            status
        ]
    assert not any(secret in guarded.log for secret in ("first-key", "second-key", ".#.#"))


@pytest.mark.parametrize("header", [None, "Bearer", "Bearer first", "Basic first-key", "Bearer é"])
def test_a_wrong_key_is_refused(guarded, header):
    reply = guarded.post("/v1/solve", json=EXAMPLE, headers={"Authorization": header})
    assert (reply.status_code, reply.json()["code"]) == (401, "unauthorized")
    assert reply.headers["WWW-Authenticate"].startswith("Bearer")


def test_the_key_is_checked_before_the_body_is_read(guarded):
    head = b"POST /v1/solve HTTP/1.1\r\nHost: x\r\nContent-Length: 999\r\n\r\n"
    with guarded.connect(head) as connection:
        assert connection.recv(12) == b"HTTP/1.1 401"


def test_a_right_key_passes_and_probes_need_none(guarded):
    assert guarded.solve(EXAMPLE, headers=KEY)["steps"] == 7
    assert all(guarded.get(path).ok for path in ("/healthz", "/readyz", "/openapi.json"))


def test_cors_allows_only_the_listed_origins(guarded, client):
    def allowed(origin):
        headers = {"Origin": origin, "Access-Control-Request-Method": "POST"}
        reply = requests.options(guarded.url + "/v1/solve", headers=headers)
        return reply.ok and reply.headers.get("Access-Control-Allow-Origin")

    assert allowed("https://app.example") == "https://app.example"
    assert not allowed("https://app.example.other.example")
    refused = guarded.post("/v1/solve", headers={"Origin": "https://app.example"})
    assert (refused.status_code, "Access-Control-Allow-Origin" in refused.headers) == (401, True)
    assert (
        "Access-Control-Allow-Origin" not in client.get("/healthz", headers={"Origin": "x"}).headers
    )


def test_a_librarys_warning_is_a_json_line_too(guarded):
    picture = base64.b64encode(b"P5 10000 10000 255 ").decode()  # Pillow warns of this size
    assert guarded.post("/v1/convert", json={"image": picture}, headers=KEY).status_code == 422
    messages = [json.loads(line)["message"] for line in guarded.log.splitlines()]
    assert any("DecompressionBombWarning" in message for message in messages)
