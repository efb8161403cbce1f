"""A whole state from one seat's observation. What it shows is copied, and the rest is dealt.

No card is placed twice, so an impossible observation gives a state that shows a different one, or
one that invariants.py refuses.
"""

from cardenvs.core.bits import first, has, lowest, members, only, size
from cardenvs.core.chance import Stream, random_member
from cardenvs.core.fields import read
from cardenvs.core.kernels import inline_kernel, kernel
from cardenvs.core.layout import Row
from cardenvs.core.state import absolute, neighbor
from cardenvs.games.animal_rummy import observation as fields
from cardenvs.games.animal_rummy.cards import (
    ANIMAL_GROUPS,
    ANIMAL_OF,
    CARDS_OF,
    COLOR_OF,
    DECK,
    GROUPS,
    cards_in,
)
from cardenvs.games.animal_rummy.rules import SET_SIZE, hand_size, taken_this_turn
from cardenvs.games.animal_rummy.state import Phase, State, seed_streams

_PLACING_TRIES = 5000


@kernel
def determinize(state: State, seat: int, row: Row) -> None:
    fill_state(state, seat, row, _PLACING_TRIES)


@kernel
def fill_state(state: State, seat: int, row: Row, placing_tries: int) -> None:
    seed_streams(state)
    _copy_view(state, seat, row)
    _place_laid_cards(state, seat, row, placing_tries)
    _deal_unseen_cards(state, seat, row, _place_known_cards(state, seat, row))
    state.owed = min(state.owed, size(state.hands[state.seat] & _opening_cards(state)))


@kernel
def _copy_view(state: State, seat: int, row: Row) -> None:
    groups = first(GROUPS[state.deck])
    state.top = read(row, fields.TOP)
    state.buried = read(row, fields.BURIED) & ~state.top
    state.laid = read(row, fields.LAID) & ~(state.top | state.buried)
    state.recycled = read(row, fields.RECYCLED)
    last_phase = Phase.OVER.value if read(row, fields.WINNERS) else Phase.OPEN_SET.value
    state.phase = min(lowest(read(row, fields.PHASE)), last_phase)
    opening = read(row, fields.OPENING) & groups
    state.opening = only(lowest(opening)) if opening else 0
    state.owed = read(row, fields.OWED)
    state.turns = read(row, fields.TURNS)
    to_act = absolute(state, seat, read(row, fields.TO_ACT))
    state.seat = lowest(to_act) if to_act else seat
    state.winners = absolute(state, seat, read(row, fields.WINNERS))
    for place in range(state.players):
        other = neighbor(state, seat, place)
        state.sets[other] = read(row, fields.SETS, place) & groups
        state.unwanted[other] = read(row, fields.UNWANTED, place - 1) if place else 0


@kernel
def _place_known_cards(state: State, seat: int, row: Row) -> int:
    """The observer's hand, and the cards that the others have shown. Returns those still unseen."""
    unseen = DECK & ~(state.top | state.buried | state.laid)
    for place in range(state.players):
        other, shown = neighbor(state, seat, place), read(row, fields.SHOWN, place)
        state.hands[other] = unseen & (shown if place else read(row, fields.HAND))
        state.shown[other] = shown & state.hands[other]
        unseen &= ~state.hands[other]
    return unseen


@inline_kernel
def _opening_cards(state: State) -> int:
    return cards_in(state.deck, state.opening)


@kernel
def _deal_unseen_cards(state: State, seat: int, row: Row, unseen: int) -> None:
    pile_size = size(unseen)
    for place in range(1, state.players):
        pile_size -= _room(state, seat, row, place)
    drawable = unseen & (state.recycled or DECK)

    # A seat that is opening a set holds the cards to finish it, but none that the pile needs.
    if state.seat != seat:
        group = _opening_cards(state)
        spare = _random_cards(state.deck_stream, drawable & group, size(drawable) - pile_size)
        missing = state.owed - size(state.hands[state.seat] & group)
        promised = _random_cards(state.deck_stream, unseen & group & ~drawable | spare, missing)
        state.hands[state.seat] |= promised
        unseen &= ~promised

    pile = _random_cards(state.deck_stream, unseen & drawable, pile_size)
    for place in range(1, state.players):
        dealt = _random_cards(state.deck_stream, unseen & ~pile, _room(state, seat, row, place))
        state.hands[neighbor(state, seat, place)] |= dealt
        unseen &= ~dealt
    state.draw_pile = unseen


@inline_kernel
def _room(state: State, seat: int, row: Row, place: int) -> int:
    return read(row, fields.HAND_SIZES, place) - size(state.hands[neighbor(state, seat, place)])


@kernel
def _random_cards(stream: Stream, cards: int, count: int) -> int:
    chosen = 0
    for _ in range(min(count, size(cards))):
        chosen |= only(random_member(stream, cards & ~chosen))
    return chosen


@kernel
def _place_laid_cards(state: State, seat: int, row: Row, tries: int) -> None:
    """Share out the laid cards so that every count is right. face_up.py corrects the guess."""
    for _ in range(tries):
        _place_at_random(state)
        fits = True
        for place in range(state.players):
            other = neighbor(state, seat, place)
            fits &= _has_laid_rightly(state, other, read(row, fields.HAND_SIZES, place))
        if fits:
            return


@kernel
def _place_at_random(state: State) -> None:
    state.laid_by_color = 0
    for seat in range(state.players):
        state.laid_by[seat] = 0
    for card in members(state.laid):
        homes = 0  # bit 2 * seat for its animal's set, and the next for its color's
        for seat in range(state.players):
            homes |= has(state.sets[seat], ANIMAL_OF[state.deck, card]) << 2 * seat
            homes |= has(state.sets[seat], COLOR_OF[state.deck, card]) << 2 * seat + 1
        if homes:
            seat, by_color = divmod(random_member(state.reshuffle_stream, homes), 2)
            state.laid_by[seat] |= only(card)
            state.laid_by_color |= by_color << card
        else:
            state.laid &= ~only(card)


@kernel
def _has_laid_rightly(state: State, seat: int, in_hand: int) -> bool:
    for group in members(state.sets[seat]):
        use = ~state.laid_by_color if has(ANIMAL_GROUPS[state.deck], group) else state.laid_by_color
        owed = state.owed if seat == state.seat and has(state.opening, group) else 0
        if size(state.laid_by[seat] & use & CARDS_OF[state.deck, group]) + owed < SET_SIZE:
            return False
    taken = size(state.laid_by[seat]) + in_hand - hand_size(state.players)
    if seat == state.seat and state.phase == Phase.OVER:
        return 0 <= taken <= 1  # it went out with a discard, or without
    return taken == taken_this_turn(state, seat)
