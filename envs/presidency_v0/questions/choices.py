"""Which choice an answer cell means, and the order of choices that speak of each other."""

import collections
import difflib
import re
import string
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from bidzoo.envs.presidency_v0.questions.typed import same_answer
from bidzoo.support.errors import InputError, shown

_KEY = re.compile(
    r"\(?(?:(?:option|choice|answer)[ _]?)?(?:(?P<letter>[a-z])|(?P<number>\d{1,3})(?:[.,]0+)?)"
    r"(?:[.)]?|(?:[):]|\. | [-–] ) ?(?P<text>.+))"
)
_SEVERAL_KEYS = re.compile(r"(?i)[a-f1-6]( ?(,|;|&|and) ?[a-f1-6])+")
_BY_PLACE = re.compile(
    r"(?i)((all|none|both|neither|any|either)(( of)?( the)?( \w+)? (above|below|preceding|previous)"
    r"| of (these|them)| (of )?the (other )?(answers|options|choices))"
    r"|(only |both )?the (first|last) (two|three))"
    r"( (answers?|options?|choices?|statements?|listed|mentioned|are|is|apply|correct|right|true|false))*\W*"
)
_BY_LETTER = re.compile(
    r"(?i)(?P<lead>((all|both|neither|either|only|options?|answers?|choices?|of) )*)"
    r"(?P<keys>\(?[a-f1-6]\)?((, ?|,? (and|or|nor|but not) | ?[&+] ?)"
    r"(option |answer |choice )?\(?[a-f1-6]\)?)*)"
    r"(?P<tail>( (only|both|above))*( (are|is)( both| all)? ((in)?correct|right|wrong|true|false))?)\.?"
)
_STRAY = 0.05  # of the rows; fewer are slips, and do not show how a sheet gives its answers


class AmbiguousAnswerError(InputError):
    """The sheet does not show how it gives its answers, so it is refused as a whole."""


class Choice(NamedTuple):
    text: str
    """Empty for an option that was left blank, which keeps its place."""
    label: str = ""


class AnswerKey:
    """How a sheet gives its answers, as its rows show: as a choice's text, letter or number, or apart.

    Args:
        rows: Each row's answer and choices.
        answer_first: Whether the answers stand before the choices, which may then be only the wrong ones.
        heading: The answers'. It may speak of a number, or of an index, which may count from 0 or 1.
    """

    def __init__(
        self, rows: Iterable[tuple[str, Sequence[Choice]]], answer_first: bool, heading: str
    ) -> None:
        rows = [(answer, choices) for answer, choices in rows if answer and choices]
        # A row that only one start can explain.
        starts = {
            start
            for answer, choices in rows
            for start in (0, 1)
            if _readings(answer, choices, start) and not _readings(answer, choices, 1 - start)
        }
        self.start = 0 if starts == {0} else 1
        """The number of the first choice, unless the headings number them."""
        found = [_readings(answer, choices, self.start) for answer, choices in rows]
        uses = collections.Counter(way for ways in found if len(ways) == 1 for way in ways)
        self._ways = {way for way, count in uses.items() if count >= _STRAY * uses.total()}
        indexed = heading.lower().endswith(("index", "idx"))
        numbered = indexed or re.search(r"(?i)(answer|option|choice)[ _]?(#|number)", heading)
        if numbered and not self._ways:
            self._ways = {"number"}
        signs = [_is_apart(*row, ways) for row, ways in zip(rows, found, strict=True)]
        apart, among, unclear = signs.count(True), signs.count(False), signs.count(None)
        self.apart = apart > among and (answer_first or apart > max(unclear, 1))
        """Whether the choices are only the wrong ones."""
        self._doubt = ""
        if answer_first and not among and not numbered:
            self._doubt = "could be the answer itself or the number of a choice; call wrong choices wrong"
        elif len(starts) > 1 or (indexed and not starts):
            self._doubt = "could count from 0 or from 1; give the answers by letter"

    def right_choice(self, answer: str, choices: Sequence[Choice]) -> str:
        if self.apart:
            return answer
        found = _readings(answer, choices, self.start)
        if not found and _SEVERAL_KEYS.fullmatch(answer):
            raise InputError(f"The answer {shown(answer)} is not one of the choices, but several.")
        if not found:
            raise InputError(
                f"The answer {shown(answer)} is not one of the choices, nor its letter or number."
            )
        if list(found) == ["number"] and "text" in self._ways and _are_numbers(choices):
            raise InputError(
                f"The answer {shown(answer)} is not one of the choices, as other rows' answers are."
            )
        if self._doubt and "number" in found and "text" not in self._ways:
            raise AmbiguousAnswerError(f"The answer {shown(answer)} {self._doubt}.")
        settled = {text for way, text in found.items() if way in self._ways}
        meant = settled if len(settled) == 1 else set(found.values())
        if len(meant) > 1:
            way, other = ("number", "letter") if "number" in found else ("letter", "number")
            raise AmbiguousAnswerError(
                f"The answer {shown(answer)} could be the choice {shown(found['text'])} or the choice with "
                f"that {way}, {shown(found[way])}; give the answers by {other}."
            )
        return meant.pop()


def without_letters(choices: Sequence[Choice]) -> list[Choice]:
    """As in "A) Rome" and "B) Oslo". Two initials, as of A. Smith and B. Jones, are not taken for letters."""
    marks = r"[):]" if sum(bool(text) for text, _ in choices) < 3 else r"[):.]"
    found = [
        re.fullmatch(rf"(?i)\(?{letter}{marks} (.+)|", text)
        for letter, (text, _) in zip(string.ascii_lowercase, choices, strict=False)
    ]
    if not all(found) or len(found) < len(choices):
        return list(choices)
    return [Choice(own[1] or "", label) for own, (_, label) in zip(found, choices, strict=True) if own]


def lettered(choices: Sequence[Choice], answer: str, wrong: Sequence[str]) -> tuple[tuple[str, str], ...]:
    """`Question.lettered`. `choices` are the sheet's, or none where its answers stand apart from them."""
    every = [answer, *wrong]
    pointing = {text: keys for text in every if (keys := _points_to(text))}
    if not wrong or not (pointing or any(map(_BY_PLACE.fullmatch, every))):
        return ()
    if not choices:  # the answer stands first, which must not give it away
        last = [text for text in every if text in pointing or _BY_PLACE.fullmatch(text)]
        plain = [text for text in every if text not in last]
        choices = [Choice(text) for text in (plain if pointing else sorted(plain)) + sorted(last)]
    way = "number" if any(keys.isdecimal() for keys in pointing.values()) else "letter"
    return tuple((key.upper(), text) for key, text in sorted(_keyed(choices, way, 1).items()) if text)


def _points_to(text: str) -> str:
    """The letters or numbers of the choices that it names. A bare "1 and 2" may be an answer of its own."""
    if not (found := _BY_LETTER.fullmatch(text)):
        return ""
    keys = "".join(re.findall(r"(?i)\b[a-f1-6]\b", found["keys"]))
    return keys if found["lead"] or found["tail"] or (keys.isalpha() and keys[1:]) else ""


def _readings(answer: str, choices: Sequence[Choice], start: int) -> dict[str, str]:
    """The choice that the answer gives in each way in which it can be read: "text", "letter" or "number"."""
    texts = [text for text, _ in choices if text]
    same = [text for text in texts if text == answer] or [
        t for t in texts if t.casefold() == answer.casefold()
    ]
    found = {"text": same[0]} if same else {}
    if key := _KEY.fullmatch(answer.casefold()):
        way = "letter" if key["letter"] else "number"
        text = _keyed(choices, way, start).get(key["letter"] or str(int(key["number"])))
        if text and (not key["text"] or same_answer(key["text"], text)):
            found[way] = text
    if not found and len(alike := [text for text in texts if same_answer(answer, text)]) == 1:
        found["text"] = alike[0]
    return found


def _is_apart(answer: str, choices: Sequence[Choice], found: dict[str, str]) -> bool | None:
    """Whether the row's choices are only the wrong ones, or None if it does not show."""
    if "text" in found or _SEVERAL_KEYS.fullmatch(answer):
        return False
    if answer.isdecimal() and _are_numbers(choices):
        return None if found else True
    if found or re.fullmatch(r"(?i)[a-f\d]", answer):
        return False
    return (
        None
        if difflib.get_close_matches(answer[:200], [text[:200] for text, _ in choices], 1, 0.85)
        else True
    )


def _are_numbers(choices: Sequence[Choice]) -> bool:
    return any(text.isdecimal() for text, _ in choices)


def _keyed(choices: Sequence[Choice], way: str, start: int) -> dict[str, str]:
    """By their headings where those are of this way, and else by their order."""
    labels = [str(int(label)) if label.isdecimal() else label for _, label in choices]
    fits = str.isalpha if way == "letter" else str.isdecimal
    if all(map(fits, labels)) and len(set(labels)) == len(labels) and (start or way == "letter"):
        return {label: choice.text for label, choice in zip(labels, choices, strict=True)}
    ordered = sorted(choices, key=lambda choice: choice.label.zfill(3)) if all(labels) else choices
    names = string.ascii_lowercase if way == "letter" else map(str, range(start, len(choices) + start))
    return {name: choice.text for name, choice in zip(names, ordered, strict=False)}
