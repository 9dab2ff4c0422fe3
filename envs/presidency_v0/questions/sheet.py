"""A question file's columns and rows, and how to find them in a CSV."""

import csv
import io
import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from bidzoo.envs.presidency_v0.questions.cells import tidy
from bidzoo.envs.presidency_v0.questions.headings import NEEDED, Column, columns_of, unheaded_columns
from bidzoo.support.errors import InputError

HEADER_WITHIN = 30  # lines
MAX_COLUMNS = 100

_DELIMITERS = ",;\t|"
_SETTING = re.compile(r"#[a-z ]+:|sep=")  # Anki and Excel begin a file with these

Line = tuple[int, list[str]]
"""A row's cells, after the number of the line on which it begins."""


class Sheet(NamedTuple):
    start: int
    """The header's line."""
    columns: list[Column]
    rows: list[Line]
    name: str = ""
    """In a workbook."""

    def place(self, line: int) -> str:
        return f"row {line} of {self.name!r}" if self.name else f"line {line}"


def read_csv(text: str) -> Sheet:
    lines = io.StringIO(text).readlines()
    heads = list(_possible_headers(lines))
    for (start, cells), end, delimiter in heads:
        if is_header(cells):
            return sheet_under((start, cells), _rows(lines, end, delimiter))
    settings = len(list(itertools.takewhile(_SETTING.match, lines)))
    for delimiter in _DELIMITERS:
        top = [cells for (line, cells), _, used in heads if used == delimiter and line > settings]
        if top and (columns := unheaded_columns(top)):
            return Sheet(1, columns, list(_rows(lines, settings, delimiter)))
    line, complaint = missing_header(head for head, _, _ in heads)
    raise InputError(f"line {line}: {complaint}")


def is_header(cells: Sequence[str]) -> bool:
    return not _missing(cells)


def sheet_under(header: Line, rows: Iterable[Line], name: str = "") -> Sheet:
    """Without the header where it is repeated."""
    start, headings = header
    sheet = Sheet(start, columns_of(headings[:MAX_COLUMNS]), [], name)
    roles = [column.role for column in sheet.columns]
    if twice := [role for role in NEEDED if roles.count(role) > 1]:
        raise InputError(f"{sheet.place(start)}: The header has two columns for the {twice[0]}.")
    place = roles.index("question")
    heading = sheet.columns[place].heading.casefold()
    sheet.rows.extend(row for row in rows if tidy("".join(row[1][place : place + 1])).casefold() != heading)
    return sheet


def missing_header(top: Iterable[Line]) -> tuple[int, str]:
    """The line that comes nearest to a header, and what it lacks."""
    line, cells = min(top, key=lambda row: len(_missing(row[1])), default=(1, []))
    return line, (
        "A header must name the columns question and answer and, for each other choice, wrong; "
        f"there is no {_missing(cells)[0]} column."
    )


def _missing(cells: Sequence[str]) -> list[str]:
    roles = {column.role for column in columns_of(cells[:MAX_COLUMNS])}
    return [role for role in NEEDED if role not in roles]


def _possible_headers(lines: list[str]) -> Iterator[tuple[Line, int, str]]:
    """Each early line under each delimiter, and the line on which it ends: a quoted cell may span some."""
    for delimiter in _DELIMITERS:
        start = 0
        while start < min(len(lines), HEADER_WITHIN):
            some = (line[:10_000] for line in lines[start : start + 10])
            reader = csv.reader(some, delimiter=delimiter, skipinitialspace=True)
            if any(map(tidy, cells := next(reader))):
                yield (start + 1, cells), start + reader.line_num, delimiter
            start += reader.line_num


def _rows(lines: list[str], start: int, delimiter: str) -> Iterator[Line]:
    """Each row after line `start`."""
    padding = re.compile(f'" +(?={re.escape(delimiter)}|$)')
    body = (padding.sub('"', line) for line in itertools.islice(lines, start, None))
    reader = csv.reader(body, delimiter=delimiter, skipinitialspace=True, strict=True)
    while (line := start + reader.line_num + 1) <= len(lines):
        try:
            yield line, next(reader)
        except csv.Error as error:
            if "limit" in str(error):
                raise InputError(
                    f"line {line}: A cell is far too long, or its quotes are not closed."
                ) from None
            if delimiter != "\t" or line != start + reader.line_num:
                raise InputError(
                    f"line {line}: A quotation mark is not closed, or is not doubled inside a quoted cell."
                ) from None
            yield line, lines[line - 1].rstrip("\n").split("\t")  # many tools quote nothing between tabs
