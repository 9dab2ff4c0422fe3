"""Agents that remember, over HTTP: the caller carries the memory."""

import json
import re
import sys
import types
from pathlib import Path

import numpy as np
import pytest

from bidzoo.agents import SeatedAgent, Seating, load
from bidzoo.envs import InputError, events, make_game
from bidzoo.envs.positions import view_of
from bidzoo.play.frontends.server.answering import answer, wanted_by
from bidzoo.play.frontends.server.catalogue import Catalogue
from bidzoo.play.frontends.server.messages import ActRequest
from bidzoo.play.frontends.server.visit import MAX_EVENTS

ASKING = {"game": "paper_auction", "agent": "adaptive", "seat": 0, "view": {"prize": 3}, "explain": True}
PRIZE = {"type": "prize", "prize": 3, "bag": [1, 2, 4, 5], "tokens": [30, 30, 30], "points": [0, 0, 0]}


def test_adaptive_plays_a_series_over_http_as_it_does_at_a_table(client):
    agent = load("adaptive", "paper_auction")
    game, champion, rng = agent.game, load("champion", "paper_auction"), np.random.default_rng(0)
    seating, memory, untold, departures = Seating(game, [agent], [[0, -1, -1]]), None, [], 0
    for seed in range(5):
        state = game.deal(seed)
        seating.begin(state)
        untold += events.opening(game, state).told_to(0)
        while (seat := int(state["seat"][0])) >= 0:
            view = view_of(game, state, seat)
            action = min(2 * view["prize"] + seat, view["players"][seat]["tokens"])
            if seat == 0:
                reply = client.post(
                    "/v1/act", json=ASKING | {"view": view, "memory": memory, "events": untold}
                )
                assert reply.status_code == 200, reply.text
                memory, untold, told = (
                    reply.json()["memory"],
                    [],
                    list(reply.json()["probabilities"].values()),
                )
                seen = [values[None] for values in game.observe(state, 0, True).values()]
                (chances,) = seating.probabilities(state, *seen)
                assert told == pytest.approx(chances[: len(told)], abs=1e-6)
                departures += not np.allclose(chances, champion.probabilities(*seen)[0])
                action = int(rng.choice(len(told), p=np.divide(told, sum(told))))
            untold += events.play(game, state, action).told_to(0)
            seating.inform(state, [action])
    assert departures


def test_the_server_itself_remembers_nothing(client):
    first = client.post("/v1/act", json=ASKING | {"seed": 1}).json()
    bids = {"type": "bids", "round": 0, "bids": [1, 6, 6]}
    taught = client.post("/v1/act", json=ASKING | {"events": [PRIZE, bids]}).json()
    assert taught["memory"] != first["memory"]
    assert client.post("/v1/act", json=ASKING | {"seed": 1}).json() == first


def test_the_manual_s_events_are_understood(client):
    manual = (Path(__file__).parents[2] / "docs/server.md").read_text("utf-8")
    told = [json.loads(event) for event in re.findall(r'`(\{"type": .*?\})`', manual)]
    assert len(told) == 6
    assert client.post("/v1/act", json=ASKING | {"events": told}).status_code == 200


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"seat": 1}, "The memory belongs to seat 0, not 1."),
        ({"rules": {"tokens": 20}}, "The memory was made for tokens="),
        ({"agent": None}, "The agent champion has no memory"),
        ({"memory": {}}, "The memory has no format"),
        ({"events": [{"type": "start"}] * (MAX_EVENTS + 1)}, f"events must hold 0 to {MAX_EVENTS} entries"),
        ({"events": [{"type": "bdis"}]}, "did you mean 'bids'?"),
        ({"events": [{"type": "sale", "seat": 0}]}, "events[0].bid is missing"),
        ({"events": [PRIZE | {"bag": [3]}]}, "events[0] cannot arise: bag has a 3 too many"),
        ({"events": [PRIZE, {"type": "bids", "round": 0, "bids": [1, 2]}]}, "events[1].bids must hold 3"),
        ({"events": [PRIZE, {"type": "bids", "round": 0, "bids": [1, 2, None]}]}, "a bid for every seat"),
        ({"events": [PRIZE, {"type": "bids", "round": 0, "bids": [1, 2, 31]}]}, "events[1].bids[2] must be"),
        ({"events": [{"type": "start", "view": {"prize": 9}}]}, "events[0].view cannot arise"),
    ],
)
def test_a_wrong_memory_or_event_is_told_the_cause(client, change, cause):
    memory = client.post("/v1/act", json=ASKING).json()["memory"]
    reply = client.post("/v1/act", json=ASKING | {"memory": memory} | change)
    assert reply.status_code == 422
    assert cause in reply.json()["detail"]


class Tally(SeatedAgent):
    def sit(self, seat):
        return {"games": 0, "decisions": 0, "spent": 0}

    def restart(self, memory):
        memory["games"] += 1

    def inform(self, memory, event):
        memory["spent"] += event["owed"] if event["type"] == "payment" else 0

    def decide(self, asked):
        asked.memories[0]["decisions"] += 1
        return asked.masks / asked.masks.sum()


def test_a_host_s_own_agent_counts_a_long_row_as_one_decision(monkeypatch):
    monkeypatch.setitem(sys.modules, "tallies", types.SimpleNamespace(Tally=Tally))
    catalogue, row = Catalogue(), ["VT", "CO", "WY", "TX", "CA"]
    catalogue.add("tally=tallies:Tally", make_game("presidency"))
    request = {"game": "presidency", "seat": 0, "view": {"players": [{"cash": 9}, {}, {}], "row": row}}
    served = catalogue.fitted(wanted_by(ActRequest(**request)))
    first = answer(served, ActRequest(**request))
    told = [{"type": "payment", "owed": 5}, {"type": "start"}]
    second = answer(served, ActRequest(**request, memory=first.memory, events=told))
    assert second.memory["content"] == {"games": 2, "decisions": 2, "spent": 5}
    with pytest.raises(InputError, match=r"events\[0\] could not be taken in"):
        answer(served, ActRequest(**request, events=[{"type": "payment"}]))
