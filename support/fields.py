"""Checks on single values from users. Each error names the field."""

import numbers
from collections.abc import Collection, Mapping
from typing import Any

import numpy as np

from bidzoo.support.errors import InputError, shown, unknown


def wrong(field: str, expected: str, value: object) -> InputError:
    return InputError(f"{field} must be {expected}, not {shown(value)}.")


def is_number(value: object) -> bool:
    return isinstance(value, (int, float, numbers.Real)) and not isinstance(value, bool)


def is_list(value: object) -> bool:
    return isinstance(value, (list, tuple, range)) or (isinstance(value, np.ndarray) and value.ndim > 0)


def whole(value: Any, field: str, low: int, high: int) -> int:
    if type(value) is int and low <= value <= high:  # a server reads dozens for each request
        return value
    if not is_number(value) or not low <= value <= high or value != int(value):
        raise wrong(field, f"a whole number from {low:,} to {high:,}", value)
    return int(value)


def number(value: Any, field: str, low: float, high: float) -> float:
    if not is_number(value) or not low <= value <= high:
        raise wrong(field, f"a number from {low:,} to {high:,}", value)
    return float(value)


def flag(value: object, field: str) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise wrong(field, "true or false", value)
    return bool(value)


def one_of(value: object, field: str, choices: Collection[str]) -> str:
    """One of `choices`, whatever its letter case and spacing."""
    if isinstance(value, str):
        if value in choices:
            return value
        for choice in choices:
            if _words(choice) == _words(value):
                return choice
    raise unknown(field, value, choices)


def _words(text: str) -> list[str]:
    return text.lower().replace("_", " ").split()


def listing(value: Any, field: str, shortest: int, longest: int) -> list[Any]:
    if not is_list(value):
        raise wrong(field, "a list", value)
    length = len(value[: longest + 1])
    if not shortest <= length <= longest:
        span = f"{shortest:,}" if shortest == longest else f"{shortest:,} to {longest:,}"
        raise InputError(f"{field} must hold {span} entries, not {length if length < longest else 'more'}.")
    return list(value)


def mapping(value: object, field: str, keys: Collection[str]) -> Mapping[str, Any]:
    """A mapping that has no key but `keys`."""
    if not isinstance(value, (dict, Mapping)):
        raise wrong(field, "a mapping of names to values", value)
    for name in value:
        if name not in keys:
            raise unknown(f"{field} field", name, keys)
    return value
