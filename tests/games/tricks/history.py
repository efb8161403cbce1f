"""How a seat saw each event, for its history."""

from cardenvs.core.history import UNSEEN, event_at, note_event, place_of
from cardenvs.core.kernels import kernel
from tests.games.tricks.rules import EventKind


@kernel
def witness(state, number, observer, ring):
    kind, seat, value = event_at(state, number)
    is_hidden = kind == EventKind.DREW and seat != observer
    note_event(ring, kind, place_of(state, observer, seat), UNSEEN if is_hidden else value)
