"""`save_agent` takes from a model how it was trained: its rules, its wrappers and its critic."""

import gymnasium
import numpy as np
import pytest
import torch
from gymnasium import spaces
from gymnasium.wrappers import (
    FlattenObservation,
    NormalizeObservation,
    TransformAction,
    TransformObservation,
    TransformReward,
)
from sb3_contrib import ARS, QRDQN, TRPO, MaskablePPO, RecurrentPPO
from stable_baselines3 import A2C, DQN, PPO
from stable_baselines3.common.vec_env import SubprocVecEnv, VecEnvWrapper, VecFrameStack, VecNormalize

from bidzoo.agents import gym_env
from bidzoo.envs import InputError, make_game
from bidzoo.train import save_agent, vec_env
from bidzoo.train.sb3.conversion import trial_decisions
from bidzoo.train.sb3.provenance import check_memory, check_observations, game_of, learned_payoffs
from bidzoo.train.sb3.wrappers import check_wrappers

pytestmark = pytest.mark.filterwarnings("ignore::bidzoo.envs.ForfeitWarning")
PAPER = make_game("paper_auction")
BRIEF = {
    DQN: {"buffer_size": 200, "learning_starts": 128},
    QRDQN: {"buffer_size": 32, "learning_starts": 8, "policy_kwargs": {"n_quantiles": 2}},
    A2C: {},
    ARS: {"n_delta": 1},
    TRPO: {"n_steps": 8, "batch_size": 8},
}


def one(**rules):
    return gym_env("paper_auction", "random", **rules)


def many(game="paper_auction", **rules):
    return vec_env(game, 2, "random", seed=0, **rules)


def trained(env, algorithm=MaskablePPO, **settings):
    policy = "MultiInputPolicy" if isinstance(env.observation_space, spaces.Dict) else "MlpPolicy"
    policy = "MlpLstmPolicy" if algorithm is RecurrentPPO else policy
    brief = BRIEF.get(algorithm, {"n_steps": 8, "batch_size": 8, "n_epochs": 1})
    return algorithm(policy, env, seed=0, **brief, **settings).learn(160 if algorithm is DQN else 16)


def reloaded(model, folder, env=None):
    model.save(folder / "model")
    return type(model).load(folder / "model", env=env)


def moved(model, env):
    model.set_env(env)
    return model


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


def test_rules_must_be_stated_if_the_model_is_loaded_onto_others(tmp_path):
    model = reloaded(trained(many(payment="all")), tmp_path, many())
    for game in (None, "paper_auction"):
        with pytest.raises(InputError, match="payment='all', but was loaded onto payment='first'"):
            game_of(model, game, {})
    for payment in ("all", "first"):
        assert game_of(model, None, {"payment": payment}).options.payment == payment
    assert game_of(model.learn(1), None, {}).options.payment == "first"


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


def test_a_loaded_model_is_saved_with_the_vec_normalize_that_it_is_given(tmp_path):
    model = reloaded(trained(env := VecNormalize(many()), DQN), tmp_path, many())
    agent, seen = save_agent(model, tmp_path / "mine.onnx", vec_normalize=env), env.old_obs
    played = agent.probabilities(seen, np.ones((2, PAPER.action_count), np.int8)).argmax(axis=1)
    assert played.tolist() == model.predict(env.normalize_obs(seen), deterministic=True)[0].tolist()


def changed(element, factor):
    factors = np.float32([factor if name == element else 1 for name in PAPER.observation_names])
    return TransformObservation(one(), lambda seen: seen * factors, None)


@pytest.mark.parametrize(
    ("algorithm", "make", "onto", "words"),
    [
        (DQN, lambda: VecNormalize(many()), many, "give its VecNormalize"),
        (DQN, lambda: VecNormalize(many("presidency")), lambda: many("presidency"), "give its VecNormalize"),
        (QRDQN, lambda: VecNormalize(many("private_values")), lambda: many("private_values"), "rescaled"),
        (ARS, lambda: VecNormalize(vec_env(PAPER.id, 1, "random")), one, "under a VecNormalize"),
        (PPO, lambda: Halved(one()), one, "rescaled"),
        (A2C, lambda: Halved(one()), one, "rescaled"),
        (TRPO, lambda: Halved(one()), one, "rescaled"),
        (RecurrentPPO, lambda: Halved(one()), one, "rescaled"),
        (PPO, lambda: WithMask(Halved(one())), lambda: WithMask(one()), "rescaled"),
        (PPO, lambda: changed("rival_1.tokens", 0), one, "a wrapper that hid rival_1.tokens"),
        (DQN, lambda: changed("me.tokens", 30), one, "a wrapper that rescaled"),
    ],
)
def test_a_model_that_is_loaded_onto_a_plain_environment_shows_what_it_saw(
    algorithm, make, onto, words, tmp_path
):
    model = reloaded(trained(make(), algorithm), tmp_path, onto())
    with pytest.raises(InputError, match=words):
        save_agent(model, tmp_path / "mine.onnx")
    check_observations(reloaded(trained(onto(), algorithm), tmp_path, onto()), game_of(model, None, {}), None)


@pytest.mark.parametrize(
    ("algorithm", "game", "settings"),
    [
        (A2C, "paper_auction", {}),
        (PPO, "presidency", {}),
        (PPO, "paper_auction", {"policy_kwargs": {"optimizer_kwargs": {"weight_decay": 0.1}}}),
    ],
)
def test_self_play_and_weight_decay_are_not_taken_for_wrappers(algorithm, game, settings, tmp_path):
    model = trained(vec_env(game, 8, "self", seed=0), algorithm, **settings)
    check_observations(reloaded(model, tmp_path, many(game)), make_game(game), None)


class Endgames(gymnasium.Wrapper):
    def reset(self, *, seed=None, options=None):
        return super().reset(seed=seed, options={"position": {"prize": 5, "bag": []}})


def test_a_model_on_its_environment_is_judged_by_that(tmp_path):
    check_observations(trained(Endgames(one())), PAPER, None)
    for earlier in (trained(VecNormalize(many())), trained(vec_env(PAPER.id, 8, "self", seed=0), A2C)):
        check_observations(reloaded(earlier, tmp_path, many()).learn(16), PAPER, None)


def test_a_gpu_s_rounding_is_not_taken_for_a_wrapper(tmp_path):
    model = reloaded(trained(many()), tmp_path, many())
    for averages in model.policy.optimizer.state.values():
        averages["exp_avg"] = averages["exp_avg"].half().float()  # as many digits as TF32 has
    check_observations(model, PAPER, None)


def test_a_recurrent_model_may_come_from_self_play_only_if_no_seat_waits(tmp_path):
    for game, rules in (("private_values", {}), ("paper_auction", {"players": 2})):
        check_memory(
            RecurrentPPO("MlpLstmPolicy", vec_env(game, 1, "self", **rules)), make_game(game, **rules)
        )
    model = trained(vec_env(PAPER.id, 1, "self"), RecurrentPPO)
    for env in (None, many()):
        with pytest.raises(InputError, match="while its seat waits"):
            check_memory(reloaded(model, tmp_path, env), PAPER)


@pytest.mark.parametrize(
    ("game", "zero", "unit"),
    [("paper_auction", 1 / 3, 2 / 3), pytest.param("private_values", 0, 100, marks=pytest.mark.slow)],
)
def test_the_critic_gives_payoffs(game, zero, unit, tmp_path):
    env = VecNormalize(many(game), norm_reward=False)
    model = trained(env, gamma=1.0)
    agent, seen = save_agent(model, tmp_path / "mine.onnx"), env.old_obs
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
        (lambda: moved(trained(many(series=2), gamma=1.0), many()), False),
    ],
)
def test_a_critic_is_kept_only_if_it_has_learned_the_payoff(model, kept):
    model = model()
    masks = trial_decisions(game_of(model, None, {}))[1]
    assert learned_payoffs(model, model.get_vec_normalize_env(), masks) == kept
