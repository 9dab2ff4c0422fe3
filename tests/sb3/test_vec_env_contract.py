"""`vec_env` does what Stable-Baselines3's own DummyVecEnv does over monitored `gym_env`s."""

import functools

import numpy as np
import pytest
from gymnasium.wrappers import TimeLimit
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.evaluation import evaluate_policy
from sb3_contrib.common.maskable.utils import get_action_masks
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env import DummyVecEnv, VecNormalize

from bidzoo.agents import SeatedAgent, gym_env
from bidzoo.agents.networks.graph import Graph
from bidzoo.agents.onnx_agent import describe
from bidzoo.envs import GAMES, InputError, make_game
from bidzoo.support.files import write_atomically
from bidzoo.train import vec_env

SHORT = {"presidency": {"max_turns": 3}}
POSITION = {"prize": 3, "bag": [1, 5], "players": [{"tokens": 12}, {"tokens": 25}, {"tokens": 7}]}


def twins(game="paper_auction", opponents="random", **settings):
    settings = SHORT.get(game, {}) | settings
    if settings.get("reward") not in GAMES[game].options_type.rewards:
        settings.pop("reward", None)
    pair = (
        vec_env(game, 3, opponents, **settings),
        DummyVecEnv([lambda: Monitor(gym_env(game, opponents, **settings))] * 3),
    )
    for env in pair:
        env.seed(7)
    return pair


def agree(pair, ask):
    ours, theirs = map(ask, pair)
    np.testing.assert_equal(ours, theirs)
    return ours


def play_alike(pair, steps, legal=True):
    """Gives the number of episodes that ended."""
    rng, episodes = np.random.default_rng(0), 0
    agree(pair, lambda env: env.reset())
    for _ in range(steps):
        masks = agree(pair, get_action_masks)
        agree(pair, lambda env: (env.reset_infos, env.get_attr("seat"), env.get_attr("games_played")))
        actions = (rng.random(masks.shape) * (masks | (not legal))).argmax(axis=1)
        ours, theirs = (env.step(actions) for env in pair)
        np.testing.assert_equal((ours[0], ours[2]), (theirs[0], theirs[2]))
        np.testing.assert_allclose(ours[1], theirs[1], atol=1e-6)
        for slot in np.flatnonzero(ours[2]):
            info, wanted = ours[3][slot], theirs[3][slot]
            untimed = wanted.pop("episode") | {"t": info["episode"]["t"]}
            assert info.pop("episode") == pytest.approx(untimed, abs=1e-5)
            np.testing.assert_equal(info, wanted)
            episodes += 1
    return episodes


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"reward": "score", "seat": 1},
        {"max_cycles": 4},
        {"series": 2, "opponents": {"random": 1, "expert": 2}},
    ],
)
@pytest.mark.parametrize("game", GAMES)
def test_a_seed_gives_the_same_episodes(game, settings):
    assert play_alike(twins(game, **settings), 40) >= 3


def test_options_are_used_once_and_by_the_slots_that_they_are_for():
    pair = twins(seat=0)
    for options in ({"position": POSITION}, [{}, {"position": POSITION}, {}]):
        for env in pair:
            env.set_options(options)
        agree(pair, lambda env: env.reset())
        assert agree(pair, get_action_masks)[1].sum() == 13
        play_alike(pair, 8)
    pair[0].set_options({"postion": POSITION})
    with pytest.raises(InputError, match="postion"):
        pair[0].reset()


def test_attributes_and_methods_reach_the_slots_that_are_named():
    pair = twins()
    for env in pair:
        env.reset()
        env.set_attr("level", 1)
        env.set_attr("level", 2, indices=[0, -1])
        env.set_attr("rare", 1, indices=1)
        env.env_method("set_opponents", "gambler", indices=[2])
        env.env_method("set_wrapper_attr", "fixed_seat", 2, indices=0)
    assert agree(pair, lambda env: env.get_attr("level")) == [2, 1, 2]
    assert agree(pair, lambda env: [*map(env.has_attr, ("level", "rare", "nothing"))]) == [True, False, False]
    agree(pair, lambda env: env.env_method("reset", seed=4, options={"position": POSITION}, indices=1))
    agree(pair, lambda env: env.env_method("action_masks", indices=[1, 0]))
    agree(pair, lambda env: [env.env_is_wrapped(kind, [0, 1]) for kind in (Monitor, TimeLimit)])
    agree(pair, lambda env: (env.get_attr("observation_space", 0), env.metadata))
    assert play_alike(pair, 12)
    for env in pair:
        with pytest.raises(IndexError):
            env.get_attr("level", 3)
        with pytest.raises(AttributeError):
            env.env_method("nothing")


@pytest.mark.parametrize("game", GAMES)
def test_it_renders(game):
    for mode in ("ansi", "rgb_array"):
        pair = twins(game, render_mode=mode)
        agree(pair, lambda env: env.reset())
        assert len(agree(pair, lambda env: env.env_method("render", indices=2))[0])
    assert agree(pair, lambda env: env.render()).ndim == 3


@pytest.mark.filterwarnings("error")
def test_evaluation_under_vec_normalize_gives_the_true_returns():
    env = VecNormalize(vec_env("paper_auction", 4, "random", seed=0))
    returns, _ = evaluate_policy(MaskablePPO("MlpPolicy", env), env, 12, return_episode_rewards=True)
    assert set(returns) <= {1, 0.25, 0, -0.5}


class Diarist(SeatedAgent):
    """Bids the number of games that it has seen the result of."""

    def __init__(self):
        super().__init__(make_game("paper_auction"), "diarist")
        self.diaries = []

    def sit(self, seat):
        self.diaries.append([])
        return self.diaries[-1]

    def inform(self, memory, event):
        memory.append(event)

    def decide(self, asked):
        results = [sum(event["type"] == "result" for event in memory) for memory in asked.memories]
        return np.eye(self.game.action_count)[results]


@pytest.mark.filterwarnings("ignore::bidzoo.envs.ForfeitWarning")
@pytest.mark.parametrize("legal", [True, False])
def test_opponents_remember_a_series_and_no_more(legal):
    ours, theirs = Diarist(), Diarist()
    make = functools.partial(gym_env, "paper_auction", theirs, series=3)
    pair = vec_env("paper_auction", 3, ours, series=3), DummyVecEnv([lambda: Monitor(make())] * 3)
    for env in pair:
        env.seed(0)
    episodes = play_alike(pair, 50, legal)
    assert sorted(map(repr, ours.diaries)) == sorted(map(repr, theirs.diaries))
    results = [sum(event["type"] == "result" for event in diary) for diary in ours.diaries]
    assert max(results) == 3
    assert results.count(3) == 2 * episodes
    assert any(event.get("why") == "forfeit" for diary in ours.diaries for event in diary) != legal


def test_a_file_in_a_pool_is_read_again_when_it_changes_and_old_ones_are_let_go(tmp_path):
    game, path = make_game("paper_auction", prizes=[1]), tmp_path / "latest.onnx"
    pool = {"random": 1}
    env = vec_env("paper_auction", 2, pool, prizes=[1])
    for bid in (5, 20, 5, 20):
        graph = Graph()
        graph.input("observation", game.observation_size)
        masks = graph.input("action_mask", game.action_count)
        chances = (masks * (50 + 50 * np.eye(game.action_count)[bid])).softmax(1) * masks
        describe(model := graph.model({"probabilities": chances}), game)
        write_atomically(path, model.SerializeToString())
        pool |= {"random": 0, path: 1}
        env.reset()
        assert env.step(np.array([10, 10]))[1].tolist() == [1 if bid < 10 else -0.5] * 2
    assert len(env.table.seating.agents) == 3


def test_in_self_play_the_seats_of_a_game_share_its_position_series_and_truncation():
    env = vec_env("paper_auction", 2, "self", series=2, max_rebids=0)
    env.set_options([{}] * 4 + [{"position": POSITION}, {}])
    env.reset()
    assert env.action_masks().sum(axis=1).tolist() == [31, 31, 31, 13, 26, 8]
    steps = [env.step(np.tile([1, 0, 0], 2)) for _ in range(8)]
    assert [step[2].tolist() for step in steps] == [[False] * 6] * 7 + [[False] * 3 + [True] * 3]
    assert steps[-1][3][3]["rewards_by_game"] == [1, 1]
    env.set_options([{"position": POSITION}, {"position": POSITION | {"prize": 2}}] + [{}] * 4)
    with pytest.raises(InputError, match="another position"):
        env.reset()
    env = vec_env("paper_auction", 1, "self", max_cycles=1)
    env.reset()
    infos = env.step(np.array([4, 0, 0]))[3]
    assert [(info["TimeLimit.truncated"], info["action_mask"].sum()) for info in infos[:2]] == [
        (True, 27),
        (True, 31),
    ]


@pytest.mark.filterwarnings("ignore::bidzoo.envs.ForfeitWarning")
@pytest.mark.parametrize("opponents", ["random", "self"])
@pytest.mark.parametrize("series", [1, 2])
def test_an_info_tells_of_a_forfeit(opponents, series):
    env = vec_env("paper_auction", 2, opponents, series=series)
    env.set_options({"position": {"prize": 3, "players": [{"tokens": 5}] * 3}})
    env.reset()
    first = np.arange(env.num_envs) < env.num_envs // 2
    _, _, done, infos = env.step(np.where(first, 30, 0))
    assert [info.get("forfeit", False) for info in infos] == first.tolist()
    assert (done == first & (series == 1)).all()
