"""Writes who owns each of many things into an observation, sixteen things at a time."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, overload

from bidzoo.envs.engine.jit import rule
from bidzoo.envs.engine.records import MAX_SEATS, NOBODY
from bidzoo.support.arrays import Array

_LANES = 16


@rule
def see_owners(owners: Array, count: int, seat: int, players: int, seen: Array) -> None:
    """For each of the first `count` of `owners`, a flag for each seat, clockwise from `seat`.

    `owners` holds an int8 seat or NOBODY for each thing, and `seen` is zeros.
    """
    if count < _LANES:
        _see_each(owners, 0, count, seat, players, seen)
    else:
        for first in range(0, count, _LANES):
            _see_several(owners, min(first, count - _LANES), seat, players, seen)


@rule
def _see_each(owners: Array, first: int, end: int, seat: int, players: int, seen: Array) -> None:
    for thing in range(first, end):
        if owners[thing] != NOBODY:
            seen[thing * players + (int(owners[thing]) - seat) % players] = 1


def _see_several(owners: Array, first: int, seat: int, players: int, seen: Array) -> None:
    _see_each(owners, first, first + _LANES, seat, players, seen)


@overload(_see_several, jit_options={"_nrt": False})
def _compiled_see_several(owners, first, seat, players, seen):  # type: ignore[no-untyped-def]
    def _see_several(owners, first, seat, players, seen):  # type: ignore[no-untyped-def]
        _compare(owners, first, seat, players, seen)

    return _see_several


@intrinsic  # type: ignore[untyped-decorator]
def _compare(typing: Any, owners: Any, first: Any, seat: Any, players: Any, seen: Any) -> Any:
    """Vector code for each number of players. The compiler vectorises no rule by itself."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        source, target = (
            context.make_array(signature.args[at])(context, builder, values[at]).data for at in (0, 4)
        )
        first, seat, players = values[1:4]
        seats, places, floats = (
            ir.VectorType(lane, _LANES) for lane in (ir.IntType(8), ir.IntType(32), ir.FloatType())
        )

        def in_every_lane(number: Any) -> Any:
            first_lane = builder.insert_element(
                seats(None), builder.trunc(number, seats.element), first.type(0)
            )
            return builder.shuffle_vector(first_lane, first_lane, places(0))

        some = builder.load(builder.bitcast(builder.gep(source, [first]), seats.as_pointer()), align=1)
        steps = builder.sub(some, in_every_lane(seat))
        owned_behind = builder.icmp_unsigned("<", some, in_every_lane(seat))  # NOBODY stays below 0
        steps = builder.select(owned_behind, builder.add(steps, in_every_lane(players)), steps)
        target = builder.bitcast(builder.gep(target, [builder.mul(first, players)]), floats.as_pointer())
        done = builder.append_basic_block()
        by_players = builder.switch(players, done)
        for count in range(2, MAX_SEATS + 1):
            by_players.add_case(count, case := builder.append_basic_block())
            builder.position_at_end(case)
            for part in range(count):
                cells = range(_LANES * part, _LANES * (part + 1))
                spread = builder.shuffle_vector(steps, steps, places([cell // count for cell in cells]))
                owns = builder.icmp_signed("==", spread, seats([cell % count for cell in cells]))
                builder.store(builder.uitofp(owns, floats), builder.gep(target, [first.type(part)]), align=4)
            builder.branch(done)
        builder.position_at_end(done)

    if (owners.dtype, seen.dtype) == (types.int8, types.float32) and owners.is_contig and seen.is_contig:
        return types.void(owners, types.int64, types.int64, types.int64, seen), generate
    return None
