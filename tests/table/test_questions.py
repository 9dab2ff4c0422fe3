import random
import re
from collections import Counter

import pytest

from bidzoo.envs import InputError
from bidzoo.play.questions import Deck, Question, read_questions, shipped_questions

HEADER = "category,difficulty,question,answer,wrong 1,wrong 2\n"
CLEAN = (
    HEADER + 'history,hard,"Who, in 1804, fought Burr?",Hamilton,Jay,Adams\ngeography,easy,Café?,Oui,Non,\n'
)
EXPECTED = (
    Question("history", "hard", "Who, in 1804, fought Burr?", "Hamilton", ("Jay", "Adams")),
    Question("geography", "easy", "Café?", "Oui", ("Non",)),
)
SEMICOLONS = re.sub(r",(?! )", ";", CLEAN)


@pytest.fixture
def read(tmp_path):
    def write_and_read(content):
        path = tmp_path / "questions.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_questions(path)

    return write_and_read


def test_the_shipped_questions_fill_every_category_and_difficulty():
    questions = shipped_questions()
    assert len({question.text for question in questions}) == len(questions) == 342
    kinds = Counter((question.category, question.difficulty, question.binary) for question in questions)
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


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        SEMICOLONS,
        SEMICOLONS.replace(";", "\t").encode("utf-16"),
        "sep=;\n" + SEMICOLONS,
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace("\n", "\r\n").encode("cp1252"),
        CLEAN.replace("\n", "\r"),
        "Quiz night;;;\n;;;\n" + SEMICOLONS + ";;;;;\n\n",
        CLEAN.replace("\n", "\n,,,,,\n\n"),
        CLEAN.replace(HEADER, HEADER.upper()).replace("history,hard", " History ,HARD"),
        CLEAN.replace("answer,wrong 1,wrong 2", "Correct answer,Incorrect_1,Distractor B"),
        CLEAN.replace("\n", ",,\n"),
        CLEAN.replace("in 1804, ", "in\u00a01804,\n").replace('?",', '?" ,'),
        CLEAN + CLEAN,
        'Notes,Question,Level,Topic,Option A,Option B,Option C,Answer\nmine,"Who, in 1804, fought Burr?",'
        "hard,history,Jay,Hamilton,Adams,B\n,Café?,easy,geography,Oui,Non,,oui\n",
    ],
)
def test_a_file_as_a_spreadsheet_saves_it_reads_like_a_clean_one(read, content):
    assert read(content) == EXPECTED


@pytest.mark.parametrize(
    ("row", "complaint"),
    [
        ("histroy,easy,Q?,A,B", "did you mean 'history'"),
        ("history,medium,Q?,A,B", "Unknown difficulty 'medium'"),
        ("history,easy,,A,B", "question is empty"),
        ("history,easy,Q?", "answer is empty"),
        ("history,easy,Q?,A,a", "stands twice"),
        ("history,easy,One, two, or three?,A,B,C", "more cells than the header"),
        ('history,easy,"Q?,A,B\nhistory,easy,"R?",A,B', "quotation mark"),
        ("geography,easy,Café?,Non,Oui", "Line 5 has the same question"),
        (f"history,easy,{'Q' * 501},A,B", "longer than 500"),
        (f"history,easy,{'Q' * 200_000},A,B", "cell is far too long"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_row_is_named_by_its_line(read, row, complaint):
    two_line_cell = CLEAN.replace("1804, ", "1804,\n")
    with pytest.raises(InputError, match=rf"questions\.csv, line 7: .*{complaint}"):
        read(f"Title\n{two_line_cell}\n{row}\n")


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        ("", "A header must name"),
        ("Title\ncategory;question;answer\n", "line 2: .* no difficulty column"),
        (HEADER, "No question follows"),
        (b"PK\x03\x04\x00\x00", "not text"),
    ],
)
def test_a_file_with_no_questions_says_why(read, content, complaint):
    with pytest.raises(InputError, match=complaint):
        read(content)


def test_true_or_false_is_binary_and_a_lone_answer_is_typed(read):
    binary, typed = read(HEADER + "history,easy,It rained.,TRUE\nhistory,easy,Which river?,The Río Grande\n")
    assert (binary.answer, binary.wrong, typed.binary) == ("True", ("False",), False)
    assert typed.accepts(" rio  grande. ")
    assert not typed.accepts("Rio")
    assert not Question("history", "easy", "How much?", "2.5", ()).accepts("25")


def test_text_cannot_steer_a_terminal(read):
    [question] = read(HEADER + "history,easy,\x1b[2JWho?,A,B\n")
    assert question.text == "[2JWho?"


def test_a_deck_deals_the_nearest_question_and_none_twice():
    deck = Deck(shipped_questions(), random.Random(0))
    dealt = list(iter(lambda: deck.draw("history", "hard", binary=False, allow_binary=False), None))
    assert len(dealt) == len(set(dealt)) == sum(not question.binary for question in shipped_questions())
    assert {(question.category, question.difficulty) for question in dealt[:56]} == {("history", "hard")}
    assert {question.difficulty for question in dealt[56:168]} == {"hard"}
