"""Game state as NumPy records, each declared once as a typed `Protocol`."""

import functools
import operator
from collections.abc import Callable, Collection
from typing import Annotated, Any, Protocol, get_args, get_origin, get_type_hints

import numpy as np

from bidzoo.support.arrays import Array

MAX_SEATS = 6
NOBODY = -1
NOTHING = -1
LOG_SIZE = 512  # the numbers that one deal or move may tell

PerSeat = Annotated[Array, np.int32, MAX_SEATS]


class CommonState(Protocol):
    """The fields that every game's state begins with."""

    seed: Annotated[int, np.uint64]
    seat: int  # who is asked next; NOBODY once the game is over
    asked: int  # the set of seats that have yet to answer in this cycle
    cycles: int
    offender: int  # who ended the game by forfeit, or NOBODY
    choice: PerSeat  # this cycle's answers so far, or NOTHING; secret until all are in


class CommonRules(Protocol):
    """The fields that every game's compiled options begin with."""

    players: int
    seat_at: Annotated[Array, np.int8, 2 * MAX_SEATS]  # each index modulo `players`
    stake: int  # what rewards are divided by: the total score on offer, or the largest payoff or loss
    pays_score: int  # 1 for reward="score"
    listening: int  # 1 only in the private copy of someone who wants events; the rules then write the log
    logged: int
    log: Annotated[Array, np.int64, LOG_SIZE]


class Record(np.void):  # type: ignore[misc]  # final only in the stubs
    """Gives the same `game.tokens[seat]` in plain Python as in compiled code.

    So does np.record, but ten times more slowly, and positions are read and written in plain Python.
    """

    @classmethod
    def add_field(cls, name: str) -> None:
        def write(record: Any, value: object) -> None:
            record[name] = value

        setattr(cls, name, property(operator.itemgetter(name), write))


@functools.cache
def record_type(protocol: type) -> np.dtype[Any]:
    """The dtype of a protocol: `int` is int32, `Annotated[T, dtype, *shape]` says its own, protocols nest."""
    # NumPy forgets the alignment of a nested `Record`, so the offsets come from plain structures.
    plain, formats = _plain_type(protocol), _formats(protocol, record_type)
    for name in formats:
        Record.add_field(name)
    offsets = [plain.fields[name][1] for name in formats]  # type: ignore[index]
    layout: Any = {"names": list(formats), "formats": list(formats.values()), "offsets": offsets}
    return np.dtype((Record, np.dtype(layout | {"itemsize": plain.itemsize}, align=True)))


def _plain_type(protocol: type) -> np.dtype[Any]:
    return np.dtype(list(_formats(protocol, _plain_type).items()), align=True)


def _formats(protocol: type, nested: Callable[[type], np.dtype[Any]]) -> dict[str, Any]:
    formats: dict[str, Any] = {}
    for name, hint in get_type_hints(protocol, include_extras=True).items():
        if get_origin(hint) is Annotated:
            _, element, *shape = get_args(hint)
            formats[name] = np.dtype((element, tuple(shape)))
        else:
            formats[name] = np.int32 if hint is int else nested(hint)
    return formats


def has_fields(stored: np.dtype[Any], record: np.dtype[Any], but: Collection[str] = ()) -> bool:
    """Whether it has the fields of `record`, wherever they lie, and no others. It may lack those in `but`."""
    found, wanted = stored.base, record.base
    if stored.shape != record.shape or not (found.names and wanted.names):
        return (stored.shape, stored.itemsize, found.names) == (record.shape, record.itemsize, wanted.names)
    if not set(wanted.names) - set(but) <= set(found.names) <= set(wanted.names):
        return False
    return all(has_fields(found[name], wanted[name]) for name in found.names)


def copied(records: Array) -> Array:
    """`records.copy()`, which NumPy does field by field, forty times more slowly."""
    return np.frombuffer(bytearray(records.tobytes()), records.dtype)
