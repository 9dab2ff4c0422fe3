"""A question file's text: encodings, cells, subjects and bad rows."""

import re
from pathlib import Path

import pytest

from bidzoo.envs import InputError
from bidzoo.envs.presidency_v0.questions import Question, read_questions

HEADER = "category,difficulty,question,answer,wrong 1,wrong 2\n"
CLEAN = (
    HEADER + 'history,hard,"Who, in 1804, fought Burr?",Hamilton,Jay,Adams\ngeography,easy,Café?,Oui,Non,\n'
)
EXPECTED = (
    Question("history", "hard", "Who, in 1804, fought Burr?", "Hamilton", ("Jay", "Adams")),
    Question("geography", "easy", "Café?", "Oui", ("Non",)),
)
LAYOUTS = Path(__file__).parent / "questions"
SEMICOLONS = re.sub(r",(?! )", ";", CLEAN)


@pytest.mark.filterwarnings("ignore:.*is not UTF-8")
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
        ("history,eassy,Q?,A,B", "did you mean 'easy'"),
        ("history,easy,,A,B", "question is empty"),
        ("history,easy,Q?", "answer is empty"),
        ("history,easy,Q?,A,A", "stands twice"),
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
        ("Title\ncategory;question;reply\n", "line 2: .* no answer column"),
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


def test_text_cannot_steer_a_terminal(read):
    *_, question = read(CLEAN + "history,easy,\x1b[2JWho?,A,B\n")
    assert question.text == "[2JWho?"


def test_entities_are_read_and_a_bare_ampersand_stays(read):
    [question] = read_questions(LAYOUTS / "entities.csv")
    assert (question.text, question.answer) == ('Which Speaker was called "Tip"?', "O'Neill")
    assert read(f"{HEADER}history,easy,R&D or &copy?,AT&T\n")[0].text == "R&D or &copy?"


def test_a_few_bad_rows_are_left_out_and_named(read):
    good = "".join(f"Maths,tricky,{number} + 1?,{number + 1}\n" for number in range(8))
    assert read(f"{CLEAN}{good}{CLEAN}history,easy,Q?\n").summary.splitlines() == [
        "Read 10 questions: 8 of Maths, 1 of history and 1 of geography.",
        "The difficulty 'tricky' serves for easy and hard.",
        "Left out 2 repeats, from line 13.",
        "Left out line 15: The answer is empty.",
    ]


def test_subjects_and_difficulties_are_the_files_own(read):
    rows = ["US History,1", "us history ,3", ",5", "HISTORY,", "Art,Medium", "Art,Difficult"]
    questions = read(
        "Topic,Level,Question,Answer\n" + "".join(f"{row},{n}?,x\n" for n, row in enumerate(rows))
    )
    assert [(question.subject, question.difficulty) for question in questions] == [
        ("US History", "easy"),
        ("US History", ""),
        ("US History", "hard"),
        ("history", ""),
        ("Art", ""),
        ("Art", "hard"),
    ]


def test_a_misspelt_subject_is_pointed_out(read):
    subjects = ["history"] * 3 + ["Chapter 1"] * 3 + ["histroy", "Chapter 2", "US History"]
    rows = "".join(f"{subject},easy,{number}?,x\n" for number, subject in enumerate(subjects))
    assert read(HEADER + rows).summary.splitlines()[1:] == [
        "One question has the subject 'histroy'; did you mean 'history'?"
    ]


@pytest.mark.parametrize(
    ("row", "expected"),
    [
        ("<p>Who wrote <I>Emma</I>?</p>,<b>Austen</b>", "Who wrote Emma?|Austen"),
        ("<a href='a.html'>It</a> is H<sub>2</sub>O.<br />Mass?,10<sup>3</sup>", "It is H2O. Mass?|10^3"),
        ("Is &lt;b&gt;x&lt;/b&gt; bold?,<i>No</i>", "Is <b>x</b> bold?|No"),
        *((row, row.replace(",", "|")) for row in ("Is a<b and c>d?,Maybe", "What does <br> do?,<br>")),
        *((row, row.replace(",", "|")) for row in ("In HTML?,<b>x</b>", "<img src=x><b>Who?</b>,Al")),
    ],
)
def test_tags_that_only_format_are_taken_out(read, row, expected):
    [question] = read(f"question,answer\n{row}\n")
    assert f"{question.text}|{question.answer}" == expected
