"""The rules: take a card, lay any sets, discard. The first empty hand wins."""

from cardenvs.core.actions import allow, allow_each
from cardenvs.core.bits import has, lowest, members, only, size
from cardenvs.core.chance import random_below, random_member, random_word
from cardenvs.core.kernels import inline_kernel, kernel
from cardenvs.core.state import LEFT, neighbor, report
from cardenvs.games.animal_rummy import actions
from cardenvs.games.animal_rummy.cards import (
    ANIMAL_GROUPS,
    ANIMAL_OF,
    CARDS,
    CARDS_OF,
    COLOR_OF,
    DECK,
    GROUPS,
    cards_in,
)
from cardenvs.games.animal_rummy.state import BY_LOT, EventKind, Phase, State, seed_streams

SET_SIZE = 3  # at least
TURNS_EACH = 100  # and then the smallest hand wins


@inline_kernel
def hand_size(players: int) -> int:
    return 7 if players <= 4 else 6


@kernel
def start_game(state: State) -> None:
    """Deal the hands, turn up one card, and find the first player."""
    seed_streams(state)
    by_lot = random_below(state.reshuffle_stream, state.players)
    state.seat = by_lot if state.first_player == BY_LOT else state.first_player
    state.phase = Phase.TAKE.value
    state.draw_pile = DECK
    state.turns = state.buried = state.recycled = state.opening = state.owed = 0
    state.laid = state.laid_by_color = 0
    report(state, EventKind.DEALT, state.seat, 0)
    for seat in range(state.players):
        state.hands[seat] = state.sets[seat] = state.laid_by[seat] = 0
        state.shown[seat] = state.unwanted[seat] = 0
        for _ in range(hand_size(state.players)):
            state.hands[seat] |= only(next_card(state))
    state.top = only(next_card(state))
    report(state, EventKind.TURNED_UP, state.seat, lowest(state.top))


@inline_kernel
def next_card(state: State) -> int:
    """Take the top card off the draw pile. Picking it now is the same as shuffling earlier."""
    card = random_member(state.deck_stream, state.draw_pile)
    state.draw_pile &= ~only(card)
    return card


@kernel
def list_legal(state: State) -> None:
    hand = state.hands[state.seat]
    if state.phase == Phase.TAKE:
        allow(state.legal, actions.DRAW)
        allow(state.legal, actions.TAKE)
    elif state.phase == Phase.PLAY:
        allow_each(state.legal, actions.DISCARD, hand)
        allow_laying(state, state.sets[state.seat] | possible_sets(state.deck, hand))
    elif state.phase == Phase.OPEN_SET:
        allow_laying(state, state.opening)
    else:
        allow(state.legal, actions.PASS)


@inline_kernel
def allow_laying(state: State, groups: int) -> None:
    """Any card in hand may go into the set of one of these groups."""
    hand, animals = state.hands[state.seat], ANIMAL_GROUPS[state.deck]
    allow_each(state.legal, actions.LAY_BY_ANIMAL, hand & cards_in(state.deck, groups & animals))
    allow_each(state.legal, actions.LAY_BY_COLOR, hand & cards_in(state.deck, groups & ~animals))


@inline_kernel
def possible_sets(deck: int, hand: int) -> int:
    """The groups of which the hand has enough cards to open a set."""
    groups = 0
    for group in range(GROUPS[deck]):
        groups |= (size(hand & CARDS_OF[deck, group]) >= SET_SIZE) << group
    return groups


@kernel
def apply(state: State, action: int) -> None:
    if action == actions.DRAW:
        draw(state)
    elif action == actions.TAKE:
        take_discard(state)
    elif action < actions.DISCARD + CARDS:
        discard(state, action - actions.DISCARD)
    elif action < actions.LAY_BY_ANIMAL + CARDS:
        lay_by_animal(state, action - actions.LAY_BY_ANIMAL)
    else:
        lay_by_color(state, action - actions.LAY_BY_COLOR)


@inline_kernel
def draw(state: State) -> None:
    """Start the turn with the top card of the draw pile."""
    if not state.draw_pile:
        reshuffle(state)
    card = next_card(state)
    state.hands[state.seat] |= only(card)
    state.unwanted[state.seat] |= state.top  # it could have had that one
    state.phase = Phase.PLAY.value
    report(state, EventKind.DREW, state.seat, card)


@inline_kernel
def reshuffle(state: State) -> None:
    """The discards under the top one become the draw pile. There are always some."""
    state.draw_pile = state.recycled = state.buried
    state.buried = 0
    state.deck_stream[0] = random_word(state.reshuffle_stream)
    report(state, EventKind.RESHUFFLED, state.seat, 0)


@inline_kernel
def take_discard(state: State) -> None:
    """Or start it with the top discard, which everyone has seen."""
    report(state, EventKind.TOOK, state.seat, lowest(state.top))
    state.hands[state.seat] |= state.top
    state.shown[state.seat] |= state.top
    state.unwanted[state.seat] &= ~state.top
    state.top = 0
    state.phase = Phase.PLAY.value


@inline_kernel
def lay_by_animal(state: State, card: int) -> None:
    report(state, EventKind.LAID_BY_ANIMAL, state.seat, card)
    lay(state, card, ANIMAL_OF[state.deck, card])


@inline_kernel
def lay_by_color(state: State, card: int) -> None:
    report(state, EventKind.LAID_BY_COLOR, state.seat, card)
    state.laid_by_color |= only(card)
    lay(state, card, COLOR_OF[state.deck, card])


@kernel
def lay(state: State, card: int, group: int) -> None:
    """Add to one of the seat's own sets, or open one and owe it two more. A last card wins."""
    seat = state.seat
    remove_from_hand(state, card)
    state.laid |= only(card)
    state.laid_by[seat] |= only(card)
    if not has(state.sets[seat], group):
        state.sets[seat] |= only(group)
        state.owed = SET_SIZE - 1
    elif state.owed:
        state.owed -= 1
    state.opening = only(group) if state.owed else 0
    state.phase = Phase.OPEN_SET.value if state.owed else Phase.PLAY.value
    if not state.hands[seat]:
        end_game(state, only(seat))


@inline_kernel
def discard(state: State, card: int) -> None:
    """One discard ends the turn. It may be the card just taken. A last card wins."""
    remove_from_hand(state, card)
    state.buried |= state.top
    state.top = only(card)
    state.unwanted[state.seat] |= only(card)
    state.turns += 1
    report(state, EventKind.DISCARDED, state.seat, card)
    if not state.hands[state.seat]:
        end_game(state, only(state.seat))
    elif state.turns >= TURNS_EACH * state.players:
        report(state, EventKind.RAN_OUT_OF_TURNS, state.seat, 0)
        end_game(state, seats_with_fewest_cards(state))
    else:
        state.seat = neighbor(state, state.seat, LEFT)
        state.phase = Phase.TAKE.value


@inline_kernel
def remove_from_hand(state: State, card: int) -> None:
    state.hands[state.seat] &= ~only(card)
    state.shown[state.seat] &= ~only(card)


@kernel
def seats_with_fewest_cards(state: State) -> int:
    """When the turns run out, these share the win."""
    fewest, seats = CARDS, 0
    for seat in range(state.players):
        fewest = min(fewest, size(state.hands[seat]))
    for seat in range(state.players):
        if size(state.hands[seat]) == fewest:
            seats |= only(seat)
    return seats


@kernel
def end_game(state: State, winners: int) -> None:
    state.winners = winners
    state.phase = Phase.OVER.value
    for seat in members(winners):
        report(state, EventKind.WON_GAME, seat, 0)


@kernel
def standing(state: State, seat: int) -> int:
    """Fewer cards are better. The one taken for the turn in progress does not count."""
    return taken_this_turn(state, seat) - size(state.hands[seat])


@inline_kernel
def taken_this_turn(state: State, seat: int) -> int:
    """1 if the seat has taken a card and not yet passed the turn on, or else 0."""
    return int(seat == state.seat and state.phase != Phase.TAKE)
