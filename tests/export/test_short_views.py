"""The module and the server read short and damaged views alike."""

import contextlib
import copy
import random

import numpy as np
import pytest

from bidzoo.envs import InputError, make_game

from .asking import decision_in, probabilities

UNREAD = ("last_turn", "shown", "answered")  # no agent observes them, so the module hardly checks them
STRAY_VALUES = [None, 0, 1, 2, 3, -1, 5, 7.5, 0.1, 30, 150, 10**6, True, [], [0], [1, 2], [2, 2], ["CA"], {}]
STRAY_VALUES += [
    "",
    "CO",
    " tx",
    "sports easy",
    "hard",
    "ask",
    "call",
    "recount",
    "Super Tuesday",
    "debate",
    {"cash": 33},
]
STRAY_FIELDS = ["cash", "cards", "passed", "challenger", "binary", "question", "phase", "tie", "forfeit"]
OPTIONAL = ("turn", "initiator", "event", "row", "accuracy", "cards", "confidence", "phase", "question")


def slots(value):
    """Each container in a view with each of its keys, at any depth."""
    keys = value.keys() if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    for key in keys:
        yield value, key
        if key not in ("accuracy", "states", "hand") or not value[key]:
            yield from slots(value[key])
        else:
            yield next(slots(value[key]))


def shortened(case, rng):
    view = {name: copy.deepcopy(value) for name, value in case["view"].items() if name not in UNREAD}
    share = rng.random()
    for holder, key in list(slots(view)):
        if key in OPTIONAL:
            if rng.random() < share:
                del holder[key]
        elif key == "hand" and rng.random() < share:
            holder["cash"] = sum(holder.pop(key)) + rng.choice([0, 1])
        elif key in ("bag", "tokens", "points", "rebids", "first_bids") and rng.random() < share / 4:
            holder[key] = None
    return {"seat": case["seat"], "view": view}


def damaged(case, rng):
    case = shortened(case, rng)
    holder, key = rng.choice(list(slots(case)))
    if isinstance(holder, dict) and holder is not case and rng.random() < 0.3:
        key = rng.choice(STRAY_FIELDS)
    holder[key] = copy.deepcopy(rng.choice(STRAY_VALUES if key != "view" else [{}]))
    return case


def narrowed(case, rng):
    names = list(case["legal"])
    return case | {"only": rng.sample(names, rng.randint(1, min(len(names), 4)))}


@pytest.mark.parametrize("game", ["paper_auction", "presidency"])
@pytest.mark.parametrize(("change", "fewest_accepted"), [(shortened, 150), (damaged, 25), (narrowed, 300)])
def test_module_and_server_agree(shipped, ask_module, game, change, fewest_accepted):
    exported, rng, accepted = shipped(game), random.Random(0), 0
    cases = [change(case, rng) for case in exported.cases[: 1000 if change is damaged else 300]]
    for case, answer in zip(cases, ask_module(exported, cases), strict=True):
        try:
            decision = decision_in(exported.game, case["view"], case["seat"])
        except InputError as error:
            assert "error" in answer, (case, error)  # noqa: PT017
            continue
        accepted += 1
        assert "error" not in answer, (case, answer)
        assert answer["legal"] == decision.legal
        assert np.array_equal(answer["observation"], decision.observation), case
        wanted = probabilities(exported.agent, decision, case.get("only"))
        assert answer["probabilities"] == pytest.approx(wanted, abs=1e-4 if "only" in case else 2e-5), case
    assert accepted >= fewest_accepted


def auction(players=({}, {"cash": 40}, {}), **fields):
    return {"players": list(players), "auction": {"state": "CO", "bids": [10, None, None], **fields}}


def after_a_sale(*players):
    return {"prize": 3, "bag": [1, 2, 5], "players": list(players)}


BAD_VIEWS = [
    ("presidency", auction(), 2, "players[2] needs a hand or cash"),
    ("presidency", auction(passed=[1]), 1, "This view asks player_2, not player_1."),
    ("presidency", auction(), 3, "seat must be a whole number from 0 to 2, not 3."),
    ("presidency", auction(question="hard"), 1, "view.initiator is missing"),
    ("presidency", auction(bids=[11, None, None]), 1, "auction.bids[0] must be a multiple of 2.5"),
    ("presidency", auction(bids=[1e6, None, None]), 1, "auction.bids[0] must be a multiple of 2.5"),
    ("presidency", auction(state="Colorado"), 1, "auction.state"),
    (
        "presidency",
        auction([{"hand": [5]}, {"cash": 9}, {}]),
        1,
        "more than the cash and credits of players[0]",
    ),
    ("presidency", auction([{}, {"hand": ["7"]}, {}]), 1, "Each card in players[1].hand must be a"),
    ("presidency", auction([{}, {"hand": [5], "cash": 5}, {}]), 1, "players[1] has both hand and cash"),
    ("presidency", auction([{"cards": 5000}, {"cash": 5}, {}]), 1, "players[0].cards must be"),
    (
        "presidency",
        auction([{"states": ["UT"], "cash": 20}] * 3),
        1,
        "names UT, which players[0] owns already.",
    ),
    ("presidency", {"players": [{"cash": 5}, {}, {}]}, 0, "view needs an auction, or a row"),
    ("presidency", auction() | {"format": 2}, 1, "has format 2"),
    ("presidency", auction() | {"turn": 150}, 1, "The game in this view is over"),
    ("paper_auction", {}, 0, "view.prize is missing"),
    ("paper_auction", {"prize": None}, 0, "The game in this view is over"),
    ("paper_auction", {"prize": 3, "bag": [3]}, 0, "bag has a 3 too many"),
    ("paper_auction", {"prize": 3, "tie": {"seats": [1, 2]}}, 0, "asks player_1 and player_2, not player_0."),
    (
        "paper_auction",
        {"prize": 3, "answered": [{"seat": 0}]},
        0,
        "asks player_1 and player_2, not player_0.",
    ),
    ("paper_auction", {"prize": 3, "players": [{"points": 1}, {}, {}]}, 0, "only 0 have left the bag"),
    ("paper_auction", after_a_sale({"points": 4}, {}, {}), 0, "players[0].tokens is missing, and the view"),
    ("paper_auction", after_a_sale({"points": 4}, {}, {}), 1, "players[0].tokens is missing"),
    (
        "paper_auction",
        after_a_sale({}, {"tokens": 9}, {}),
        1,
        "players[1].points is missing, and prizes worth 4",
    ),
    ("paper_auction", {"prize": 3, "bag": [1, 5]}, 2, "players[2].points is missing"),
    (
        "paper_auction",
        {"prize": 3, "history": [{"prize": 4, "first_bids": [9, 0, 0]}]},
        0,
        "points is missing",
    ),
    ("paper_auction", {"prize": 3, "prise": 3}, 0, "prise"),
]


@pytest.mark.parametrize("game", ["paper_auction", "presidency"])
def test_both_name_the_cause_of_a_bad_view(shipped, ask_module, game):
    cases = [
        {"view": view, "seat": seat, "cause": cause} for of, view, seat, cause in BAD_VIEWS if of == game
    ]
    for case, answer in zip(cases, ask_module(shipped(game), cases), strict=True):
        with pytest.raises(InputError) as raised:
            decision_in(shipped(game).game, case["view"], case["seat"])
        assert case["cause"] in str(raised.value)
        assert case["cause"] in answer["error"]


@pytest.mark.filterwarnings("ignore:.*was not trained for")
@pytest.mark.parametrize(("payment", "refused"), [("first", False), ("all", True)])
def test_a_seat_that_has_won_nothing_has_its_budget_unless_all_pay(shipped, ask_module, payment, refused):
    exported = shipped("paper_auction", rules=f'{{"payment": "{payment}"}}')
    views = after_a_sale({"points": 4, "tokens": 20}, {}, {}), {"prize": 3, "tie": {"seats": [0, 1]}}
    for view, answer in zip(
        views, ask_module(exported, [{"view": view, "seat": 1} for view in views]), strict=True
    ):
        assert ("tokens is missing" in answer.get("error", "")) == refused
        with pytest.raises(InputError, match="tokens is missing") if refused else contextlib.nullcontext():
            assert len(decision_in(exported.game, view, 1).legal) == len(answer["legal"]) == 31


def test_the_past_may_not_be_left_out_under_rules_that_show_it(untrained, ask_module):
    exported = untrained(make_game("paper_auction", history=True, tie_history=True))
    later, tie = after_a_sale({"points": 4, "tokens": 20}, {}, {}), {"seats": [0, 1], "first_bids": [3, 3, 0]}
    refused = {
        "view.history is missing": later,
        "tie.first_bids is missing": {"prize": 3, "tie": {"seats": [0, 1]}},
        "tie.bids is missing": {"prize": 3, "tie": tie | {"rebids": 2}},
    }
    accepted = [{"prize": 3}, {"prize": 3, "tie": tie}, later | {"history": []}]
    answers = ask_module(exported, [{"view": view, "seat": 1} for view in (*refused.values(), *accepted)])
    for (cause, view), answer in zip(refused.items(), answers[:3], strict=True):
        assert cause in answer["error"]
        with pytest.raises(InputError, match=cause):
            decision_in(exported.game, view, 1)
    for view, answer in zip(accepted, answers[3:], strict=True):
        assert np.array_equal(answer["observation"], decision_in(exported.game, view, 1).observation)


@pytest.mark.parametrize(
    ("view", "fact"),
    [
        ({"players": [{}, {"value": 40}, {}]}, "me.value"),
        ({"players": [{"value": 40}, {}, {}], "sales": [{"winner": 1, "bid": 30}]}, "sale_1.me.bid"),
    ],
)
def test_what_the_asked_seat_knows_is_never_dealt(view, fact):
    with pytest.raises(InputError, match=f"leaves out something that player_0 knows: {fact}"):
        decision_in(make_game("private_values", items=2), view, 0)


def test_a_short_view_is_completed_as_documented(shipped):
    view = auction([{"states": ["NM"]}, {"states": ["UT", "WY"], "cash": 41}, {}])
    decision = decision_in(shipped("presidency").game, view, 1)
    full = decision.view
    assert (full["initiator"], full["event"], full["turn"], full["row"][0]) == (0, "standard", 3, "CO")
    assert full["players"][1]["hand"] == [20, 10, 5, 2.5, 2.5]
    assert full["players"][0]["cards"] == full["players"][2]["cards"] == 5
    assert list(decision.legal)[:2] == ["pass", "bid 12.5"]
    assert list(decision.legal)[-1] == "bid 50"  # 40 in cash, and two bordering states
    assert view == auction([{"states": ["NM"]}, {"states": ["UT", "WY"], "cash": 41}, {}])


def test_any_state_of_a_rival_can_be_contested(shipped):
    view = auction([{}, {"states": ["CO", "CA"], "cash": 20}, {}]) | {"initiator": 0}
    game = shipped("presidency").game
    seen = dict(zip(game.observation_names, decision_in(game, view, 1).observation, strict=True))
    assert seen["me.owns_lot"] == seen["event.recount"] == 1


def test_a_contested_state_may_not_have_two_owners():
    players = [{"states": ["CO", "CA"]}, {"states": ["CO", "CA"]}, {"cash": 55}]
    with pytest.raises(InputError, match=r"players\[1\].states names CO, which players\[0\] owns already"):
        decision_in(make_game("presidency"), {"players": players, "auction": {"state": "CA"}}, 2)
