"""How a seat saw each event, for its history. Only a drawn card is hidden."""

from cardenvs.core.bits import members
from cardenvs.core.history import UNSEEN, Kind, Ring, event_at, note, note_event, place_of
from cardenvs.core.kernels import kernel
from cardenvs.games.animal_rummy.state import EventKind, State


@kernel
def witness(state: State, number: int, observer: int, ring: Ring) -> None:
    kind, seat, value = event_at(state, number)
    is_hidden = kind == EventKind.DREW and seat != observer
    note_event(ring, kind, place_of(state, observer, seat), UNSEEN if is_hidden else value)
    if kind == EventKind.DEALT:
        for card in members(state.hands[observer]):
            note(ring, Kind.CARD_DEALT, 0, card)
