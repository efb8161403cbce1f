"""Each seat plays a card and draws one. The highest card takes the trick, and its player leads.

The cards are the numbers 0 to 47. Whoever can beat the trick must. The most tricks win.
"""

from enum import IntEnum

from cardenvs.core.actions import Actions, allow, allow_each
from cardenvs.core.bits import first, highest, only, size
from cardenvs.core.chance import derive, random_below, random_member
from cardenvs.core.kernels import kernel
from cardenvs.core.state import LEFT, BaseState, OwnStream, SetPerSeat, neighbor, report

CARDS, HAND_SIZE = 48, 3
CARDS_PLAYED = 30  # the game ends with the trick that reaches this many

ACTIONS = Actions()
PLAY = ACTIONS.add("play", CARDS, "Play a card")
PASS = ACTIONS.add("pass", 1, "Accept a game that is already over")


class EventKind(IntEnum):
    DEALT = 0
    PLAYED = 1
    TOOK_TRICK = 2
    DREW = 3  # only that seat sees the card


class State(BaseState):
    hands: SetPerSeat
    taken: SetPerSeat  # how many tricks
    draw_pile: int
    trick: int
    discards: int
    leader: int  # who played the trick's highest card so far
    deck_stream: OwnStream


def action_name(options, action):
    return "pass" if action == PASS else f"play {action - PLAY}"


@kernel
def start(state):
    state.deck_stream[0] = derive(state.key, 0)
    state.seat = state.leader = random_below(state.deck_stream, state.players)
    state.draw_pile, state.trick, state.discards = first(CARDS), 0, 0
    report(state, EventKind.DEALT, state.seat, 0)
    for seat in range(state.players):
        state.hands[seat] = state.taken[seat] = 0
        refill(state, seat)


@kernel
def refill(state, seat):
    while state.draw_pile and size(state.hands[seat]) < HAND_SIZE:
        card = random_member(state.deck_stream, state.draw_pile)
        state.draw_pile &= ~only(card)
        state.hands[seat] |= only(card)
        report(state, EventKind.DREW, seat, card)


@kernel
def list_legal(state):
    if state.winners:
        allow(state.legal, PASS)
    else:
        hand = state.hands[state.seat]
        allow_each(state.legal, PLAY, hand & ~first(highest(state.trick) + 1) or hand)


@kernel
def play(state, action):
    card = action - PLAY
    report(state, EventKind.PLAYED, state.seat, card)
    if card > highest(state.trick):
        state.leader = state.seat
    state.trick |= only(card)
    state.hands[state.seat] &= ~only(card)
    refill(state, state.seat)
    state.seat = neighbor(state, state.seat, LEFT)
    if size(state.trick) >= state.players:
        take_trick(state)


@kernel
def take_trick(state):
    report(state, EventKind.TOOK_TRICK, state.leader, 0)
    state.seat = state.leader
    state.taken[state.leader] += 1
    state.discards |= state.trick
    state.trick = 0
    if size(state.discards) >= CARDS_PLAYED:
        most = 0
        for seat in range(state.players):
            most = max(most, state.taken[seat])
        for seat in range(state.players):
            state.winners |= (state.taken[seat] == most) << seat


@kernel
def standing(state, seat):
    return state.taken[seat]


@kernel
def is_playable(state):
    """What these rules keep true. A position built from an edited view may not."""
    tricks = 0
    for seat in range(state.players):
        tricks += state.taken[seat]
        if size(state.hands[seat]) != HAND_SIZE:
            return False
    played = size(state.discards)
    in_time = state.winners != 0 or played < CARDS_PLAYED
    return in_time and played == tricks * state.players and size(state.trick) < state.players
