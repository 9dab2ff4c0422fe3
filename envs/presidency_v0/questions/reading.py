"""Reads questions from CSV. It never guesses: a row is read, left out and counted, or refused by its line."""

import collections
import contextlib
import difflib
import functools
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from bidzoo.envs.presidency_v0.questions.choices import Choice, readings, right_choice
from bidzoo.envs.presidency_v0.questions.question import Question
from bidzoo.envs.presidency_v0.questions.sheet import NEEDED, Column, entries, read_sheet, tidy
from bidzoo.envs.presidency_v0.state import CATEGORIES, DIFFICULTIES
from bidzoo.support.errors import InputError, shown, unknown
from bidzoo.support.files import read_text
from bidzoo.support.text import counted, joined

MAX_BYTES = 2**22
MAX_QUESTION = 500
MAX_ANSWER = 120
MAX_CHOICES = 6

_OPPOSITES = {"true": "False", "false": "True", "yes": "No", "no": "Yes"}
_REASONS_TOLD = 5


class Questions(tuple[Question, ...]):
    summary = ""
    """For the host: how many were read, and what was left out."""


class _Row(NamedTuple):
    line: int
    category: str
    difficulty: str
    question: str
    answer: str
    wrong: list[str]
    choices: list[Choice]


@functools.cache
def shipped_questions() -> tuple[Question, ...]:
    folder = Path(__file__).parent / "data"
    return tuple(question for name in CATEGORIES for question in read_questions(folder / f"{name}.csv"))


def read_questions(path: Path) -> Questions:
    """Repeats, and rows of other categories or difficulties, are left out. A bad row is an error."""
    text = read_text(path, MAX_BYTES, "question file")
    try:
        return _read(text)
    except InputError as error:
        raise InputError(f"{path}, {error}") from None


def _read(text: str) -> Questions:
    start, columns, cells_by_line = read_sheet(text)
    rows = [_row(line, columns, cells) for line, cells in cells_by_line]
    unread = [
        shown(column.heading) if column.heading else f"number {place + 1}"
        for place, column in enumerate(columns)
        if not column.role and any(tidy("".join(cells[place : place + 1])) for _, cells in cells_by_line)
    ]
    if unread and not any(row.wrong or row.choices for row in rows):
        raise InputError(
            f"line {start}: The column {unread[0]} is not understood, and no other holds choices; "
            "call it wrong or option if it does, or notes if it does not."
        )
    kept, left_out = _sort_out(rows)
    if not kept:
        raise InputError(f"line {start}: No question follows the header.{_tell(left_out)}")
    questions = Questions(kept)
    ignored = f" Ignored the column {joined(unread[:_REASONS_TOLD])}." if unread else ""
    questions.summary = f"Read {counted(len(kept), 'question')}.{_tell(left_out)}{ignored}"
    return questions


def _sort_out(rows: list[_Row]) -> tuple[list[Question], dict[str, list[int]]]:
    """The questions, and the lines that were left out for each reason."""
    habits = {way for row in rows if len(ways := readings(row.answer, row.choices)) == 1 for way in ways}
    questions: dict[tuple[str, frozenset[str]], tuple[int, Question]] = {}
    left_out = collections.defaultdict(list)
    for row in rows:
        with _at(row.line):
            # Also in a row that is left out, for it shows that the others' numbers are off by one.
            if row.answer == "0" and row.choices and not readings(row.answer, row.choices):
                raise InputError("The answer '0' is not one of the choices, whose numbers count from 1.")
            if reason := _why_left_out(row):
                left_out[reason].append(row.line)
                continue
            question = _question(row, habits)
            choices = frozenset(map(str.casefold, (question.answer, *question.wrong)))
            earlier, first = questions.setdefault((question.text.casefold(), choices), (row.line, question))
            if first.answer.casefold() != question.answer.casefold():
                raise InputError(f"Line {earlier} has the same question with another right answer.")
            if earlier != row.line:
                left_out["repeating an earlier one"].append(row.line)
    return [question for _, question in questions.values()], left_out


def _tell(left_out: dict[str, list[int]]) -> str:
    by_size = sorted(left_out.items(), key=lambda entry: -len(entry[1]))
    parts = [
        f"{len(lines):,} {reason} ({'first on ' if lines[1:] else ''}line {lines[0]})"
        for reason, lines in by_size[:_REASONS_TOLD]
    ]
    if others := sum(len(lines) for _, lines in by_size[_REASONS_TOLD:]):
        parts.append(f"{others:,} more")
    return f" Left out {joined(parts)}." if parts else ""


@contextlib.contextmanager
def _at(line: int) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"line {line}: {error}") from None


def _row(line: int, columns: list[Column], cells: list[str]) -> _Row:
    needed, choices = dict.fromkeys(NEEDED, ""), []
    wrong: list[str] = []
    is_lone = sum(column.role.startswith(("wrong", "choice")) for column in columns) == 1
    with _at(line):
        if any(map(tidy, cells[len(columns) :])):
            raise InputError(
                "It has more cells than the header; put quotes around text that holds a delimiter."
            )
        for (_, role, label), cell in zip(columns, cells, strict=False):
            is_list = role.endswith("list") or (is_lone and "|" in cell)
            if role in needed:
                needed[role] = tidy(cell)
            elif role.startswith("wrong"):
                wrong += filter(None, entries(cell, is_list))
            elif role.startswith("choice"):
                choices += [Choice(text, label) for text in entries(cell, is_list)]
        if missing := [name for name, cell in needed.items() if not cell]:
            raise InputError(f"The {missing[0]} is empty.")
    category, difficulty, question, answer = needed.values()
    return _Row(
        line, category, difficulty, question, answer, wrong, choices * any(text for text, _ in choices)
    )


def _why_left_out(row: _Row) -> str | None:
    """A category or difficulty that the game lacks is a reason. One that is only misspelt is an error."""
    for field, given, known in (
        ("category", row.category, CATEGORIES),
        ("difficulty", row.difficulty, DIFFICULTIES),
    ):
        if _label(given) not in known:
            if _label(given).isalpha() and difflib.get_close_matches(_label(given)[:100], known, cutoff=0.8):
                raise unknown(field, given, known)
            return f"of the {field} {shown(given)}"
    return None


def _label(cell: str) -> str:
    return unicodedata.normalize("NFKC", cell).lower().strip(" .:")


def _question(row: _Row, habits: set[str]) -> Question:
    answer, wrong = row.answer, row.wrong
    if row.choices:
        answer = right_choice(answer, row.choices, habits)
        wrong = wrong + [text for text, _ in row.choices if text not in ("", answer)]
    if not wrong and answer.casefold() in _OPPOSITES:
        answer, wrong = answer.capitalize(), [_OPPOSITES[answer.casefold()]]
    every = [answer, *wrong]
    if len(row.question) > MAX_QUESTION:
        raise InputError(f"The question is longer than {MAX_QUESTION} characters.")
    if len(every) > MAX_CHOICES:
        raise InputError(f"It has more than {MAX_CHOICES} choices.")
    if max(map(len, every)) > MAX_ANSWER:
        raise InputError(f"An answer is longer than {MAX_ANSWER} characters.")
    folded = [choice.casefold() for choice in every]
    if twice := [choice for choice in every if folded.count(choice.casefold()) > 1]:
        raise InputError(f"The choice {shown(twice[0])} stands twice.")
    return Question(_label(row.category), _label(row.difficulty), row.question, answer, tuple(wrong))
