"""Short views that hold a real game's own categories, cards and row, in the server and the module alike."""

import numpy as np
import pytest

from bidzoo.envs import InputError, make_game

from .asking import decision_in, probabilities

ROW = ["VT", "CO", "WY", "TX", "CA"]


@pytest.fixture
def both(shipped, ask_module):
    """For each case, the chances and the facts that the module and the server agree on."""

    def ask(*cases, exported=None):
        exported = exported or shipped("presidency")
        cases, game, agreed = [{"seat": 1} | case for case in cases], exported.game, []
        for case, answer in zip(cases, ask_module(exported, cases), strict=True):
            decision = decision_in(game, case["view"], case["seat"])
            chances = probabilities(exported.agent, decision, case.get("only"))
            assert "error" not in answer, answer
            assert np.array_equal(answer["observation"], decision.observation)
            assert list(answer["probabilities"]) == list(chances)
            assert "only" in case or answer["names"] == list(chances)
            assert answer["probabilities"] == pytest.approx(chances, abs=1e-5)
            facts = (decision.observation * [element.scale for element in game.elements]).round(2)
            agreed.append((chances, dict(zip(game.observation_names, facts.tolist(), strict=True))))
        return agreed

    return ask


def view(own=None, rival=None, only=None, **fields):
    shown = {"players": [rival or {}, own or {"cash": 40}, {}], **fields}
    return {"view": shown} | ({"only": only} if only else {})


def test_a_category_that_we_do_not_know_earns_its_difficulty_s_credit(both):
    def after(question):
        return view(initiator=0, auction={"state": "CO", "question": question, "bids": [10, None, None]})

    plain, *others = both(*map(after, ["hard", "sports hard", " Arts & Letters  HARD", "__proto__ hard"]))
    assert plain[1]["rival_2.trivia_credit"] == 15
    assert others == [plain] * 3


def test_accuracies_may_name_any_categories_or_none(both):
    def calling(accuracy, question="sports hard"):
        auction = {"state": "CO", "phase": "call", "question": question}
        return view({"cash": 40, "accuracy": accuracy}, initiator=0, auction=auction)

    skills = {"Sports": {"easy": 91, "hard": 70}, "music": {"easy": 60, "hard": 21}}
    skills["history"] = {"easy": 50, "hard": 5}
    cases = calling(skills), calling(skills, "history hard"), calling({"easy": 80, "hard": 33})
    sports, history, flat = (facts for _, facts in both(*cases))
    assert [facts["me.confidence"] for facts in (sports, history, flat)] == [70, 5, 33]
    assert (sports["me.accuracy.geography.easy"], sports["me.accuracy.government.hard"]) == (75, 45)


def test_ask_easy_and_ask_hard_are_legal_names(both):
    def asking(only):
        return view(only=only, auction={"state": "CO", "phase": "ask"})

    named = ["ask sports hard", "ask music hard", "ask history hard", "ask easy"]
    (ours, _), (two, _), (four, _) = both(asking(None), asking(["ask easy", "ask hard"]), asking(named))
    hard = sum(chance for name, chance in ours.items() if name.endswith("hard"))
    assert two == pytest.approx({"ask easy": 1 - hard, "ask hard": hard}, abs=1e-6)
    shared = (hard - ours["ask history hard"]) / 2
    wanted = dict(zip(named, [shared, shared, ours["ask history hard"], 1 - hard], strict=True))
    assert four == pytest.approx(wanted, abs=1e-6)


def test_cards_of_any_value_count_as_their_cash(both):
    def bidding(own, rival=None):
        return view(own, rival, auction={"state": "CO", "bids": [35, None, None]})

    hands = [{"hand": [1, 25, 15]}, {"hand": [0.1] * 400, "cards": 400}, {"cash": 40, "cards": 2}]
    cash, *others = both(bidding({"cash": 40}), *map(bidding, hands))
    assert others == [cash] * 3
    rich, one_card = both(bidding({"cash": 10_000}), bidding({"hand": [50]}, {"cards": 1}))
    assert rich[1]["me.cash"] == 10_000
    assert one_card[1]["rival_2.cards"] == 2  # its bid of 35 takes two of ours


def test_no_cash_is_lost_that_the_rules_cards_can_make(both, untrained):
    exported = untrained(make_game("presidency", cash_cards={7.5: 1, 10: 1}))
    found = both(*(view({"cash": cash}, row=["CO"]) for cash in (15, 22.5, 12.5, 5)), exported=exported)
    assert [facts["me.cash"] for _, facts in found] == [15, 22.5, 10, 0]


def test_a_row_may_hold_five_states(both):
    auction = {"state": "CA", "bids": [10, None, None]}
    pick, blind, bid = both(
        view(row=ROW), view(row=ROW, event="super_tuesday"), view(row=ROW, auction=auction)
    )
    assert list(pick[0]) == [f"pick {code}" for code in ROW]
    assert sum(pick[0].values()) == pytest.approx(1)
    assert blind[1]["lot.votes"] == 3 + 10 + 3 + 40 + 54
    assert bid[1]["lot.votes"] == bid[1]["offer_0.votes"] == 54


def test_heats_give_each_state_of_a_long_row_its_due():
    class ByVotes:
        game = make_game("presidency", players=2, row_size=2)

        def probabilities(self, observations, masks):
            chances = np.zeros(masks.shape)
            chances[:, 2:4] = observations[
                :, [self.game.observation_names.index(f"offer_{at}.votes") for at in (0, 1)]
            ]
            return chances / chances.sum()

    decision = decision_in(ByVotes.game, {"players": [{"cash": 5}, {}], "row": ROW}, 0)
    assert list(probabilities(ByVotes(), decision).values()) == pytest.approx(
        np.divide([3, 10, 3, 40, 54], 110)
    )


def test_what_is_still_refused_names_its_cause(shipped, ask_module):
    asking = {"state": "CO", "phase": "ask"}
    refused = [
        (view(row=[*ROW, "HI"]), "row must hold 1 to 5 entries"),
        (view(rival={"states": ["CA"]}, row=ROW), "row names CA, which is owned."),
        (view({"hand": [-5]}, row=ROW), "Each card in players[1].hand must be a number from 0"),
        (view({"hand": [9000, 9000]}, row=ROW), "The sum of players[1].hand must be"),
        (view(rival={"cards": 1, "history": {"known": [5, 5]}}, row=ROW), "but its history knows of 2."),
        (view({"hand": [5], "history": {"known": [5, 5]}}, row=ROW), "a card that its hand does not hold."),
        (view({"cash": 10_001}, row=ROW), "players[1].cash must be a number from 0"),
        (view({"cash": 5, "accuracy": {"sports": 50}}, row=ROW), "players[1].accuracy.sports must be"),
        (view(initiator=1, auction={"state": "CO", "question": "sports"}), "must be easy or hard, after"),
        (view(only=["ask medium"], auction=asking), "but this view allows only ask geography easy"),
        (view(only=["ask easy"], event="debate", auction=asking), "allows only ask geography hard"),
        (view(only=["ask hard"], row=ROW), "but this view allows only pick VT"),
    ]
    exported = shipped("presidency")
    answers = ask_module(exported, [case | {"seat": 1} for case, _ in refused])
    for (case, cause), answer in zip(refused, answers, strict=True):
        with pytest.raises(InputError) as raised:
            probabilities(exported.agent, decision_in(exported.game, case["view"], 1), case.get("only"))
        assert cause in str(raised.value)
        assert cause in answer["error"]


def test_a_rival_holds_at_least_the_cards_that_it_is_known_to(both):
    rival = {"history": {"known": [2.5, 2.5, 5]}}
    cases = [
        view({"hand": [20]}, rival, auction={"state": "CO", "bids": [bid, None, None]}) for bid in (5, 35)
    ]
    assert [facts["rival_2.cards"] for _, facts in both(*cases)] == [3, 5]


@pytest.mark.filterwarnings("ignore:champion was not trained")
def test_a_turn_that_is_left_out_is_never_taken_for_the_last(both, shipped):
    own, auction = {"cash": 60, "states": ["CA", "TX", "FL", "NY"]}, {"state": "VT", "bids": [5, None, None]}
    cases = view(own, auction=auction), view(own, auction=auction, turn=4)
    (guessed, facts), (last, _) = both(*cases, exported=shipped("presidency", rules='{"max_turns": 5}'))
    assert facts["turns_left"] == 2
    assert guessed["bid 7.5"] > 0
    assert last["bid 7.5"] == last["pass"] == 0
