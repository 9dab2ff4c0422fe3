"""How lists, counts and users' own words are written in messages."""

from collections.abc import Callable, Iterable

_HARMLESS = "\xa0\u3000\u200c\u200d"  # spaces and joiners that real names hold, and `isprintable` rejects


def joined(parts: Iterable[object], conjunction: str = "and") -> str:
    """As in "a, b and c"."""
    *others, last = map(str, parts)
    return f"{', '.join(others)} {conjunction} {last}" if others else last


def counted(count: int, noun: str, width: int = 0) -> str:
    """As in "1 card" and "2 cards". With a `width` for the number, they line up in columns."""
    plural = "s" if count != 1 else " " if width else ""
    return f"{count:>{width or 1},} {noun}{plural}"


def _spelled_out(sign: str) -> str:
    return ascii(sign)[1:-1]


def printable(text: str, replace: Callable[[str], str] = _spelled_out) -> str:
    """Without control characters, so that it cannot steer a terminal. By default they are spelled out."""
    return "".join(sign if sign.isprintable() or sign in _HARMLESS else replace(sign) for sign in text)
