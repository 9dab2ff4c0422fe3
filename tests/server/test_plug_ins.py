"""Games with none of the optional parts are served and exported, as far as they can be."""

import json

import httpx
import numpy as np
import pytest

from bidzoo.agents import onnx_agent
from bidzoo.agents.networks.perceptron import Network
from bidzoo.envs import GAMES, make_game, register, registry
from bidzoo.envs.paper_auction_v0 import PaperAuction
from bidzoo.envs.parts import Parts
from bidzoo.envs.positions import view_of
from bidzoo.play.frontends.server.answering import warm_up
from bidzoo.play.frontends.server.app import create_app
from bidzoo.play.frontends.server.catalogue import Catalogue

from .serving import in_background


class BareAuction(PaperAuction):
    version = 1
    parts = Parts()


@pytest.fixture(autouse=True)
def bare(monkeypatch):
    monkeypatch.setattr(registry, "_registered", dict(GAMES))
    register(BareAuction)


def test_every_game_and_version_answers_from_whole_views():
    catalogue = Catalogue.shipped(["paper_auction", "paper_auction-v1", "goofspiel"])
    warm_up(catalogue)
    with (
        in_background(create_app(catalogue)) as url,
        httpx.Client(base_url=url, trust_env=False, timeout=300) as client,
    ):
        schema = client.get("/openapi.json").json()["components"]["schemas"]["ActRequest"]
        assert schema["properties"]["game"]["enum"] == ["paper_auction", "paper_auction-v1", "goofspiel"]
        for name, first in (
            ("paper_auction-v0", "champion"),
            ("paper_auction-v1", "expert"),
            ("goofspiel", "expert"),
        ):
            game = make_game(name)
            request = {"game": name, "seat": 0, "view": view_of(game, game.deal(0), 0), "explain": True}
            reply = client.post("/v1/act", json=request).json()
            assert reply["agent"] == first
            assert reply["action"] in game.legal_actions(game.deal(0), 0, True)
        refused = client.post("/v1/act", json=request | {"agent": "champion"})
        assert "Unknown agent 'champion'" in refused.json()["detail"]


@pytest.mark.parametrize("name", ["paper_auction-v1", "goofspiel", "private_values"])
def test_onnx_is_exported_and_javascript_names_the_missing_part(name, tmp_path, bidzoo):
    game, ones = make_game(name, players=2), np.ones(1)
    layer = np.ones((1, game.action_count)), np.zeros(game.action_count)
    model = Network(np.zeros(1, int), ones, ones, ones, (layer,)).to_onnx(game.observation_size)
    onnx_agent.describe(model, game)
    (tmp_path / "mine.onnx").write_bytes(model.SerializeToString())
    command = "export", name, tmp_path / "mine.onnx", "--out"
    assert f"JavaScript export, and {name} has none" in bidzoo.refusal(*command, tmp_path / "a.mjs")
    bidzoo(*command, tmp_path / "a.onnx")
    vectors = json.loads((tmp_path / "a.vectors.json").read_text())
    assert (len(vectors["action_names"]), len(vectors["cases"])) == (game.action_count, 64)
    for case in vectors["cases"] if name == "private_values" else ():
        assert case["view"]["players"][1 - case["seat"]] == {}
