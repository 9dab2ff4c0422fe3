"""The best response as users meet it: its responder, its bounds, its leaks and its refusals."""

import pickle
import threading

import numpy as np
import pytest

from bidzoo.agents import Agent, SeatedAgent, load
from bidzoo.envs import InputError, make_game, paper_auction_v0
from bidzoo.eval.benchmark import measure
from bidzoo.solve import TooLargeError, best_response, has_exact_answer
from bidzoo.solve.responses import response
from bidzoo.solve.wording import tell_bids, tell_position

MEDIUM = {"players": 3, "tokens": 6, "prizes": (1, 2, 3, 4)}
FOUR = {"players": 4, "tokens": 4, "prizes": (1, 2, 3, 4), "max_rebids": 2}


@pytest.mark.parametrize("rules", [MEDIUM, FOUR, MEDIUM | {"tokens": (7, 6, 4)}], ids=str)
def test_the_responder_wins_as_often_as_computed(auction, quirky, rules):
    game = auction(**rules)
    agent = quirky(game)
    found = best_response(agent)
    played = measure(game, found.responder, agent, 12_000)
    assert played.low <= found.win_share <= played.high
    assert played.high - played.low < 0.02


def test_the_responder_plays_through_pettingzoo(quirky):
    env, rng = paper_auction_v0.env(**MEDIUM, illegal="raise"), np.random.default_rng(0)
    agent = quirky(load("random", "paper_auction", **MEDIUM).game)
    found, rewards = best_response(agent), []
    for seed in range(300):
        env.reset(seed=seed)
        for seat in env.agent_iter():
            seen, reward, done, *_ = env.last()
            if done and seat == "player_1":
                rewards.append(reward)
            env.step(None if done else (found.responder if seat == "player_1" else agent).act(seen, rng))
    shares = (2 * np.array(rewards) + 1) / 3
    assert shares.mean() == pytest.approx(found.win_share, abs=3 * shares.std() / len(shares) ** 0.5)


@pytest.mark.parametrize("settings", [{"gap": 0.3}, {"gap": 0.01}, {"gap": 0, "minutes": 0.001}], ids=str)
def test_bounds_hold_however_early_they_stop(auction, quirky, settings):
    game = auction(**FOUR)
    agent = quirky(game)
    bounded = best_response(agent, **settings)
    assert bounded.win_share - 1e-6 <= best_response(agent).win_share <= bounded.high + 1e-6
    assert bounded.high - bounded.win_share <= (settings["gap"] or 1)
    assert measure(game, bounded.responder, agent, 4_000).high + 0.01 >= bounded.win_share


def test_a_game_too_large_to_be_exact_gets_bounds(auction, quirky, monkeypatch):
    agent = quirky(auction(**FOUR))
    exact = best_response(agent).win_share
    monkeypatch.setattr(response, "MAX_EXACT_WORK", 0)
    bounded = best_response(agent)
    assert not bounded.exact
    assert bounded.win_share < exact < bounded.high <= bounded.win_share + 1e-4


def test_bounds_that_are_slow_to_meet_give_way_to_the_exact_method(auction, quirky, monkeypatch):
    agent = quirky(auction(**FOUR))
    monkeypatch.setattr(response, "TRIAL_SECONDS", 1e-9)
    found = best_response(agent, gap=0)
    assert (found.exact, found.win_share) == (True, best_response(agent).win_share)


def test_threads_change_nothing_and_progress_only_rises():
    agent, reports = load("gambler", "paper_auction", tokens=9), []
    alone, together = (
        best_response(agent, threads=1),
        best_response(agent, threads=3, on_progress=reports.append),
    )
    assert np.array_equal(alone.responder.solved.shares, together.responder.solved.shares)
    assert len(reports) > 10
    assert reports == sorted(reports)
    assert (reports[0], reports[-1]) == (0, 1)


def test_a_users_agent_stays_on_the_callers_thread(auction, quirky):
    callers = set()

    class Watched(quirky):
        def probabilities(self, observations, masks):
            callers.add(threading.current_thread())
            return super().probabilities(observations, masks)

    best_response(Watched(auction(**MEDIUM)), threads=4)
    assert callers == {threading.current_thread()}


@pytest.mark.parametrize("gap", [None, 1e-3])
def test_leaks_add_up_to_what_the_response_gains(auction, quirky, gap):
    found = best_response(quirky(auction(players=3, tokens=4, prizes=(1, 2, 3))), gap=gap)
    costs = [leak.cost for leak in found.leaks(5_000)]
    assert costs == sorted(costs, reverse=True)
    assert sum(costs) == pytest.approx(found.win_share - found.fair_share, abs=0.015)


def test_a_leak_is_a_position_that_can_be_played(auction, quirky):
    agent, env = quirky(auction(**MEDIUM)), paper_auction_v0.env(**MEDIUM)
    found = best_response(agent)
    leaks = found.leaks(40)
    assert any("tie" in leak.position for leak in leaks)
    for leak in leaks:
        env.reset(options={"position": leak.position})
        seen, mask = (part[None] for part in env.observe("player_0").values())
        assert agent.probabilities(seen, mask)[0, list(leak.bids)] == pytest.approx(list(leak.bids.values()))
        worth = found.responder.bid_values(seen, mask)[0]
        assert worth[leak.best_bid] == worth.max() == leak.best_win_share
        assert f"bidding {leak.best_bid} would" in str(leak)


def test_optimal_gives_nothing_away():
    assert best_response(load("optimal", "paper_auction", players=2, tokens=8)).leaks() == []


def test_wording():
    players = [{"tokens": 1, "points": 3}, {"tokens": 5, "points": 1}, {"tokens": 9, "points": 0}]
    assert tell_position(
        {"prize": 2, "bag": [4, 5], "players": players, "tie": {"seats": [0, 2], "rebids": 1}}
    ) == (
        "Prize 2 is up, with 4 and 5 to come, in rebid 1. It has 1 token and 3 points; "
        "its rivals have 5 tokens and 1 point (out of the tie), then 9 tokens and 0 points."
    )
    assert tell_bids({7: 0.999, 3: 0.001}) == "bids 7"
    assert tell_bids({7: 0.75, 3: 0.25}) == "bids 7 (75%) or 3 (25%)"
    assert tell_bids(dict.fromkeys(range(5), 0.2)).endswith("3 (20%) or something else")
    assert tell_bids(dict.fromkeys(range(31), 1 / 31)) == "scatters its bids around 15"


def test_the_responder_refuses_a_position_that_play_cannot_reach(auction, quirky):
    responder, env = best_response(quirky(auction(**MEDIUM))).responder, paper_auction_v0.env(**MEDIUM)
    env.reset(options={"position": {"players": [{"tokens": 2}, {}, {}]}})
    with pytest.raises(InputError, match="that play can reach"):
        responder.act(env.observe("player_0"))


@pytest.mark.parametrize(
    "answer",
    [lambda masks: masks * 2.0, lambda masks: masks * np.nan, lambda masks: masks[:1], lambda masks: None],
)
def test_an_agent_that_gives_no_probabilities_is_named(auction, answer):
    class Broken(Agent):
        def probabilities(self, observations, masks):
            return answer(masks)

    with pytest.raises(InputError, match="The agent broken"):
        best_response(Broken(auction(**MEDIUM), "broken"))


@pytest.mark.parametrize(
    "rules",
    [{"players": 5}, {"tokens": 1000}, {"players": 2, "tokens": 1000}, {"prizes": range(1, 21)}],
    ids=str,
)
def test_a_size_that_will_not_fit_is_refused_with_an_estimate(rules):
    with pytest.raises(TooLargeError, match=r"too large to exploit: .*\d positions.* limit") as refusal:
        best_response(load("random", "paper_auction", **rules))
    assert str(pickle.loads(pickle.dumps(refusal.value))) == str(refusal.value)


@pytest.mark.parametrize(("name", "rules"), [("presidency", {}), ("paper_auction", {"history": True})])
def test_games_without_an_exact_answer_are_refused(name, rules):
    agent = load("random", name, **rules)
    assert not has_exact_answer(agent.game)
    with pytest.raises(InputError, match="An exact best response"):
        best_response(agent)


@pytest.mark.parametrize("settings", [{"gap": -1}, {"gap": np.nan}, {"minutes": 0}, {"threads": 0}], ids=str)
def test_bad_settings_are_named(settings):
    with pytest.raises(InputError, match=f"{next(iter(settings))} must be"):
        best_response(load("random", "paper_auction"), **settings)


def test_an_agent_that_scribbles_on_its_input_gets_the_same_answer():
    class Scribbler(Agent):
        def probabilities(self, observations, masks):
            chances = masks / masks.sum(axis=1, keepdims=True)
            observations[:], masks[:] = 7, 0
            return chances

    game = make_game("paper_auction", tokens=4, prizes=[1, 2, 3])
    assert best_response(Scribbler(game, "scribbler")).win_share == pytest.approx(0.934076, abs=1e-5)


def test_an_agent_with_memory_has_no_exact_response():
    class Forgetful(SeatedAgent):
        def decide(self, asked):
            return asked.masks / asked.masks.sum(axis=1, keepdims=True)

    with pytest.raises(InputError, match="has a memory"):
        best_response(Forgetful(make_game("paper_auction", tokens=2), "mine"))


@pytest.mark.parametrize(("often", "fresh"), [(1, True), (0.01, True), (1, False)])
def test_an_agent_that_draws_its_own_action_has_no_exact_answer(often, fresh):
    class Drawing(Agent):
        def probabilities(self, observations, masks):
            draws = rng if fresh else np.random.default_rng(0)
            bids = draws.integers(masks.sum(axis=1)) * (draws.random(len(masks)) < often)
            return np.eye(masks.shape[1])[bids]

    rng, game = np.random.default_rng(0), make_game("paper_auction", tokens=4, prizes=(1, 2, 3))
    with pytest.raises(InputError, match=r"two answers to one observation.*--train"):
        best_response(Drawing(game, "drawing"))
