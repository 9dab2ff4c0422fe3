"""What a column holds, by its heading, as spreadsheets, quiz tools and public collections write it."""

import re
import string
from collections.abc import Sequence
from typing import NamedTuple

from bidzoo.envs.presidency_v0.questions.cells import tidy

NEEDED = ("question", "answer")

_LABEL = r"(?P<label>\d{1,3}|[a-j])"
_CHOICE = r"(answer|option|choice|response|alternative|ans)"
_ROLES = {
    "subject": r"((question|quiz|main) )?(category|subject|topic|theme)( name| area| title)?|categories",
    "difficulty": r"(question )?(difficulty( level| rating)?|level( of difficulty)?)",
    "question": r"(quiz |trivia )?(questions?|prompt|clue|stem)( ?(text|title|stem))?|front",
    "answer": rf"(right|correct|best|true)( ?{_CHOICE}s?)?( text| letter| number| index| idx| id)?"
    rf"|(answer|ans)( ?key| text| letter| number| index| idx)?|solution|key|back",
    "wrong list": rf"(wrong|incorrect|other|false) ?{_CHOICE}s|distractors",
    "wrong": rf"((wrong|incorrect|distractor|decoy|fake|foil)( ?{_CHOICE})?|(other|false) {_CHOICE})s?"
    rf"( ?{_LABEL})?",
    "choice list": rf"(possible |answer )?{_CHOICE}s",
    "choice": rf"((answer |possible )?({_CHOICE}|opt|op)s? ?)?{_LABEL}|choice|option",
    "remark": r"((question|q|show|s) )?(id|no|nr|num|number|type)|index|unnamed 0|notes?|comments?|hint"
    r"|source|(answer )?explanation|feedback|author|tags?|(air )?date|round|value|points|marks|score"
    r"|time( limit.*| in seconds)?|image( link| url)?",
}
_FOREMOST = {
    "question": r"question( text)?",
    "answer": r"((right|correct|best) )?answer|correct",
    "difficulty": r"difficulty.*",
}
"""Of several columns for one role, these hold it: beside an Answer, a Solution only explains."""
_PAIRS = ({"q": "question", "a": "answer"}, {"definition": "question", "term": "answer"})
"""Headings that hold these roles only together, and where no other column holds either."""
_COUNTS = "one|first two|second three|third four|fourth five|fifth six|sixth"
_LIMIT = re.compile(r"\(.*?\)|\[.*?\]|\s[-–]\s(?=\D\w).*")  # as in "Answer 1 - max 75 characters"
_MARKED = re.compile(r"(?i)^(answer|option|choice) ?\w? ?[-(\[] ?(correct|right|incorrect|wrong)\b.*")


class Column(NamedTuple):
    heading: str
    role: str
    """A key of `_ROLES`, or "" if the heading is not understood."""
    label: str = ""
    """The letter or number of a choice, if the heading has one."""


def columns_of(cells: Sequence[str]) -> list[Column]:
    columns = [_column(tidy(cell[:200]), place) for place, cell in enumerate(cells)]
    for pair in () if any(column.role in NEEDED for column in columns) else _PAIRS:
        names = [_name(column.heading) for column in columns]
        if set(pair) <= set(names) and "b" not in names:
            columns = [
                Column(own.heading, pair[name]) if name in pair else own
                for own, name in zip(columns, names, strict=True)
            ]
    for role, form in _FOREMOST.items():
        lesser = [
            at
            for at, own in enumerate(columns)
            if own.role == role and not re.fullmatch(form, _name(own.heading))
        ]
        for place in lesser if len(lesser) < sum(own.role == role for own in columns) else ():
            columns[place] = columns[place]._replace(role="")
    roles = [column.role for column in columns]
    labels = {column.label.lstrip("0") for column in columns if column.role == "choice"}
    for place, column in enumerate(columns):
        if column.role in ("subject", "difficulty") and column.role in roles[:place]:
            columns[place] = column._replace(role="")  # as a topic beside a subject
        elif column.role == "choice" and labels.isdisjoint(("", "1", "a")) and "answer" in roles[:place]:
            columns[place] = column._replace(role="wrong")  # the answer's own column is the first choice
        elif column.role == "choice list" and "answer" not in roles and "choice" not in roles:
            columns[place] = column._replace(role="answer" if "answer" in column.heading.lower() else "")
    return columns


def unheaded_columns(rows: Sequence[Sequence[str]]) -> list[Column]:
    """For rows whose shape says what they hold: flash cards, or choices and the right one's letter."""
    width, *others = {len(cells) for cells in rows}
    letters = string.ascii_lowercase[: width - 2]
    if not others and width == 2 and "?" in rows[0][0]:
        return [Column("", role) for role in NEEDED]
    if not others and width > 3 and {tidy(cells[-1]).lower() for cells in rows} <= set(letters):
        return [
            Column("", "question"),
            *(Column("", "choice", each) for each in letters),
            Column("", "answer"),
        ]
    return []


def _column(heading: str, place: int) -> Column:
    marked = _MARKED.sub(r"\2", heading)
    for words in (re.sub(r"(?i)(?<=\w)\(s\)", "", marked), _LIMIT.sub("", heading)):
        for role, form in _ROLES.items():
            if found := re.fullmatch(form, _name(words)):
                return Column(heading, role, found.groupdict().get("label") or "")
    return Column(heading, "remark" if place == 0 and not heading else "")  # pandas numbers its rows so


def _name(heading: str) -> str:
    """In lower-case words, of which a number is the last, in digits."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", re.sub(r"#(?! ?\d)", " number", heading))
    words = re.sub(r"[\W_]+", " ", words).strip().lower()
    for number, count in enumerate(_COUNTS.split(), 1):
        words = re.sub(rf"^(?:{count}) (.+)|(.+) (?:{count})$", rf"\1\2 {number}", words)
    return words
