"""Takes the events of a history back, so that a search can ask why the others played as they did.

It stops at a laid card and at a reshuffle. A history is the caller's, so each event is checked
against the state.
"""

from typing import Any

from cardenvs.core.bits import has, only
from cardenvs.core.chance import random_member
from cardenvs.core.history import TOO_FAR_BACK, UNSEEN, recalled
from cardenvs.core.kernels import kernel
from cardenvs.games.animal_rummy import actions
from cardenvs.games.animal_rummy.cards import CARDS
from cardenvs.games.animal_rummy.state import EventKind, Phase, State


@kernel
def take_back(state: State, observer: int, history: Any, entry: int) -> int:
    kind, seat, card = recalled(state, observer, history, entry)
    if kind == EventKind.DISCARDED and state.phase == Phase.TAKE and state.turns:
        return _undiscard(state, observer, history, entry)
    if state.phase != Phase.PLAY or seat != state.seat:
        return TOO_FAR_BACK
    unshown = state.hands[seat] & ~state.shown[seat]
    if kind == EventKind.DREW and card == UNSEEN and unshown:
        card = random_member(state.reshuffle_stream, unshown)
    if card >= CARDS or not has(state.hands[seat], card):
        return TOO_FAR_BACK
    state.hands[seat] &= ~only(card)
    state.shown[seat] &= ~only(card)
    state.phase = Phase.TAKE.value
    if kind == EventKind.TOOK:
        state.top = only(card)
        return actions.TAKE
    state.draw_pile |= only(card)
    state.unwanted[seat] &= ~state.top
    return actions.DRAW if kind == EventKind.DREW else TOO_FAR_BACK


@kernel
def _undiscard(state: State, observer: int, history: Any, entry: int) -> int:
    _, seat, card = recalled(state, observer, history, entry)
    covered = _top_before(state, observer, history, entry)
    if card >= CARDS or state.top != only(card) or covered == TOO_FAR_BACK:
        return TOO_FAR_BACK
    state.hands[seat] |= only(card)
    state.unwanted[seat] &= ~only(card)
    for earlier in range(entry):
        kind, taker, taken = recalled(state, observer, history, earlier)
        if kind == EventKind.TOOK and taker == seat and taken == card:
            state.shown[seat] |= only(card)
    state.top = covered
    state.buried &= ~covered
    state.turns -= 1
    state.seat = seat
    state.phase = Phase.PLAY.value
    return actions.DISCARD + card


@kernel
def _top_before(state: State, observer: int, history: Any, entry: int) -> int:
    """As a set, which is empty if the top card had been taken."""
    for earlier in range(entry - 1, -1, -1):
        kind, _, card = recalled(state, observer, history, earlier)
        if kind == EventKind.TOOK:
            return 0
        if (kind == EventKind.DISCARDED or kind == EventKind.TURNED_UP) and card < CARDS:
            return only(card)
    return TOO_FAR_BACK
