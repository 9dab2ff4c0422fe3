"""The one error for bad input, and the wording that its messages share."""

import difflib
import reprlib
from collections.abc import Iterable


class InputError(ValueError):
    """Bad input. The message is one plain sentence, which the command line prints as it is."""


def shown(value: object) -> str:
    """A user's value as it appears in a message: quoted, on one line and cut short."""
    try:
        return reprlib.repr(value)
    except ValueError:  # Python refuses to print an integer of thousands of digits
        return "a huge number"


def unknown(kind: str, name: object, known: Iterable[str]) -> InputError:
    """The error for a name that is not among `known`, with the nearest one if it looks like a typo."""
    by_lower_case = {choice.lower(): choice for choice in known}
    typed = name[:100].lower() if isinstance(name, str) else ""
    nearest = difflib.get_close_matches(typed, by_lower_case, n=1)
    if nearest:
        return InputError(f"Unknown {kind} {shown(name)}; did you mean {by_lower_case[nearest[0]]!r}?")
    return InputError(f"Unknown {kind} {shown(name)}; the choices are {', '.join(by_lower_case.values())}.")
