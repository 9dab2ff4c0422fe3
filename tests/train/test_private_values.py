import asyncio
import json

import httpx
import numpy as np
import onnxruntime
import pytest
import torch
from scipy import stats

from bidzoo.agents.heuristics.base import Heuristic
from bidzoo.agents.private_values import equilibrium, heuristics
from bidzoo.envs import Batch, InputError, make_game
from bidzoo.play.frontends.server.app import create_app
from bidzoo.play.frontends.server.catalogue import Catalogue
from bidzoo.train import Config
from bidzoo.train.league.exploiter import train_exploiter
from bidzoo.train.league.trainer import Trainer


def trained(steps, rules=None, **settings):
    config = {"game": "private_values", "steps": steps, "rules": rules or {}, "settings": settings}
    trainer = Trainer(Config.read(config))
    list(trainer.rollouts())
    return trainer


def test_training_asks_no_heuristic_and_no_formula(monkeypatch):
    for owner, name in ((Heuristic, "__init__"), (equilibrium, "known_bids"), (heuristics, "known_bids")):
        monkeypatch.setattr(owner, name, None)
    trainer = trained(3000, {"items": 2, "reserve": 50}, tables=64)
    assert trainer.steps == 3000
    assert list(trainer.league.record_by_name()) == ["itself"]


def test_the_rules_are_compiled_before_the_clock_starts(monkeypatch):
    stepped, step = [], Batch.step
    monkeypatch.setattr(Batch, "step", lambda *args: stepped.append(step(*args)))
    assert Trainer(Config.read({"game": "private_values", "minutes": 1})).seconds == 0
    assert stepped


def test_an_untrained_hill_lies_on_the_lowest_bid():
    agent = trained(1, {"reserve": 30}, spread=0.001, final_spread=0.001).agent()
    assert (agent.probabilities(*Batch(agent.game, 20).reset(0)[:2]).argmax(axis=1) <= 30).all()


def test_the_agent_file_plays_the_hill_that_was_trained():
    trainer = trained(2000, {"top": 20, "reserve": 5}, tables=64, spread=0.4, final_spread=0.3, averaging=1)
    policy, game = trainer.learner.policy, trainer.config.game
    step, features, masks = Batch(game, 5).reset(0), torch.empty(5, policy.design.inputs), torch.empty(5, 21)
    policy.design.encoder(game).write(step, np.arange(5), features.numpy(), masks.numpy())
    with torch.no_grad():
        centres = 4 + 16 * (policy.actor(features).numpy() / 4 + 0.5)
        uniforms = (np.arange(10_000) + 0.5) / 10_000
        bids, logs, _ = policy.sample(features[:1].expand(10_000, -1), masks, uniforms)
    edges = np.r_[[-np.inf] * 5, np.arange(4.5, 20), np.inf]
    expected = np.diff(stats.logistic.cdf(edges, centres, 16 * policy.hill.spread * 3**0.5 / np.pi))
    np.testing.assert_allclose(trainer.agent().probabilities(*step[:2]), expected, atol=1e-5)
    assert trainer.agent().network().hill == policy.hill
    np.testing.assert_allclose(np.bincount(bids) / 10_000, expected[0], atol=2e-4)
    np.testing.assert_allclose(np.exp(logs), expected[0, bids], rtol=1e-4)


def test_a_seat_that_is_not_asked_waits_however_far_the_hill_is():
    agent = trained(1, spread=0.001).agent()
    seen = agent.game.observe(agent.game.deal(0), 1, asked=False)
    assert agent.probabilities(seen["observation"][None], seen["action_mask"][None])[0, 0] == 1


def test_a_trained_agent_is_exported_and_served(bidzoo, tmp_path):
    agent = trained(2000, {"payment": "all"}, tables=64).agent()
    (tmp_path / "mine.onnx").write_bytes(agent.content)
    rules = "--rule", "payment=all"
    bidzoo("export", "private_values", tmp_path / "mine.onnx", *rules, "--out", tmp_path / "bot.onnx")
    case = json.loads((tmp_path / "bot.vectors.json").read_text())["cases"][0]
    inputs = {name: np.array([case[name]], np.float32) for name in ("observation", "action_mask")}
    (exported,) = onnxruntime.InferenceSession(tmp_path / "bot.onnx").run(["probabilities"], inputs)
    np.testing.assert_allclose(exported, agent.probabilities(*inputs.values()), atol=1e-6)

    catalogue = Catalogue()
    catalogue.add(f"mine={tmp_path / 'mine.onnx'}", agent.game)
    question = {"game": "private_values", "rules": {"payment": "all"}, "explain": True}
    client = httpx.AsyncClient(
        transport=httpx.ASGITransport(create_app(catalogue)), base_url="http://127.0.0.1"
    )
    asking = client.post("/v1/act", json=question | {"seat": case["seat"], "view": case["view"]})
    answer = asyncio.run(asking).json()
    assert answer["probabilities"]["bid 50"] == pytest.approx(exported[0, 50], abs=1e-4)


def test_a_hill_imitates_its_start():
    trainer = trained(40_000, start="shaded", warm_up=1, tables=256, minibatch=256, learning_rate=0.01)
    step = Batch(trainer.config.game, 50).reset(0)
    bids = trainer.agent().probabilities(*step[:2]) @ np.arange(101)
    assert not trainer.still_imitating
    np.testing.assert_allclose(bids, 50 * step.observation[:, 0], atol=7)


def test_an_exploiter_comes_near_the_best_response():
    game = make_game("private_values", players=2)
    responder = train_exploiter(game, "truthful", steps=600_000)
    step = Batch(game, 200).reset(0)
    away = responder.probabilities(*step[:2]) @ np.arange(101) - 50 * step.observation[:, 0]
    assert np.abs(away).mean() < 5


@pytest.mark.parametrize(
    ("game", "settings", "cause"),
    [
        ("private_values", {"opponents": "truthful"}, "also need opponent_tables"),
        ("private_values", {"opponent_tables": 0.5}, "must name at least one"),
        ("private_values", {"horizon": 2}, "horizon must cover a game"),
        ("paper_auction", {"spread": 0.1, "tables": 8}, "every bid is legal"),
        ("paper_auction", {"spread": 0.1, "general": True}, "settings of a perceptron"),
    ],
)
def test_settings_that_cannot_work_are_refused(game, settings, cause):
    with pytest.raises(InputError, match=cause):
        list(Trainer(Config.read({"game": game, "steps": 10**5, "settings": settings})).rollouts())
