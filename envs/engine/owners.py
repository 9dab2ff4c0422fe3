"""Writes who owns each of many things into an observation, sixteen things at a time."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, overload

from bidzoo.envs.engine.jit import rule
from bidzoo.envs.engine.records import MAX_SEATS, NOBODY
from bidzoo.support.arrays import Array

_LANES = 16
_INDEX = ir.IntType(64)
_SEATS, _PLACES, _FLAGS = (
    ir.VectorType(lane, _LANES) for lane in (ir.IntType(8), ir.IntType(32), ir.FloatType())
)


@rule
def see_owners(owners: Array, count: int, seat: int, players: int, seen: Array) -> None:
    """For each of the first `count` of `owners`, a flag for each seat, clockwise from `seat`.

    `owners` holds an int8 seat or NOBODY for each thing, and `seen` is zeros.
    """
    if count < _LANES:
        _see_each(owners, count, seat, players, seen)
    else:
        _see_many(owners, count, seat, players, seen)


@rule
def _see_each(owners: Array, count: int, seat: int, players: int, seen: Array) -> None:
    for thing in range(count):
        if owners[thing] != NOBODY:
            seen[thing * players + (int(owners[thing]) - seat) % players] = 1


def _see_many(owners: Array, count: int, seat: int, players: int, seen: Array) -> None:
    _see_each(owners, count, seat, players, seen)


@overload(_see_many, jit_options={"_nrt": False})
def _compiled_see_many(owners, count, seat, players, seen):  # type: ignore[no-untyped-def]
    def _see_many(owners, count, seat, players, seen):  # type: ignore[no-untyped-def]
        _see_in_vectors(owners, count, seat, players, seen)

    return _see_many


@intrinsic  # type: ignore[untyped-decorator]
def _see_in_vectors(typing: Any, owners: Any, count: Any, seat: Any, players: Any, seen: Any) -> Any:
    """A loop for each number of players. The compiler vectorises no rule by itself."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.function.attributes.add("noinline")  # or its constants would fill the kernel's registers
        source, target = (
            context.make_array(signature.args[at])(context, builder, values[at]).data for at in (0, 4)
        )
        count, seat, players = values[1:4]
        last = builder.sub(count, _INDEX(_LANES))  # the last vector may overlap the one before
        done = builder.append_basic_block()
        by_players = builder.switch(players, done)
        for size in range(2, MAX_SEATS + 1):
            by_players.add_case(size, case := builder.append_basic_block())
            builder.position_at_end(case)
            with cgutils.for_range_slice(builder, _INDEX(0), count, _INDEX(_LANES)) as (start, _):
                first = builder.select(builder.icmp_signed("<", start, last), start, last)
                flags = builder.gep(target, [builder.mul(first, _INDEX(size))])
                _see_vector(builder, builder.gep(source, [first]), seat, size, flags)
            builder.branch(done)
        builder.position_at_end(done)

    if (owners.dtype, seen.dtype) == (types.int8, types.float32) and owners.is_contig and seen.is_contig:
        return types.void(owners, types.int64, types.int64, types.int64, seen), generate
    return None


def _see_vector(builder: Any, source: Any, seat: Any, players: int, target: Any) -> None:
    """Emit the code that turns one vector of owners into `players` vectors of flags."""
    viewer = builder.insert_element(_SEATS(None), builder.trunc(seat, _SEATS.element), _INDEX(0))
    viewer = builder.shuffle_vector(viewer, viewer, _PLACES(0))
    owners = builder.load(builder.bitcast(source, _SEATS.as_pointer()), align=1)
    steps = builder.sub(owners, viewer)
    owned_behind = builder.icmp_unsigned("<", owners, viewer)  # NOBODY stays below 0
    steps = builder.select(owned_behind, builder.add(steps, _SEATS(players)), steps)
    target = builder.bitcast(target, _FLAGS.as_pointer())
    for part in range(players):
        cells = range(_LANES * part, _LANES * (part + 1))
        spread = builder.shuffle_vector(steps, steps, _PLACES([cell // players for cell in cells]))
        owns = builder.icmp_signed("==", spread, _SEATS([cell % players for cell in cells]))
        flags = builder.select(owns, _FLAGS(1), _FLAGS(0))
        builder.store(flags, builder.gep(target, [_INDEX(part)]), align=4)
