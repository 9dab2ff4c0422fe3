"""Reads questions from CSV, as spreadsheets save it."""

import csv
import functools
import io
import itertools
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path

from bidzoo.envs import InputError
from bidzoo.envs.presidency_v0.state import CATEGORIES, DIFFICULTIES
from bidzoo.play.questions.question import Question
from bidzoo.support import fields
from bidzoo.support.errors import shown
from bidzoo.support.files import read_text
from bidzoo.support.text import printable

MAX_BYTES = 2**22
MAX_QUESTION = 500
MAX_ANSWER = 120
MAX_CHOICES = 6

_DELIMITERS = ",;\t|"
_HEADER_WITHIN = 30  # lines
_NEEDED = ("category", "difficulty", "question", "answer")
_COLUMNS = {
    "category": r"category|subject|topic",
    "difficulty": r"difficulty|level",
    "question": r"question( text)?",
    "answer": r"((right|correct) ?)?answer|right|correct",
    "wrong": r"(wrong|incorrect|distractor)( ?answer)?( ?\d+| [a-f])?",
    "choice": r"(choice|option)( ?\d+| [a-f])?",
}
_OPPOSITES = {"true": "False", "false": "True", "yes": "No", "no": "Yes"}


@functools.cache
def shipped_questions() -> tuple[Question, ...]:
    folder = Path(__file__).parent / "data"
    return tuple(question for name in CATEGORIES for question in read_questions(folder / f"{name}.csv"))


def read_questions(path: Path) -> tuple[Question, ...]:
    """A row that repeats an earlier one is left out. A bad row is an error that names its line."""
    text = read_text(path, MAX_BYTES, "question file")
    try:
        return _read(text)
    except InputError as error:
        raise InputError(f"{path}, {error}") from None


def _read(text: str) -> tuple[Question, ...]:
    lines = io.StringIO(text).readlines()
    start, delimiter, columns = _find_header(lines)
    questions: dict[tuple[str, frozenset[str]], tuple[int, Question]] = {}
    for line, cells in _rows(lines, start, delimiter):
        if not any(cells) or _columns(cells)[: len(columns)] == columns:
            continue
        try:
            question = _question(columns, cells)
        except InputError as error:
            raise InputError(f"line {line}: {error}") from None
        choices = frozenset(map(str.casefold, (question.answer, *question.wrong)))
        earlier, first = questions.setdefault((question.text.casefold(), choices), (line, question))
        if first.answer.casefold() != question.answer.casefold():
            raise InputError(f"line {line}: Line {earlier} has the same question with another right answer.")
    if not questions:
        raise InputError(f"line {start}: No question follows the header.")
    return tuple(question for _, question in questions.values())


def _find_header(lines: list[str]) -> tuple[int, str, list[str]]:
    """The header's line number, the delimiter, and each column's role. Title rows above it are skipped."""
    nearest = 1, list(_NEEDED)
    for (number, line), delimiter in itertools.product(enumerate(lines[:_HEADER_WITHIN], 1), _DELIMITERS):
        columns = _columns(next(csv.reader([line[:10_000]], delimiter=delimiter, skipinitialspace=True), []))
        missing = [name for name in _NEEDED if name not in columns]
        if not missing:
            if twice := [name for name in _NEEDED if columns.count(name) > 1]:
                raise InputError(f"line {number}: The header has two columns for the {twice[0]}.")
            return number, delimiter, columns
        if len(missing) < len(nearest[1]):
            nearest = number, missing
    raise InputError(
        f"line {nearest[0]}: A header must name the columns {', '.join(_NEEDED)} and, for each other "
        f"choice, wrong; there is no {nearest[1][0]} column."
    )


def _columns(cells: list[str]) -> list[str]:
    names = (re.sub(r"[\W_]+", " ", cell).strip().lower() for cell in cells)
    return [next((role for role, form in _COLUMNS.items() if re.fullmatch(form, n)), "") for n in names]


def _rows(lines: list[str], start: int, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    """Each row after line `start`, with the line on which it begins."""
    padding = re.compile(f'" +(?={re.escape(delimiter)}|$)')
    body = (padding.sub('"', line) for line in lines[start:])
    reader = csv.reader(body, delimiter=delimiter, skipinitialspace=True, strict=True)
    line = start + 1
    try:
        for cells in reader:
            yield line, [_tidy(cell) for cell in cells]
            line = start + reader.line_num + 1
    except csv.Error as error:
        if "limit" in str(error):
            raise InputError(f"line {line}: A cell is far too long, or its quotes are not closed.") from None
        raise InputError(
            f"line {line}: A quotation mark is not closed, or is not doubled inside a quoted cell."
        ) from None


def _tidy(cell: str) -> str:
    """On one line, without the invisible characters that pasted text brings or that steer a terminal."""
    spaced = " ".join(unicodedata.normalize("NFC", re.sub(r"\x1b\[[\d;]*m", "", cell)).split())
    return printable(spaced, lambda _: "").strip()


def _question(columns: list[str], cells: list[str]) -> Question:
    if any(cells[len(columns) :]):
        raise InputError("It has more cells than the header; put quotes around text that holds a delimiter.")
    by_role: dict[str, list[str]] = {role: [] for role in _COLUMNS}
    for role, cell in zip(columns, cells, strict=False):
        if role and cell:
            by_role[role].append(cell)
    if missing := [name for name in _NEEDED if not by_role[name]]:
        raise InputError(f"The {missing[0]} is empty.")
    category, difficulty, text, answer = (by_role[name][0] for name in _NEEDED)
    answer, wrong = _split_choices(answer, by_role["wrong"], by_role["choice"])
    if len(text) > MAX_QUESTION:
        raise InputError(f"The question is longer than {MAX_QUESTION} characters.")
    return Question(
        fields.one_of(category, "category", CATEGORIES),
        fields.one_of(difficulty, "difficulty", DIFFICULTIES),
        text,
        answer,
        wrong,
    )


def _split_choices(answer: str, wrong: list[str], choices: list[str]) -> tuple[str, tuple[str, ...]]:
    """The right answer and the wrong ones."""
    if choices:
        by_letter = dict(zip("abcdef", choices, strict=False))
        right = ({**by_letter, **{choice.casefold(): choice for choice in choices}}).get(answer.casefold())
        if right is None:
            raise InputError(f"The answer {shown(answer)} is neither one of the choices nor its letter.")
        answer, wrong = right, wrong + [choice for choice in choices if choice != right]
    if not wrong and answer.casefold() in _OPPOSITES:
        answer, wrong = answer.capitalize(), [_OPPOSITES[answer.casefold()]]
    every = [answer, *wrong]
    if len(every) > MAX_CHOICES:
        raise InputError(f"It has more than {MAX_CHOICES} choices.")
    if max(map(len, every)) > MAX_ANSWER:
        raise InputError(f"An answer is longer than {MAX_ANSWER} characters.")
    folded = [choice.casefold() for choice in every]
    if twice := [choice for choice in every if folded.count(choice.casefold()) > 1]:
        raise InputError(f"The choice {shown(twice[0])} stands twice.")
    return answer, tuple(wrong)
