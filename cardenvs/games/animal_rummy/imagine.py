"""A whole state from one seat's observation: what it shows is copied, and the rest is dealt."""

from cardenvs.core.bits import first, lowest, members, only, size
from cardenvs.core.chance import Stream, random_member
from cardenvs.core.jit import kernel
from cardenvs.core.layout import Row, read
from cardenvs.core.state import absolute, neighbor
from cardenvs.games.animal_rummy import observation as fields
from cardenvs.games.animal_rummy.cards import ANIMAL_GROUPS, CARDS_OF, DECK, GROUPS, cards_in
from cardenvs.games.animal_rummy.state import Phase, State, seed_streams


@kernel
def imagine(state: State, seat: int, row: Row) -> None:
    seed_streams(state)
    _copy_view(state, seat, row)
    _deal_unseen_cards(state, seat, row)
    _place_laid_cards(state)


@kernel
def _copy_view(state: State, seat: int, row: Row) -> None:
    groups = first(GROUPS[state.deck])
    state.top = read(row, fields.TOP)
    state.buried = read(row, fields.BURIED)
    state.laid = read(row, fields.LAID)
    state.recycled = read(row, fields.RECYCLED)
    state.phase = min(lowest(read(row, fields.PHASE)), Phase.OVER.value)
    state.opening = read(row, fields.OPENING) & groups
    state.owed = read(row, fields.OWED)
    state.turns = read(row, fields.TURNS)
    to_act = absolute(state, seat, read(row, fields.TO_ACT))
    state.seat = lowest(to_act) if to_act else seat
    state.winners = absolute(state, seat, read(row, fields.WINNERS))
    for place in range(state.players):
        other = neighbor(state, seat, place)
        state.sets[other] = read(row, fields.SETS, place) & groups
        state.hands[other] = state.shown[other] = read(row, fields.SHOWN, place)
        state.unwanted[other] = read(row, fields.UNWANTED, place - 1) if place else 0
    state.hands[seat] = read(row, fields.HAND)


@kernel
def _deal_unseen_cards(state: State, seat: int, row: Row) -> None:
    unseen = DECK & ~(state.top | state.buried | state.laid)
    for other in range(state.players):
        unseen &= ~state.hands[other]

    # A seat that is opening a set holds the cards to finish it.
    if state.seat != seat:
        group = cards_in(state.deck, state.opening)
        missing = state.owed - size(state.hands[state.seat] & group)
        promised = _random_cards(state.deck_stream, unseen & group, missing)
        state.hands[state.seat] |= promised
        unseen &= ~promised

    in_hands = 0
    for place in range(1, state.players):
        in_hands += read(row, fields.HAND_SIZES, place) - size(
            state.hands[neighbor(state, seat, place)]
        )
    drawable = unseen & (state.recycled or DECK)
    state.draw_pile = _random_cards(state.deck_stream, drawable, size(unseen) - in_hands)
    unseen &= ~state.draw_pile
    for place in range(1, state.players):
        other = neighbor(state, seat, place)
        room = read(row, fields.HAND_SIZES, place) - size(state.hands[other])
        dealt = _random_cards(state.deck_stream, unseen, room)
        state.hands[other] |= dealt
        unseen &= ~dealt


@kernel
def _random_cards(stream: Stream, cards: int, count: int) -> int:
    chosen = 0
    for _ in range(min(count, size(cards))):
        chosen |= only(random_member(stream, cards & ~chosen))
    return chosen


@kernel
def _place_laid_cards(state: State) -> None:
    """Put each laid card in a set that fits it. Which one matters to no rule."""
    unplaced, state.laid_by_color = state.laid, 0
    for seat in range(state.players):
        state.laid_by[seat] = 0
        for group in members(state.sets[seat]):
            cards = unplaced & CARDS_OF[state.deck, group]
            state.laid_by[seat] |= cards
            if not only(group) & ANIMAL_GROUPS[state.deck]:
                state.laid_by_color |= cards
            unplaced &= ~cards
