"""The text of a cell, without what pasting and exporting have added to it."""

import html
import re
import unicodedata
from collections.abc import Sequence
from urllib.parse import unquote, unquote_plus

from bidzoo.support.errors import InputError, shown
from bidzoo.support.text import printable

_LIST_ENTRY = re.compile(r"""'((?:[^'\\]|\\.)*)'|"((?:[^"\\]|\\.)*)"|([^,\s][^,]*)""")
_ESCAPED_QUESTION = re.compile(r"(?=.*%20)[!-~]+|(?P<plus>(?=.*[a-z]\+)(?=.*%[2-9A-F][0-9A-F])[!-~]+)")
_TAG = re.compile(r"<(/?)([a-zA-Z]+)(?: [^<>]*|/)?>")
_FORMATTING = {
    **dict.fromkeys(("a", "b", "i", "u", "em", "strong", "span", "font", "code", "sub", "sup"), ""),
    **dict.fromkeys(("p", "div", "br"), " "),
}
"""What takes each tag's place."""
_ABOUT_TAGS = re.compile(r"(?i)\b(html|xml|tags?|markup)\b")


def tidy(cell: str) -> str:
    """On one line, without the entities and invisible characters that pasted text brings."""
    if not (cell.isascii() and cell.isprintable()) or "&" in cell:
        cell = unicodedata.normalize("NFC", re.sub(r"\x1b\[[\d;]*m", "", _without_entities(cell)))
        cell = printable(" ".join(cell.split()), lambda _: "")
    return " ".join(cell.split())


def unescaped(cell: str, question: str) -> str:
    """A question with %20 or + for every space shows that its whole row is written as in an address."""
    escaped = _ESCAPED_QUESTION.fullmatch(question[:2_000])
    return tidy((unquote_plus if escaped["plus"] else unquote)(cell)) if escaped else cell


def without_tags(cells: Sequence[str]) -> list[str]:
    """A row without the HTML that only formats it. One that is about HTML keeps its tags."""
    plain = [_without_tags(cell) if "<" in cell else cell for cell in cells]
    return list(cells) if plain == list(cells) or _ABOUT_TAGS.search(" ".join(plain)) else plain


def entries(cell: str, is_list: bool) -> list[str]:
    """The choices in a cell. In brackets and quotes they are a list, whatever the heading says."""
    whole = tidy(cell)
    if whole.endswith("]") and re.match(r"\[" if is_list else r"\[\s*['\"]", whole):
        found = _LIST_ENTRY.findall(cell.strip()[1:-1])
        return [tidy(re.sub(r"\\(u[\da-f]{4}|.)", _without_backslash, "".join(entry))) for entry in found]
    if not is_list:
        return [whole]
    parts = re.split(r"[|;\n]", _without_entities(cell.strip()))
    if len(parts) == 1 and whole.count(",") > 1:
        parts = whole.split(", " if ", " in whole else ",")
    elif len(parts) == 1 and "," in whole:
        raise InputError(f"{shown(whole)} could be one choice or several; put | between choices.")
    return list(map(tidy, parts))


def _without_tags(cell: str) -> str:
    """A tag that is never closed, or a <br> that stands as a word, is meant as text."""
    tags = [(slash, name.lower()) for slash, name in _TAG.findall(cell)]
    opened, closed = (
        sorted(name for own, name in tags if own == slash and name != "br") for slash in ("", "/")
    )
    if opened != closed or not _FORMATTING.keys() >= set(opened) or " <br> " in f" {cell.rstrip('?')} ":
        return cell
    cell = re.sub(r"(?i)<sup>(?=[-−]?\d)", "^", cell)
    return _TAG.sub(lambda tag: _FORMATTING[tag[2].lower()], cell)


def _without_entities(text: str) -> str:
    """Only those that end in a semicolon, so that "&copy" in plain text stays."""
    return re.sub(r"&#?\w{1,32};", lambda entity: html.unescape(entity[0]), text)


def _without_backslash(escape: re.Match[str]) -> str:
    return chr(int(escape[1][1:], 16)) if escape[1][1:] else escape[1]
