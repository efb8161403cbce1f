"""How cards move between the piles and the hands."""

from cardenvs.core.bits import size
from cardenvs.core.chance import random_member, random_word
from cardenvs.core.kernels import inline_kernel, kernel
from cardenvs.core.state import Array, neighbor, report
from cardenvs.games.zoomout import memory
from cardenvs.games.zoomout.cards import FACE_OF, MATCHABLE, TRAITS_OF, with_card, without_card
from cardenvs.games.zoomout.state import EventKind, State

NO_CARD = -1


@inline_kernel
def next_card(state: State) -> int:
    """Take the top card off the draw pile. Picking it now is the same as shuffling earlier."""
    face: int = FACE_OF[random_member(state.deck_stream, state.draw_pile)]
    state.draw_pile = without_card(state.draw_pile, face)
    return face


@inline_kernel
def draw_card(state: State, seat: int) -> int:
    """The next card, after a reshuffle if the draw pile is empty. NO_CARD if there is none."""
    if not state.draw_pile:
        if size(state.discards) <= 1:
            report(state, EventKind.FOUND_NO_CARD, seat, 0)
            return NO_CARD
        reshuffle(state, seat)
    return next_card(state)


@inline_kernel
def reshuffle(state: State, seat: int) -> None:
    """The discards under the top one become the draw pile."""
    state.draw_pile = state.recycled = without_card(state.discards, state.top)
    state.discards = with_card(0, state.top)
    state.deck_stream[0] = random_word(state.reshuffle_stream)
    report(state, EventKind.RESHUFFLED, seat, 0)


@kernel
def take_cards(state: State, seat: int, count: int) -> None:
    """Draw cards because of a rule or a penalty. They stay in the hand."""
    for _ in range(count):
        face = draw_card(state, seat)
        if face == NO_CARD:
            return
        state.hands[seat] = with_card(state.hands[seat], face)
        memory.note_unseen_card(state, seat, MATCHABLE)
        report(state, EventKind.TOOK, seat, face)


@inline_kernel
def remove_from_hand(state: State, seat: int, face: int) -> None:
    state.hands[seat] = without_card(state.hands[seat], face)
    memory.note_played(state, seat, face)


@inline_kernel
def put_on_pile(state: State, face: int) -> None:
    """Its rank and suit are now to be matched. A special card has neither, until declared."""
    state.discards = with_card(state.discards, face)
    state.top = face
    state.to_match = TRAITS_OF[face] & MATCHABLE


@kernel
def pass_cards(state: State, cards: int, traits: int, direction: int) -> None:
    """All seats at once hand these cards on. What is known of `traits` goes with them."""
    for observer in range(state.players):  # each seat sees where its own cards go
        state.known[observer, observer] = state.hands[observer]
        _rotate(state, state.known[observer], cards, direction)
    _rotate(state, state.hands, cards, direction)
    _rotate(state, state.lacks, traits, direction)
    _rotate(state, state.at_most_one, traits, direction)


@kernel
def _rotate(state: State, sets: Array, moving: int, direction: int) -> None:
    """Of each seat's set, the members in `moving` go to its neighbor's."""
    seat, arriving = 0, sets[0] & moving
    for _ in range(state.players):
        seat = neighbor(state, seat, direction)
        arriving, sets[seat] = sets[seat] & moving, sets[seat] & ~moving | arriving
