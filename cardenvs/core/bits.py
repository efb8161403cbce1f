"""Sets of small numbers (cards, seats, actions) held in the bits of one 64-bit integer."""

from collections.abc import Iterator

from cardenvs.core.kernels import inline_kernel

_ALL_64 = (1 << 64) - 1


def size(bits: int) -> int:
    """How many members the set has."""
    return (int(bits) & _ALL_64).bit_count()


def lowest(bits: int) -> int:
    """The smallest member, or 64 for the empty set."""
    return size((int(bits) & -int(bits)) - 1)


def highest(bits: int) -> int:
    """The largest member, or -1 for the empty set."""
    return (int(bits) & _ALL_64).bit_length() - 1


def nth(bits: int, rank: int) -> int:
    """The member that has `rank` smaller ones."""
    return list(members(bits))[rank]


def members(bits: int) -> Iterator[int]:
    """The members, smallest first."""
    rest = int(bits) & _ALL_64
    while rest:
        yield (rest & -rest).bit_length() - 1
        rest &= rest - 1


@inline_kernel
def only(member: int) -> int:
    """The set of this one member."""
    return 1 << member


@inline_kernel
def first(count: int) -> int:
    """The set of the members below `count`."""
    return (1 << count) - 1


@inline_kernel
def has(bits: int, member: int) -> bool:
    return bits >> member & 1 == 1
