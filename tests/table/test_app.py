import pytest
from fastapi.testclient import TestClient

from bidzoo.envs.replay import Replay
from bidzoo.play.table import app


@pytest.fixture
def client(house):
    return TestClient(app.table_app(house("paper_auction")), base_url="http://127.0.0.1")


def sit(client):
    return f"/api/tables/{client.post('/api/tables', json={'level': 'meek'}).json()['key']}"


def test_a_move_counts_once(client):
    table = sit(client)
    move = {"step": 0, "kind": "act", "value": "bid 3"}
    first, second = (client.post(f"{table}/moves", json=move) for _ in range(2))
    assert (first.status_code, second.status_code) == (200, 409)
    assert client.get(table).json() == first.json()


def test_the_replay_comes_only_after_the_game(client):
    table = sit(client)
    assert client.get(f"{table}/replay").status_code == 409
    review = client.post(f"{table}/moves", json={"step": 0, "kind": "finish"}).json()["review"]
    assert Replay.from_json(client.get(f"{table}/replay").json()).winners() == review["winners"]


@pytest.mark.parametrize(
    ("move", "cause"),
    [
        ({"kind": "act", "value": "bid 31"}, "not a legal move"),
        ({"kind": "act", "value": "forfeit"}, "not a legal move"),
        ({"kind": "reveal"}, "Unknown kind"),
        ({"kind": "replay"}, "Unknown kind"),
        ({"kind": "act", "value": 3}, "value must be"),
    ],
)
def test_a_bad_move_names_its_cause(client, move, cause):
    refused = client.post(f"{sit(client)}/moves", json={"step": 0, **move})
    assert refused.status_code == 422
    assert cause in refused.json()["detail"]


def test_rivals_remember_only_the_person_who_plays_again(client):
    def play(bid, after=None):
        shown = client.post("/api/tables", json={"level": "watchful", "after": after}).json()
        key = shown["key"]
        while shown["prompt"]:
            move = {"step": shown["step"], "kind": "act", "value": f"bid {bid}"}
            shown = client.post(f"/api/tables/{key}/moves", json=move).json()
        return key, shown["review"]["sections"][0]["rows"]

    first, _ = play(1)
    assert play(2, after="no such table")[1] == [["Fox and Owl", str([2] * 5)]]
    assert play(3, after=first)[1] == [["Fox and Owl", str([1] * 5 + [3] * 5)]]
    assert client.get(f"/api/tables/{first}").status_code == 404


def test_a_request_cannot_name_an_agent_that_was_not_loaded(client):
    assert client.post("/api/tables", json={"level": "json:loads"}).status_code == 422


def test_open_tables_are_bounded_and_a_game_in_progress_is_not_pushed_out(client, monkeypatch):
    monkeypatch.setattr(app, "MAX_TABLES", 2)
    playing, finished = sit(client), sit(client)
    assert client.post("/api/tables", json={"level": "meek"}).status_code == 429
    client.post(f"{finished}/moves", json={"step": 0, "kind": "finish"})
    idle = sit(client)
    assert [client.get(table).status_code for table in (finished, playing)] == [404, 200]
    monkeypatch.setattr(app, "IDLE_SECONDS", 0)
    sit(client)
    assert [client.get(table).status_code for table in (idle, playing)] == [404, 200]


def test_the_page_loads_nothing_from_elsewhere_and_takes_no_calls_from_there(client):
    assert "default-src 'self'" in client.get("/").headers["content-security-policy"]
    assert client.get("/api/setup", headers={"origin": "http://localhost:1"}).status_code == 403
