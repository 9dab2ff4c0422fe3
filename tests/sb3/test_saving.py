import json
import shutil
import subprocess
from pathlib import Path

import numpy as np
import onnx
import pytest
import torch
from sb3_contrib import ARS, QRDQN, MaskablePPO, RecurrentPPO
from stable_baselines3 import A2C, DQN, PPO
from stable_baselines3.common.policies import ActorCriticPolicy
from stable_baselines3.common.vec_env import VecNormalize
from torch import nn

from bidzoo.agents import load, load_for
from bidzoo.agents.seating import Seating
from bidzoo.envs import GAMES, Batch, InputError, make_game
from bidzoo.train import save_agent, vec_env

PAPER = make_game("paper_auction")
SEEN, ACTIONS = PAPER.observation_size, PAPER.action_count


def decisions(game, steps=12):
    """Of eight games, each step's batch and its records."""
    batch, player, rng = Batch(game, 8), load_for("random", game), np.random.default_rng(5)
    step = batch.reset(5)
    for _ in range(steps):
        yield step.observation, step.action_mask, batch.states
        step = batch.step(player.sample(step.observation, step.action_mask, rng))


def stacked(game):
    return map(np.concatenate, zip(*(decision[:2] for decision in decisions(game)), strict=True))


def masked(logits, masks):
    return logits.masked_fill(torch.tensor(masks == 0), -torch.inf).softmax(1).detach().numpy()


def opinionated(model):
    """A new policy is nearly even, which would hide mistakes."""
    nn.init.normal_(model.policy.action_net.weight, std=0.5)
    return model


@pytest.mark.parametrize("game", GAMES)
def test_a_maskable_ppo_keeps_its_probabilities_under_vec_normalize(game, tmp_path):
    env = VecNormalize(vec_env(game, 64, "random", seed=0, players=3))
    model = opinionated(
        MaskablePPO("MlpPolicy", env, n_steps=32, batch_size=2048, n_epochs=1, seed=0).learn(1)
    )
    save_agent(model, tmp_path / "mine.onnx", game, players=3)
    seen, masks = stacked(make_game(game, players=3))
    own = model.policy.get_distribution(torch.tensor(env.normalize_obs(seen)), masks).distribution.probs
    saved = load(tmp_path / "mine.onnx", game, players=3).probabilities(seen, masks)
    np.testing.assert_allclose(saved, own.detach(), atol=1e-5, rtol=0)
    assert model.policy.training
    assert [path.name for path in tmp_path.iterdir()] == ["mine.onnx"]
    assert not any(word in (tmp_path / "mine.onnx").read_bytes() for word in (b".py", b"site-packages"))


def test_a_model_that_has_lost_its_vec_normalize_asks_for_it(tmp_path):
    env = VecNormalize(vec_env("paper_auction", 8, "random", seed=0))
    MaskablePPO("MlpPolicy", env, n_steps=8, n_epochs=1).learn(1).save(tmp_path / "model")
    model = MaskablePPO.load(tmp_path / "model")
    with pytest.raises(InputError, match="give its VecNormalize"):
        save_agent(model, tmp_path / "mine.onnx", "paper_auction")
    save_agent(model, tmp_path / "mine.onnx", "paper_auction", vec_normalize=env)


@pytest.mark.parametrize("algorithm", [PPO, A2C])
def test_a_policy_without_masks_is_held_to_the_legal_actions(algorithm, tmp_path):
    shape = {"activation_fn": nn.GELU, "share_features_extractor": False}
    model = opinionated(algorithm("MlpPolicy", vec_env("paper_auction", 2, "random"), policy_kwargs=shape))
    seen, masks = stacked(PAPER)
    own = masked(model.policy.get_distribution(torch.tensor(seen)).distribution.logits, masks)
    agent = save_agent(model, tmp_path / "mine.onnx", "paper_auction")
    np.testing.assert_allclose(agent.probabilities(seen, masks), own, atol=1e-5)
    assert {node.doc_string for node in agent.model.graph.node if node.op_type == "Erf"} == {
        "GELU (mlp_extractor.policy_net.1)",
        "GELU (mlp_extractor.policy_net.3)",
    }


@pytest.mark.parametrize("algorithm", [DQN, QRDQN, ARS])
def test_a_greedy_model_takes_its_best_legal_action(algorithm, tmp_path):
    settings = {"zero_policy": False} if algorithm is ARS else {"buffer_size": 10}
    model = algorithm("MlpPolicy", vec_env("paper_auction", 1, "random"), seed=0, **settings)
    seen, masks = stacked(PAPER)
    chances = save_agent(model, tmp_path / "mine.onnx", "paper_auction").probabilities(seen, masks)
    best = model.predict(seen, deterministic=True)[0]
    allowed = masks[np.arange(len(best)), best] == 1
    assert allowed.any()
    assert (chances.argmax(axis=1) == best)[allowed].all()
    assert (chances.max(axis=1) == 1).all()


def test_a_recurrent_ppo_remembers_as_it_did_in_training(tmp_path):
    shape = {"lstm_hidden_size": 8, "n_lstm_layers": 2}
    model = RecurrentPPO("MlpLstmPolicy", vec_env("paper_auction", 2, "random"), policy_kwargs=shape, seed=0)
    save_agent(opinionated(model), tmp_path / "mine.onnx", "paper_auction")
    seating = Seating(PAPER, [load(tmp_path / "mine.onnx", "paper_auction")], np.zeros((8, 3), int))
    state = torch.zeros(2, 8, 8), torch.zeros(2, 8, 8)
    for seen, masks, states in decisions(PAPER):
        own, state = model.policy.get_distribution(torch.tensor(seen), state, torch.zeros(8))
        saved = seating.probabilities(states, seen, masks, seats=np.zeros(8, int))
        np.testing.assert_allclose(saved, masked(own.distribution.logits, masks), atol=1e-5)


class WithValueAndMask(nn.Module):
    def __init__(self):
        super().__init__()
        self.body = nn.Sequential(nn.Linear(SEEN, 8), nn.LayerNorm(8), nn.Dropout(), nn.Linear(8, ACTIONS))

    def forward(self, observation, mask):
        return self.body(observation).masked_fill(~mask, -torch.inf), observation.sum(1)


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
def test_a_torch_module_is_saved_as_it_evaluates(dtype, tmp_path):
    module, (seen, masks) = WithValueAndMask().to(dtype), stacked(PAPER)
    agent = save_agent(module, tmp_path / "new/mine.onnx", PAPER)
    assert module.body[2].training
    own = masked(module.eval().body(torch.tensor(seen, dtype=dtype)), masks)
    np.testing.assert_allclose(agent.probabilities(seen, masks), own, atol=1e-5)
    onnx.checker.check_model(agent.model)


class Remembering(nn.Module):
    def __init__(self):
        super().__init__()
        self.cell, self.head = nn.GRUCell(SEEN, 4), nn.Linear(4, ACTIONS)

    def forward(self, observation, hidden):
        hidden = self.cell(observation, hidden)
        return self.head(hidden), hidden


def test_a_module_with_a_state_needs_its_size(tmp_path):
    with pytest.raises(InputError, match="give state_size"):
        save_agent(Remembering(), tmp_path / "mine.onnx", PAPER)
    assert save_agent(Remembering(), tmp_path / "mine.onnx", PAPER, state_size=4).seated


class Branching(nn.Linear):
    def forward(self, observation):
        return super().forward(observation) * (5 if observation.sum() > 50 else 1)


class Sharpened(ActorCriticPolicy):
    def get_distribution(self, observation):
        return super().get_distribution(observation * 9)


def broken():
    module = nn.Linear(SEEN, ACTIONS)
    nn.init.constant_(module.bias, torch.nan)
    return module


@pytest.mark.parametrize(
    ("model", "words"),
    [
        (lambda: "model.zip", "MaskablePPO.load"),
        (lambda: nn.Linear(SEEN, 5), "logits of shape"),
        (lambda: nn.Linear(5, ACTIONS), f"batches of {SEEN} observed values"),
        (broken, "NaN"),
        (lambda: Branching(SEEN, ACTIONS), "would not play as the model does"),
        (lambda: opinionated(PPO(Sharpened, vec_env("paper_auction", 1, "random"))), "would not play as"),
        (
            lambda: PPO("MlpPolicy", vec_env("paper_auction", 1, "random", players=4)),
            "rules that it was trained",
        ),
    ],
)
def test_a_model_that_cannot_be_saved_leaves_no_file(model, words, tmp_path):
    with pytest.raises(InputError, match=words):
        save_agent(model(), tmp_path / "mine.onnx", "paper_auction")
    assert not list(tmp_path.iterdir())


def test_other_rules_than_those_of_training_are_pointed_out(tmp_path):
    model = PPO("MlpPolicy", vec_env("paper_auction", 1, "random", tokens=[30, 20, 20]))
    with pytest.warns(UserWarning, match="tokens"):
        save_agent(model, tmp_path / "mine.onnx", "paper_auction")


def test_a_file_of_another_kind_is_not_replaced(tmp_path):
    torch.save({}, tmp_path / "model")
    for name, words in (("model", "archive or a model"), ("model.zip", "end in .onnx")):
        with pytest.raises(InputError, match=words):
            save_agent(nn.Linear(SEEN, ACTIONS), tmp_path / name, PAPER)


@pytest.mark.skipif(not shutil.which("node"), reason="node is not on the PATH")
@pytest.mark.parametrize(("name", "activation"), [("paper_auction", nn.Tanh), ("presidency", nn.ReLU)])
def test_a_maskable_ppo_keeps_its_probabilities_in_javascript(bidzoo, name, activation, tmp_path):
    env = VecNormalize(vec_env(name, 64, "random", seed=0))
    settings = {
        "n_steps": 16,
        "batch_size": 1024,
        "n_epochs": 1,
        "policy_kwargs": {"activation_fn": activation},
    }
    model = opinionated(MaskablePPO("MlpPolicy", env, seed=0, **settings).learn(1))
    save_agent(model, tmp_path / "mine.onnx", name)
    bidzoo("export", name, tmp_path / "mine.onnx", "--out", tmp_path / "mine.mjs")
    seen, masks, batch = torch.tensor(env.normalize_obs(env.old_obs)), env.action_masks(), env.batch
    own = model.policy.get_distribution(seen, masks).distribution.probs.tolist()
    cases = json.dumps([{"view": batch.view(row), "seat": int(env.seats[row])} for row in range(64)])
    asker = Path(__file__).parents[1] / "export/ask_module.js"
    answers = json.loads(
        subprocess.check_output(["node", asker, tmp_path / "mine.mjs"], input=cases.encode())
    )
    for row, answer in enumerate(answers):
        wanted = {action: own[row][index] for action, index in batch.legal_actions(row).items()}
        assert answer["probabilities"] == pytest.approx(wanted, abs=1e-5)


def test_a_layer_that_javascript_lacks_is_named(bidzoo, tmp_path):
    save_agent(nn.Sequential(nn.Linear(SEEN, 4), nn.ELU(), nn.Linear(4, ACTIONS)), tmp_path / "a.onnx", PAPER)
    assert "ELU (1)" in bidzoo.refusal("export", PAPER.id, tmp_path / "a.onnx", "--out", tmp_path / "a.mjs")
