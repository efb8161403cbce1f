"""A whole state from one seat's observation. What it shows is copied, and the rest is dealt.

No card is placed twice, so an impossible observation gives a state that shows a different one, or
one that invariants.py refuses.
"""

from cardenvs.core.bits import has, lowest, members, only, size
from cardenvs.core.chance import derive, random_below, random_member
from cardenvs.core.fields import read
from cardenvs.core.kernels import inline_kernel, kernel
from cardenvs.core.layout import Row
from cardenvs.core.state import LEFT, RIGHT, absolute, neighbor
from cardenvs.games.zoomout import memory
from cardenvs.games.zoomout import observation as fields
from cardenvs.games.zoomout.cards import (
    CARDS_OF,
    DECK,
    FACE_OF,
    TRAITS_OF,
    WILD,
    ZOOM,
    cards_with,
    with_card,
    without_card,
)
from cardenvs.games.zoomout.race import quickest, race_cards, racers
from cardenvs.games.zoomout.state import NO_RACE, Phase, State, seed_round
from cardenvs.games.zoomout.vocabulary import EFFECTS

# Luck may not give a rival the card that it is racing. After so many tries, one is handed out.
UNAIDED_TRIES = 50
# Dealing at random can paint itself into a corner. After so many tries, the hints are dropped.
CAREFUL_TRIES = 200
TRIES = 2 * CAREFUL_TRIES


@kernel
def determinize(state: State, seat: int, row: Row) -> None:
    _copy_table(state, seat, row)
    _copy_seats(state, seat, row)
    seed_round(state)
    state.strip_stream[0] = derive(state.key, 0)
    someone_else_races = state.phase == Phase.RACE and not read(row, fields.TO_ACT)
    for attempt in range(TRIES):
        _place_known_cards(state, seat, row)
        if someone_else_races and attempt >= UNAIDED_TRIES:
            _give_race_card(state, seat, row)
        if _deal_unseen_cards(state, seat, row, attempt < CAREFUL_TRIES):
            if not someone_else_races:
                return
            rivals = racers(state) & ~only(seat)
            if rivals:
                state.seat = quickest(state, rivals)
                return


@inline_kernel
def _one_seat(state: State, observer: int, seats: int) -> int:
    seats = absolute(state, observer, seats)
    return lowest(seats) if seats else observer


@kernel
def _copy_table(state: State, seat: int, row: Row) -> None:
    state.recycled = read(row, fields.RECYCLED)
    state.to_match = read(row, fields.TO_MATCH)
    on_top = read(row, fields.SPECIAL_ON_TOP) << WILD
    if not on_top:
        on_top = DECK
        for trait in members(state.to_match):
            on_top &= CARDS_OF[trait]
    state.top = min(lowest(on_top), ZOOM)
    last_phase = Phase.OVER.value if read(row, fields.WINNERS) else Phase.CATCH.value
    state.phase = min(lowest(read(row, fields.PHASE)), last_phase)
    race_step = read(row, fields.RACE_STEP)
    state.race_step = lowest(race_step) if race_step else NO_RACE
    state.held_back = read(row, fields.HELD_BACK) << seat
    state.race_stops = read(row, fields.RACE_STOPS)
    for effect in range(EFFECTS):
        state.rules[effect] = read(row, fields.RULES, effect)
        state.strips_left[effect] = state.strips[effect] & ~state.rules[effect]
    state.direction = RIGHT if read(row, fields.REVERSED) else LEFT
    state.faults = read(row, fields.FAULTS)
    state.calls = read(row, fields.CALLS)
    state.turns = read(row, fields.TURNS)
    state.round = state.rounds - read(row, fields.ROUNDS_LEFT)


@kernel
def _copy_seats(state: State, seat: int, row: Row) -> None:
    state.seat = _one_seat(state, seat, read(row, fields.TO_ACT))
    state.player = _one_seat(state, seat, read(row, fields.PLAYER))
    state.dealer = _one_seat(state, seat, read(row, fields.DEALER))
    state.winners = absolute(state, seat, read(row, fields.WINNERS))
    if state.phase == Phase.TURN:
        state.player = state.seat
    memory.forget_all(state)
    for place in range(state.players):
        other = neighbor(state, seat, place)
        state.wins[other] = read(row, fields.WINS, place)
        if place:
            state.lacks[other] = read(row, fields.LACKS, place - 1)
            state.at_most_one[other] = read(row, fields.AT_MOST_ONE, place - 1)


@kernel
def _place_known_cards(state: State, seat: int, row: Row) -> None:
    """The discards, the observer's hand and what it knows of others. The rest is the draw pile."""
    state.draw_pile = DECK
    state.discards = _take(state, read(row, fields.DISCARDS) | only(state.top))
    state.hands[seat] = _take(state, read(row, fields.HAND))
    for place in range(1, state.players):
        other, known = neighbor(state, seat, place), read(row, fields.KNOWN, place - 1)
        state.hands[other] = state.known[seat, other] = _take(state, known)


@kernel
def _take(state: State, cards: int) -> int:
    """These cards out of the draw pile, as far as it has them."""
    taken = 0
    for card in members(cards):
        if has(state.draw_pile, FACE_OF[card]):
            taken = with_card(taken, FACE_OF[card])
            state.draw_pile = without_card(state.draw_pile, FACE_OF[card])
    return taken


@kernel
def _give_race_card(state: State, seat: int, row: Row) -> None:
    wanted = state.draw_pile & race_cards(state)
    if wanted and not racers(state) & ~only(seat):
        _give_to_any_seat(state, seat, row, random_member(state.race_stream, wanted))


@kernel
def _deal_unseen_cards(state: State, seat: int, row: Row, careful: bool) -> bool:
    """Fill the other hands from the draw pile. False at a dead end."""
    # An unseen card that missed the last reshuffle must be in a hand.
    held = state.draw_pile & ~state.recycled if careful and state.recycled else 0
    for card in members(held):
        if not _give_to_any_seat(state, seat, row, card):
            return False

    for place in range(1, state.players):
        other = neighbor(state, seat, place)
        for _ in range(_room(state, seat, row, place)):
            choices = state.draw_pile & (_possible_cards(state, other) if careful else DECK)
            if not choices:
                return False
            _give(state, other, random_member(state.race_stream, choices))
    return True


@kernel
def _give_to_any_seat(state: State, seat: int, row: Row, card: int) -> bool:
    """Every free place in a hand that could hold the card is equally likely to get it."""
    holder, places_so_far = seat, 0
    for place in range(1, state.players):
        other, room = neighbor(state, seat, place), _room(state, seat, row, place)
        if room > 0 and has(_possible_cards(state, other), card):
            places_so_far += room
            if random_below(state.race_stream, places_so_far) < room:
                holder = other
    if holder != seat:
        _give(state, holder, card)
    return holder != seat


@inline_kernel
def _room(state: State, seat: int, row: Row, place: int) -> int:
    return read(row, fields.HAND_SIZES, place) - size(state.hands[neighbor(state, seat, place)])


@kernel
def _possible_cards(state: State, holder: int) -> int:
    """The cards that the hand could still gain, given what it failed to match."""
    held_traits = 0
    for card in members(state.hands[holder]):
        held_traits |= TRAITS_OF[FACE_OF[card]]
    return DECK & ~cards_with(state.lacks[holder] | state.at_most_one[holder] & held_traits)


@inline_kernel
def _give(state: State, holder: int, card: int) -> None:
    state.hands[holder] = with_card(state.hands[holder], FACE_OF[card])
    state.draw_pile = without_card(state.draw_pile, FACE_OF[card])
