"""Takes the events of a history back, so that a search can ask why the others played as they did.

It restores what a decision turns on. The count of turns, and what the seats remember, stay as they
are. A history is the caller's, so every value is checked before it is used.
"""

from typing import Any

from cardenvs.core.actions import NO_ACTION
from cardenvs.core.bits import has, lowest, only
from cardenvs.core.chance import random_member
from cardenvs.core.history import TOO_FAR_BACK, UNSEEN, recalled
from cardenvs.core.kernels import inline_kernel, kernel
from cardenvs.core.state import LEFT, RIGHT
from cardenvs.games.zoomout import actions, memory
from cardenvs.games.zoomout.cards import (
    FACE_OF,
    FACES,
    MATCHABLE,
    ODD_NUMBERS,
    ODD_RANKS,
    RACE_ORDER,
    RANKS,
    SPECIALS,
    SUITS,
    TRAITS,
    TRAITS_OF,
    WILD,
    with_card,
    without_card,
)
from cardenvs.games.zoomout.piles import pass_cards
from cardenvs.games.zoomout.race import racers
from cardenvs.games.zoomout.rounds import clear_last_play
from cardenvs.games.zoomout.state import EventKind, Phase, State, ask
from cardenvs.games.zoomout.vocabulary import EFFECTS, INVENTIONS, invented_rule

# What came before these says little of the hands as they are now.
_BARRIERS = (
    only(EventKind.TURNED_UP)
    | only(EventKind.RESHUFFLED)
    | only(EventKind.SWAPPED)
    | only(EventKind.WON_ROUND)
)
_ONTO_THE_PILE = only(EventKind.TURNED_UP) | only(EventKind.PLAYED) | only(EventKind.RACED)


@kernel
def take_back(state: State, observer: int, history: Any, entry: int) -> int:
    kind, seat, value = recalled(state, observer, history, entry)
    if _is_among(_BARRIERS, kind):
        return TOO_FAR_BACK
    if kind == EventKind.PLAYED or kind == EventKind.RACED:
        return _unplay(state, observer, history, entry)
    if kind == EventKind.DREW:
        return _undraw(state, observer, history, entry)
    if kind == EventKind.DECLARED:
        return _undeclare(state, observer, history, entry)
    if kind == EventKind.ANNOUNCED:
        return _unannounce(state, observer, history, entry)
    if kind == EventKind.RACE_ENDED:
        return _reopen_race(state, observer, seat, min(value, RANKS))
    if kind == EventKind.TOOK:
        _put_back(state, observer, seat, value, 0)
    elif kind == EventKind.REVERSED:
        state.direction = RIGHT if state.direction == LEFT else LEFT
    elif kind == EventKind.PASSED_ODD_CARDS and seat == observer:  # each seat has such an event
        pass_cards(state, ODD_NUMBERS, ODD_RANKS, LEFT)
        memory.forget_all(state)
    return NO_ACTION


@inline_kernel
def _is_among(kinds: int, kind: int) -> bool:
    return 0 <= kind <= EventKind.WON_GAME and has(kinds, kind)


@inline_kernel
def _ask_player(state: State, seat: int, phase: Phase) -> None:
    clear_last_play(state)
    state.player = seat
    ask(state, seat, phase)


@kernel
def _unplay(state: State, observer: int, history: Any, entry: int) -> int:
    kind, seat, face = recalled(state, observer, history, entry)
    if face >= FACES or not has(state.discards, face):
        return TOO_FAR_BACK
    state.discards = without_card(state.discards, face)
    state.hands[seat] = with_card(state.hands[seat], face)
    if not _restore_top(state, observer, history, entry):
        return TOO_FAR_BACK
    earlier, drawer, _ = recalled(state, observer, history, entry - 1)
    if kind == EventKind.RACED or (earlier == EventKind.DREW and drawer == seat):
        return NO_ACTION
    _ask_player(state, seat, Phase.TURN)
    return actions.PLAY + face


@kernel
def _restore_top(state: State, observer: int, history: Any, entry: int) -> bool:
    """False if the history does not reach back to the card that was covered."""
    declared = 0
    for earlier in range(entry - 1, -1, -1):
        kind, _, value = recalled(state, observer, history, earlier)
        if kind == EventKind.DECLARED and value < RANKS + SUITS:
            declared |= only(value)
        elif _is_among(_ONTO_THE_PILE, kind) and value < FACES:
            state.top = value
            state.to_match = TRAITS_OF[value] & MATCHABLE | declared
            return True
    return False


@kernel
def _undraw(state: State, observer: int, history: Any, entry: int) -> int:
    _, seat, face = recalled(state, observer, history, entry)
    later, player, played = recalled(state, observer, history, entry + 1)
    if later == EventKind.PLAYED and player == seat:
        face = played
    _put_back(state, observer, seat, face, SPECIALS)
    _ask_player(state, seat, Phase.TURN)
    return actions.DRAW


@kernel
def _put_back(state: State, observer: int, seat: int, face: int, ruled_out: int) -> None:
    """From the hand to the draw pile. An unseen card is any that it could have been."""
    choices = state.hands[seat] & ~(state.known[observer, seat] | ruled_out)
    if face == UNSEEN and choices:
        face = FACE_OF[random_member(state.call_stream, choices)]
    if face < FACES and has(state.hands[seat], face):
        state.hands[seat] = without_card(state.hands[seat], face)
        state.draw_pile = with_card(state.draw_pile, face)


@kernel
def _undeclare(state: State, observer: int, history: Any, entry: int) -> int:
    _, seat, trait = recalled(state, observer, history, entry)
    if trait >= RANKS + SUITS:
        return TOO_FAR_BACK
    state.to_match &= ~only(trait)
    if state.top != WILD:
        _ask_player(state, seat, Phase.NUMBER if trait < RANKS else Phase.SUIT)
    elif recalled(state, observer, history, entry - 1)[0] == EventKind.TURNED_UP:
        _ask_player(state, seat, Phase.OPENING_WILD)
    else:
        _ask_player(state, seat, Phase.WILD)
    return actions.DECLARE + trait


@kernel
def _unannounce(state: State, observer: int, history: Any, entry: int) -> int:
    """Within a round, only a race earns a rule."""
    _, seat, rule = recalled(state, observer, history, entry)
    effect, trigger = divmod(rule, TRAITS)
    if effect >= EFFECTS:
        return TOO_FAR_BACK
    state.rules[effect] &= ~only(trigger)
    earlier, _, raced = recalled(state, observer, history, entry - 1)
    if earlier == EventKind.RACE_ENDED and not state.uses_strips:
        _ask_player(state, seat, Phase.RACE_RULE)
        state.race_step = min(raced, RANKS)
        for invention in range(INVENTIONS):
            if invented_rule(invention) == (effect, trigger):
                return actions.ANNOUNCE + invention
    return NO_ACTION


@kernel
def _reopen_race(state: State, observer: int, player: int, raced: int) -> int:
    """A rival that has the next card must have held it back. Only one of several is asked."""
    _ask_player(state, player, Phase.RACE)
    state.race_step = raced
    if raced < RANKS:
        state.race_stops &= ~only(RACE_ORDER[raced])
    rivals = racers(state) & ~only(observer)
    if not rivals:
        return NO_ACTION
    state.seat = lowest(rivals)
    return actions.HOLD_BACK
