"""The rules of Private values, and what they keep private."""

import json
import random
from collections import Counter

import numpy as np
import pytest

from bidzoo.envs import Batch, InputError, make_game, private_values_v0
from bidzoo.envs.replay import Replay


def started(values=None, seed=0, position=None, **rules):
    env = private_values_v0.env(keep_events=True, render_mode="ansi", illegal="raise", **rules)
    position = position or (values and {"players": [{"value": value} for value in values]})
    env.reset(seed=seed, options={"position": position})
    return env


def played(values, bids, **rules):
    env = started(values, **rules)
    for bid in bids:
        env.step(bid)
    return env


@pytest.mark.parametrize(
    ("rules", "bids", "payoffs", "revenue", "won"),
    [
        ({}, [30, 50, 10], [0, 20, 0], 50, 70),
        ({}, [90, 50, 10], [-50, 0, 0], 90, 40),
        ({"payment": "second"}, [30, 50, 10], [0, 40, 0], 30, 70),
        ({"payment": "all"}, [30, 50, 10], [-30, 20, -10], 90, 70),
        ({"reserve": 50}, [30, 50, 10], [0, 20, 0], 50, 70),
        ({"reserve": 51}, [30, 50, 10], [0, 0, 0], 0, 0),
        ({"reserve": 45, "payment": "second"}, [30, 50, 10], [0, 25, 0], 45, 70),
        ({"items": 2}, [30, 50, 10, 5, 6], [0, 20, 14], 56, 90),
        ({"items": 2, "payment": "second"}, [30, 50, 10, 7, 6], [34, 40, 0], 36, 110),
        ({"items": 2, "reserve": 25}, [24, 0, 10, 25, 6, 0], [15, 0, 0], 25, 40),
        ({"top": [40, 200, 20]}, [30, 50, 150], [0, 0, -130], 150, 20),
    ],
)
def test_a_scripted_auction(rules, bids, payoffs, revenue, won):
    env = played([40, 70, 20], bids, **rules)
    assert all(env.terminations.values())
    assert env.snapshot().result() == env.events("all")[-1]["payoffs"] == payoffs
    assert list(env.rewards.values()) == [payoff / max(env.game.options.top) for payoff in payoffs]
    figures = env.game.figures(env.snapshot()._state)
    most = 110 if rules.get("items") == 2 else 70
    assert {name: (*figure.amounts, *figure.out_of) for name, figure in figures.items()} == {
        "revenue": (revenue, 1),
        "efficiency": (won, most),
    }


def test_values_are_even_and_a_tie_goes_by_an_even_lot():
    batch = Batch(make_game("private_values", top=[4, 2, 1], payment="second"), 6000, autoreset=False)
    batch.reset(seed=0)
    for bid in (3, 1, 3):
        batch.step(np.full(batch.size, bid))
    for seat, top in enumerate((4, 2, 1)):
        shares = np.bincount(batch.states["value"][:, seat]) / batch.size
        assert shares == pytest.approx([1 / (top + 1)] * (top + 1), abs=0.025)
    assert Counter(map(tuple, batch.states["paid"][:, :3].tolist())) == pytest.approx(
        {(3, 0, 0): 3000, (0, 0, 3): 3000}, abs=150
    )


def test_a_forfeit_costs_the_top_and_the_others_keep_their_payoffs():
    batch = Batch(make_game("private_values", items=2), 1, autoreset=False, keep_events=True)
    batch.reset(positions=[{"players": [{"value": 40}, {"value": 70}, {}]}])
    for bid in (30, 50, 10):
        batch.step([bid])
    assert batch.step([0], forfeit=[True]).rewards[0] == pytest.approx([-1, 0.2, 0])
    assert batch.game.payoffs(batch.states).tolist() == [[-100, 20, 0]]
    assert batch.events(0, 1) == [
        {"type": "end", "why": "forfeit", "seat": 0},
        {"type": "result", "payoffs": [None, 20, None]},
    ]


def test_what_a_loser_is_told_and_shown():
    env = started(seed=1, items=2, payment="second")
    value = env.position()["players"][0]["value"]
    for bid in (30, 50, 10):
        env.step(bid)
    assert env.events("player_0") == [
        {"type": "start"},
        {"type": "values", "values": [value, None, None]},
        {"type": "sale", "item": 1, "seat": 1, "bid": 50, "bids": [30, None, None], "paid": [0, None, None]},
    ]
    seen = dict(zip(env.observation_names, env.observe("player_0")["observation"], strict=True))
    assert {name: fact for name, fact in seen.items() if fact and ".top" not in name} == pytest.approx(
        {"me.value": value / 100, "items_left": 0.5, "rival_1.has_item": 1}
        | {"sale_1.me.bid": 0.3, "sale_1.winning_bid": 0.5, "sale_1.rival_1.won": 1}
    )
    assert env.game.draw_text(env.view("player_1")).splitlines()[2:] == [
        f"  player_1  value {env.position()['players'][1]['value']:<9}  has an item, paid 30",
        "  player_2  value 0 to 100   to bid",
        "Item 1 went to player_1 on a bid of 50.",
    ]


def shown_to(env, seat):
    agent = f"player_{seat}"
    seen = {name: values.tolist() for name, values in env.observe(agent).items()}
    told = env.events(agent), env.events(), env.rewards[agent], env.infos, env.agent_selection
    return seen, env.view(agent), env.render(), env.game.draw_text(env.view(agent)), told


RULES = [
    {"payment": "all"},
    {"players": 4, "items": 3, "reserve": 2},
    {"players": 4, "items": 2, "payment": "second"},
]


@pytest.mark.parametrize("rules", RULES, ids=str)
def test_a_rivals_value_never_changes_what_a_seat_is_shown_or_told(rules):
    """From a deal, since a game from a position is not told its values. No bids tie, as the lots differ."""
    rng, by_value, compared = random.Random(0), {}, 0
    for seed in range(60):
        env = started(seed=seed, top=4, **rules)
        seat, players = seed % env.game.players, env.position()["players"]
        other = by_value.setdefault((seat, players[seat]["value"]), seed)
        twin = started(seed=other, top=4, **rules)
        compared += twin.position()["players"] != players
        while not env.terminations["player_0"]:
            for bid in rng.sample(range(5), int(env.snapshot()._state["asked"][0]).bit_count()):
                env.step(bid)
                twin.step(bid)
                assert shown_to(env, seat) == shown_to(twin, seat)
    assert compared > 30


def test_a_rivals_value_changes_no_lot():
    for seed in range(20):
        tables = (played(values, [5] * 5, seed=seed, items=2) for values in ([9, 1, 2], [9, 80, 70]))
        assert shown_to(next(tables), 0) == shown_to(next(tables), 0)


@pytest.mark.parametrize("payment", ["first", "second", "all"])
def test_a_losing_bid_does_not_show_to_another_loser_even_if_it_tied(payment):
    tables = [
        played([40, 70, 20], [30, 50, bid], payment=payment, seed=seed)
        for bid in (0, 50)
        for seed in range(9)
    ]
    shown = [shown_to(env, 0) for env in tables if env.position()["sales"][0]["winner"] == 1]
    assert 9 < len(shown) < 18
    assert all(each == shown[0] for each in shown)


def test_a_winners_view_deals_losing_bids_that_give_its_price():
    view = played([40, 70, 20, 5], [30, 50, 10, 0], players=4, items=2, payment="second").view("player_1")
    runners_up = set()
    for seed in range(30):
        bids = started(None, seed, view, players=4, items=2, payment="second").position()["sales"][0]["bids"]
        assert sorted(bids)[-2:] == [30, 50]
        runners_up.add(bids.index(30))
    assert runners_up == {0, 2, 3}


def test_a_replay_stores_the_payoffs_and_checks_them():
    game = make_game("private_values", payment="all")
    replay = Replay.from_actions(game, 1, "abc", [30, 50, 10])
    stored, value = json.loads(replay.dumps()), int(game.deal(1)["value"][0, 1])
    assert "winners" not in stored
    assert stored["payoffs"] == Replay.from_json(stored).payoffs() == [-30, value - 50, -10]
    assert [events[-1]["payoffs"] for events in list(replay.events(2))[-1:]] == [[None, None, -10]]
    with pytest.raises(InputError, match=r"payoffs is .*, but the moves give"):
        Replay.from_json(stored | {"payoffs": [0, 0, 0]})
    assert Replay.from_actions(game, 1, "abc", [30]).payoffs() == []
