"""For each phase: which actions are open, and which rule carries them out."""

from cardenvs.core.actions import allow, allow_each, allow_if
from cardenvs.core.bits import first
from cardenvs.core.kernels import inline_kernel, kernel
from cardenvs.core.state import neighbor
from cardenvs.games.zoomout import actions, calls, race, rounds, turns, zany
from cardenvs.games.zoomout.cards import (
    ALL_SUITS,
    FIRST_COPIES,
    MATCHABLE,
    NUMBERS,
    SPECIALS,
    cards_matching,
)
from cardenvs.games.zoomout.state import NO_RACE, Duty, Phase, State, ask
from cardenvs.games.zoomout.vocabulary import invented_rule

DUTIES = len(Duty)


@kernel
def list_legal(state: State) -> None:
    legal, phase = state.legal, state.phase
    faces = state.hands[state.seat] & FIRST_COPIES
    if phase == Phase.TURN:
        matches = faces & cards_matching(state.to_match)
        allow_each(legal, actions.PLAY, matches | faces & SPECIALS)
        allow_if(legal, actions.DRAW, matches == 0)  # a Wild or a ZOOM may be kept back
    elif phase == Phase.RACE:
        allow_each(legal, actions.PLAY, faces & race.race_cards(state))
        allow(legal, actions.HOLD_BACK)
    elif phase == Phase.WILD or phase == Phase.OPENING_WILD:
        allow_each(legal, actions.DECLARE, MATCHABLE)
    elif phase == Phase.NUMBER:
        allow_each(legal, actions.DECLARE, NUMBERS)
    elif phase == Phase.SUIT:
        allow_each(legal, actions.DECLARE, ALL_SUITS)
    elif phase == Phase.RACE_RULE or phase == Phase.ROUND_RULE:
        allow_each(legal, actions.ANNOUNCE, zany.open_inventions(state))
    elif phase == Phase.APPOINT:
        allow_each(legal, actions.APPOINT, first(state.players))
    elif phase == Phase.CALL:
        allow_each(legal, actions.SHOUT, first(DUTIES) & ~state.calls)  # shout and stunt, once each
        allow(legal, actions.PASS)
    elif phase == Phase.CATCH:
        allow(legal, actions.CATCH)
        allow(legal, actions.PASS)
    else:
        allow(legal, actions.PASS)


@kernel
def apply(state: State, action: int) -> None:
    if state.phase == Phase.TURN:
        if action == actions.DRAW:
            turns.draw(state)
        else:
            turns.play_from_hand(state, action - actions.PLAY)
    elif state.phase == Phase.RACE:
        if action == actions.HOLD_BACK:
            race.hold_back(state)
        else:
            race.play_in_race(state, action - actions.PLAY)
    elif state.phase == Phase.CALL or state.phase == Phase.CATCH:
        _call(state, action)
    elif state.phase == Phase.RACE_RULE or state.phase == Phase.ROUND_RULE:
        _announce(state, action - actions.ANNOUNCE)
    elif state.phase == Phase.APPOINT:
        rounds.appoint_dealer(state, action - actions.APPOINT)
    else:
        _declare(state, action - actions.DECLARE)
    if state.phase == Phase.CALLS_DONE:
        _move_on(state)


@inline_kernel
def _declare(state: State, trait: int) -> None:
    turns.declare(state, trait)
    if state.phase == Phase.WILD:
        turns.take_effect(state)
    elif state.phase == Phase.OPENING_WILD:
        rounds.begin_first_turn(state)
    elif state.phase == Phase.NUMBER:
        ask(state, state.seat, Phase.SUIT)
    else:  # the suit, which ends the turn of the ZOOM
        rounds.end_turn(state, neighbor(state, state.seat, state.direction))


@inline_kernel
def _announce(state: State, invention: int) -> None:
    effect, trigger = invented_rule(invention)
    zany.announce(state, state.seat, effect, trigger)
    if state.phase == Phase.RACE_RULE:
        race.resume_after_race(state)
    else:
        ask(state, state.seat, Phase.APPOINT)


@inline_kernel
def _call(state: State, action: int) -> None:
    if action == actions.CATCH:
        calls.catch(state)
    elif action != actions.PASS:
        calls.make_call(state, action - actions.SHOUT)
    elif state.phase == Phase.CALL:
        calls.open_catches(state)
    else:
        calls.ask_next_catcher(state, state.seat)


@inline_kernel
def _move_on(state: State) -> None:
    """After a card's calls, the turn ends or the race goes on."""
    if state.race_step == NO_RACE:
        rounds.end_turn(state, zany.redirect_play(state))
    else:
        race.ask_next_racer(state)
