"""A host's own subjects at the table, and what the prompts and the review say of questions."""

import json
import random
import re

import pytest

from bidzoo.envs import InputError
from bidzoo.envs.presidency_v0.questions import Deck, Question, shipped_questions
from bidzoo.envs.replay import Replay
from bidzoo.play.table import Table, watch

from .conftest import EVERY_EVENT, RIVALS_KNOW, RIVALS_MISS


def quiz(*subjects, each=4, wrong=("b", "c")):
    return [Question(name, "", f"{name} {n}?", "a", wrong) for name in subjects for n in range(each)]


def test_a_deck_deals_the_nearest_question_and_all_before_any_comes_again():
    deck = Deck(shipped_questions(), random.Random(0))
    count = sum(not question.binary for question in shipped_questions())
    dealt = [deck.draw("history", "hard", binary=False, allow_binary=False) for _ in range(count + 5)]
    assert len(set(dealt[:count])) == count
    assert {(question.subject, question.difficulty) for question in dealt[:56]} == {("history", "hard")}
    assert {question.difficulty for question in dealt[56:168]} == {"hard"}
    assert dealt[count:] == dealt[:5]


def test_each_game_takes_three_subjects_among_them_those_chosen():
    questions = quiz("Art", "history", "Maths", "Music", "Sport")
    taken = [Deck(questions, random.Random(seed), ["MATHS"]).subjects for seed in range(30)]
    assert all(len(set(own.values())) == 3 and "Maths" in own.values() for own in taken)
    assert len({subject for own in taken for subject in own.values()}) == 5
    with pytest.raises(InputError, match="takes 3 subjects, not 4"):
        Deck(questions, random.Random(0), ["Art", "Maths", "Music", "Sport"])


@pytest.mark.parametrize(
    ("subjects", "offered"),
    [(["Science", "Maths", "US History"],) * 2, (["Art", "Maths"],) * 2, ([""], ["trivia"])],
)
def test_the_table_and_its_replay_speak_of_the_hosts_subjects_alone(seated, subjects, offered):
    person = seated(questions=quiz(*subjects, each=60), events=EVERY_EVENT | {"standard": 9}, level="random")
    while (prompt := person.until("ask"))["title"] != "Choose your question":
        person.table.act(prompt["options"][0]["action"])
    labels = {option["action"]: option["label"] for option in prompt["options"]}
    assert list(labels.values()) == [f"{level} {name}" for name in offered for level in ("Easy", "Hard")]
    hint = person.table.hint()
    assert {choice["action"] for choice in hint["choices"]} <= set(labels)
    person.table.act(list(labels)[-1])
    assert person.until("answer")["question"]["kind"] == f"hard {offered[-1]}"
    person.until()
    replay = Replay.from_json(json.loads(person.table.replay().dumps()))
    told = re.sub(r'"action": "[^"]*"', "", json.dumps([person.shown, hint, watch(replay)]))
    assert not re.search("geography|government|question is left", told)


@pytest.mark.parametrize("wrong", [("b",), ("b", "c")], ids=["binary", "three choices"])
def test_when_the_questions_run_out_they_come_round_again(seated, wrong):
    person = seated(questions=quiz("", each=2, wrong=wrong), **RIVALS_MISS)
    person.until()
    assert sum(shown["prompt"]["kind"] == "answer" for shown in person.shown[:-1]) > 4
    told = json.dumps(person.shown)
    assert "come round again" in told
    assert ('"missed": "b"' in told) <= (len(wrong) > 1)


@pytest.mark.parametrize(
    ("rules", "terms"),
    [
        ({"cash_cards": {20: 1}}, "pay $20M: the penalty is $10M, and no change is given"),
        ({"cash_cards": {5: 1}}, "pay $10M"),
        (
            {"cash_cards": {2.5: 1}, "starting_cards": 1, "challenge_penalty": [50, 50]},
            "M, all that you have",
        ),
    ],
)
def test_a_challenge_says_what_its_cards_would_cost(seated, rules, terms):
    person = seated(**RIVALS_MISS | {"challenge_penalty": [10, 10]} | rules)
    detail = person.until("call")["options"][0]["detail"]
    assert detail.endswith(terms)
    person.table.act("challenge")
    person.answer(rightly=False)
    outcomes = (frame["scene"]["outcome"] for frame in person.table.show()["frames"])
    paid = next(
        each["receipt"]["paid"] for each in outcomes if each and each["title"] == "You lost a challenge"
    )
    assert f"or pay ${sum(paid):g}M" in detail


def test_the_review_counts_a_debates_questions(seated):
    person = seated(**RIVALS_KNOW | {"events": {"debate": 1}}, max_turns=1)
    for rightly in (True, False):
        person.answer(rightly)
    rows = person.table.show()["review"]["sections"][-1]["rows"]
    assert ["Questions right", "1 of 2", "3 of 3", "3 of 3"] in rows


def test_an_unknown_subject_is_refused(house):
    with pytest.raises(InputError, match="did you mean 'Art'"):
        Table(house(questions=quiz("Art")), "meek", subjects=["Arts"])
