"""Small sets of seats or states, held as the bits of an integer."""

from collections.abc import Iterable

from bidzoo.envs.engine.jit import rule


@rule
def only(member: int) -> int:
    return 1 << int(member)


@rule
def first(count: int) -> int:
    """The set of 0 to `count` − 1."""
    return only(count) - 1


@rule
def has(members: int, member: int) -> bool:
    return members & only(member) != 0


@rule
def size(members: int) -> int:
    count = 0
    while members:  # compiles to one instruction
        members &= members - 1
        count += 1
    return count


@rule
def lowest(members: int) -> int:
    return size((members & -members) - 1)


def set_of(members: Iterable[int]) -> int:
    return sum(only(member) for member in set(members))


def listed(members: int) -> list[int]:
    bits = int(members)
    return [member for member in range(bits.bit_length()) if bits >> member & 1]
