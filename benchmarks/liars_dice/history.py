"""What a seat saw happen: everything but the face that the other seat rolled."""

from benchmarks.liars_dice.rules import EventKind, State
from cardenvs.core.history import UNSEEN, Ring, event_at, note_event, place_of
from cardenvs.core.kernels import kernel


@kernel
def witness(state: State, number: int, observer: int, ring: Ring) -> None:
    kind, seat, value = event_at(state, number)
    is_secret = kind == EventKind.ROLLED and seat != observer
    note_event(ring, kind, place_of(state, observer, seat), UNSEEN if is_secret else value)
