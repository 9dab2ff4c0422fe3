import re
from collections import Counter

from bidzoo.envs.presidency_v0.questions import shipped_questions


def test_the_shipped_questions_fill_every_category_and_difficulty():
    questions = shipped_questions()
    assert len({question.text for question in questions}) == len(questions) == 342
    kinds = Counter((question.subject, question.difficulty, question.binary) for question in questions)
    assert len(kinds) == 12
    assert all(count >= (8 if binary else 42) for (*_, binary), count in kinds.items())
    assert {len(question.wrong) for question in questions} == {1, 3}


def test_no_shipped_question_asks_what_the_screen_shows():
    on_screen = (
        r"border|neighbou?r|electoral vote|abbreviat|(farther|farthest) |(north|south|east|west)ernmost"
    )
    on_screen += r"|(largest|smallest|populous) state|how many (states|representatives)|coast of"
    assert not [
        question.text for question in shipped_questions() if re.search(on_screen, question.text.lower())
    ]
