"""A question file's header and cells, as spreadsheets, quiz tools and public collections save them."""

import csv
import html
import io
import itertools
import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from bidzoo.support.errors import InputError, shown
from bidzoo.support.text import printable

NEEDED = ("category", "difficulty", "question", "answer")

_DELIMITERS = ",;\t|"
_HEADER_WITHIN = 30  # lines
_LABEL = r"(?P<label>\d{1,3}|[a-z])"
_ROLES = {
    "category": r"category|subject|topic",
    "difficulty": r"difficulty( level)?|level",
    "question": r"question( text)?",
    "answer": r"((right|correct) ?)?answer( key| letter)?|(right|correct)( answers| option| choice)?",
    "wrong list": r"(wrong|incorrect) ?(answers|options|choices)|distractors",
    "wrong": rf"(wrong|incorrect|distractor)( ?(answer|option|choice))?s?( ?{_LABEL})?",
    "choice list": r"choices|options|answers",
    "choice": rf"((choice|option|opt|answer|alternative)s? ?)?{_LABEL}|choice|option",
    "remark": r"(question )?(id|no|nr|number|type)|index|unnamed 0|notes?|comments?|explanation|hint|source"
    r"|author|tags?|date|points|time( limit| in seconds)?|image( link| url)?",
}
_LIMIT = re.compile(r"\(.*?\)|\[.*?\]|\s[-–]\s(?=\D\w).*")  # as in "Answer 1 - max 75 characters"
_LIST_ENTRY = re.compile(r"""'((?:[^'\\]|\\.)*)'|"((?:[^"\\]|\\.)*)"|([^,\s][^,]*)""")


class Column(NamedTuple):
    heading: str
    role: str
    """A key of `_ROLES`, or "" if the heading is not understood."""
    label: str
    """The letter or number of a choice, if the heading has one."""


def read_sheet(text: str) -> tuple[int, list[Column], list[tuple[int, list[str]]]]:
    """The header's line number, its columns, and each row below it that holds anything, with its line."""
    lines = io.StringIO(text).readlines()
    start, delimiter, columns = _find_header(lines)
    roles, rows = [column.role for column in columns], []
    for line, cells in _rows(lines, start, delimiter):
        is_header = [column.role for column in _columns(cells)[: len(roles)]] == roles
        if any(map(tidy, cells)) and not is_header:
            rows.append((line, cells))
    return start, columns, rows


def tidy(cell: str) -> str:
    """On one line, without the entities and invisible characters that pasted text brings."""
    spaced = " ".join(
        unicodedata.normalize("NFC", re.sub(r"\x1b\[[\d;]*m", "", _without_entities(cell))).split()
    )
    return printable(spaced, lambda _: "").strip()


def entries(cell: str, is_list: bool) -> list[str]:
    """The choices in a cell. In brackets and quotes they are a list, whatever the heading says."""
    whole = tidy(cell)
    if whole.endswith("]") and re.match(r"\[" if is_list else r"\[\s*['\"]", whole):
        found = _LIST_ENTRY.findall(cell.strip()[1:-1])
        return [tidy(re.sub(r"\\(u[\da-f]{4}|.)", _unescaped, "".join(entry))) for entry in found]
    if not is_list:
        return [whole]
    parts = re.split(r"[|;\n]", _without_entities(cell.strip()))
    if len(parts) == 1 and "," in whole:
        raise InputError(f"{shown(whole)} could be one choice or several; put | between choices.")
    return list(map(tidy, parts))


def _without_entities(text: str) -> str:
    """Only those that end in a semicolon, so that "&copy" in plain text stays."""
    return re.sub(r"&#?\w{1,32};", lambda entity: html.unescape(entity[0]), text)


def _unescaped(escape: re.Match[str]) -> str:
    return chr(int(escape[1][1:], 16)) if escape[1][1:] else escape[1]


def _find_header(lines: list[str]) -> tuple[int, str, list[Column]]:
    """The header's line number, the delimiter, and the columns. Title rows above it are skipped."""
    nearest = 1, list(NEEDED)
    for (number, line), delimiter in itertools.product(enumerate(lines[:_HEADER_WITHIN], 1), _DELIMITERS):
        # A quoted heading may run over several lines.
        reader = csv.reader(
            (each[:10_000] for each in lines[number - 1 : number + 9]),
            delimiter=delimiter,
            skipinitialspace=True,
        )
        columns = _columns(next(reader, []) if line.strip() else [])
        roles = [column.role for column in columns]
        missing = [name for name in NEEDED if name not in roles]
        if not missing:
            if twice := [name for name in NEEDED if roles.count(name) > 1]:
                raise InputError(f"line {number}: The header has two columns for the {twice[0]}.")
            return number + reader.line_num - 1, delimiter, columns
        if len(missing) < len(nearest[1]):
            nearest = number, missing
    raise InputError(
        f"line {nearest[0]}: A header must name the columns {', '.join(NEEDED)} and, for each other "
        f"choice, wrong; there is no {nearest[1][0]} column."
    )


def _columns(cells: list[str]) -> list[Column]:
    return [_column(tidy(cell[:200]), place) for place, cell in enumerate(cells)]


def _column(heading: str, place: int) -> Column:
    for words in (re.sub(r"(?i)(?<=\w)\(s\)", "", heading), _LIMIT.sub("", heading)):
        name = re.sub(r"[\W_]+", " ", re.sub(r"#(?! ?\d)", " number", words)).strip().lower()
        for role, form in _ROLES.items():
            if found := re.fullmatch(form, name):
                return Column(heading, role, found.groupdict().get("label") or "")
    return Column(heading, "remark" if place == 0 and not heading else "", "")  # pandas numbers its rows so


def _rows(lines: list[str], start: int, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    """Each row after line `start`, with the line on which it begins."""
    padding = re.compile(f'" +(?={re.escape(delimiter)}|$)')
    body = (padding.sub('"', line) for line in lines[start:])
    reader = csv.reader(body, delimiter=delimiter, skipinitialspace=True, strict=True)
    line = start + 1
    try:
        for cells in reader:
            yield line, cells
            line = start + reader.line_num + 1
    except csv.Error as error:
        if "limit" in str(error):
            raise InputError(f"line {line}: A cell is far too long, or its quotes are not closed.") from None
        raise InputError(
            f"line {line}: A quotation mark is not closed, or is not doubled inside a quoted cell."
        ) from None
