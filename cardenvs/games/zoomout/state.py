"""Everything there is to know about one game of ZOOMout, and the events that it reports."""

from enum import IntEnum
from typing import Annotated

import numpy as np

from cardenvs.core.chance import derive
from cardenvs.core.kernels import inline_kernel, kernel
from cardenvs.core.state import MAX_PLAYERS, Array, BaseState, Index, OwnStream, SetPerSeat
from cardenvs.games.zoomout.vocabulary import EFFECTS

NO_RACE = -1


class Phase(IntEnum):
    """What `seat` is being asked."""

    TURN = 0
    RACE = 1  # play the race's next card, or hold it back
    WILD = 2  # declare the Wild just played
    OPENING_WILD = 3  # the dealer declares the Wild that was turned up
    NUMBER = 4  # name one, after a race without a Z
    SUIT = 5  # and then a suit
    RACE_RULE = 6  # invent a rule, after a race
    ROUND_RULE = 7  # or after winning a round
    APPOINT = 8  # the next dealer
    CALL = 9  # the player may shout or perform
    CATCH = 10  # another seat may accuse the player
    OVER = 11
    CALLS_DONE = 12  # never seen from outside: play moves on within the same action


class Duty(IntEnum):
    """What a card can oblige its player to do. The actions that do it are in this order."""

    SHOUT = 0
    STUNT = 1


class EventKind(IntEnum):
    """The comments say what an event's value is. Only its own seat sees a private one."""

    DEALT = 0  # the seat deals; the round, from 0
    TURNED_UP = 1  # the face
    PLAYED = 2  # the face, in a turn
    DREW = 3  # the face (private), in a turn
    TOOK = 4  # the face (private), through a rule or a penalty
    FOUND_NO_CARD = 5
    RESHUFFLED = 6
    DECLARED = 7  # the trait
    PASSED_ODD_CARDS = 8  # how many
    SWAPPED = 9  # the effect
    REVERSED = 10
    SKIPPED = 11
    PLAYS_AGAIN = 12
    ASKED = 13  # (private) for the race's next card
    HELD_BACK = 14  # (private)
    RACED = 15  # the face
    RACE_ENDED = 16  # how many cards were raced
    ANNOUNCED = 17  # the rule's number
    CALLED = 18  # the duty
    FORGOT = 19  # the duty (private: the others must notice the silence)
    CAUGHT = 20  # the offender
    ACCUSED_FALSELY = 21  # the accused
    RAN_OUT_OF_TURNS = 22
    WON_ROUND = 23  # the round, from 0
    APPOINTED = 24  # the new dealer
    WON_GAME = 25


RuleTable = Annotated[Array, np.int32, EFFECTS]  # for each effect, a set of triggers
TraitsPerSeat = Annotated[Array, np.int32, MAX_PLAYERS]
NumberPerSeat = Annotated[Array, np.float32, MAX_PLAYERS]
Small = Annotated[int, np.int16]


class State(BaseState):
    phase: int
    player: Index  # whose turn it is, or who played the last card
    direction: int  # LEFT or RIGHT
    top: Index  # the face on the discard pile
    to_match: int  # a set of traits
    race_step: int  # how many cards were raced, or NO_RACE
    draw_pile: int
    discards: int  # the top card included
    recycled: int  # the cards of this round's last reshuffle
    hands: SetPerSeat
    rules: RuleTable  # the zany rules in force
    dealer: Small
    turns: Small  # finished in this round
    round: Small  # how many have been won
    held_back: Small  # the seats that declined the race's next card
    faults: Small  # the duties that the player still owes
    calls: Small  # the duties that the player has performed, owed or not
    race_stops: Small  # the ranks at which this round's races ran dry
    wins: Annotated[Array, np.int8, MAX_PLAYERS]  # each seat's rounds won

    # Options.
    rounds: Small
    wild_in_race: Small
    uses_strips: Small
    manual_calls: Small  # a set of seats

    # What attentive players remember; see memory.py.
    lacks: TraitsPerSeat
    at_most_one: TraitsPerSeat
    known: Annotated[Array, np.int64, MAX_PLAYERS, MAX_PLAYERS]  # [observer, holder]

    deck_stream: OwnStream  # the order of the draw pile
    reshuffle_stream: OwnStream
    race_stream: OwnStream
    strip_stream: OwnStream  # lasts the whole game, and also picks the first dealer
    call_stream: OwnStream

    # Rarely read, so they come last.
    strips_left: RuleTable  # not yet turned over
    strips: RuleTable  # this and the rest are options
    speeds: NumberPerSeat
    forget: NumberPerSeat
    notice: NumberPerSeat
    starting_rules: Small


@inline_kernel
def ask(state: State, seat: int, phase: Phase) -> None:
    """Wait for a seat's decision."""
    state.seat = seat
    state.phase = phase


@kernel
def seed_round(state: State) -> None:
    """Restart the round's streams, so that its cards do not depend on how earlier ones went."""
    key = derive(state.key, state.round + 1)
    state.deck_stream[0] = derive(key, 0)
    state.reshuffle_stream[0] = derive(key, 1)
    state.race_stream[0] = derive(key, 2)
    state.call_stream[0] = derive(key, 3)
