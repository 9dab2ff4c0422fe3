"""Scripted games, with the figures worked out by hand."""

import numpy as np
import pytest

from bidzoo.envs import Batch, make_game


def figures(game, position, moves, seat):
    batch, style = Batch(game, 1, autoreset=False), game.part("style")(game)
    batch.reset(1, positions=[position])
    watcher = style.watch(np.array([seat]))
    for move in moves:
        actions = np.array([batch.legal_actions(0)[move]])
        step = batch.step(actions)
        watcher(batch, np.array([0]), actions)
    assert step.done.all()
    return style.figures()


def test_a_bidder_who_wins_one_prize_dearly_and_one_narrowly():
    game = make_game("paper_auction", prizes=[2, 2, 2])
    moves = [f"bid {bid}" for bid in (9, 4, 1, 0, 3, 3, 5, 6, 5, 4, 0)]
    assert figures(game, {}, moves, seat=0) == {
        "price_per_point": (9 + 5) / 4,
        "money_left": 16,
        "overpayment": 4,
        "prizes_won": 2,
    }
    assert figures(game, {}, moves, seat=1)["price_per_point"] is None


@pytest.mark.parametrize(
    ("payment", "wanted"),
    [
        ("second", {"price_per_point": (4 + 4) / 4, "money_left": 22, "overpayment": 0}),
        ("all", {"price_per_point": (9 + 2 + 5) / 4, "money_left": 14, "overpayment": 4, "lost_bids": 2}),
    ],
)
def test_the_figures_follow_the_payment(payment, wanted):
    game = make_game("paper_auction", prizes=[2, 2, 2], payment=payment)
    moves = [f"bid {bid}" for bid in (9, 4, 1, 2, 3, 3, 5, 6, 5, 4, 0)]
    assert figures(game, {}, moves, seat=0) == wanted | {"prizes_won": 2}


def auction_for_colorado(initiator_accuracy, **rules):
    players = [
        {"states": ["UT"], "hand": [20, 20], "accuracy": initiator_accuracy},
        {"states": ["WY", "NM"], "hand": [5], "accuracy": 100},
        {"hand": [10], "accuracy": 0},
    ]
    position = {"initiator": 0, "event": "standard", "row": ["CO"], "players": players}
    return make_game("presidency", max_turns=1, binary_percent=0, **rules), position


def test_a_buyer_who_gets_no_change():
    moves = ["pick CO", "ask history hard", "bid 27.5", "pass", "pass"]
    seen = figures(*auction_for_colorado(100), moves, seat=0)
    assert seen == pytest.approx(
        dict.fromkeys(seen, 0) | {"price_per_vote": 2, "money_left": 20, "overpayment": 12.5}
    )


def test_a_challenger_who_wins_with_credits_to_spare():
    moves = ["pick CO", "ask history hard", "challenge", "pass", "bid 5", "bid 10", "pass", "pass"]
    assert figures(*auction_for_colorado(0), moves, seat=1) == {
        "price_per_vote": 0,
        "money_left": 5,
        "overpayment": 0,
        "credits_wasted": 15,
        "states_won_free": 1,
        "challenges_called": 1,
        "challenges_won": 1,
    }


def test_a_trivia_credit_is_wasted_in_a_lost_auction():
    moves = ["pick CO", "ask history easy", "bid 5", "bid 15", "pass", "pass"]
    assert figures(*auction_for_colorado(100), moves, seat=0)["credits_wasted"] == 5
    assert (
        figures(*auction_for_colorado(100, trivia_credit=[7.5, 15]), moves, seat=0)["credits_wasted"] == 7.5
    )
