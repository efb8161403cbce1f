"""The function that the GPU starts in each thread, and how a row kernel's arguments reach it.

Every parameter is one 64-bit word: the number of rows, the address of the attention flag, and then
each argument. An array is its address followed by its shape, and a whole number is itself.
"""

from typing import Any

import numba
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.np.arrayobj import populate_array

from cardenvs.engine.cuda.arrays import GpuArray

NAME = "run_rows"

_INT, _WORD, _POINTER = ir.IntType(32), ir.IntType(64), ir.IntType(8).as_pointer()


def packed(rows: int, flag_address: int, args: Any) -> list[int]:
    words = [rows, flag_address]
    for value in args:
        is_array = isinstance(value, GpuArray)
        words += (value.tensor.data_ptr(), *value.shape) if is_array else (int(value),)
    return words


def type_of(args: Any) -> Any:
    """The Numba type that the same arguments have on the CPU."""
    members = [
        types.Array(numba.from_dtype(value.dtype), len(value.shape), "C")
        if isinstance(value, GpuArray)
        else numba.typeof(value)
        for value in args
    ]
    return types.BaseTuple.from_types(members, type(args))


def define_entry(module: Any, kernel: Any) -> None:
    """Add the entry that calls this translated kernel for the thread's row, if there is one."""
    context, args_type = cpu_target.target_context, kernel.signature.args[2]
    parameters = [_WORD, _INT.as_pointer()]
    for member in args_type:
        is_array = isinstance(member, types.Array)
        parameters += [_POINTER, *[_WORD] * member.ndim] if is_array else [_WORD]
    entry = ir.Function(module, ir.FunctionType(ir.VoidType(), parameters), NAME)
    entry.calling_convention = "ptx_kernel"
    builder = ir.IRBuilder(entry.append_basic_block())

    words = iter(entry.args)
    rows, flag, row = next(words), next(words), _thread_number(builder)
    with builder.if_then(builder.icmp_unsigned("<", row, rows)):
        values = [_unpacked(context, builder, member, words) for member in args_type]
        args = context.make_tuple(builder, args_type, values)
        needs_attention = call_kernel(builder, kernel, [context.get_dummy_value(), row, args])
        with builder.if_then(needs_attention, likely=False):
            builder.store(_INT(1), flag)
    builder.ret_void()


def call_kernel(builder: Any, kernel: Any, args: Any) -> Any:
    """A GPU cannot raise, so an exception, as from a bounds check, aborts the launch."""
    context = cpu_target.target_context
    status, result = context.call_internal_no_propagate(
        builder, kernel.fndesc, kernel.signature, args
    )
    with builder.if_then(status.is_error, likely=False):
        trap = ir.FunctionType(ir.VoidType(), [])
        builder.call(cgutils.get_or_insert_function(builder.module, trap, "llvm.trap"), [])
    return result


def _thread_number(builder: Any) -> Any:
    def read(register: str) -> Any:
        name = f"llvm.nvvm.read.ptx.sreg.{register}.x"
        reader = ir.Function(builder.module, ir.FunctionType(_INT, []), name)
        return builder.zext(builder.call(reader, []), _WORD)

    return builder.add(builder.mul(read("ctaid"), read("ntid")), read("tid"))


def _unpacked(context: Any, builder: Any, member: Any, words: Any) -> Any:
    if not isinstance(member, types.Array):
        return builder.trunc(next(words), context.get_value_type(member))
    array = context.make_array(member)(context, builder)
    data = builder.bitcast(next(words), array.data.type)
    shape = [next(words) for _ in range(member.ndim)]
    strides = [_WORD(context.get_abi_sizeof(context.get_data_type(member.dtype)))]
    for length in reversed(shape[1:]):
        strides.insert(0, builder.mul(strides[0], length))
    return populate_array(array, data, shape, strides, strides[-1], None)._getvalue()
