"""The rules as a person meets them at a table."""

import json
import re

import pytest

from bidzoo.envs import InputError, make_game
from bidzoo.envs.positions import position_of, view_of
from bidzoo.envs.presidency_v0.questions import Question
from bidzoo.envs.replay import Replay
from bidzoo.play.table import House, Table

from .conftest import EVERY_EVENT, RIVALS_KNOW, RIVALS_MISS, SMALL_BOARD, Person


@pytest.mark.parametrize("players", [2, 3, 6])
@pytest.mark.parametrize("game", ["paper_auction", "presidency"])
def test_random_games_end_in_a_review_that_their_replay_agrees_with(seated, game, players):
    rules = {"events": EVERY_EVENT} if game == "presidency" else {"tokens": 4}
    for seed in range(4):
        kept = []
        person = seated(game, players=players, seed=seed, level="random", keep=kept.append, **rules)
        person.until()
        [replay] = kept
        assert Replay.from_json(json.loads(replay.dumps())).winners() == person.shown[-1]["review"]["winners"]


def test_the_scene_that_the_events_build_is_the_engines_view(seated):
    person = seated(level="random", states=None, events=EVERY_EVENT, challenge_penalty=[50, 100])
    while person.until("pick", "bid", "sealed"):
        *_, state = person.table.replay().states()
        drawn = person.shown[-1]["frames"][-1]["scene"]["players"]
        for shown, held in zip(drawn, view_of(person.table.game, state, 0)["players"], strict=True):
            held.pop("verdicts", None)
            assert {name: shown[name] for name in held} == held
        person.table.act(person.shown[-1]["prompt"]["options"][0]["action"])
        if len(person.shown) > 60:
            break
    assert len(person.shown) > 20


def test_nothing_that_is_shown_holds_a_secret(seated, right_answers):
    seed = 123_456_789_012
    person = seated(seed=seed, states=None)
    person.until()
    asked = [shown["prompt"]["question"] for shown in person.shown[:-1] if "question" in shown["prompt"]]
    assert len(asked) > 20
    assert {key for question in asked for key in question} == {
        "kind",
        "text",
        "choices",
        "letters",
        "missed",
        "seconds",
        "seconds_left",
    }
    assert len({question["choices"].index(right_answers[question["text"]]) for question in asked}) == 4
    for shown in person.shown:
        assert str(seed) not in json.dumps(shown)
        assert all(
            rival["hand"] is None for frame in shown["frames"] for rival in frame["scene"]["players"][1:]
        )


def test_no_question_comes_twice_in_a_game(seated):
    person = seated(states=None)
    person.until()
    prompts = [shown["prompt"] for shown in person.shown[:-1]]
    texts = [p["question"]["text"] for p in prompts if "question" in p and p["title"] != "Your challenge"]
    assert len(texts) == len(set(texts)) > 15


@pytest.mark.parametrize(("action", "credit"), [("ask history easy", 5), ("ask government hard", 15)])
def test_a_right_answer_earns_the_credit_whatever_the_seats_skill(seated, action, credit):
    person = seated(**RIVALS_KNOW)
    person.until("ask")
    person.table.act(action)
    assert person.look() == {"kind": "ready"}
    assert person.answer(rightly=True)["kind"].split() == action.split()[:0:-1]
    assert person.look()["kind"] == "bid"
    assert person.shown[-1]["frames"][-1]["scene"]["players"][0]["trivia"] == credit


@pytest.mark.parametrize(
    ("percent", "choices", "told"), [(100, 2, "nobody may challenge"), (0, 4, "challenged")]
)
def test_only_a_question_that_is_not_binary_is_challenged(seated, percent, choices, told):
    person = seated(level="eager", binary_percent=percent, **RIVALS_KNOW)
    assert len(person.answer(rightly=False)["choices"]) == choices
    assert told in person.heard()


@pytest.mark.parametrize(("delay", "told"), [(29.9, "Right."), (30.1, "Out of time.")])
def test_the_clock_starts_when_the_question_shows(seated, clock, right_answers, delay, told):
    person = seated(**RIVALS_KNOW)
    person.until("ready")
    clock.now += 1_000
    question = person.until("answer")["question"]
    clock.now += delay
    person.table.answer(right_answers[question["text"]])
    assert person.heard().startswith(told)


@pytest.mark.parametrize(("rightly", "told"), [(True, "You challenged and got it right"), (False, "penalty")])
def test_a_challenger_tries_the_same_question(seated, right_answers, rightly, told):
    person = seated(**RIVALS_MISS)
    missed = person.until("call")["question"]
    assert missed["missed"] in set(missed["choices"]) - {right_answers[missed["text"]]}
    person.table.act("challenge")
    assert person.answer(rightly)["text"] == missed["text"]
    assert told in person.heard()


def test_a_call_that_runs_out_of_time_is_a_pass(seated, clock):
    person = seated(**RIVALS_MISS)
    person.until("call")
    clock.now += 31
    assert person.heard().startswith("Out of time: you did not challenge.")


@pytest.mark.parametrize("verdicts", [[False], [True, False], [True, True, True]])
def test_a_debate_asks_for_as_long_as_the_person_is_in(seated, verdicts):
    person = seated(events={"debate": 1}, accuracy=[0, 100, 100])
    for rightly in verdicts:
        assert len(person.answer(rightly)["choices"]) == 4
    rounds = re.findall(r"Round \d: You (\w+)", person.heard())
    assert rounds == ["right" if rightly else "wrong" for rightly in verdicts]


def test_the_cards_that_a_bid_shows_are_those_that_it_costs(seated):
    person = seated(starting_cards=30, **RIVALS_KNOW)
    dearest = person.until("bid")["options"][-1]
    person.table.act(dearest["action"])
    settled = next(frame["scene"] for frame in person.table.show()["frames"] if frame["scene"]["settled"])
    receipt = settled["outcome"]["receipt"]
    assert receipt == dearest["receipt"]
    assert (
        receipt["owed"] == dearest["amount"] - receipt["trivia"] - receipt["border"] <= sum(receipt["paid"])
    )
    person.table.finish()
    overpaid = person.table.show()["review"]["sections"][0]
    assert [row[1] for row in overpaid["rows"]] == [f"${sum(receipt['paid']):g}M"]


def test_a_limit_raises_step_by_step_and_then_passes(seated):
    person = seated(level="eager", **RIVALS_KNOW)
    limit = [option for option in person.until("bid")["options"] if "amount" in option][3]
    person.table.bid_up_to(limit["action"])
    ladder = next(f["scene"]["ladder"] for f in person.table.show()["frames"] if f["scene"]["settled"])
    bids = [step for step in ladder if step["bid"]]
    raises = [
        (step["bid"], bids[index - 1]["bid"]) for index, step in enumerate(bids) if index and not step["seat"]
    ]
    assert raises
    assert all(bid == beaten + 2.5 <= limit["amount"] for bid, beaten in raises)


def test_the_paper_review_counts_the_tokens_that_were_not_needed(seated):
    person = seated("paper_auction", prizes=[5], tokens=[30, 4, 2])
    person.table.act("bid 20")
    review = person.table.show()["review"]
    [[_, paid, next_bid, spare]] = review["sections"][0]["rows"]
    assert (review["headline"], paid, int(spare)) == ("You won", "20", 20 - int(next_bid) - 1)


@pytest.mark.parametrize(
    ("payment", "terms", "told", "reviewed"),
    [
        ("second", "at least 10 tokens", "paid 1 token, the next highest bid.", "Nobody can overpay"),
        ("all", "Win or lose", "paid 20 tokens. Losing bids were paid: Fox 1 and Owl 1.", "saved 18 tokens"),
    ],
)
def test_the_words_follow_the_payment_rule(seated, payment, terms, told, reviewed):
    person = seated("paper_auction", level="eager", prizes=[5], payment=payment)
    assert terms in person.look()["options"][20]["detail"]
    person.table.act("bid 20")
    assert told in person.heard()
    assert reviewed in person.table.show()["review"]["sections"][0]["text"]


@pytest.mark.parametrize(
    ("game", "rules", "own"),
    [
        ("paper_auction", {"players": 2, "tokens": 12}, ["adaptive", "optimal"]),
        ("paper_auction", {"players": 2, "payment": "all"}, ["adaptive"]),
        ("presidency", {"states": SMALL_BOARD, "max_turns": 3}, ["search"]),
    ],
)
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_each_level_that_the_rules_allow_is_offered_and_plays(game, rules, own):
    made = House(make_game(game, **rules), seed=1)
    assert list(made.opponents) == ["easy", "medium", "hard", *own]
    person = Person(Table(made, own[-1]))
    person.until("sealed", "pick")
    assert person.table.hint()["text"].startswith("The champion would")
    assert person.until() is None


def test_the_prompts_follow_the_credits_and_the_penalty(seated):
    person = seated(trivia_credit=[20, 20], challenge_penalty=[2.5, 2.5], cash_cards={2.5: 1}, **RIVALS_MISS)
    assert person.until("ask")["options"][0]["detail"] == "$20M credit"
    assert person.until("call")["options"][0]["detail"] == "Win a $20M credit, or pay $2.5M"


def test_rivals_do_not_take_a_stand_ins_bids_for_the_persons(house):
    table = Table(house("paper_auction"), "watchful")
    table.act("bid 20")
    table.finish()
    assert table.show()["review"]["sections"][0]["rows"] == [["Fox and Owl", "[20]"]]


@pytest.mark.parametrize("states", [["CO"], ["CO", "UT"], ["CO", "UT", "WY", "NM", "AZ"]])
def test_joining_late_always_leaves_a_move(seated, states):
    house = seated(states=states, level="random").table.house
    assert not any(Table(house, "random", late=True).over for _ in range(8))


def test_a_stand_in_that_fails_leaves_the_person_their_own_prompt(house, monkeypatch):
    made = house("paper_auction", tokens=[30, 4, 2])
    table, agent = Table(made, "meek"), made.opponents["meek"]
    answer = agent.probabilities

    def only_for_the_rich(observations, masks):
        if masks.sum() < 31:
            raise InputError("The agent failed.")
        return answer(observations, masks)

    with monkeypatch.context() as failing:
        failing.setattr(agent, "probabilities", only_for_the_rich)
        with pytest.raises(InputError, match="failed"):
            table.finish()
    assert len(table.show()["prompt"]["options"]) == 31


def test_a_house_can_be_given_other_questions(seated):
    made = seated(**RIVALS_KNOW).table.house
    made.questions = [Question("history", "hard", "Which book?", "Catch-22", ())]
    assert Person(Table(made, "meek")).until("answer")["question"]["text"] == "Which book?"


def test_a_hint_is_legal_and_changes_nothing(seated, clock):
    person, kinds = (
        seated(events=EVERY_EVENT | {"standard": 4}, states=None),
        ["pick", "ask", "call", "bid", "sealed"],
    )
    while kinds:
        prompt = person.until(*kinds)
        kinds.remove(prompt["kind"])
        hint = person.table.hint()
        assert " would " in hint["text"]
        assert {choice["action"] for choice in hint["choices"]} <= {o["action"] for o in prompt["options"]}
        assert person.table.show() == person.shown[-1]


def test_a_move_out_of_place_is_refused_and_changes_nothing(seated, clock):
    person = seated(**RIVALS_KNOW)
    person.until("answer")
    table = person.table
    for mistake in (lambda: table.act("pass"), lambda: table.answer("?"), table.reveal, table.hint):
        with pytest.raises(InputError):
            mistake()
    assert table.show() == person.shown[-1]


def test_joining_late_leaves_a_part_of_the_campaign_to_play(seated):
    person = seated(states=None, late=True)
    replay = person.table.replay()
    players = position_of(replay.game, list(replay.states())[-1])["players"]
    assert 20 < sum(len(player["states"]) for player in players) < 45
    assert person.look()
    assert "played the person's seat" in replay.note
