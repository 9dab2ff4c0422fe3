import random
import re
from collections import Counter
from pathlib import Path

import pytest

from bidzoo.envs import InputError
from bidzoo.envs.presidency_v0.questions import Deck, Question, read_questions, shipped_questions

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
        CLEAN.replace("history,hard", "History.,\uff28ard"),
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
        ("history,eassy,Q?,A,B", "did you mean 'easy'"),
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
    *_, question = read(CLEAN + "history,easy,\x1b[2JWho?,A,B\n")
    assert question.text == "[2JWho?"


def test_a_deck_deals_the_nearest_question_and_none_twice():
    deck = Deck(shipped_questions(), random.Random(0))
    dealt = list(iter(lambda: deck.draw("history", "hard", binary=False, allow_binary=False), None))
    assert len(dealt) == len(set(dealt)) == sum(not question.binary for question in shipped_questions())
    assert {(question.category, question.difficulty) for question in dealt[:56]} == {("history", "hard")}
    assert {question.difficulty for question in dealt[56:168]} == {"hard"}


LAYOUTS = Path(__file__).parent / "questions"
START = "category,difficulty,question,"
FRANCE = "geography,easy,Capital of France?,"


@pytest.mark.parametrize(
    ("layout", "wrong"),
    [
        ("blank_option", "Rome Berlin"),
        ("lettered_headers", "Rome Oslo Berlin"),
        ("answer_by_number", "Rome Oslo Berlin"),
        ("wordy_headers", "Rome Berlin"),
        ("list_in_a_cell", "Rome Oslo Berlin"),
        ("other_categories", "Rome Oslo"),
    ],
)
def test_the_layouts_of_quiz_tools_are_read(layout, wrong):
    assert read_questions(LAYOUTS / f"{layout}.csv") == (
        Question("geography", "easy", "Capital of France?", "Paris", tuple(wrong.split())),
    )


@pytest.mark.parametrize(
    ("headings", "cells"),
    [
        ("Option C,Option A,Option B,answer", "Paris,Rome,Oslo,C"),
        ("Option C,Option A,Option B,answer", "Paris,Rome,Oslo,3"),
        ("choice_0,choice_1,choice_2,answer", "Rome,Paris,Oslo,1"),
        ("option1,option2,option3,Correct Option", "Rome,Paris,Oslo,option2"),
        ("1,2,3,correct", "Rome,Paris,Oslo,2.0"),
        ("(A),(B),(C),answer", "Rome,Paris,Oslo,b)"),
        (
            "Answer 1 - max 75 characters,Answer 2 - max 75,Answer 3,Correct answer(s) - choose one",
            "Rome,Paris,Oslo,2",
        ),
        (
            'Answer 1,Answer 2,"Answer 3\n(Optional)",Correct Answer(s),Time Limit (sec)',
            "Rome,Paris,Oslo,2,20",
        ),
        ("answer,incorrect_answers/0,incorrect_answers/1", "Paris,Rome,Oslo"),
        ("answer,incorrect_answers", 'Paris,"[""Rome"", ""\\u004fslo""]"'),
        ("answer,incorrect_answers", "Paris,['Rome' 'Oslo']"),
        ("answer,wrong answers", "Paris,Rome | Oslo"),
        ("options,answer", '"Rome\nParis\nOslo",B'),
    ],
)
def test_their_relatives_are_read(read, headings, cells):
    [question] = read(f"{START}{headings}\n{FRANCE}{cells}\n")
    assert (question.answer, question.wrong) == ("Paris", ("Rome", "Oslo"))


@pytest.mark.parametrize(
    ("headings", "cells", "complaint"),
    [
        ("answer,alt one,alt two", "Paris,Rome,Oslo", "line 1: The column 'alt one' is not understood"),
        ("answer,,", "Paris,Rome,Oslo", "column number 5 is not understood"),
        ("A,B,C,answer", "Rome,,Paris,B", "line 2: The answer 'B' is not one of the choices"),
        ("A,B,C,answer", "Rome,Oslo,Paris,0", "not one of the choices"),
        ("A,B,C,answer", 'Rome,Oslo,Paris,"1,3"', "not one of the choices"),
        ("A,B,C,answer", "B,A,C,A", "could be the choice 'A' or the choice with that letter"),
        ("answer,wrong answers", 'Paris,"Rome, Oslo"', "one choice or several"),
    ],
)
def test_what_would_take_a_guess_is_refused(read, headings, cells, complaint):
    with pytest.raises(InputError, match=complaint):
        read(f"{START}{headings}\n{FRANCE}{cells}\n")


def test_other_rows_settle_whether_a_number_is_a_choice_or_a_place(read):
    doubtful = (LAYOUTS / "number_or_position.csv").read_text()
    with pytest.raises(InputError, match="line 2: The answer '1' could be"):
        read(doubtful)
    by_place, by_text = f"{FRANCE}Rome,Oslo,Paris,Bern,3\n", "history,easy,Of Spain?,Rome,Madrid,,,Madrid\n"
    assert read(doubtful + by_place)[0].answer == "6"
    assert read(doubtful + by_text)[0].answer == "1"
    with pytest.raises(InputError, match="line 2: The answer '1' could be"):
        read(doubtful + by_place + by_text)


def test_entities_are_read_and_a_bare_ampersand_stays(read):
    [question] = read_questions(LAYOUTS / "entities.csv")
    assert (question.text, question.answer) == ('Which Speaker was called "Tip"?', "O'Neill")
    assert read(f"{HEADER}history,easy,R&D or &copy?,AT&T\n")[0].text == "R&D or &copy?"


def test_the_host_is_told_what_was_left_out(read):
    assert read_questions(LAYOUTS / "other_categories.csv").summary == (
        "Read 1 question. Left out 1 of the category 'Sports' (line 2)."
    )
    assert read(CLEAN + CLEAN + "history,medium,Q?,A\n").summary == (
        "Read 2 questions. Left out 2 repeating an earlier one (first on line 5) "
        "and 1 of the difficulty 'medium' (line 7)."
    )
    with pytest.raises(InputError, match=r"No question .* Left out 1 of the category 'US History'"):
        read(f"{HEADER}US History,easy,Q?,A\n")


@pytest.mark.parametrize(
    ("answer", "typed", "right"),
    [
        ("1861–1865", "1861-1865", True),
        ("1861–1865", "1861 - 1865", True),
        ("Catch-22", "Catch 22", True),
        ("B-29", "B29", True),
        ("B29", "b—29", True),
        ("A-10", "A 10", True),
        ("A-10", "10", False),
        ("No. 10", "no.10", True),
        ("−40", "-40", True),
        ("-40", "40", False),
        ("1-2", "12", False),
        ("0.5", "05", False),
    ],
)
def test_a_typed_answer_may_differ_in_its_dashes(answer, typed, right):
    assert Question("history", "easy", "Q?", answer, ()).accepts(typed) is right


@pytest.mark.parametrize(
    ("headings", "cells"),
    [
        ("answer,wrong", "Rome,Oslo|Bern"),
        ("Answer(s),Incorrect answer(s)", "Rome,Oslo|Bern"),
        ("correct answer,answers", "B,Oslo|Rome|Bern"),
    ],
)
def test_a_lone_column_may_hold_all_the_choices(read, headings, cells):
    (question,) = read(f"category,difficulty,question,{headings}\nhistory,easy,Q?,{cells}\n")
    assert (question.answer, question.wrong) == ("Rome", ("Oslo", "Bern"))


def test_a_row_that_is_left_out_still_shows_that_answers_count_from_0(read):
    rows = "history,easy,Q?,1,Rome|Oslo\nscience,easy,R?,0,Iron|Tin\n"
    with pytest.raises(InputError, match=r"line 3: .* count from 1"):
        read(f"category,difficulty,question,answer,options\n{rows}")
