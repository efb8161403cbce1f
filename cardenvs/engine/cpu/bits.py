"""Teaches Numba the operations on sets of bits, each as a few machine instructions."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.imputils import RefType, iternext_impl
from numba.extending import lower_builtin, models, register_model, type_callable

from cardenvs.core.bits import highest, lowest, members, nth, size
from cardenvs.core.kernels import inline_kernel
from cardenvs.engine.cpu.replaceable import call_replaceable

_EACH_BYTE = 0x0101010101010101
_NTH_IN_BYTE = np.array([[*members(byte), *[0] * 8][:8] for byte in range(256)], np.uint8)
_SLOW_TO_DEPOSIT = ("bdver4", "znver1", "znver2")  # AMD's, where it takes a cycle or more a bit


@inline_kernel
def nth_by_counting(bits: int, rank: int) -> int:
    """Counts the members up to each byte, all at once, and then looks into the right byte."""
    pairs = bits - (bits >> 1 & 0x55 * _EACH_BYTE)
    fours = (pairs & 0x33 * _EACH_BYTE) + (pairs >> 2 & 0x33 * _EACH_BYTE)
    up_to = ((fours + (fours >> 4)) & 0x0F * _EACH_BYTE) * _EACH_BYTE
    shift = 8 * size(((rank + 64) * _EACH_BYTE - up_to) >> 6 & _EACH_BYTE) & 63
    return shift + int(_NTH_IN_BYTE[bits >> shift & 255, rank - (up_to << 8 >> shift) & 7])


class _MembersType(types.SimpleIteratorType):  # type: ignore[misc]
    """A pointer to the members that are still to come."""

    def __init__(self) -> None:
        super().__init__("members", types.int64)


@register_model(_MembersType)
class _MembersModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, ir.IntType(64).as_pointer())


def _teach(function: Any, result: Any, generate: Any) -> None:
    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return generate(builder, context.cast(builder, args[0], signature.args[0], types.int64))

    type_callable(function)(lambda context: lambda bits: result)
    lower_builtin(function, types.Integer)(lower)


def _lower_nth(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    _, processor, features = context.codegen().magic_tuple()
    if "+bmi2" not in features or processor in _SLOW_TO_DEPOSIT:
        counting = context.typing_context.resolve_value_type(nth_by_counting)
        counting.get_call_type(context.typing_context, signature.args, {})
        return context.get_function(counting, signature)(builder, args)
    return call_replaceable(builder, _nth, args[0].type, args)


def _nth(builder: Any, bits: Any, rank: Any) -> Any:
    word = bits.type
    deposit = builder.module.declare_intrinsic(
        "llvm.x86.bmi.pdep.64", fnty=ir.FunctionType(word, [word, word])
    )
    member = builder.call(deposit, [builder.shl(word(1), builder.and_(rank, word(63))), bits])
    return builder.and_(builder.cttz(member, cgutils.false_bit), word(63))


def _next_member(context: Any, builder: Any, signature: Any, args: Any, result: Any) -> None:
    rest = builder.load(args[0])
    result.set_valid(cgutils.is_not_null(builder, rest))
    result.yield_(builder.cttz(rest, cgutils.false_bit))
    builder.store(builder.and_(rest, builder.sub(rest, rest.type(1))), args[0])


_teach(size, types.int64, lambda builder, bits: builder.ctpop(bits))
_teach(lowest, types.int64, lambda builder, bits: builder.cttz(bits, cgutils.false_bit))
_teach(highest, types.int64, lambda b, bits: b.sub(bits.type(63), b.ctlz(bits, cgutils.false_bit)))
_teach(members, _MembersType(), cgutils.alloca_once_value)
type_callable(nth)(lambda context: lambda bits, rank: types.int64(types.int64, types.int64))
lower_builtin(nth, types.int64, types.int64)(_lower_nth)
lower_builtin("iternext", _MembersType)(iternext_impl(RefType.UNTRACKED)(_next_member))
