"""What is refused before it reaches the app."""

import json
import socket

import httpx
import pytest

from bidzoo.envs import InputError
from bidzoo.play.frontends.server import guard, running
from bidzoo.play.frontends.server.app import create_app

from .serving import in_background

FRIEND = "http://localhost:5173"


def exchange(url, sent):
    """The start of the reply to raw bytes."""
    with socket.create_connection((running.LOOPBACK, httpx.URL(url).port), timeout=60) as connection:
        connection.sendall(sent)
        received = b""
        while not received.endswith((b"}", b"bytes.")) and (more := connection.recv(4096)):
            received += more
        return received.decode()


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        (b"", 422, "The body is missing."),
        (b"[]", 422, "request must be a mapping"),
        (b"{}", 422, "game is missing."),
        (b'{"game": "presidency",}', 400, "not valid JSON: trailing comma at line 1 column 23."),
        (b'{"seat": NaN}', 400, "not valid JSON"),
        (b'{"game": "\\ud800"}', 400, "not valid JSON"),
        (b'{"seat": %s}' % (b"9" * 5000), 400, "not valid JSON: number out of range"),
        (b'{"game": "presidency", "seat": 1e999, "view": {}}', 422, "seat must be a valid integer"),
        (b'{"game": "\xff"}', 400, "not text"),
        (b"[" * 30_000 + b"]" * 30_000, 400, "nested too deeply"),
        (b'{"view":' * 5000, 400, "nested too deeply"),
        (b" " * 5_000_000, 413, "larger than the limit of 65,536 bytes"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_bad_body_is_told_the_cause(client, body, status, cause):
    reply = client.post("/v1/act", content=body)
    assert reply.status_code == status
    assert cause in reply.json()["detail"]


@pytest.mark.parametrize("field", ["game", "rules", "view", "legal"])
def test_the_deepest_nesting_that_is_parsed_is_refused_too(client, question, field):
    deep = json.loads("[" * 190 + "]" * 190)
    for value in (
        deep,
        {"players": deep},
        {"events": {"standard": deep}},
        question["view"] | {"event": deep},
    ):
        assert client.post("/v1/act", json=question | {field: value}).status_code == 422


def test_a_large_body_is_refused_whether_or_not_it_is_declared(client, url):
    assert client.post("/v1/act", content=(b" " * 9000 for _ in range(20))).status_code == 413
    unsent = b"POST /v1/act HTTP/1.1\r\nHost: localhost\r\nContent-Length: 999999999999\r\n\r\n"
    assert exchange(url, unsent).startswith("HTTP/1.1 413")


def test_a_body_that_never_comes_is_given_up(url, monkeypatch):
    monkeypatch.setattr(guard, "BODY_SECONDS", 1)
    reply = exchange(url, b"POST /v1/act HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\n{")
    assert reply.startswith("HTTP/1.1 408")


@pytest.mark.parametrize("before", [b"", b"GET /v1/agents HTTP/1.1\r\nHost: localhost\r\n\r\n"])
def test_headers_that_never_end_are_given_up(url, monkeypatch, before):
    monkeypatch.setattr(guard, "BODY_SECONDS", 1)
    with socket.create_connection((running.LOOPBACK, httpx.URL(url).port), timeout=60) as connection:
        if before:
            connection.sendall(before)
            assert connection.recv(12) == b"HTTP/1.1 200"
        connection.sendall(b"POST /v1/act HTTP/1.1\r\nHost: local")
        assert b"HTTP/1.1" not in b"".join(iter(lambda: connection.recv(4096), b""))  # until it is closed


def test_endless_headers_are_refused(url):
    reply = exchange(url, b"GET / HTTP/1.1\r\nCookie: ".ljust(running.MAX_HEADER_BYTES + 1, b"a"))
    assert reply.startswith("HTTP/1.1 400")
    assert "The headers are larger than the limit" in reply


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le"])
def test_json_is_read_as_windows_saves_it_and_curl_labels_it(client, question, encoding):
    headers = {"content-type": "application/x-www-form-urlencoded"}
    reply = client.post("/v1/act", content=json.dumps(question).encode(encoding), headers=headers)
    assert reply.status_code == 200


def test_by_default_only_the_server_s_own_pages_may_call(client, url, question):
    assert client.post("/v1/act", json=question, headers={"origin": url}).status_code == 200
    for headers in ({"origin": FRIEND}, {"origin": "null"}, {"host": "rebound.example"}):
        reply = client.post("/v1/act", json=question, headers=headers)
        assert reply.status_code == 403
        assert "access-control-allow-origin" not in reply.headers


def test_a_server_on_a_network_answers_to_any_name(catalogue):
    with in_background(create_app(catalogue, host="0.0.0.0")) as url:  # it still binds loopback
        assert httpx.get(f"{url}/v1/agents", headers={"host": "bots.example"}, trust_env=False).is_success


def test_a_page_can_call_only_once_its_origin_is_allowed(page, catalogue, url, question):
    ask = """([url, body]) => fetch(`${url}/v1/act`, {
        method: "POST", headers: { "Content-Type": "application/json" }, body,
    }).then((reply) => reply.json(), () => "blocked")"""
    elsewhere = url.replace(running.LOOPBACK, "localhost")
    page.goto(f"{elsewhere}/v1/agents")
    assert page.evaluate(ask, [url, json.dumps(question)]) == "blocked"
    with in_background(create_app(catalogue, origins=[f"{elsewhere}/"])) as welcoming:
        assert "action" in page.evaluate(ask, [welcoming, json.dumps(question)])
        assert "not valid JSON" in page.evaluate(ask, [welcoming, "{"])["detail"]
        assert httpx.get(welcoming, headers={"origin": FRIEND}, trust_env=False).status_code == 403


def test_origins_are_read_as_people_type_them():
    typed = ["HTTP://Localhost:5173/", "https://game.example:443", "*", "null"]
    assert list(map(guard.read_origin, typed)) == [FRIEND, "https://game.example", "*", "null"]
    for wrong in ("localhost:5173", "https://game.example/play", "https://*.example", ""):
        with pytest.raises(InputError, match="An origin is a scheme"):
            guard.read_origin(wrong)
