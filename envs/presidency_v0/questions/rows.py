"""From one sheet's rows to questions."""

import contextlib
import itertools
import re
from collections.abc import Iterator
from typing import NamedTuple

from bidzoo.envs.presidency_v0.questions.cells import entries, tidy, unescaped, without_tags
from bidzoo.envs.presidency_v0.questions.choices import (
    AmbiguousAnswerError,
    AnswerKey,
    Choice,
    lettered,
    without_letters,
)
from bidzoo.envs.presidency_v0.questions.headings import Column
from bidzoo.envs.presidency_v0.questions.labels import Difficulties
from bidzoo.envs.presidency_v0.questions.question import Question
from bidzoo.envs.presidency_v0.questions.sheet import Sheet
from bidzoo.envs.presidency_v0.questions.typed import ASKING
from bidzoo.support.errors import InputError, shown
from bidzoo.support.text import joined

MAX_QUESTION = 500
MAX_ANSWER = 120
MAX_CHOICES = 6

_OPPOSITES = {"true": "False", "false": "True", "yes": "No", "no": "Yes"}
_INITIALS = {"T": "True", "F": "False"}
_FILLERS = ("n/a", "na", "-", "--", "null", "nan")


class _Row(NamedTuple):
    subject: str
    difficulty: str
    question: str
    answer: str
    wrong: list[str]
    choices: list[Choice]


class SheetReader:
    """`subject` is that of the rows before the first that names one."""

    def __init__(self, sheet: Sheet, subject: str) -> None:
        self.sheet = sheet
        self.faults: dict[int, str] = {}
        """Why each bad row cannot be asked, by line."""
        self.remarks: list[str] = []
        """For the host: what was made of the layout, where that is not plain."""
        self._rows: dict[int, _Row] = {}
        for line, cells in sheet.rows:
            with self._at(line):
                row = _row(sheet.columns, without_tags(cells))
                # Templates number their spare rows.
                if row.question or row.answer or row.wrong or row.choices:
                    self._rows[line] = row._replace(subject=row.subject or subject)
                subject = row.subject or subject  # as under a merged cell
        self._check_unknown_columns()
        if self._is_backwards():
            self._rows = {
                line: row._replace(question=row.answer, answer=row.question)
                for line, row in self._rows.items()
            }
            self.remarks.append(
                "The answer column was taken to hold the clues, as in Jeopardy; "
                "if it does not, call the question column prompt."
            )

    def questions(self) -> dict[int, Question]:
        """By line."""
        rows, columns = self._rows.values(), self.sheet.columns
        roles = [column.role.removesuffix(" list") for column in columns]
        place = roles.index("answer")
        key = AnswerKey(
            ((row.answer, row.choices) for row in rows),
            answer_first="choice" not in roles[:place],
            heading=columns[place].heading,
        )
        if key.apart:
            self.remarks.append("The answers are not among the choices, so those were all taken as wrong.")
        elif not key.start:
            self.remarks.append("The answers were taken to count the choices from 0.")
        difficulties, questions = Difficulties(row.difficulty for row in rows), {}
        lone = {
            line: row.answer.upper() for line, row in self._rows.items() if not (row.wrong or row.choices)
        }
        by_initial = set(lone.values()) - {""} == set(_INITIALS)  # among other answers, F may be fluorine
        for line, row in self._rows.items():
            answer = _INITIALS.get(lone.get(line, ""), row.answer) if by_initial else row.answer
            with self._at(line):
                questions[line] = _question(row._replace(answer=answer), key, difficulties)
        if odd := list(difficulties.unknown):
            self.remarks.append(
                f"The difficulty {joined(map(shown, odd[:3]), 'or')} serves for easy and hard."
            )
        return questions

    @contextlib.contextmanager
    def _at(self, line: int) -> Iterator[None]:
        try:
            yield
        except AmbiguousAnswerError as error:
            raise InputError(f"{self.sheet.place(line)}: {error}") from None
        except InputError as error:
            self.faults[line] = str(error)

    def _is_backwards(self) -> bool:
        """Whether most answers are long clues, and their questions short responses, as "What is Rome?" is.

        Cards with long definitions look alike. So the answers must also stand first, or speak of "this city".
        """
        roles, rows = [column.role for column in self.sheet.columns], self._rows.values()
        place = roles.index("question")
        clues = [row.answer for row in rows if _holds_a_clue(row)]
        pointing = sum(bool(re.search(r"(?i)\b(this|these)\b", clue)) for clue in clues)
        return (
            "question" in self.sheet.columns[place].heading.lower()
            and 2 * len(clues) > len(rows)
            and ("answer" in roles[:place] or 4 * pointing > len(clues))
        )

    def _check_unknown_columns(self) -> None:
        """Two that are headed alike may hold the choices, without which the questions would be unfair."""
        unknown = {
            shown(column.heading) if column.heading else f"number {place + 1}": column.heading[:3].lower()
            for place, column in enumerate(self.sheet.columns)
            if not column.role
            and any(tidy("".join(cells[place : place + 1])) for _, cells in self.sheet.rows)
        }
        alike = [one for one, other in itertools.pairwise(unknown) if unknown[one] == unknown[other]]
        if alike and not any(row.wrong or row.choices for row in self._rows.values()):
            raise InputError(
                f"{self.sheet.place(self.sheet.start)}: The column {alike[0]} is not understood, and no "
                "other holds choices; call it wrong or option if it does, or notes if it does not."
            )
        if unknown:
            self.remarks.append(f"Ignored the column{'s' * (len(unknown) > 1)} {joined(list(unknown)[:5])}.")


def _row(columns: list[Column], cells: list[str]) -> _Row:
    if any(map(tidy, cells[len(columns) :])):
        raise InputError("It has more cells than the header; put quotes around text that holds a delimiter.")
    filled = list(zip(columns, cells, strict=False))
    single = {column.role: cell for column, cell in filled}
    question = tidy(single.get("question", ""))
    is_lone = sum(column.role.startswith(("wrong", "choice")) for column in columns) == 1

    def listed(kind: str) -> list[Choice]:
        return [
            Choice(unescaped(text, question), column.label)
            for column, cell in filled
            if column.role.startswith(kind)
            for text in entries(cell, column.role.endswith("list") or (is_lone and "|" in cell))
        ]

    subject, difficulty, text, answer = (
        unescaped(tidy(single.get(role, "")), question) for role in _Row._fields[:4]
    )
    wrong = [choice.text for choice in listed("wrong") if choice.text]
    choices = without_letters(listed("choice"))
    return _Row(subject, difficulty, text, answer, wrong, choices * any(choice.text for choice in choices))


def _holds_a_clue(row: _Row) -> bool:
    """Some exports leave out "What is" and the question mark."""
    response, is_asked = ASKING.subn("", row.question)
    is_long = len(row.answer.split()) >= max(4, 2 * len(response.split()))
    return is_long and (is_asked > 0 or "?" not in response) and not (row.wrong or row.choices)


def _question(row: _Row, key: AnswerKey, difficulties: Difficulties) -> Question:
    if not row.question or not row.answer:
        raise InputError(f"The {'answer' if row.question else 'question'} is empty.")
    if len(row.question) > MAX_QUESTION:
        raise InputError(f"The question is longer than {MAX_QUESTION} characters.")
    answer = key.right_choice(row.answer, row.choices) if row.choices else row.answer
    others = [text for text, _ in row.choices if text not in ("", answer)]
    wrong = tuple(dict.fromkeys(row.wrong + others))
    if answer.casefold() in _OPPOSITES:
        wrong = tuple(text for text in wrong if text.casefold() not in _FILLERS)
    if not wrong and answer.casefold() in _OPPOSITES:
        answer, wrong = answer.capitalize(), (_OPPOSITES[answer.casefold()],)
    if len(wrong) >= MAX_CHOICES:
        raise InputError(f"It has more than {MAX_CHOICES} choices.")
    if max(map(len, (answer, *wrong))) > MAX_ANSWER:
        raise InputError(f"An answer is longer than {MAX_ANSWER} characters.")
    if answer in wrong:
        raise InputError(f"The choice {shown(answer)} stands twice.")
    whole = [text for text, _ in row.choices if text]
    order = lettered(row.choices if sorted(whole) == sorted((answer, *wrong)) else [], answer, wrong)
    return Question(row.subject, difficulties.read(row.difficulty), row.question, answer, wrong, order)
