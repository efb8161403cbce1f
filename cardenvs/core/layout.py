"""Observation fields. Declared once, they give the encoder, the spaces, a decoder and the docs."""

import hashlib
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from llvmlite import ir
from numba import types
from numba.core.imputils import lower_constant
from numba.extending import (
    lower_builtin,
    models,
    register_model,
    type_callable,
    typeof_impl,
)
from numpy.typing import NDArray

from cardenvs.core.errors import CardEnvsError, as_array

Row: TypeAlias = Any  # one contiguous int8 row: an observation or an action mask


@dataclass(frozen=True)
class Field:
    """`slots` values in a row. Each is a set of `width` flags, or a count up to `high`."""

    name: str
    start: int
    width: int
    slots: int = 1
    high: int = 1
    meaning: str = ""
    is_count: bool = False

    @property
    def stop(self) -> int:
        return self.start + self.width * self.slots

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(length for length in (self.slots, self.width) if length > 1)


class Layout:
    """The fields of a flat int8 array, in the order of their declaration."""

    def __init__(self) -> None:
        self.fields: dict[str, Field] = {}
        self.size = 0

    def flags(self, name: str, width: int, meaning: str, slots: int = 1) -> Field:
        return self._add(Field(name, self.size, width, slots, 1, meaning))

    def count(self, name: str, high: int, meaning: str, slots: int = 1) -> Field:
        return self._add(Field(name, self.size, 1, slots, high, meaning, is_count=True))

    def _add(self, field: Field) -> Field:
        self.fields[field.name] = field
        self.size = field.stop
        return field

    @property
    def high(self) -> NDArray[np.int8]:
        """Each entry's largest value. The smallest is 0."""
        fields = self.fields.values()
        return np.repeat([f.high for f in fields], [f.stop - f.start for f in fields]).astype("i1")

    @property
    def hash(self) -> str:
        """Changes when a field is added, moved, resized or renamed."""
        shapes = [(f.name, f.width, f.slots, f.high) for f in self.fields.values()]
        return hashlib.sha256(repr(shapes).encode()).hexdigest()[:16]

    def decode(self, observation: Any) -> dict[str, NDArray[Any]]:
        """Split one row, or a batch of rows, into its named fields."""
        rows = as_array(observation)
        if rows.shape[-1:] != (self.size,):
            raise CardEnvsError(f"an observation has {self.size} entries, not shape {rows.shape}")
        return {
            name: rows[..., field.start : field.stop].reshape(rows.shape[:-1] + field.shape)
            for name, field in self.fields.items()
        }


def write(row: Row, field: Field, value: int, slot: int = 0) -> None:
    """Store a count, or a set as one flag for each member."""
    start = field.start + slot * field.width
    flags = int(value) >> np.arange(field.width) & 1
    row[start : start + field.width] = value if field.is_count else flags


def read(row: Row, field: Field, slot: int = 0) -> int:
    """The inverse of `write`."""
    entries = row[field.start + slot * field.width :][: field.width]
    return int(entries[0]) if field.is_count else sum(1 << int(i) for i in entries.nonzero()[0])


# What follows compiles `write` and `read`. A field's place and width are part of its Numba type,
# so each call becomes a few vector instructions, where a loop over the flags would take most of
# a step's time.

_BYTE, _INT, _WORD = ir.IntType(8), ir.IntType(32), ir.IntType(64)


class _FieldType(types.Dummy):  # type: ignore[misc]
    def __init__(self, field: Field) -> None:
        self.field = field
        super().__init__(f"Field({field.start}, {field.width}, {field.is_count})")


def _entries(context: Any, builder: Any, signature: Any, args: Any, slot_at: int) -> Any:
    """A pointer to one slot of the field, as a vector of bytes."""
    field = signature.args[1].field
    offset = _WORD(field.start)
    if len(args) > slot_at:
        slot = context.cast(builder, args[slot_at], signature.args[slot_at], types.int64)
        offset = builder.add(offset, builder.mul(slot, _WORD(field.width)))
    data = context.make_array(signature.args[0])(context, builder, args[0]).data
    vector = ir.VectorType(_BYTE, field.width)
    return builder.bitcast(builder.gep(data, [offset]), vector.as_pointer())


def _lower_write(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    field = signature.args[1].field
    value = context.cast(builder, args[2], signature.args[2], types.int64)
    vector, lanes = ir.VectorType(_BYTE, field.width), range(field.width)
    octets = builder.bitcast(value, ir.VectorType(_BYTE, 8))
    sources = ir.VectorType(_INT, field.width)([lane // 8 for lane in lanes])
    entries = builder.shuffle_vector(octets, octets, sources)
    if not field.is_count:
        own_bit = builder.and_(entries, vector([1 << lane % 8 for lane in lanes]))
        entries = builder.zext(builder.icmp_unsigned("!=", own_bit, vector(None)), vector)
    builder.store(entries, _entries(context, builder, signature, args, slot_at=3), align=1)
    return context.get_dummy_value()


def _lower_read(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    field = signature.args[1].field
    entries = builder.load(_entries(context, builder, signature, args, slot_at=2), align=1)
    if field.is_count:
        return builder.zext(builder.bitcast(entries, _BYTE), _WORD)
    flags = builder.icmp_unsigned("!=", entries, entries.type(None))
    return builder.zext(builder.bitcast(flags, ir.IntType(field.width)), _WORD)


def _is_row(row: Any) -> bool:
    return bool(row.dtype == types.int8 and row.ndim == 1 and row.layout == "C")


register_model(_FieldType)(models.OpaqueModel)
typeof_impl.register(Field)(lambda field, context: _FieldType(field))
lower_constant(_FieldType)(lambda context, builder, numba_type, field: context.get_dummy_value())
type_callable(write)(
    lambda context: lambda row, field, value, slot=None: types.none if _is_row(row) else None
)
type_callable(read)(
    lambda context: lambda row, field, slot=None: types.int64 if _is_row(row) else None
)
lower_builtin(write, types.Array, _FieldType, types.VarArg(types.Any))(_lower_write)
lower_builtin(read, types.Array, _FieldType, types.VarArg(types.Any))(_lower_read)
