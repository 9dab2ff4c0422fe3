"""`save_agent` takes from a model how it was trained: its rules, its wrappers and its critic."""

import gymnasium
import numpy as np
import pytest
import torch
from gymnasium import spaces
from gymnasium.wrappers import FlattenObservation, NormalizeObservation, TransformAction, TransformReward
from sb3_contrib import MaskablePPO
from stable_baselines3 import PPO
from stable_baselines3.common.vec_env import SubprocVecEnv, VecEnvWrapper, VecFrameStack, VecNormalize

from bidzoo.agents import gym_env
from bidzoo.envs import InputError, make_game
from bidzoo.train import save_agent, vec_env
from bidzoo.train.sb3.conversion import trial_decisions
from bidzoo.train.sb3.provenance import game_of, learned_payoffs
from bidzoo.train.sb3.wrappers import check_wrappers

pytestmark = pytest.mark.filterwarnings("ignore::bidzoo.envs.ForfeitWarning")
PAPER = make_game("paper_auction")


def one(**rules):
    return gym_env("paper_auction", "random", **rules)


def many(game="paper_auction", **rules):
    return vec_env(game, 2, "random", seed=0, **rules)


def trained(env, algorithm=MaskablePPO, **settings):
    policy = "MultiInputPolicy" if isinstance(env.observation_space, spaces.Dict) else "MlpPolicy"
    return algorithm(policy, env, n_steps=8, batch_size=8, n_epochs=1, seed=0, **settings).learn(1)


def reloaded(model, folder, env=None):
    model.save(folder / "model")
    return type(model).load(folder / "model", env=env)


class Halved(gymnasium.Wrapper):
    """It changes observations, though it is no ObservationWrapper."""

    def step(self, action):
        seen, *rest = super().step(action)
        return seen / 2, *rest


class VecHalved(VecEnvWrapper):
    def reset(self):
        return self.venv.reset() / 2

    def step_wait(self):
        return self.venv.step_wait()


class Shaped(gymnasium.Wrapper):
    steps = 0

    def step(self, action):
        self.steps += 1
        seen, reward, *rest = super().step(action)
        return seen, reward - 0.01, *rest


class WithMask(gymnasium.ObservationWrapper):
    def __init__(self, env, key="action_mask"):
        super().__init__(env)
        masks = spaces.Box(0, 1, (PAPER.action_count,))
        self.key, self.observation_space = (
            key,
            spaces.Dict({"observation": env.observation_space, key: masks}),
        )

    def observation(self, seen):
        return {"observation": seen, self.key: np.float32(self.unwrapped.action_masks())}


def test_the_rules_are_those_of_training(tmp_path):
    model = trained(WithMask(one(payment="all", tokens=[30, 20, 20])))
    assert save_agent(model, tmp_path / "mine.onnx", "paper_auction").game.options.payment == "all"
    for each in (model, model.policy, reloaded(model, tmp_path)):
        assert game_of(each, None, {}).options.changed() == {"tokens": [30, 20, 20], "payment": "all"}
    assert game_of(model, "paper_auction", {"players": 3}).options.payment == "all"
    for game, rules in (("paper_auction", {"payment": "first"}), (PAPER, {}), ("presidency", {})):
        with pytest.raises(InputError, match=r"The model (was made for|plays) .* give model.policy"):
            game_of(model, game, rules)
    assert game_of(model.policy, "paper_auction", {"payment": "first"}).options.payment == "first"


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: NormalizeObservation(one()), "wrapper NormalizeObservation"),
        (lambda: Shaped(Halved(one())), "wrapper Halved"),
        (lambda: TransformAction(one(), lambda bid: bid // 2, None), "wrapper TransformAction"),
        (lambda: VecNormalize(VecHalved(many())), "wrapper VecHalved"),
        (lambda: VecNormalize(VecNormalize(many())), "wrapper VecNormalize"),
        (lambda: VecFrameStack(many(), 3), "wrapper VecFrameStack"),
        (lambda: WithMask(one(), "legal"), "a Dict with the key 'legal'"),
    ],
)
def test_a_wrapper_that_cannot_be_saved_is_named(make, words, tmp_path):
    model = reloaded(trained(make(), PPO), tmp_path, make())
    with pytest.raises(InputError, match=words):
        save_agent(model, tmp_path / "mine.onnx", "paper_auction")


@pytest.mark.slow
def test_a_wrapper_in_another_process_is_named(tmp_path):
    env = SubprocVecEnv([lambda: NormalizeObservation(gym_env("paper_auction", "random"))])
    with pytest.raises(InputError, match="wrapper NormalizeObservation"):
        save_agent(PPO("MlpPolicy", env), tmp_path / "mine.onnx")
    env.close()


def test_wrappers_that_leave_the_game_alone_pass_untouched():
    env = Shaped(FlattenObservation(one()))
    check_wrappers(PPO("MlpPolicy", env).get_env(), PAPER)
    assert env.steps == 0


@pytest.mark.parametrize(
    ("make", "onto", "words"),
    [
        (lambda: VecNormalize(many()), lambda: None, "rescaled observations"),
        (lambda: Halved(one()), lambda: None, "rescaled observations"),
        (lambda: VecFrameStack(many(), 3), lambda: None, "a wrapper that stacks frames"),
        (lambda: VecNormalize(many()), many, "trained under a VecNormalize"),
        (lambda: VecNormalize(many()), lambda: VecNormalize(many()), "has seen no observation"),
    ],
)
def test_a_model_that_has_lost_its_rescaling_is_refused(make, onto, words, tmp_path):
    with pytest.raises(InputError, match=words):
        save_agent(reloaded(trained(make()), tmp_path, onto()), tmp_path / "mine.onnx", "paper_auction")


@pytest.mark.parametrize(
    ("game", "zero", "unit"), [("paper_auction", 1 / 3, 2 / 3), ("private_values", 0, 100)]
)
def test_the_critic_gives_payoffs(game, zero, unit, tmp_path):
    env = VecNormalize(many(game), norm_reward=False)
    model = reloaded(trained(env, gamma=1.0), tmp_path, many(game))
    agent, seen = save_agent(model, tmp_path / "mine.onnx", vec_normalize=env), env.old_obs
    rewards = model.policy.predict_values(torch.tensor(env.normalize_obs(seen))).detach().numpy()[:, 0]
    kind = agent.game.result_kind
    assert agent.values(seen) == pytest.approx((zero + unit * rewards).clip(kind.low, kind.high), abs=1e-3)


@pytest.mark.parametrize(
    ("model", "kept"),
    [
        (lambda: trained(one(), gamma=1.0), True),
        (lambda: trained(many("private_values"), PPO), True),  # one decision, and no action is illegal
        (lambda: trained(many()), False),
        (lambda: trained(many(), PPO, gamma=1.0), False),
        (lambda: trained(many(series=2), gamma=1.0), False),
        (lambda: trained(many(reward="score"), gamma=1.0), False),
        (lambda: trained(VecNormalize(many()), gamma=1.0), False),
        (lambda: trained(TransformReward(one(), abs), gamma=1.0), False),
        (lambda: MaskablePPO("MlpPolicy", many(), gamma=1.0), False),
    ],
)
def test_a_critic_is_kept_only_if_it_has_learned_the_payoff(model, kept):
    model = model()
    masks = trial_decisions(game_of(model, None, {}))[1]
    assert learned_payoffs(model, model.get_vec_normalize_env(), masks) == kept
