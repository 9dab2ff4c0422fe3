"""The sheets of an .xlsx file, with each cell as a spreadsheet shows it."""

import datetime
import io
import itertools
import re
import warnings
import zipfile
from fractions import Fraction
from typing import Any

from bidzoo.envs.presidency_v0.questions.sheet import (
    HEADER_WITHIN,
    MAX_COLUMNS,
    Line,
    Sheet,
    is_header,
    missing_header,
    sheet_under,
)
from bidzoo.support.errors import InputError

MAX_UNPACKED_BYTES = 2**25
MAX_ROWS = 2**20

_DIGITS = re.compile(
    r"(?P<before>.*?)(?P<whole>[#0][#0,]*)(?:\.(?P<places>0*)(?P<spare>#*))?(?P<after>[^#0]*)"
)


def read_workbook(content: bytes) -> tuple[list[Sheet], list[str]]:
    """The visible sheets that have a header, and the names of the others that hold anything."""
    sheets, skipped = [], {}
    for name, rows in _load(content).items():
        top = next((place for place, row in enumerate(rows[:HEADER_WITHIN]) if is_header(row[1])), None)
        if top is not None:
            sheets.append(sheet_under(rows[top], rows[top + 1 :], name))
        elif rows:
            skipped[name] = rows[:HEADER_WITHIN]
    if not sheets:
        line, complaint = missing_header(next(iter(skipped.values()), []))
        raise InputError(f"row {line}: {complaint}")
    return sheets, list(skipped)


def _load(content: bytes) -> dict[str, list[Line]]:
    import openpyxl

    try:
        unpacked = sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(content)).infolist())
        if unpacked <= MAX_UNPACKED_BYTES:
            with warnings.catch_warnings(action="ignore"):  # of features that would be lost on saving
                book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
                return {page.title: _rows(page) for page in book.worksheets if page.sheet_state == "visible"}
    except Exception:  # a damaged file can raise nearly anything
        raise InputError("as a whole: It is not an .xlsx workbook, or it has a password.") from None
    raise InputError(f"as a whole: Unpacked, it is larger than the limit of {MAX_UNPACKED_BYTES:,} bytes.")


def _rows(page: Any) -> list[Line]:
    page.reset_dimensions()  # some tools state them wrongly
    rows = enumerate(itertools.islice(page.iter_rows(), MAX_ROWS), 1)
    texts = ((line, [_shown(cell) for cell in cells[:MAX_COLUMNS]]) for line, cells in rows)
    return [(line, cells) for line, cells in texts if any(cells)]


def _shown(cell: Any) -> str:
    """A cell that shows 60% holds 0.6."""
    value = cell.value
    if value is None or cell.data_type == "e":
        return ""
    form = re.sub(r"\[\$([^-\]]*)[^\]]*\]|\[.*?\]|[_*].|[\"\\]", r"\1", cell.number_format.split(";")[0])
    if isinstance(value, datetime.date):
        parts = {"d": str(value.day), "m": f"{value:%B}", "y": str(value.year)}
        return " ".join(part for letter, part in parts.items() if letter in form.lower()) or str(value)
    if isinstance(value, datetime.time):
        return f"{value.hour}:{value:%M:%S}".removesuffix(":00")
    return _number(value, form) if type(value) in (int, float) else str(value)


def _number(value: float, form: str) -> str:
    sign, size = "-" * (value < 0), abs(value) * (100 if "%" in form else 1)
    if "?/" in form:
        whole, part = divmod(Fraction(size).limit_denominator(1_000), 1)
        return sign + (" ".join(str(each) for each in (whole, part) if each) or "0")
    if not (digits := _DIGITS.fullmatch(form)) or "E+" in form:
        return f"{value:.15g}"
    grouping, places = "," * ("," in digits["whole"]), len(digits["places"] or "")
    figures = f"{size:{grouping}.15g}" if digits["spare"] else f"{size + 1e-9:{grouping}.{places}f}"
    return sign + digits["before"] + figures.zfill(digits["whole"].count("0")) + digits["after"]
