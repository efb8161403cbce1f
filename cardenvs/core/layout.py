"""Observation fields. Declared once, they give the coding, the spaces, a decoder and the docs."""

import hashlib
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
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
