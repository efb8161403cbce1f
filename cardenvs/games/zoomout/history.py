"""How a seat saw each event, for its history. Cards are told as faces."""

from cardenvs.core.bits import has, members, only, size
from cardenvs.core.history import UNSEEN, Kind, Ring, event_at, note, note_event, place_of
from cardenvs.core.kernels import inline_kernel, kernel
from cardenvs.core.state import LEFT, RIGHT, neighbor
from cardenvs.games.zoomout.cards import COPIES_OF, DECK, FIRST_COPIES, ODD_NUMBERS, without_card
from cardenvs.games.zoomout.state import EventKind, State
from cardenvs.games.zoomout.vocabulary import EFFECTS, Effect, rule_number

# Sets of kinds of event.
_SECRET = only(EventKind.ASKED) | only(EventKind.HELD_BACK) | only(EventKind.FORGOT)
_FACE_DOWN = only(EventKind.DREW) | only(EventKind.TOOK)
_NAMING_A_SEAT = (
    only(EventKind.CAUGHT) | only(EventKind.ACCUSED_FALSELY) | only(EventKind.APPOINTED)
)


@kernel
def witness(state: State, number: int, observer: int, ring: Ring) -> None:
    kind, seat, value = event_at(state, number)
    if has(_SECRET, kind) and seat != observer:
        return
    if has(_FACE_DOWN, kind) and seat != observer:
        value = UNSEEN
    elif has(_NAMING_A_SEAT, kind):
        value = place_of(state, observer, value)
    elif kind == EventKind.PASSED_ODD_CARDS:
        _note_odd_cards(state, number, observer, ring)
        return
    elif kind == EventKind.DEALT and value == 0:
        _note_starting_rules(state, place_of(state, observer, seat), ring)
    note_event(ring, kind, place_of(state, observer, seat), value)
    if kind == EventKind.DEALT:
        _note_cards(ring, Kind.CARD_DEALT, 0, state.hands[observer])
    elif kind == EventKind.SWAPPED:
        _note_exchange(state, number, observer, DECK, _direction_of(value), ring)


@kernel
def _note_starting_rules(state: State, dealers_place: int, ring: Ring) -> None:
    """They are told as the first dealer's announcements."""
    for effect in range(EFFECTS):
        for trigger in members(state.rules[effect]):
            note_event(ring, EventKind.ANNOUNCED, dealers_place, rule_number(effect, trigger))


@inline_kernel
def _note_odd_cards(state: State, number: int, observer: int, ring: Ring) -> None:
    """The pass has an event for each seat, from seat 0. They are told from the observer on."""
    if event_at(state, number)[1] == 0:
        for place in range(state.players):
            passed = event_at(state, number + neighbor(state, observer, place))[2]
            note_event(ring, EventKind.PASSED_ODD_CARDS, place, passed)
        _note_exchange(state, number, observer, ODD_NUMBERS, RIGHT, ring)


@kernel
def _note_exchange(
    state: State, number: int, observer: int, moving: int, direction: int, ring: Ring
) -> None:
    receiver = neighbor(state, observer, direction)
    given = _hand_after(state, number, receiver) & moving
    received = _hand_after(state, number, observer) & moving
    _note_cards(ring, Kind.CARD_GIVEN, neighbor(state, 0, direction), given)
    _note_cards(ring, Kind.CARD_RECEIVED, neighbor(state, 0, -direction), received)


@kernel
def _hand_after(state: State, number: int, seat: int) -> int:
    """A seat's hand just after a pass or a swap. The action may go on with swaps, then draws."""
    holder = seat
    for later in range(number + 1, state.event_count):
        kind, _, effect = event_at(state, later)
        if kind == EventKind.SWAPPED:
            holder = neighbor(state, holder, _direction_of(effect))
    hand: int = state.hands[holder]
    for later in range(number + 1, state.event_count):
        kind, taker, face = event_at(state, later)
        if kind == EventKind.TOOK and taker == holder:
            hand = without_card(hand, face)
    return hand


@inline_kernel
def _direction_of(swap: int) -> int:
    return LEFT if swap == Effect.SWAP else RIGHT


@kernel
def _note_cards(ring: Ring, kind: int, place: int, cards: int) -> None:
    for face in members(cards & FIRST_COPIES):
        for _ in range(size(cards & COPIES_OF[face])):
            note(ring, kind, place, face)
