"""`gymnasium.make_vec` does what Gymnasium's own SyncVectorEnv does over `gym_env`s."""

import copy
import subprocess
import sys

import gymnasium
import numpy as np
import pytest
from gymnasium.envs.registration import EnvSpec
from gymnasium.vector import AutoresetMode
from gymnasium.wrappers.vector import RecordEpisodeStatistics

from bidzoo.agents.versus.streams import Streams
from bidzoo.envs import InputError

PAPER = "bidzoo/paper_auction-v0"
POSITION = {"prize": 3, "bag": [1, 5], "players": [{"tokens": 12}, {"tokens": 25}, {"tokens": 7}]}


def twins(name, mode, **settings):
    settings = {"opponents": "random"} | settings
    return (
        gymnasium.make_vec(name, 3, autoreset_mode=mode, **settings),
        gymnasium.make_vec(name, 3, "sync", {"autoreset_mode": mode}, **settings),
    )


def assert_same_info(ours, theirs):
    assert ours.keys() == theirs.keys()
    for key in (key for key in ours if not key.startswith("_")):
        np.testing.assert_equal(ours[f"_{key}"], theirs[f"_{key}"])
        if key == "final_info":
            assert_same_info(ours[key], theirs[key])
            continue
        for row in np.flatnonzero(ours[f"_{key}"]):
            np.testing.assert_equal(ours[key][row], theirs[key][row])


def agree(pair, ask):
    (*ours, our_info), (*theirs, their_info) = map(ask, pair)
    np.testing.assert_equal(ours, theirs)
    assert [part.dtype for part in ours] == [part.dtype for part in theirs]
    assert_same_info(our_info, their_info)
    return *ours, our_info


@pytest.mark.filterwarnings("ignore::bidzoo.envs.ForfeitWarning")
@pytest.mark.parametrize("mode", AutoresetMode)
@pytest.mark.parametrize(
    ("name", "settings"),
    [
        (PAPER, {"series": 2, "opponents": {"random": 1, "expert": 2}}),
        (PAPER, {"max_episode_steps": 4, "reward": "score"}),
        ("bidzoo/presidency-v0", {"max_cycles": 12, "seat": 1}),
        ("bidzoo/private_values-v0", {"items": 2, "opponents": ["truthful", "shaded"]}),
    ],
)
def test_a_seed_gives_the_same_episodes_in_every_autoreset_mode(name, settings, mode):
    pair, rng, episodes = twins(name, mode, **settings), np.random.default_rng(0), 0
    info = agree(pair, lambda env: env.reset(seed=7))[-1]
    for _ in range(40):
        allowed = info["action_mask"] | (rng.random((3, 1)) < 0.05)
        actions = (rng.random(allowed.shape) * allowed).argmax(axis=1)
        _, _, terminated, truncated, info = agree(pair, lambda env, actions=actions: env.step(actions))
        episodes += (over := terminated | truncated).sum()
        if mode is AutoresetMode.DISABLED and over.any():
            info = agree(pair, lambda env, over=over: env.reset(options={"reset_mask": over}))[-1]
    assert episodes >= 5


def test_seeds_positions_attributes_and_pictures_reach_each_game():
    pair = twins(PAPER, AutoresetMode.NEXT_STEP, render_mode="ansi")
    for env in pair:
        env.set_attr("fixed_seat", [2, 1, 0])
        env.call("set_opponents", "gambler")
    info = agree(pair, lambda env: env.reset(seed=[5, 3, 1], options={"position": POSITION}))[-1]
    assert info["action_mask"].sum(axis=1).tolist() == [8, 26, 13]
    assert info["opponents"][0] == ("gambler", "gambler")
    for ask in (
        lambda env: env.call("action_masks"),
        lambda env: env.get_attr("seat"),
        lambda env: env.render(),
    ):
        np.testing.assert_equal(*map(ask, pair))
    assert (pair[0].observation_space, pair[0].action_space) == (
        pair[1].observation_space,
        pair[1].action_space,
    )


def test_gymnasiums_wrappers_its_spec_and_a_copy_work():
    env = gymnasium.make_vec(PAPER, 4, opponents="random", prizes=np.array([1]), max_rebids=0)
    again = RecordEpisodeStatistics(gymnasium.make_vec(EnvSpec.from_json(env.spec.to_json())))
    env.reset(seed=0)
    again.reset(seed=0)
    copied, bids = copy.deepcopy(env), np.array([0, 10, 20, 30])
    rewards = env.step(bids)[1]
    assert again.step(bids)[4]["episode"]["r"].tolist() == copied.step(bids)[1].tolist() == rewards.tolist()


@pytest.mark.parametrize("mode", AutoresetMode)
def test_recorded_episodes_are_whole_while_other_games_start_anew(mode):
    made = gymnasium.make_vec(PAPER, 4, opponents="random", series=2, autoreset_mode=mode)
    env, earned = RecordEpisodeStatistics(made), np.zeros(4)
    env.reset(seed=3)
    for _ in range(40):
        _, rewards, over, _, info = env.step(made.action_masks().sum(axis=1) // 3)
        earned += rewards
        if over.any():
            assert info["episode"]["r"][over] == pytest.approx(earned[over])
            earned[over] = 0
            if mode is AutoresetMode.DISABLED:
                env.reset(options={"reset_mask": over})
    assert env.episode_count > 8


def test_a_batch_of_one_rests_for_a_step_between_episodes():
    env = gymnasium.make_vec("bidzoo/private_values-v0", opponents="truthful")
    env.reset(seed=0)
    assert [env.step([0])[2].item() for _ in range(4)] == [True, False, True, False]


def test_misuse_is_refused():
    env = gymnasium.make_vec(
        PAPER, 2, opponents="random", prizes=[1], max_rebids=0, autoreset_mode="Disabled"
    )
    with pytest.raises(InputError, match="call reset"):
        env.step([0, 0])
    env.reset()
    for actions, words in (([0], "2 integers"), ([0.5, 0], "2 integers"), ([0, 31], "from 0 to 30")):
        with pytest.raises(InputError, match=words):
            env.step(actions)
    env.step([0, 0])
    with pytest.raises(InputError, match="reset_mask"):
        env.step([0, 0])
    with pytest.raises(InputError, match="Self-play needs"):
        gymnasium.make_vec(PAPER, 2, opponents="self")


def test_it_needs_no_torch():
    made = f"gymnasium.make_vec('bidzoo.envs:{PAPER}', 2)"
    code = f"import sys, gymnasium; {made}.reset(); sys.exit('torch' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_the_streams_are_numpys_own():
    streams, rngs = Streams(3), [np.random.default_rng(seed) for seed in range(3)]
    for row in range(3):
        streams.seed(row, row)
    for turn in range(600):
        rows = np.delete(np.arange(3), turn % 3)
        assert streams.random(rows).tolist() == [rngs[row].random() for row in rows]
        assert streams.integers(rows[:1], 5).tolist() == [rngs[rows[0]].integers(5)]
