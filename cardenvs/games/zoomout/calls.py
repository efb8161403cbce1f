"""The shout, stunts, and the penalties for being caught without them.

After each card there is a window for calls: first the player's, then the others' catches. A
*manual* seat is asked, as a person would be. An *automatic* one goes by its `forget` and `notice`.
"""

from cardenvs.core.bits import has, members, only, size
from cardenvs.core.chance import happens
from cardenvs.core.kernels import inline_kernel, kernel
from cardenvs.core.state import LEFT, neighbor, report
from cardenvs.games.zoomout.piles import take_cards
from cardenvs.games.zoomout.state import Duty, EventKind, Phase, State, ask

SHOUT_PENALTY = 4
STUNT_PENALTY_HAND = 5


@inline_kernel
def owe_shout_if_one_card_left(state: State) -> None:
    if size(state.hands[state.player]) == 1:
        state.faults |= only(Duty.SHOUT)


@inline_kernel
def open_calls(state: State) -> None:
    """The player calls first. With nothing owed and no manual seat, play just moves on."""
    if has(state.manual_calls, state.player):
        ask(state, state.player, Phase.CALL)
    elif state.faults or state.manual_calls:
        call_automatically(state)
        open_catches(state)
    else:
        close_calls(state)


@kernel
def call_automatically(state: State) -> None:
    """An automatic seat does each duty, unless it forgets."""
    for duty in members(state.faults):
        if happens(state.call_stream, state.forget[state.player]):
            report(state, EventKind.FORGOT, state.player, duty)
        else:
            make_call(state, duty)


@kernel
def make_call(state: State, duty: int) -> None:
    state.calls |= only(duty)
    state.faults &= ~only(duty)
    report(state, EventKind.CALLED, state.player, duty)


@kernel
def open_catches(state: State) -> None:
    """Each automatic seat may notice a fault. If none does, the manual seats are asked."""
    if state.faults:
        for places in range(1, state.players):
            seat = neighbor(state, state.player, places)
            if not has(state.manual_calls, seat) and happens(state.call_stream, state.notice[seat]):
                punish(state, seat)
                return
    ask_next_catcher(state, state.player)


@kernel
def ask_next_catcher(state: State, after: int) -> None:
    """The manual seats are asked once each, going left from the player."""
    seat = neighbor(state, after, LEFT)
    while seat != state.player:
        if has(state.manual_calls, seat):
            ask(state, seat, Phase.CATCH)
            return
        seat = neighbor(state, seat, LEFT)
    close_calls(state)


@kernel
def catch(state: State) -> None:
    """A false catch costs nothing."""
    if state.faults:
        punish(state, state.seat)
    else:
        report(state, EventKind.ACCUSED_FALSELY, state.seat, state.player)
        ask_next_catcher(state, state.seat)


@kernel
def punish(state: State, catcher: int) -> None:
    """Four cards for a missed shout; then back up to five for a missed stunt."""
    offender = state.player
    report(state, EventKind.CAUGHT, catcher, offender)
    if has(state.faults, Duty.SHOUT):
        take_cards(state, offender, SHOUT_PENALTY)
    if has(state.faults, Duty.STUNT):
        take_cards(state, offender, STUNT_PENALTY_HAND - size(state.hands[offender]))
    close_calls(state)


@inline_kernel
def close_calls(state: State) -> None:
    """A fault that nobody caught is forgiven."""
    state.faults = state.calls = 0
    state.phase = Phase.CALLS_DONE.value
