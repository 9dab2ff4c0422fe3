"""Whether a typed answer is the right one: numbers as numbers, and words without their punctuation."""

import functools
import re
import unicodedata
from fractions import Fraction
from typing import NamedTuple

ASKING = re.compile(r"^[Ww]h(at|o|ere)(['’]s| is| are| was| were) ")
"""How a response begins in Jeopardy. A title, such as What Is Love, has more capitals."""

_LONGEST = 400
_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹⁻"
_SPELLINGS = str.maketrans(
    {"&": " and ", "×": "x", "*": "x", "\u2044": "/", "\u2212": "-", "\u02bb": "", "\u02bc": ""}
    | {"ł": "l", "ø": "o", "đ": "d", "\u0131": "i", "æ": "ae", "œ": "oe"}
    | dict.fromkeys(map(chr, range(0x2010, 0x2016)), "-")
)
_NUMBER_WORDS = (
    *("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven"),
    *("twelve", "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen", "twenty"),
)
_UNITS = {
    "%": r"%|per ?cent",
    "$": r"\$|dollars?|usd",
    "£": r"£|pounds?|gbp",
    "€": r"€|euros?|eur",
    "c": r"(°|degrees?) ?c(elsius)?|c$",
    "f": r"(°|degrees?) ?f(ahrenheit)?|f$",
    "°": r"°|degrees?",
    "mph": r"mph|miles (per|an) hour",
    "km/h": r"km/h|kph",
    "m/s2": r"m/s\^?2",
    "m/s": r"m/s",
    **{unit + power: rf"{unit}\^?{power}" for unit in ("mm", "cm", "km", "m") for power in "23"},
    **{
        short + unit: rf"{short}{unit}|{long}{name}s?" if short else rf"(?<= ){unit}|{name}s?"  # not $5m
        for unit, name in (("m", "met(er|re)"), ("g", "gram"), ("l", "lit(er|re)"))
        for short, long in (("", ""), ("m", "milli"), ("c", "centi"), ("k", "kilo"))
    },
    "feet": r"ft|feet|foot",
    "inch": r"inch(es)?",
    "second": r"sec(ond)?s?",
    "minute": r"min(ute)?s?",
    **{unit: f"{unit}s?" for unit in ("mile", "cent", "hour", "day", "week", "month", "year")},
}
_MONTH = "january|february|march|april|may|june|july|august|september|october|november|december"
_DATE = re.compile(rf"({_MONTH}) (\d\d?)(?:st|nd|rd|th)?\b|\b(\d\d?)(?:st|nd|rd|th) (?:of )?({_MONTH})")
_ASIDE = re.compile(r"^\([^\W\d]{2}[^()]*\) | \([^\W\d]{2}[^()]*\)$")
_FORMULA = re.compile(r"(?=.*[a-z])([a-z](?![a-z])|[\d ().^²³+*×/=<>\u2212-])+|[A-Z]{1,2}[\u2212-]?")
"""Algebra, in lone small letters, or a grade or a blood group."""
_NUMBER = re.compile(
    r"""(?P<minus>^-\ ?|(?<=[=(,;:])\ ?-|(?<=\ )-(?<!\d\ -))?
    (?: (?<![\d/])(?:(?P<whole>\d+)\ )?(?P<fraction>\d+/[1-9]\d*)(?![\d/]|[.,]\d)
      | (?P<thousands>(?!0)\d{1,3}(?P<gap>[, '’]|\.(?=\d{3}[.,]\d))\d{3}(?:(?P=gap)\d{3})*(?!\d))
        (?P<rest>(?!(?P=gap))[.,]\d+)?
      | (?P<decimal>(?<!\d[.,])\d+[.,]\d+(?!\d|[.,]\d)|(?<![\w.])\.\d+)
      | (?P<integer>\d+)
    )(?:\^(?P<power>-?\d{1,2})(?!\d))?""",
    re.VERBOSE,
)


class _Gist(NamedTuple):
    parts: tuple[str | Fraction, ...]
    """Numbers, and the words between them run together."""
    units: frozenset[str]


def same_answer(given: str, right: str) -> bool:
    """A unit may be left out, but not changed. So may "What is", or an aside: "(Nicolaus) Copernicus"."""
    if ASKING.match(right):
        given, right = (ASKING.sub("", text).rstrip(" ?") for text in (given.lower(), right))
    if _FORMULA.fullmatch(right) and _operators(given) != _operators(right):
        return False
    return given == right or any(
        own.parts == theirs.parts and (own.units <= theirs.units or theirs.units <= own.units)
        for own in _gists(given)
        for theirs in _gists(right) | _gists(_ASIDE.sub("", right))
    )


def _operators(text: str) -> list[str]:
    """Those that in words are only punctuation."""
    return re.findall(r"-|(?<!\d)/|/(?!\d)", _plain(text[:_LONGEST]).replace("m/s", ""))


@functools.lru_cache(maxsize=64)
def _gists(text: str) -> set[_Gist]:
    """Each way to read it: the A of "A 10" is no article, and "2,3" may be a list."""
    words = _DATE.sub(r"\2\3 \1\4", _plain(text[:_LONGEST]))
    forms = {words, re.sub(r"^(the|an?) ", "", words), re.sub(r"(?<=\d),(?=\d{1,2}\b)", ", ", words)}
    return set(map(_gist, {*forms, re.sub(r"(?<=\d) (?=[a-z]\b)", "", words)}))


def _plain(text: str) -> str:
    """In lower case and without accents. Unicode's own forms would make 102 of 10², and 11/2 of 1½."""
    text = re.sub(rf"(?<=\d)(?=[{_RAISED}])", "^", text)
    text = re.sub(r"(?<=\d)(?=[¼-¾⅐-⅞])", " ", text)
    signs = unicodedata.normalize("NFKD", text.casefold())
    # In the scripts after Arabic, such marks make another letter.
    words = "".join(sign for sign in signs if sign >= "\u0700" or not unicodedata.combining(sign))
    words = words.lower().translate(_SPELLINGS)
    words = re.sub(r"(?<=\d) ?/ ?(?=\d)", "/", " ".join(words.split()))
    return re.sub(r"^minus |^-([$£€])", lambda sign: f"{sign[1] or ''} -", words)


def _gist(words: str) -> _Gist:
    if (word := words.rstrip(".!")) in _NUMBER_WORDS:
        words = str(_NUMBER_WORDS.index(word))
    units = set()
    for unit, form in _UNITS.items() if re.search(r"\d", words) else ():
        words, count = re.subn(
            rf"(?<=\d) ?({form})(?!\w)|{re.escape(unit)}(?<=[$£€%])(?= ?[-.]?\d)", " ", words
        )
        units |= {unit, "°"} if count and unit in ("c", "f") else {unit} if count else set()
    parts: list[str | Fraction] = []
    end = 0
    for number in _NUMBER.finditer(words):
        parts += [_letters(words[end : number.start()]), _value(number)]
        end = number.end()
    parts = [part for part in (*parts, _letters(words[end:])) if part != ""]
    return _Gist(tuple(parts or [words]), frozenset(units))


def _letters(words: str) -> str:
    """With the signs that make another word, as in C++ and F#."""
    words = re.sub(r"(?<!\w)#|\^", "", words)
    return "".join(sign for sign in words if unicodedata.category(sign)[0] in "LMNS" or sign == "#")


def _value(number: re.Match[str]) -> Fraction:
    if number["fraction"]:
        value = int(number["whole"] or 0) + Fraction(number["fraction"])
    elif grouped := number["thousands"]:
        value = Fraction(re.sub(r"\D", "", grouped) + (number["rest"] or "").replace(",", "."))
    else:
        value = Fraction((number["decimal"] or number["integer"]).replace(",", "."))
    if value:
        value **= int(number["power"] or 1)
    return -value if number["minus"] else value
