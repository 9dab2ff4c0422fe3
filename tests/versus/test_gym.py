import shutil
from collections import Counter
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from gymnasium.envs.registration import EnvSpec
from gymnasium.utils.env_checker import check_env

from bidzoo.agents import Agent, gym_env
from bidzoo.envs import GAMES, InputError, make_game


@pytest.mark.filterwarnings("error", "ignore::bidzoo.envs.ForfeitWarning")
@pytest.mark.parametrize("game", GAMES)
def test_gymnasiums_checker_passes(game):
    check_env(gym_env(game, ["random", "expert"]))


@pytest.mark.parametrize("game", GAMES)
def test_the_learner_meets_every_seat_and_gets_its_last_reward(game):
    env, rng, seats = gym_env(game, "random", illegal="raise", players=3), np.random.default_rng(0), set()
    for seed in range(12):
        env.reset(seed=seed)
        seats.add(env.unwrapped.seat)
        terminated = False
        while not terminated:
            _, reward, terminated, _, _ = env.step(rng.choice(np.flatnonzero(env.action_masks())))
            assert terminated or reward == 0
        kind, payoff = env.game.result_kind, env.game.payoffs(env.table.batch.states)[0, env.seat]
        assert kind.zero + kind.unit * reward == pytest.approx(payoff, abs=1e-4)
    assert seats == {0, 1, 2}


def test_a_list_of_opponents_sets_the_table():
    assert gym_env("paper_auction", ["random"] * 4).game.players == 5
    with pytest.raises(InputError, match="4 players need 3 opponents, not 2"):
        gym_env("paper_auction", ["random", "expert"], players=4)


def play_episode(env, seed=None, options=None):
    """Always the first legal action. Gives every step's outcome."""
    env.reset(seed=seed, options=options)
    steps = [env.step(env.action_masks().argmax())]
    while not any(steps[-1][2:4]):
        steps.append(env.step(env.action_masks().argmax()))
    return steps


def test_gymnasium_makes_it_by_its_id_and_from_its_spec_as_json(tmp_path):
    path = Path(shutil.copy(Path(__file__).parents[1] / "train/format_1/agent.onnx", tmp_path))
    rules = {"tokens": np.int64(3), "prizes": (1, 2)}
    direct = gym_env("paper_auction", [path, {path: 1, "random": 2}], series=2, **rules)
    made = gymnasium.make(direct.spec.id, opponents=[path, {path: 1, "random": 2}], series=2, **rules)
    again = [gymnasium.make(EnvSpec.from_json(env.spec.to_json())) for env in (direct, made)]
    for env in (made, *again):
        np.testing.assert_equal(play_episode(env, 3), play_episode(direct, 3))


@pytest.mark.parametrize("game", ["paper_auction", "presidency"])
def test_a_truncated_game_shows_what_it_would_have_shown(game):
    for seed in range(6):
        cut, whole = (play_episode(gym_env(game, "random", max_cycles=most), seed) for most in (4, None))
        assert cut[-1][3]
        np.testing.assert_equal(cut[-1][:3], whole[len(cut) - 1][:3])
        np.testing.assert_equal(cut[-1][4]["action_mask"], whole[len(cut) - 1][4]["action_mask"])


def test_a_misspelt_reset_option_is_pointed_out():
    with pytest.raises(InputError, match="postion"):
        gym_env("paper_auction", "random").reset(options={"postion": {}})


def test_an_opponent_that_answers_nan_is_an_error_and_the_learner_does_not_get_its_turn():
    class Broken(Agent):
        def probabilities(self, observations, masks):
            return np.full(masks.shape, np.nan)

    env = gym_env("paper_auction", Broken(make_game("paper_auction"), "broken"), seat=0)
    env.reset()
    with pytest.raises(InputError, match="broken did not answer with probabilities"):
        env.step(0)
    with pytest.raises(InputError, match="call reset"):
        env.step(0)


def test_an_episode_is_a_series_in_one_seat_on_fresh_deals():
    env = gym_env("paper_auction", "random", series=4, max_rebids=0)
    steps = play_episode(env, 0)
    assert len(steps) == 20
    assert [number for number, step in enumerate(steps, 1) if step[1]] == [5, 10, 15, 20]
    assert steps[-1][4]["rewards_by_game"].tolist() == [step[1] for step in steps[4::5]]
    assert len({step[4]["seat"] for step in steps}) == 1
    prizes = np.array([step[0][env.game.observation_names.index("prize")] for step in steps]).reshape(4, 5)
    assert len(np.unique(prizes[:, :4], axis=0)) > 1


@pytest.mark.filterwarnings("ignore::bidzoo.envs.ForfeitWarning")
@pytest.mark.parametrize("series", [1, 2])
def test_every_info_has_the_same_keys_and_tells_of_a_forfeit(series):
    env = gym_env("paper_auction", "random", seat=0, tokens=[5, 30, 30], series=series)
    infos = [env.reset(seed=0)[1], env.step(0)[4]]
    for game in range(1, series + 1):
        _, reward, terminated, _, info = env.step(30)
        assert (reward, terminated) == (-1, game == series)
        infos.append(info)
    infos.append(env.reset()[1])
    assert [info["forfeit"] for info in infos] == [False, False, *[True] * series, False]
    assert len({tuple((key, np.shape(value)) for key, value in info.items()) for info in infos}) == 1


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:.*is set to None")
@pytest.mark.parametrize("series", [1, 2])
def test_a_minari_dataset_holds_the_masks(series, tmp_path, monkeypatch):
    minari = pytest.importorskip("minari")
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path))
    env = minari.DataCollector(gym_env("paper_auction", "random", series=series), record_infos=True)
    env.action_masks = env.unwrapped.action_masks
    played = [play_episode(env, seed) for seed in range(2)]
    for steps, episode in zip(played, env.create_dataset("bids-v0"), strict=True):
        np.testing.assert_equal(episode.infos["action_mask"][1:], [step[4]["action_mask"] for step in steps])


def test_a_human_is_shown_the_opponents_moves_too(capsys):
    env = gym_env("paper_auction", "random", seat=2, render_mode="human")
    env.reset(seed=0)
    assert capsys.readouterr().out.count(env.game.draw_text(env.table.batch.view(0)).splitlines()[0]) == 3


def test_a_refused_position_leaves_the_game_in_progress():
    env = gym_env("paper_auction", "random")
    env.reset(seed=0)
    with pytest.raises(InputError, match="prize"):
        env.reset(options={"position": {"prize": 99}})
    assert not env.step(0)[2]


def test_a_rivals_value_never_shows():
    def episode(rival):
        env = gym_env("private_values", "random", seat=0, items=2, render_mode="ansi")
        position = {"players": [{"value": 40}, {"value": rival}, {"value": 100 - rival}]}
        return env.reset(seed=1, options={"position": position}), env.step(30), env.render()

    np.testing.assert_equal(episode(10), episode(90))


def met(env, episodes):
    env.reset(seed=0)
    return Counter(play_episode(env)[-1][4]["opponents"] for _ in range(episodes))


def test_a_pool_is_drawn_by_weight_for_each_seat_and_may_be_changed():
    pool = {"random": 3, "gambler": 1, "paced": 0}
    env = gym_env("paper_auction", pool, prizes=[1], max_rebids=0)
    tables = met(env, 400)
    assert len(tables) == 4
    assert tables["random", "random"] == pytest.approx(400 * 9 / 16, abs=30)
    pool |= {"random": 0, "gambler": 0, "sniper": 1}
    assert list(met(env, 5)) == [("sniper", "sniper")]
    env.set_opponents(["paced", pool])
    assert list(met(env, 5)) == [("paced", "sniper")]
    env.set_opponents({("paced", "random"): 1, "gambler": 1})
    assert set(met(env, 20)) == {("paced", "random"), ("gambler", "gambler")}


@pytest.mark.parametrize(
    ("pool", "words"),
    [
        ({}, "a weight above 0"),
        ({"random": 0}, "a weight above 0"),
        ({"random": -1}, "weight of 'random'"),
        ({"random": float("nan")}, "weight of 'random'"),
        ({"random": "1"}, "weight of 'random'"),
        ({"randon": 1}, "did you mean"),
        ({("random",) * 2: 1, ("random",) * 3: 1}, "need 2 opponents, not 3"),
    ],
)
def test_a_bad_pool_is_refused(pool, words):
    with pytest.raises(InputError, match=words):
        gym_env("paper_auction", pool)
