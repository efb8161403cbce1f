"""Reading and writing a layout's fields. The engine has a faster form of each function here."""

from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from cardenvs.core.actions import Actions, ActionSet, is_legal
from cardenvs.core.bits import has, only
from cardenvs.core.layout import Field, Layout, Row

Draft: TypeAlias = Any  # a row in the making, which only `write` and `finish` may touch


@dataclass(frozen=True)
class Scratch:
    """Declares an array for a kernel's own use."""

    dtype: type
    shape: tuple[int, ...]


def scratch(room: Scratch) -> Any:
    """That array, with anything in it, until the calling kernel returns."""
    return np.empty(room.shape, room.dtype)


def blank_draft(layout: Layout) -> Draft:
    return np.zeros(layout.size, np.int8)


def scratch_row(entries: Layout | Actions) -> Row:
    """Room for an observation or a mask, until the calling kernel returns."""
    return np.empty(entries.size, np.int8)


def write(draft: Draft, field: Field, value: int, slot: int = 0) -> None:
    """Store a count, or a set as one flag for each member. Write each slot at most once."""
    flags = [has(int(value), member) for member in range(field.width)]
    _entries(draft, field, slot)[:] = value if field.is_count else flags


def finish(draft: Draft, row: Row) -> None:
    """Copy the draft to the start of the row."""
    np.asarray(row)[: len(draft)] = draft


def write_mask(actions: Actions, legal: ActionSet, mask: Row) -> None:
    for action in range(actions.size):
        mask[action] = is_legal(legal, action)


def read(row: Row, field: Field, slot: int = 0) -> int:
    """What was written to this slot."""
    entries = _entries(row, field, slot)
    return int(entries[0]) if field.is_count else sum(map(only, entries.nonzero()[0].tolist()))


def _entries(row: Row, field: Field, slot: int) -> Any:
    return np.asarray(row)[field.start + slot * field.width :][: field.width]
