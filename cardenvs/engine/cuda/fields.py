"""The GPU's forms of the two vector operations in `cpu/fields.py`.

A GPU faults on a wide load or store that is not aligned, and rows start at any address. So both
take single bytes up to a boundary, whole words from there, and single bytes for the rest.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from cardenvs.core.bits import has
from cardenvs.core.kernels import inline_kernel, kernel

_EACH_BYTE = 0x0101010101010101
_LOW_BITS = 0x7F * _EACH_BYTE
_OWN_BIT = 0x8040201008040201 - 2**64  # bit i of byte i
_TO_TOP_BYTE = 0x0102040810204080  # multiplies bit 0 of byte i to bit 56 + i
_WORD = ir.IntType(64)
_TWO_WORDS = ir.VectorType(_WORD, 2)


@kernel
def spread(words: Any, entries: Any, flags: int) -> None:
    """Store the first `flags` bits of `words` as a byte each."""
    start = min(-_address(entries) & 15, flags)
    stop = flags - (flags - start & 15)
    for flag in range(start):
        entries[flag] = has(words[0], flag)
    for flag in range(start, stop, 16):
        shift = flag & 63
        bits = words[flag >> 6] >> shift
        if shift > 48:
            bits = bits & (1 << 64 - shift) - 1 | words[(flag >> 6) + 1] << 64 - shift
        _store_words(entries, flag, _as_bytes(bits), _as_bytes(bits >> 8))
    for flag in range(stop, flags):
        entries[flag] = has(words[flag >> 6], flag & 63)


@kernel
def gather(entries: Any, flags: int) -> int:
    """The set of those among the first `flags` entries that are not zero."""
    bits = flag = 0
    while flag < flags:
        if (_address(entries) + flag) & 7 or flag + 8 > flags:
            bits |= (entries[flag] != 0) << flag
            flag += 1
        else:
            bits |= (_not_zero(_load_word(entries, flag)) * _TO_TOP_BYTE >> 56 & 255) << flag
            flag += 8
    return bits


@inline_kernel
def _as_bytes(bits: int) -> int:
    """The lowest eight bits, as a byte each."""
    lowest_seven = (bits & 127) * _EACH_BYTE & _OWN_BIT
    return _not_zero(lowest_seven) | (bits & 128) << 49


@inline_kernel
def _not_zero(word: int) -> int:
    """1 in each byte that is not zero."""
    return ((word & _LOW_BITS) + _LOW_BITS | word) >> 7 & _EACH_BYTE


@intrinsic  # type: ignore[untyped-decorator]
def _address(typing: Any, entries: Any) -> Any:
    return types.int64(entries), lambda context, builder, _, args: builder.ptrtoint(args[0], _WORD)


@intrinsic  # type: ignore[untyped-decorator]
def _load_word(typing: Any, entries: Any, start: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_pointer(builder, args, _WORD), align=8)

    return types.int64(entries, types.int64), lower


@intrinsic  # type: ignore[untyped-decorator]
def _store_words(typing: Any, entries: Any, start: Any, low: Any, high: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, args: Any) -> None:
        pair = _TWO_WORDS(None)
        for place, word in enumerate(args[2:]):
            pair = builder.insert_element(pair, word, _WORD(place))
        builder.store(pair, _pointer(builder, args, _TWO_WORDS), align=16)

    return types.none(entries, types.int64, types.int64, types.int64), lower


def _pointer(builder: Any, args: Any, pointee: Any) -> Any:
    return builder.bitcast(builder.gep(args[0], [args[1]]), pointee.as_pointer())
