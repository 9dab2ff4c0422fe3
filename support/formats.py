"""The number that every stored format carries."""

from typing import Any

from bidzoo.support.errors import InputError, shown
from bidzoo.support.fields import is_number


def check_format(found: Any, newest: int, subject: str) -> int:
    """`found`, if it is a format from 1 to `newest`: a release reads all that earlier ones wrote."""
    if not is_number(found) or found not in range(1, newest + 1):
        readable = "1" if newest == 1 else f"1 to {newest}"
        raise InputError(f"{subject} has format {shown(found)}, but this bidzoo reads {readable}.")
    return int(found)
