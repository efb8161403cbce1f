"""Two seats each roll a die in secret, and seat 0 opens the bidding.

A bid says that at least so many of the two dice show a face, and a six counts as any face. In
turn, a seat makes a higher bid (more dice, or as many of a higher face) or calls the last one a
lie. The caller wins if it was one, and else the bidder does. Actions are numbered as in OpenSpiel.
"""

from enum import IntEnum

from cardenvs.core.actions import Actions, allow, allow_each, allow_if
from cardenvs.core.bits import first, highest, only, size
from cardenvs.core.chance import derive, random_below
from cardenvs.core.game import Options
from cardenvs.core.kernels import kernel
from cardenvs.core.state import LEFT, BaseState, OwnStream, SetPerSeat, neighbor, report

PLAYERS, FACES = 2, 6
WILD = FACES - 1  # faces count from 0
BIDS = PLAYERS * FACES

ACTIONS = Actions()
BID = ACTIONS.add("bid", BIDS, "Bid one die of each face, and then two")
CALL = ACTIONS.add("call", 1, "Call the last bid a lie")
PASS = ACTIONS.add("pass", 1, "Accept a game that is already over")


class EventKind(IntEnum):
    ROLLED = 0  # only that seat sees the face
    BID = 1
    CALLED = 2
    SHOWED = 3


class State(BaseState):
    dice: SetPerSeat  # a face each
    bids: int  # all that were made; they only rise, so the set also tells their order
    called: int
    opener: int  # seat 0, except that search may rebuild a view in the other seat
    dice_stream: OwnStream


def action_name(options: Options, action: int) -> str:
    if action >= CALL:
        return "call liar" if action == CALL else "pass"
    return f"bid {quantity_of(action - BID)}-{face_of(action - BID) + 1}"


@kernel
def quantity_of(bid: int) -> int:
    return bid // FACES + 1


@kernel
def face_of(bid: int) -> int:
    return bid % FACES


@kernel
def counts_for(die: int, bid: int) -> int:
    return 1 if die == face_of(bid) or die == WILD else 0


@kernel
def is_true(bid: int, die: int, other_die: int) -> bool:
    return counts_for(die, bid) + counts_for(other_die, bid) >= quantity_of(bid)


@kernel
def start(state: State) -> None:
    state.dice_stream[0] = derive(state.key, 0)
    state.seat = state.opener = state.bids = state.called = 0
    for seat in range(PLAYERS):
        state.dice[seat] = random_below(state.dice_stream, FACES)
        report(state, EventKind.ROLLED, seat, state.dice[seat])


@kernel
def list_legal(state: State) -> None:
    if state.winners:
        allow(state.legal, PASS)
    else:
        allow_each(state.legal, BID, first(BIDS) & ~first(highest(state.bids) + 1))
        allow_if(state.legal, CALL, state.bids != 0)


@kernel
def apply(state: State, action: int) -> None:
    if action == CALL:
        call_liar(state)
    else:
        report(state, EventKind.BID, state.seat, action - BID)
        state.bids |= only(action - BID)
        state.seat = neighbor(state, state.seat, LEFT)


@kernel
def call_liar(state: State) -> None:
    report(state, EventKind.CALLED, state.seat, 0)
    for seat in range(PLAYERS):
        report(state, EventKind.SHOWED, seat, state.dice[seat])
    state.called = 1
    if is_true(highest(state.bids), state.dice[0], state.dice[1]):
        state.winners = only(neighbor(state, state.seat, LEFT))
    else:
        state.winners = only(state.seat)


@kernel
def standing(state: State, seat: int) -> int:
    """Nobody leads before the dice are shown, so shaping does nothing."""
    return 0


@kernel
def is_playable(state: State) -> bool:
    if state.called:
        return state.bids != 0 and size(state.winners) == 1
    return size(state.winners) <= 1
