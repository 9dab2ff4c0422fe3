"""What each game's events say, and what they keep secret."""

import copy
import random
from collections import Counter

import numpy as np
import pytest

from bidzoo.envs import AecGame, Batch, ForfeitWarning, make_game, paper_auction_v0
from bidzoo.envs.testing import playing

from .games import known
from .games.presidency import EVERY_EVENT
from .playing import decisions, legal_batch, play, refusal, started


def told(env, kind):
    return [event for event in env.events() if event["type"] == kind]


def test_a_paper_auction_from_start_to_result():
    env = started("paper_auction", prizes=[4], tokens=[9, 9, 5], max_rebids=1)
    play(env, "bid 5", "bid 2", "bid 5", "bid 1", "bid 1")
    winner = env.position()["shown"]["winner"]
    won = [int(seat == winner) for seat in range(3)]
    assert env.events("player_1") == [
        {"type": "start"},
        {"type": "prize", "number": 1, "prize": 4, "bag": [], "tokens": [9, 9, 5], "points": [0, 0, 0]},
        {"type": "bids", "prize": 4, "round": 0, "bids": [5, 2, 5], "leaders": [0, 2]},
        {"type": "tie", "seats": [0, 2], "bid": 5, "paid": [0, 0, 0]},
        {"type": "bids", "prize": 4, "round": 1, "bids": [1, None, 1], "leaders": [0, 2]},
        {"type": "sale", "seat": winner, "prize": 4, "bid": 1, "price": 1, "paid": won, "lot": [0, 2]},
        {"type": "end", "why": "prizes"},
        {
            "type": "result",
            "winners": [winner],
            "shares": won,
            "scores": [4 * n for n in won],
            "decided_by": "score",
        },
    ]


@pytest.mark.parametrize(("second_bid", "decided_by"), [("bid 2", "money"), ("bid 1", "shared")])
def test_the_result_says_what_broke_a_tie(second_bid, decided_by):
    env = started("paper_auction", players=2, prizes=[1, 1])
    play(env, "bid 1", "bid 0", "bid 0", second_bid)
    assert env.events()[-1]["decided_by"] == decided_by


def test_a_forfeit_reveals_no_sealed_bid():
    env = paper_auction_v0.env(tokens=[9, 5, 9], keep_events=True)
    env.reset(seed=0)
    env.step(7)
    with pytest.warns(ForfeitWarning):
        env.step(9)
    end, result = env.events("all", since=2)
    assert end == {"type": "end", "why": "forfeit", "seat": 1}
    assert (result["winners"], result["decided_by"]) == ([0, 2], "forfeit")


def test_a_failed_challenge_is_paid_before_any_card_is_drawn():
    players = [{"hand": [], "accuracy": 0}, {"hand": [20], "accuracy": 0}]
    position = {"initiator": 0, "event": "standard", "row": ["CO"], "players": players}
    env = started("presidency", position, players=2, binary_percent=0)
    play(env, "pick CO", "ask history easy", "challenge")
    kinds = ["start", "pick", "answer", "calls", "answer", "payment", "unsold", "draw", "turn", "draw"]
    assert [event["type"] for event in env.events()] == kinds
    assert told(env, "payment") == [
        {"type": "payment", "seat": 1, "to": 0, "why": "penalty", "owed": 5, "paid": [20]}
    ]


def test_a_debate_says_who_is_left_and_that_the_lot_decided():
    env = started("presidency", events={"debate": 1}, accuracy=[100, 0, 100], states=["CO"])
    play(env, "pick CO", "ask history hard")
    assert [event["answers"] for event in told(env, "debate")] == [
        [True, False, True],
        *[[True, None, True]] * 2,
    ]
    assert told(env, "debate")[-1]["left"] == told(env, "sale")[0]["lot"] == [0, 2]
    assert told(env, "end") == [{"type": "end", "why": "majority"}]


@pytest.mark.parametrize("seed", range(10))
def test_presidency_s_events_account_for_every_card_and_state_and_for_its_history(seed):
    env = started("presidency", seed=seed, events=EVERY_EVENT, max_turns=25, history=True)
    list(decisions(env, seed))
    hands, seen, paid, owners = [Counter() for _ in range(3)], [Counter() for _ in range(3)], [0] * 3, {}
    for event in env.events("all"):
        if event["type"] in ("deal", "draw"):
            hands[event["seat"]].update(event.get("hand") or [event["value"]])
            assert hands[event["seat"]].total() == event["cards"]
        elif event["type"] == "payment":
            paid[event["seat"]] += sum(event["paid"])
            for cards in (hands, seen):
                cards[event["seat"]] -= Counter(event["paid"])
                if event["to"] is not None:
                    cards[event["to"]] += Counter(event["paid"])
        elif event["type"] == "sale":
            assert event["owner"] == owners.get(event["states"][0])
            owners |= dict.fromkeys(event["states"], event["seat"])
    for seat, player in enumerate(env.position()["players"]):
        assert (Counter(player["hand"]), Counter(player["history"]["known"])) == (hands[seat], seen[seat])
        assert player["history"]["paid"] == paid[seat]
        assert set(player["states"]) == {code for code, owner in owners.items() if owner == seat}


@pytest.mark.parametrize("seed", range(6))
def test_a_rival_s_hand_changes_no_event_until_it_pays(seed):
    env, rng = started("presidency", seed=seed, events=EVERY_EVENT, max_turns=12), random.Random(seed)
    compared = 0
    for action in decisions(env, seed):
        position, rival = env.position(), rng.randrange(3)
        richer = copy.deepcopy(position)
        richer["players"][rival]["hand"] = [20] * len(position["players"][rival]["hand"])
        twins = [playing.started(env.game, 0, start) for start in (position, richer)]
        if action not in twins[1].snapshot().actions():  # with more cash, an initiator must open
            continue
        for twin in twins:
            twin.step(action)
        if not told(twins[0], "result") and all(
            event["seat"] != rival for event in told(twins[0], "payment")
        ):
            compared += 1
            for viewer in (None, *(f"player_{seat}" for seat in range(3) if seat != rival)):
                assert twins[0].events(viewer) == twins[1].events(viewer)
    assert compared > 25


def test_a_game_that_tells_nothing_itself_reveals_its_moves():
    env = started("goofspiel", players=2, cards=1)
    play(env, "bid 1", "bid 1")
    assert env.events()[1:3] == [
        {"type": "moves", "moves": [{"seat": 0, "action": "bid 1"}, {"seat": 1, "action": "bid 1"}]},
        {"type": "end", "why": "rules"},
    ]


def test_a_batch_tells_the_end_of_one_game_and_the_start_of_the_next(name):
    game, rng = make_game(name, **known(name).SHORT), np.random.default_rng(0)
    batch = Batch(game, 3, keep_events=True)
    step = batch.reset(seed=1)
    while not step.done[1]:
        step = batch.step(legal_batch(step, rng))
        assert batch.eventful.tolist() == [row for row in range(3) if batch.events(row)]
    opening = playing.started(game, batch.position(1)["seed"]).events("player_0")
    assert batch.events(1, 0)[-len(opening) :] == opening
    assert batch.events(1, 0)[-len(opening) - 1]["type"] == "result"


def test_one_viewer_cannot_change_what_another_is_told(name):
    env = started(name, **known(name).SHORT)
    list(decisions(env, 0))
    before = copy.deepcopy(env.events("player_1"))
    for event in env.events("player_0"):
        for value in [*(value for value in event.values() if isinstance(value, list)), event]:
            value.clear()
    assert env.events("player_1") == before


def test_events_must_be_asked_for(name):
    env, batch = AecGame(make_game(name)), Batch(make_game(name), 1)
    env.reset(seed=0)
    batch.reset(seed=0)
    assert "keep_events=True" in refusal(env.events)
    assert "keep_events=True" in refusal(batch.events, 0)
