"""Everything there is to know about one game of Animal Rummy, and the events that it reports."""

from enum import IntEnum

from cardenvs.core.chance import derive
from cardenvs.core.kernels import inline_kernel
from cardenvs.core.state import BaseState, Index, OwnStream, SetPerSeat

BY_LOT = -1


class Phase(IntEnum):
    """What `seat` is being asked."""

    TAKE = 0  # from which pile
    PLAY = 1  # lay a card, or discard
    OPEN_SET = 2  # go on with a set that has fewer than three cards down
    OVER = 3


class EventKind(IntEnum):
    """The comments say what an event's value is. Only its own seat sees a private one."""

    DEALT = 0  # the seat starts
    TURNED_UP = 1  # the card
    DREW = 2  # the card (private)
    TOOK = 3  # the card, from the discard pile
    RESHUFFLED = 4
    LAID_BY_ANIMAL = 5  # the card
    LAID_BY_COLOR = 6  # the card
    DISCARDED = 7  # the card
    RAN_OUT_OF_TURNS = 8
    WON_GAME = 9


class State(BaseState):
    phase: int
    turns: int  # finished, by all seats together
    draw_pile: int
    top: int  # the top discard, as a set; empty from when it is taken until the next discard
    buried: int  # the other discards
    laid: int  # the cards in everyone's sets
    opening: int  # the group of the set being opened, as a set
    owed: int  # how many cards that set still needs
    hands: SetPerSeat
    sets: SetPerSeat  # the groups in which each seat has a set

    # Options.
    deck: Index  # a row of DECKS
    first_player: int

    # What attentive players remember. No rule reads it.
    recycled: int  # the cards of the last reshuffle
    shown: SetPerSeat  # taken from the discard pile, and still in hand
    unwanted: SetPerSeat  # discarded or declined, and not taken since

    deck_stream: OwnStream  # the order of the draw pile
    reshuffle_stream: OwnStream

    laid_by: SetPerSeat  # each seat's part of `laid`, for showing the table
    laid_by_color: int  # the part of `laid` that is in sets of one color


@inline_kernel
def seed_streams(state: State) -> None:
    state.deck_stream[0] = derive(state.key, 0)
    state.reshuffle_stream[0] = derive(state.key, 1)
