import copy
import json
import shutil
import subprocess
from pathlib import Path

import numpy as np
import onnx
import pytest
import torch
from sb3_contrib import ARS, QRDQN, MaskablePPO, RecurrentPPO
from stable_baselines3 import DQN, PPO
from stable_baselines3.common.policies import ActorCriticPolicy
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from stable_baselines3.common.vec_env import VecNormalize
from torch import nn

from bidzoo.agents import load, load_for
from bidzoo.agents.seating import Seating
from bidzoo.envs import Batch, InputError, make_game
from bidzoo.train import save_agent, vec_env
from bidzoo.train.sb3.actors import ModuleActor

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


@pytest.mark.skipif(not shutil.which("node"), reason="node is not on the PATH")
@pytest.mark.parametrize(
    ("name", "activation"),
    [("paper_auction", nn.Tanh), pytest.param("presidency", nn.ReLU, marks=pytest.mark.slow)],
)
def test_a_maskable_ppo_under_vec_normalize_keeps_its_probabilities(bidzoo, name, activation, tmp_path):
    env = VecNormalize(vec_env(name, 64, "random", seed=0))
    model = MaskablePPO(
        "MlpPolicy",
        env,
        n_steps=16,
        batch_size=1024,
        n_epochs=1,
        seed=0,
        policy_kwargs={"activation_fn": activation},
    )
    agent = save_agent(opinionated(model.learn(1)), tmp_path / "mine.onnx", name)
    assert model.policy.training
    assert [path.name for path in tmp_path.iterdir()] == ["mine.onnx"]
    assert not any(word in agent.content for word in (b".py", b"site-packages"))
    assert (agent.model.ir_version, agent.model.opset_import[0].version) == (8, 15)
    seen, masks = env.old_obs, env.action_masks()
    own = model.policy.get_distribution(
        torch.tensor(env.normalize_obs(seen)), masks
    ).distribution.probs.detach()
    np.testing.assert_allclose(
        load(tmp_path / "mine.onnx", name).probabilities(seen, masks), own, atol=1e-5, rtol=0
    )
    assert_the_module_plays(own, env.batch, bidzoo, tmp_path)


def assert_the_module_plays(chances, batch, bidzoo, folder):
    bidzoo("export", batch.game.id, folder / "mine.onnx", "--out", folder / "mine.mjs")
    cases = [{"view": batch.view(row), "seat": int(seat)} for row, seat in enumerate(batch.states["seat"])]
    command = ["node", Path(__file__).parents[1] / "export/ask_module.js", folder / "mine.mjs"]
    for row, answer in enumerate(
        json.loads(subprocess.check_output(command, input=json.dumps(cases).encode()))
    ):
        wanted = {action: float(chances[row][index]) for action, index in batch.legal_actions(row).items()}
        assert answer["probabilities"] == pytest.approx(wanted, abs=1e-5)


class Modern(BaseFeaturesExtractor):
    """Attention, norms, and an embedding whose index depends on the observation."""

    def __init__(self, space):
        super().__init__(space, 8)
        self.lift, self.kinds = nn.Linear(1, 8), nn.Embedding(2, 8)
        self.mix = nn.TransformerEncoderLayer(8, 2, 16, activation="gelu", batch_first=True)
        self.attend = nn.MultiheadAttention(8, 2, batch_first=True)
        self.last = torch.compile(nn.Sequential(nn.RMSNorm(8), nn.SiLU(), nn.BatchNorm1d(8)))

    def forward(self, seen):
        tokens = self.mix(self.lift(seen[..., None]) + self.kinds(torch.where(seen > 0.3, 1, 0)))
        return self.last(self.attend(tokens[:, :1], tokens, tokens)[0].squeeze(1))


@pytest.mark.filterwarnings("ignore:.*torch.jit")
@pytest.mark.skipif(not shutil.which("node"), reason="node is not on the PATH")
def test_a_compiled_transformer_is_saved_and_reaches_javascript(bidzoo, tmp_path):
    env = vec_env("paper_auction", 16, "random", seed=0)
    model = opinionated(
        MaskablePPO("MlpPolicy", env, policy_kwargs={"features_extractor_class": Modern}, seed=0)
    )
    model.policy = torch.compile(model.policy.eval())
    seen, masks = env.reset(), env.action_masks()
    agent = save_agent(model, tmp_path / "mine.onnx")
    with torch.compiler.set_stance("force_eager"):
        own = model.policy.get_distribution(torch.tensor(seen), masks).distribution.probs.detach()
    np.testing.assert_allclose(agent.probabilities(seen, masks), own, atol=1e-5)
    assert_the_module_plays(own, env.batch, bidzoo, tmp_path)


class Sharpened(ActorCriticPolicy):
    def _get_action_dist_from_latent(self, latent):
        return super()._get_action_dist_from_latent(latent * 3)


@pytest.mark.slow
def test_a_policy_of_ones_own_without_masks_is_held_to_the_legal_actions(bidzoo, tmp_path):
    shape = {"activation_fn": nn.SELU, "share_features_extractor": False}
    model = opinionated(PPO(Sharpened, vec_env("paper_auction", 2, "random"), policy_kwargs=shape))
    agent = save_agent(model, tmp_path / "mine.onnx", "paper_auction")
    seen, masks = stacked(PAPER)
    own = masked(copy.deepcopy(model.policy).get_distribution(torch.tensor(seen)).distribution.logits, masks)
    np.testing.assert_allclose(agent.probabilities(seen, masks), own, atol=1e-5)
    refusal = bidzoo.refusal("export", PAPER.id, tmp_path / "mine.onnx", "--out", tmp_path / "a.mjs")
    assert "SELU (mlp_ex" in refusal


@pytest.mark.slow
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


@pytest.mark.slow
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


@pytest.mark.slow
@pytest.mark.parametrize("dtype", [torch.float64, torch.bfloat16])
def test_a_torch_module_is_saved_as_it_evaluates(dtype, tmp_path):
    module, (seen, masks) = WithValueAndMask().to(dtype), stacked(PAPER)
    agent = save_agent(module, tmp_path / "new/mine.onnx", PAPER)
    assert module.body[2].training
    own = masked(module.eval().double().body(torch.tensor(seen).double()), masks)
    np.testing.assert_allclose(agent.probabilities(seen, masks), own, atol=1e-5)
    onnx.checker.check_model(agent.model)


class Remembering(nn.Module):
    def __init__(self):
        super().__init__()
        self.cell = nn.GRUCell(SEEN, 4)
        self.head = nn.Sequential(nn.Dropout(), nn.Linear(4, ACTIONS), nn.Softmax(1))

    def forward(self, observation, hidden):
        hidden = self.cell(observation, hidden)
        return self.head(hidden.view(len(hidden), -1)), hidden


def test_a_module_keeps_its_state_and_gets_no_second_softmax(tmp_path):
    module, (seen, masks) = Remembering(), stacked(PAPER)
    with pytest.raises(InputError, match="give state_size"):
        save_agent(module, tmp_path / "mine.onnx", PAPER)
    agent, state = save_agent(module, tmp_path / "mine.onnx", PAPER, state_size=4), torch.rand(len(seen), 4)
    assert agent.seated
    chances, after = agent.run_with_state(seen, masks, state.numpy())
    own, own_after = module.eval()(torch.tensor(seen), state)
    np.testing.assert_allclose(chances, masked(own.log(), masks), atol=1e-5)
    np.testing.assert_allclose(after, own_after.detach(), atol=1e-5)


class Ending(nn.Linear):
    def __init__(self, ending):
        super().__init__(SEEN, ACTIONS)
        self.ending = ending
        self.bias.data[4] = 4

    def forward(self, observation):
        return self.ending(super().forward(observation))


@pytest.mark.parametrize(
    ("ending", "output", "as_logits"),
    [
        (lambda scores: torch.distributions.Categorical(logits=scores), None, lambda given: given.logits),
        (nn.Softmax(1), None, torch.log),
        (nn.Sigmoid(), "probabilities", torch.log),
        (nn.Identity(), "values", lambda values: values * 1e9),
    ],
)
def test_a_module_may_give_other_things_than_logits(ending, output, as_logits):
    """Without the export, which is slow and the same for all."""
    module, (seen, masks) = Ending(ending), stacked(PAPER)
    actor, inputs = (
        ModuleActor(module, PAPER, None, 0, output),
        [torch.tensor(seen), torch.tensor(masks).float(), torch.zeros(0)],
    )
    actor.examine(*inputs, actor.score(*inputs)[0])
    np.testing.assert_allclose(
        actor(*inputs)[0].detach(), masked(as_logits(module(inputs[0])), masks), atol=1e-5
    )


class Timid(ActorCriticPolicy):
    def _predict(self, observation, deterministic=False):
        return super()._predict(observation, deterministic) // 2


class Hasty(ActorCriticPolicy):
    def forward(self, observation, deterministic=False):
        return super().forward(observation * 9, deterministic)


@pytest.mark.filterwarnings("ignore:.*torch.jit")
@pytest.mark.parametrize(
    ("model", "words"),
    [
        (lambda: "model.zip", "MaskablePPO.load"),
        (lambda: nn.Linear(SEEN, 5), "logits of shape"),
        (lambda: nn.Linear(5, ACTIONS), f"a batch of {SEEN} observed values"),
        (lambda: Ending(lambda scores: scores * torch.nan), "NaN"),
        (lambda: Ending(nn.Sigmoid()), "do not sum to 1; say what they are"),
        (lambda: Ending(nn.Softmax(dim=0)), "depends on the rest of its batch"),
        (lambda: Ending(nn.functional.gumbel_softmax), "draws random numbers"),
        pytest.param(
            lambda: Ending(lambda scores: scores if scores.max() < 99 else -scores),
            r"branches on .*test_saving",
            marks=pytest.mark.slow,
        ),
        (lambda: torch.jit.script(nn.Linear(SEEN, ACTIONS)), "TorchScript"),
        pytest.param(
            lambda: nn.Sequential(torch.jit.script(nn.Linear(SEEN, ACTIONS))),
            "TorchScript",
            marks=pytest.mark.slow,
        ),
        (lambda: RecurrentPPO("MlpLstmPolicy", vec_env("paper_auction", 1, "self")), "while its seat waits"),
        (lambda: opinionated(PPO(Timid, vec_env("paper_auction", 1, "random"))), "Timid._predict plays"),
        (lambda: opinionated(PPO(Hasty, vec_env("paper_auction", 1, "random"))), "Hasty.forward plays"),
    ],
)
def test_a_model_that_cannot_be_saved_leaves_no_file(model, words, tmp_path):
    with pytest.raises(InputError, match=words) as refusal:
        save_agent(model(), tmp_path / "mine.onnx", "paper_auction")
    assert len(str(refusal.value)) < 300
    assert not list(tmp_path.iterdir())


def test_a_file_of_another_kind_is_not_replaced(tmp_path):
    torch.save({}, tmp_path / "model")
    for name, words in (("model", "archive or a model"), ("model.zip", "end in .onnx")):
        with pytest.raises(InputError, match=words):
            save_agent(nn.Linear(SEEN, ACTIONS), tmp_path / name, PAPER)
