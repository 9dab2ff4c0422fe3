from collections import Counter

from hypothesis import strategies as st

from bidzoo.envs.presidency_v0.board import STATES
from bidzoo.envs.presidency_v0.narration import votes
from bidzoo.envs.presidency_v0.state import EVENTS

from . import each_seat, seats


def auction(players=(), **fields):
    return {"initiator": 0, "auction": {"state": "CO", **fields}, **seats(*players)}


EVERY_EVENT = dict.fromkeys(EVENTS, 1) | {"standard": 3}
SHORT = {"events": EVERY_EVENT, "max_turns": 8, "history": True}
BAD_OPTIONS = [
    ({"states": ["CO", "CAL"]}, "did you mean"),
    ({"states": ["CO", "Colorado"]}, "did you mean 'CO'?"),
    ({"states": ["CO", "co"]}, "states names CO twice."),
    ({"states": []}, "states must hold 1 to 51 entries"),
    ({"cash_cards": {3: 1}}, "must be a multiple of 2.5"),
    ({"cash_cards": {5: 0}}, "cash_cards needs at least one weight above 0."),
    ({"cash_cards": {5: 0.5}}, "The weight of 5 in cash_cards must be a whole number"),
    ({"cash_cards": {5: 1, "5.0": 2}}, "cash_cards names a value twice."),
    ({"events": {"debates": 1}}, "did you mean 'debate'?"),
    ({"events": {"debate": -1}}, "The weight of debate in events"),
    ({"events": {}}, "events needs at least one weight above 0."),
    ({"accuracy": 101}, "accuracy must be a whole number from 0 to 100"),
    ({"accuracy": [50, 50]}, "must hold 3 entries, not 2."),
    ({"accuracy": {"history": {"easy": 1, "hard": 1}}}, "accuracy.geography"),
    *(({name: 10**9}, name) for name in ("starting_cards", "row_size", "bid_steps", "max_turns")),
]
LIMITS = {
    "cash_cards": dict.fromkeys([2.5, *range(100, 1001, 90)], 1_000_000),
    "starting_cards": 500,
    "row_size": 51,
    "bid_steps": 1000,
    "max_turns": 2,
}
IMPOSSIBLE = [
    (seats({"states": ["CO"]}, {"states": ["co"]}), "players[1].states names CO, which players[0] owns"),
    (seats({"states": ["XX"]}), "players[0].states"),
    (seats({"states": ["Colorado"]}), "did you mean 'CO'?"),
    (seats({"hand": [3]}), "players[0].hand must be one of [2.5, 5, 10, 20]"),
    (seats({"hand": [5], "cards": 2}), "players[0].cards is 2, but its hand holds 1."),
    (seats({"cards": 10**9}), "players[0].cards"),
    ({"row": []}, "row must hold 1 to 3 entries"),
    ({"row": ["CO", "KS", "UT", "WY"]}, "row must hold 1 to 3 entries"),
    ({"row": ["CO"], **seats({"states": ["CO"]})}, "row names CO, which is owned."),
    ({"event": "surprise"}, "did you mean 'october_surprise'?"),
    ({"turn": 151}, "turn"),
    ({"row": ["KS"], **auction()}, "auction.state is CO, which cannot be picked"),
    (auction([{"hand": [5]}], bids=[7.5, None, None]), "auction.bids[0] is 7.5, more than"),
    (auction([{"cards": 1}], bids=[22.5, None, None]), "auction.bids[0] is 22.5, more than"),
    (auction(bids=[6, None, None]), "auction.bids[0] must be a multiple of 2.5"),
    (auction(bids=[5, 5, None]), "two equal bids"),
    (auction(bids=[5, None, None], passed=[0]), "whose bid stands"),
    (auction(bids=[5, None, None], passed=[1, 2]), "already over"),
    (auction(phase="call", question="history easy", binary=True), "not binary"),
    (auction(question="history easy", challenger=0), "the initiator cannot call"),
    ({"event": "debate", **auction()}, "a debate has no calls and no bids"),
]
BAD_OPTIONS += [
    ({"trivia_credit": 5}, "trivia_credit (Easy, then Hard) must be a list"),
    ({"challenge_penalty": [5, 102.5]}, "Each of challenge_penalty must be a multiple of 2.5 from 0 to 100"),
    ({"border_credit": 3}, "border_credit must be a multiple of 2.5"),
]
LIMITS |= {"trivia_credit": [100, 100], "border_credit": 100, "most_border_credit": 100, "history": True}
IMPOSSIBLE += [
    (seats({"hand": [5], "history": {"known": [10]}}), "players[0].history.known names a card"),
    (seats({"cards": 0, "history": {"known": [10]}}), "players[0].cards is 0"),
]


def _weights(names):
    return st.dictionaries(names, st.integers(0, 3), min_size=1, max_size=5).filter(
        lambda weights: any(weights.values())
    )


def options(players):
    percent, amount = st.sampled_from([0, 35, 50, 80, 100]), st.sampled_from([5, 15, 0, 2.5, 100])
    return {
        "states": st.none() | st.lists(st.sampled_from(list(STATES)), min_size=1, max_size=12, unique=True),
        "cash_cards": _weights(st.sampled_from([2.5, 5, 7.5, 10, 20, 100])),
        "starting_cards": st.sampled_from([0, 1, 3, 8]),
        "events": st.just(EVERY_EVENT) | _weights(st.sampled_from(EVENTS)),
        "accuracy": st.none() | percent | each_seat(st.none() | percent, players),
        "binary_percent": st.sampled_from([20, 0, 100]),
        "row_size": st.integers(1, 5),
        "bid_steps": st.sampled_from([40, 1, 3]),
        "max_turns": st.sampled_from([12, 1, 5]),
        "trivia_credit": st.tuples(amount, amount),
        "challenge_penalty": st.tuples(amount, amount),
        "border_credit": amount,
        "most_border_credit": amount,
        "history": st.booleans(),
    }


def standings(players):
    return [(votes(player), sum(player["hand"])) for player in players]


def check_move(options, before, after):
    """Cards move only as a turn's payment says, and appear only where the rules draw one."""
    hands = [Counter(player["hand"]) for player in before["players"]]
    draws = Counter()
    if after["turn"] > before["turn"]:
        turn = after["last_turn"]
        if turn["paid"]:
            assert Counter(turn["paid"]) <= hands[turn["payer"]]
            hands[turn["payer"]] -= Counter(turn["paid"])
        if turn["payee"] is not None:
            hands[turn["payee"]] += Counter(turn["paid"])
        cancelled = turn["event"] not in ("debate", "super_tuesday") and [True] not in turn["answers"]
        draws[turn["initiator"]] += cancelled
        draws[after["initiator"]] += "event" in after
    for seat, player in enumerate(after["players"]):
        drawn = Counter(player["hand"]) - hands[seat]
        assert hands[seat] + drawn == Counter(player["hand"])
        assert drawn.total() == draws[seat]
        assert all(options.cash_cards[card] for card in drawn)
    owned = [code for player in after["players"] for code in player["states"]]
    assert len({*owned, *after["row"]}) == len(owned) + len(after["row"])
    assert {code for player in before["players"] for code in player["states"]} <= set(owned)
