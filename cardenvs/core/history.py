"""What one seat saw happen, in order: the form of a history, and the kit that writes one.

Bot files depend on these numbers, so they never change.
"""

from collections.abc import Sequence
from enum import IntEnum
from functools import cache
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from cardenvs.core.kernels import inline_kernel
from cardenvs.core.state import BaseState, neighbor

DTYPE = np.int16
MAX_HISTORY = 1024  # entries of a history that is an array
UNSEEN = 255  # the value of an event, for a seat that saw only that it happened
FIRST_EVENT = 8  # added to a game's kinds of event
TOO_FAR_BACK = -2  # in the place of an action, for an event that cannot be taken back

# One seat's last entries: how many were written in all, and then each packed in an int32.
Ring: TypeAlias = Any


class Kind(IntEnum):
    """The entries that every game has, and what their values are. Kind 0 is padding."""

    OWN_ACTION = 1  # the action, before all that it caused
    CARD_DEALT = 2  # the card
    CARD_GIVEN = 3  # the card; the seat is the one that got it
    CARD_RECEIVED = 4  # the card; the seat is the one that gave it
    FORFEIT = 5
    RESAMPLED = 6  # what came before is not known


class Entry(NamedTuple):
    """One thing that a seat saw. Seats count from that seat, going left."""

    kind: int
    seat: int
    value: int


History: TypeAlias = tuple[Entry, ...]

FIELDS = Entry._fields


class _NamedNumber(IntEnum):
    def __reduce_ex__(self, protocol: Any) -> tuple[Any, ...]:
        return int, (int(self),)  # pickle cannot find a class that is made on demand


@cache
def entry_kinds(event_kinds: type[IntEnum]) -> type[IntEnum]:
    """The shared kinds and a game's own, by the numbers that they have in a history."""
    shared = [(kind.name, kind.value) for kind in Kind]
    own = [(kind.name, FIRST_EVENT + kind.value) for kind in event_kinds]
    return _NamedNumber("Kind", shared + own)  # type: ignore[call-arg, arg-type, return-value]


def last_entries(history: Sequence[Entry], length: int) -> NDArray[np.int16]:
    """A history in the batch's form: `length` rows, with any padding in front."""
    rows = np.zeros((length, len(FIELDS)), DTYPE)
    if kept := [field for entry in history[-length:] for field in entry]:
        rows.reshape(-1)[-len(kept) :] = kept
    return rows


@inline_kernel
def note(ring: Ring, kind: int, place: int, value: int) -> None:
    """Add an entry of a shared kind. `place` is a seat, counted from the observer."""
    ring[1 + ring[0] % (len(ring) - 1)] = kind | place << 8 | value << 16
    ring[0] += 1


@inline_kernel
def note_event(ring: Ring, kind: int, place: int, value: int) -> None:
    """Add an entry of one of the game's own kinds."""
    note(ring, FIRST_EVENT + kind, place, value)


@inline_kernel
def unpacked(cell: int) -> tuple[int, int, int]:
    return cell & 255, cell >> 8 & 255, cell >> 16


@inline_kernel
def event_at(state: BaseState, number: int) -> tuple[int, int, int]:
    """The kind, seat and value of one of the last action's events."""
    event = state.events[number]
    return event[0] & 255, event[1] & 255, event[2] & 255  # the mask makes each an int64


@inline_kernel
def place_of(state: BaseState, observer: int, seat: int) -> int:
    """How many places to the observer's left a seat is."""
    return neighbor(state, seat, -observer)


@inline_kernel
def recalled(state: BaseState, observer: int, history: Any, entry: int) -> tuple[int, int, int]:
    """An entry as `event_at` gives an event. The kind is negative if the entry is no event."""
    if not 0 <= entry < len(history):
        return -FIRST_EVENT, observer, 0
    kind, place, value = history[entry, 0] & 255, history[entry, 1] & 255, history[entry, 2] & 255
    return kind - FIRST_EVENT, neighbor(state, observer, place), value
