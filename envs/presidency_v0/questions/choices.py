"""Which choice an answer cell means: the one with that text, that letter or that number."""

import re
import string
from collections.abc import Collection, Sequence
from typing import NamedTuple

from bidzoo.support.errors import InputError, shown

_KEY = re.compile(
    r"\(?(?:(?:option|choice|answer)[ _]?)?(?:(?P<letter>[a-z])|(?P<number>\d{1,3})(?:[.,]0+)?)[.)]?"
)


class Choice(NamedTuple):
    text: str
    """Empty for an option that was left blank, which keeps its place."""
    label: str


def readings(answer: str, choices: Sequence[Choice]) -> dict[str, str]:
    """The choice that the answer gives in each way in which it can be read: "text", "letter" or "number"."""
    same = [choice.text for choice in choices if choice.text.casefold() == answer.casefold()]
    found = {"text": same[0]} if same else {}
    if key := _KEY.fullmatch(answer.casefold()):
        way = "letter" if key["letter"] else "number"
        wanted = key["letter"] or str(int(key["number"]))
        if text := _keyed(choices, way).get(wanted):
            found[way] = text
    return found


def right_choice(answer: str, choices: Sequence[Choice], habits: Collection[str]) -> str:
    """`habits` are the ways of the file's rows that can be read in one way alone."""
    found = readings(answer, choices)
    if not found:
        raise InputError(f"The answer {shown(answer)} is not one of the choices, nor its letter or number.")
    if list(found) == ["number"] and "text" in habits and any(choice.text.isdecimal() for choice in choices):
        raise InputError(f"The answer {shown(answer)} is not one of the choices, as other rows' answers are.")
    settled = {text for way, text in found.items() if way in habits}
    meant = settled if len(settled) == 1 else set(found.values())
    if len(meant) > 1:
        way = next(way for way in found if way != "text")
        raise InputError(
            f"The answer {shown(answer)} could be the choice {shown(found['text'])} or the choice with that "
            f"{way}, {shown(found[way])}; give the answers by {'letter' if way == 'number' else 'number'}."
        )
    return meant.pop()


def _keyed(choices: Sequence[Choice], way: str) -> dict[str, str]:
    """By their headings where those are of this way, and else by their order."""
    labels = [str(int(choice.label)) if choice.label.isdecimal() else choice.label for choice in choices]
    fits = str.isalpha if way == "letter" else str.isdecimal
    if all(map(fits, labels)) and len(set(labels)) == len(labels):
        return {label: choice.text for label, choice in zip(labels, choices, strict=True)}
    ordered = sorted(choices, key=lambda choice: choice.label.zfill(3)) if all(labels) else choices
    names = string.ascii_lowercase if way == "letter" else map(str, range(1, len(choices) + 1))
    return {name: choice.text for name, choice in zip(names, ordered, strict=False)}
