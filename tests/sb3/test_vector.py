import numpy as np
import pytest
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.utils import get_action_masks

from bidzoo.agents import gym_env, load
from bidzoo.envs import GAMES, InputError
from bidzoo.train import vec_env

SHORT = {game: {"players": 3} for game in GAMES} | {"presidency": {"max_turns": 5}}


def play(env, agent, steps):
    rng, observations, history = np.random.default_rng(0), env.reset(), []
    for _ in range(steps):
        history.append(env.step(agent.sample(observations, get_action_masks(env), rng)))
        observations = history[-1][0]
    return history


@pytest.mark.parametrize("opponents", ["expert", "self", None])
@pytest.mark.parametrize("game", GAMES)
def test_stock_maskable_ppo_trains_without_an_illegal_move(game, opponents):
    rules = {"illegal": "raise", **SHORT[game]}
    env = vec_env(game, 4, opponents, **rules) if opponents else gym_env(game, "random", **rules)
    model = MaskablePPO("MlpPolicy", env, n_steps=64, n_epochs=1, seed=0).learn(64)
    assert all(-1 <= episode["r"] <= 1 for episode in model.ep_info_buffer)
    assert model.ep_info_buffer


@pytest.mark.parametrize("game", ["paper_auction", "presidency"])
def test_in_self_play_every_seat_ends_together_and_the_losers_are_paid_too(game):
    env = vec_env(game, 8, "self", seed=1, illegal="raise", **SHORT[game])
    history = play(env, load("random", game, **SHORT[game]), 60)
    rewards, done = (np.array([step[part] for step in history]).reshape(-1, 3) for part in (1, 2))
    assert (done.all(axis=1) == done.any(axis=1)).all()
    assert not rewards.sum(axis=1).any()
    assert not rewards[~done].any()
    assert (rewards[done] == -0.5).sum() > 8


def test_in_self_play_a_step_takes_all_the_sealed_bids():
    env = vec_env("paper_auction", 1, "self", prizes=[3, 3])
    env.reset()
    observations, *_ = env.step(np.array([4, 9, 2]))
    tokens = observations[:, env.batch.observation_names.index("me.tokens")] * 30
    assert tokens.round().tolist() == [30, 21, 30]
    assert env.action_masks().sum(axis=1).tolist() == [31, 22, 31]


def test_in_a_payoff_game_each_seat_is_paid_its_own_payoff():
    env = vec_env("private_values", 1, "self", payment="all")
    env.set_options({"position": {"players": [{"value": 80}, {"value": 50}, {"value": 10}]}})
    env.reset()
    assert env.step(np.array([30, 20, 0]))[1] == pytest.approx([0.5, -0.2, 0])


def test_against_opponents_the_rewards_are_the_learners_own():
    env = vec_env("paper_auction", 256, "random", seed=1)
    history = play(env, load("expert", "paper_auction"), 30)
    returns = [info["episode"]["r"] for *_, infos in history for info in infos if info]
    assert np.mean(returns) > 0.6
    assert sum(returns) == sum(step[1].sum() for step in history)


@pytest.mark.parametrize("opponents", ["gambler", "self"])
def test_a_seed_repeats_and_no_array_is_reused(opponents):
    agent = load("random", "paper_auction")
    first, second = (play(vec_env("paper_auction", 4, opponents, seed=5), agent, 9) for _ in range(2))
    np.testing.assert_array_equal([step[0] for step in first], [step[0] for step in second])
    assert not np.array_equal(first[0][0], first[1][0])


@pytest.mark.parametrize("opponents", ["random", "self"])
@pytest.mark.parametrize("last", [99, 20])
def test_a_refused_action_leaves_every_game_as_it_was(opponents, last):
    env = vec_env("paper_auction", 2, opponents, illegal="raise", tokens=[5, 5, 30], seed=0)
    env.reset()
    actions, before = np.zeros(env.num_envs, int), env.batch.states.copy()
    actions[np.flatnonzero(env.action_masks().sum(axis=1) == 6)[-1]] = last
    with pytest.raises(InputError):
        env.step(actions)
    assert (env.batch.states == before).all()
