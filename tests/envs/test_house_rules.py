"""The house rules that the scripted cases leave out."""

import itertools
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bidzoo.envs.presidency_v0.board import STATES

from .games.presidency import EVERY_EVENT
from .playing import decisions, is_over, play, started


def turn(*players, event="standard", row=("CO",), seed=0, **options):
    position = {"initiator": 0, "event": event, "row": list(row), "players": list(players)}
    return started("presidency", position, seed, players=len(players), **options)


def legal(env):
    return list(env.legal_actions(env.agent_selection))


def test_after_three_rebids_a_tie_goes_by_lot_at_the_last_bid():
    winners = Counter()
    for seed in range(100):
        env = started("paper_auction", {"prize": 5}, seed)
        play(env, "bid 9", "bid 9", "bid 9", "bid 4", "bid 3", "bid 4", "bid 0", "bid 0")
        assert env.position()["tie"] == {"seats": [0, 2], "rebids": 3, "first_bids": [9, 9, 9]}
        play(env, "bid 2", "bid 2")
        winners[env.position()["players"].index({"tokens": 28, "points": 5})] += 1
    assert set(winners) == {0, 2}
    assert min(winners.values()) > 30


def test_seats_with_one_legal_action_are_still_asked():
    env = started("paper_auction", tokens=0, prizes=[1], players=2)
    assert len(list(decisions(env, 0))) == 2 * 4


def test_one_seed_gives_the_same_prizes_whatever_is_bid():
    def prizes(style):
        env = started("paper_auction", seed=11, prizes=range(1, 11))
        return list(dict.fromkeys(env.position()["prize"] for _ in decisions(env, style)))

    assert prizes(1) == prizes(2) != sorted(prizes(1))


def test_one_seed_gives_the_same_events_and_state_order_whatever_is_played():
    def story(style):
        env = started("presidency", seed=11, events={"standard": 2, "debate": 1, "super_tuesday": 1})
        positions = [env.position() for _ in decisions(env, style)]
        events = {position["turn"]: position["event"] for position in positions}
        order = dict.fromkeys(code for position in positions for code in position["row"])
        return list(events.values())[:25], list(order)[:25]

    assert story(1) == story(2)


def test_the_board():
    assert len(STATES) == 51
    assert sum(state.votes for state in STATES.values()) == 538
    assert sum(len(state.neighbours) for state in STATES.values()) == 2 * 107
    assert STATES["CO"].neighbours == {"KS", "NE", "NM", "OK", "UT", "WY"}
    assert len({state.tile for state in STATES.values()}) == 51


@pytest.mark.parametrize("values", [[2.5, 5, 10, 20, 100], [2.5, 7.5, 10, 20], [7.5, 10, 100, 130]])
@given(data=st.data())
def test_the_cards_paid_are_the_smallest_total_then_the_fewest_then_the_largest(values, data):
    hand = [5, *data.draw(st.lists(st.sampled_from(values), min_size=1, max_size=9))]
    debt = 2.5 * data.draw(st.integers(2, int(sum(hand) / 2.5)))
    position = {
        "initiator": 0,
        "auction": {"state": "CO", "bids": [debt, None]},
        "players": [{"hand": hand}, {}],
    }
    env = started("presidency", position, players=2, cash_cards=dict.fromkeys(hand, 1))
    play(env, "pass")
    hand.sort(reverse=True)
    ways = [cards for count in range(len(hand) + 1) for cards in itertools.combinations(hand, count)]
    best = max((way for way in ways if sum(way) >= debt), key=lambda way: (-sum(way), -len(way), way))
    assert env.position()["last_turn"]["paid"] == sorted(best)


def test_a_huge_hand_pays_a_huge_bid():
    players = [{"hand": [2.5, 5, 10, 20] * 6000}, {}]
    position = {"initiator": 0, "auction": {"state": "CO", "bids": [150_002.5, None]}, "players": players}
    env = started("presidency", position, players=2)
    play(env, "pass")
    assert Counter(env.position()["last_turn"]["paid"]) == {20: 6000, 10: 3000, 2.5: 1}


def test_bids_are_a_window_above_the_standing_bid_within_ones_means():
    env = turn({"hand": [20] * 9, "accuracy": 100}, {"hand": [10, 5], "states": ["UT"]}, bid_steps=4)
    play(env, "pick CO", "ask history easy")
    assert legal(env) == ["bid 5", "bid 7.5", "bid 10", "bid 12.5"]
    play(env, "bid 12.5")
    assert legal(env) == ["pass", "bid 15", "bid 17.5", "bid 20"]
    play(env, "bid 20")
    assert legal(env) == ["pass", "bid 22.5", "bid 25", "bid 27.5", "bid 30"]


def test_if_all_pass_nothing_changes_hands_and_nobody_draws():
    env = turn({"hand": [], "accuracy": 0}, {"hand": [], "accuracy": 100}, binary_percent=0, max_turns=1)
    play(env, "pick CO", "ask history easy", "challenge")
    assert legal(env) == ["pass"]
    play(env, "pass", "pass")
    assert [(player["states"], player["hand"]) for player in env.position()["players"]] == [([], [])] * 2


def test_a_binary_question_cannot_be_challenged():
    env = turn({"hand": [], "verdicts": [False]}, {}, binary_percent=100, max_turns=1)
    play(env, "pick CO", "ask history easy")
    assert is_over(env)
    assert len(env.position()["players"][0]["hand"]) == 1


def test_a_challenger_who_cannot_cover_the_penalty_hands_over_every_card():
    env = turn({"accuracy": 0}, {"hand": [2.5, 5], "accuracy": 0}, binary_percent=0, max_turns=1)
    play(env, "pick CO", "ask history hard", "challenge")
    assert env.position()["last_turn"]["paid"] == [2.5, 5]


def test_one_of_several_callers_is_drawn_by_lot():
    challengers = Counter()
    for seed in range(60):
        env = turn({"accuracy": 0}, {"accuracy": 100}, {"accuracy": 100}, seed=seed, binary_percent=0)
        play(env, "pick CO", "ask history hard", "challenge", "challenge")
        challengers[env.position()["auction"]["challenger"]] += 1
    assert min(challengers[1], challengers[2]) > 15


def test_a_seat_is_right_as_often_as_it_is_confident():
    env, tries = turn({"accuracy": 0}, {"accuracy": 70}, binary_percent=0), {}
    position = {field: value for field, value in env.position().items() if field != "seed"}
    for seed in range(1500):
        env.reset(seed=seed, options={"position": position})
        play(env, "pick CO", "ask history hard")
        confidence = env.view("player_1")["players"][1]["confidence"]
        play(env, "challenge")
        tries.setdefault(confidence, []).append("auction" in env.position())
    assert sorted(tries) == list(range(40, 101))
    for low in (40, 60, 80):
        rights = [right for confidence in range(low, low + 21) for right in tries[confidence]]
        assert sum(rights) / len(rights) == pytest.approx((low + 10) / 100, abs=0.06)


def test_events_cards_and_skills_are_dealt_by_their_weights():
    env, events, cards = started("presidency"), Counter(), Counter()
    for _ in range(3000):
        env.reset()
        position = env.position()
        events[position["event"]] += 1 / 3000
        cards.update(position["players"][0]["hand"])
        pairs = [tuple(pair.values()) for pair in position["players"][0]["accuracy"].values()]
        assert sorted(pairs) == [(70, 30), (80, 45), (90, 60)]
        assert len(position["players"][position["initiator"]]["hand"]) == 9
    # With nothing on offer, an October Surprise or a Recount is a standard turn.
    assert events == pytest.approx({"standard": 0.9, "super_tuesday": 0.05, "debate": 0.05}, abs=0.015)
    shares = {card: count / cards.total() for card, count in cards.items()}
    assert shares == pytest.approx({2.5: 0.2, 5: 0.4, 10: 0.3, 20: 0.1}, abs=0.01)


def test_an_october_surprise_offers_each_opponents_largest_state_first_in_the_alphabet():
    env = turn(
        {"states": ["CA"]}, {"states": ["PA", "IL", "VT"]}, {}, {"states": ["AK"]}, event="october_surprise"
    )
    assert legal(env) == ["pick IL", "pick AK"]


def test_winning_a_state_back_does_not_count_as_gaining_it():
    env = turn({"hand": [], "accuracy": 100}, {"states": ["CA", "OR"]}, event="october_surprise")
    play(env, "pick CA", "ask history easy", "bid 5", "bid 7.5", "pass")
    assert env.position()["players"][1]["states"] == ["CA", "OR"]


def test_a_blind_bid_is_at_most_102_and_a_half_and_an_unsold_row_stays():
    env = turn({"hand": [20] * 9}, {"states": ["UT"], "hand": [2.5]}, event="super_tuesday", row=["CO", "KS"])
    assert legal(env)[-1] == "bid 102.5"
    play(env, "pass")
    assert legal(env) == ["pass"]
    play(env, "pass")
    assert env.position()["row"][:2] == ["CO", "KS"]


def test_in_a_debate_those_who_miss_drop_out_unless_all_miss():
    verdicts = [[False, True, False], [False, True, True], [False, False, True]]
    env = turn(*({"verdicts": own} for own in verdicts), event="debate")
    play(env, "pick CO")
    assert legal(env) == ["ask geography hard", "ask history hard", "ask government hard"]
    play(env, "ask history hard")
    debate = env.position()["last_turn"]
    assert debate["answers"] == [[False, True, False], [False, True, True], [False, False]]
    assert debate["winner"] == 1


@pytest.mark.parametrize(("board", "ends"), [(["CA", "TX"], True), (["CA", "TX", "FL"], False)])
def test_a_majority_of_the_board_ends_the_game(board, ends):
    env = turn({"accuracy": 100}, {"accuracy": 0}, event="debate", row=["CA"], states=board)
    play(env, "pick CA", "ask history hard")
    assert is_over(env) == ends


@pytest.mark.parametrize(("hand", "rewards"), [([5, 5], [0, 0]), ([20], [-1, 1])])
def test_a_tied_vote_goes_to_the_most_cash_and_then_is_shared(hand, rewards):
    env = turn(
        {"states": ["IL"], "hand": [10]}, {"states": ["PA"], "hand": hand}, row=[], states=["IL", "PA"]
    )
    assert list(env.rewards.values()) == rewards


def test_random_play_reaches_every_event_and_phase():
    env = started("presidency", events=EVERY_EVENT)
    positions = [env.position() for _ in decisions(env, 0)]
    assert {position["event"] for position in positions} == set(EVERY_EVENT)
    assert {position["auction"]["phase"] for position in positions if "auction" in position} == {
        "ask",
        "call",
        "bid",
    }


@pytest.mark.parametrize(
    ("payment", "left"), [("first", [23, 30, 30]), ("second", [27, 30, 30]), ("all", [23, 27, 28])]
)
def test_who_pays_what_after_a_tie(payment, left):
    env = started("paper_auction", payment=payment)
    play(env, "bid 5", "bid 5", "bid 2", "bid 7", "bid 3")
    assert [player["tokens"] for player in env.position()["players"]] == left


def test_at_second_price_a_lot_costs_the_tied_bid():
    env = started("paper_auction", payment="second", max_rebids=0)
    play(env, "bid 5", "bid 5", "bid 2")
    assert sorted(player["tokens"] for player in env.position()["players"]) == [25, 30, 30]


def test_the_credits_are_options():
    credits = {"trivia_credit": [2.5, 30], "border_credit": 7.5, "most_border_credit": 20}
    env = turn(
        {"states": ["UT", "WY", "KS"], "hand": [], "accuracy": 100}, {"states": ["NM"], "hand": []}, **credits
    )
    play(env, "pick CO", "ask history hard")
    assert legal(env)[-1] == "bid 50"
    play(env, "bid 5")
    assert legal(env) == ["pass", "bid 7.5"]


def test_the_penalty_is_an_option():
    players = {"hand": [], "accuracy": 0}, {"hand": [2.5, 5, 20], "accuracy": 0}
    env = turn(*players, challenge_penalty=[7.5, 20], binary_percent=0)
    play(env, "pick CO", "ask history easy", "challenge")
    assert env.position()["last_turn"]["paid"] == [2.5, 5]
