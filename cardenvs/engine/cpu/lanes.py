"""Teaches Numba the lanes. LLVM fits them to the vector registers that the processor has.

No operation carries a fast-math flag, so none is fused or reordered. With NUMBA_BOUNDSCHECK=1,
each row is checked as an index would be.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

from cardenvs.core import lanes
from cardenvs.core.lanes import LANES

_INT, _WORD = ir.IntType(32), ir.IntType(64)
_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_ZERO = _VECTOR(None)
_ROWS = types.float32[:, ::1]


class _LanesType(types.Type):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__("Lanes")


_LANES = _LanesType()
register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _teach(function: Any, result: Any, *parameters: Any) -> Callable[[Any], None]:
    """Numba converts the arguments to these types, and the decorated function emits the code."""

    def decorate(generate: Any) -> None:
        signature = result(*parameters)
        typers = [lambda a: signature, lambda a, b: signature, lambda a, b, c: signature]
        type_callable(function)(lambda context: typers[len(parameters) - 1])
        lower_builtin(function, *parameters)(
            lambda context, builder, _, args: generate(context, builder, *args)
        )

    return decorate


def _address(context: Any, builder: Any, rows: Any, row: Any) -> Any:
    array = context.make_array(_ROWS)(context, builder, rows)
    if context.enable_boundscheck:
        cgutils.do_boundscheck(context, builder, row, builder.extract_value(array.shape, 0))
    return builder.gep(array.data, [builder.mul(row, _WORD(LANES))])


def _picked(builder: Any, vector: Any, places: Any) -> Any:
    return builder.shuffle_vector(vector, vector, ir.VectorType(_INT, len(places))(list(places)))


def _in_every_lane(builder: Any, number: Any) -> Any:
    return _picked(builder, builder.insert_element(_ZERO, number, _INT(0)), [0] * LANES)


@_teach(lanes.load, _LANES, _ROWS, types.int64)
def _load(context: Any, builder: Any, rows: Any, row: Any) -> Any:
    address = _address(context, builder, rows, row)
    return builder.load(builder.bitcast(address, _VECTOR.as_pointer()), align=4)


@_teach(lanes.store, types.none, _ROWS, types.int64, _LANES)
def _store(context: Any, builder: Any, rows: Any, row: Any, vector: Any) -> None:
    address = _address(context, builder, rows, row)
    builder.store(vector, builder.bitcast(address, _VECTOR.as_pointer()), align=4)


@_teach(lanes.splat, _LANES, types.float32)
def _splat(context: Any, builder: Any, number: Any) -> Any:
    return _in_every_lane(builder, number)


@_teach(lanes.splat_lane, _LANES, _ROWS, types.int64, types.int64)
def _splat_lane(context: Any, builder: Any, rows: Any, row: Any, lane: Any) -> Any:
    address = builder.gep(_address(context, builder, rows, row), [lane])
    return _in_every_lane(builder, builder.load(address))


@_teach(lanes.gate, _LANES, _LANES, _LANES)
def _gate(context: Any, builder: Any, vector: Any, by: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", by, _ZERO), vector, _ZERO)


@_teach(lanes.root, _LANES, _LANES)
def _root(context: Any, builder: Any, vector: Any) -> Any:
    kind, name = ir.FunctionType(_VECTOR, [_VECTOR]), f"llvm.sqrt.v{LANES}f32"
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), [vector])


@_teach(lanes.nonzero, types.int64, _LANES)
def _nonzero(context: Any, builder: Any, vector: Any) -> Any:
    flags = builder.fcmp_unordered("!=", vector, _ZERO)
    return builder.zext(builder.bitcast(flags, ir.IntType(LANES)), _WORD)


@_teach(lanes.total, types.float64, _LANES)
def _total(context: Any, builder: Any, vector: Any) -> Any:
    while half := vector.type.count // 2:
        lower, upper = range(half), range(half, 2 * half)
        vector = builder.fadd(_picked(builder, vector, lower), _picked(builder, vector, upper))
    return builder.fpext(builder.extract_element(vector, _INT(0)), ir.DoubleType())


def _teach_operator(symbol: Any, instruction: str) -> None:
    type_callable(symbol)(lambda context: lambda a, b: _LANES if a == b == _LANES else None)
    lower_builtin(symbol, _LanesType, _LanesType)(
        lambda context, builder, _, args: getattr(builder, instruction)(*args)
    )


_teach_operator(operator.add, "fadd")
_teach_operator(operator.iadd, "fadd")
_teach_operator(operator.sub, "fsub")
_teach_operator(operator.mul, "fmul")
_teach_operator(operator.truediv, "fdiv")
