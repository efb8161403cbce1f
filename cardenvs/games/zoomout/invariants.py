"""What the rules keep true, and rely on. A position built from an edited view may break it."""

from cardenvs.core.bits import has, members, only, size
from cardenvs.core.kernels import kernel
from cardenvs.games.zoomout.cards import (
    ALL_SUITS,
    CARDS_OF,
    NUMBERS,
    TRAITS_OF,
    WILD,
    ZOOM,
    cards_with,
)
from cardenvs.games.zoomout.race import racers
from cardenvs.games.zoomout.rounds import MAX_ROUNDS, MAX_TURNS
from cardenvs.games.zoomout.state import NO_RACE, Phase, State

# Sets of phases.
CALLING = only(Phase.CALL) | only(Phase.CATCH)
_RACING = only(Phase.RACE) | only(Phase.RACE_RULE)
_NAMING_A_WILD = only(Phase.WILD) | only(Phase.OPENING_WILD)
_NAMING_AFTER_A_ZOOM = only(Phase.NUMBER) | only(Phase.SUIT)
_INVENTING = only(Phase.RACE_RULE) | only(Phase.ROUND_RULE)
_ROUND_OVER = only(Phase.ROUND_RULE) | only(Phase.APPOINT) | only(Phase.OVER)


@kernel
def is_playable(state: State) -> bool:
    if not (_score_adds_up(state) and _right_seat_is_asked(state) and _nothing_left_over(state)):
        return False
    if has(_ROUND_OVER, state.phase):
        return state.turns <= MAX_TURNS
    for seat in range(state.players):
        if not state.hands[seat]:
            return False
    return state.turns < MAX_TURNS and _top_card_fits(state)


@kernel
def fits_what_is_known(state: State) -> bool:
    for seat in range(state.players):
        if state.hands[seat] & cards_with(state.lacks[seat]):
            return False
        for trait in members(state.at_most_one[seat]):
            if size(state.hands[seat] & CARDS_OF[trait]) > 1:
                return False
    return not (state.recycled and state.draw_pile & ~state.recycled)


@kernel
def _score_adds_up(state: State) -> bool:
    played = most = leaders = 0
    for seat in range(state.players):
        played += state.wins[seat]
        most = max(most, state.wins[seat])
    for seat in range(state.players):
        leaders |= (state.wins[seat] == most) << seat
    rounds_left = state.rounds - state.round
    if played + rounds_left > MAX_ROUNDS:
        return False
    if state.phase == Phase.OVER:
        return rounds_left == 0 and state.winners == leaders
    is_forfeited = size(state.winners) == state.players - 1
    return rounds_left > 0 and (not state.winners or is_forfeited)


@kernel
def _right_seat_is_asked(state: State) -> bool:
    if state.phase == Phase.RACE:
        return state.race_step != NO_RACE and has(racers(state), state.seat)
    if state.phase == Phase.CATCH:
        return state.seat != state.player
    return state.seat == state.player and not (state.uses_strips and has(_INVENTING, state.phase))


@kernel
def _nothing_left_over(state: State) -> bool:
    """Of a race, or of the last card's calls."""
    if state.held_back and state.phase != Phase.RACE:
        return False
    if has(CALLING, state.phase):
        return True
    if state.calls or (state.faults and state.phase != Phase.WILD):
        return False
    return (state.race_step != NO_RACE) == has(_RACING, state.phase)


@kernel
def _top_card_fits(state: State) -> bool:
    """With the phase, and with what is to be matched."""
    phase, to_match = state.phase, state.to_match
    if state.top == ZOOM:
        numbers, suits = size(to_match & NUMBERS), size(to_match & ALL_SUITS)
        if phase == Phase.TURN:
            return numbers == 1 and suits == 1 and size(to_match) == 2
        if phase == Phase.SUIT:
            return numbers == 1 and size(to_match) == 1
        return not to_match and (phase == Phase.NUMBER or state.race_step == 0)
    if state.race_step == 0 or has(_NAMING_AFTER_A_ZOOM, phase):
        return False
    if has(_NAMING_A_WILD, phase):
        return state.top == WILD and not to_match
    return size(to_match) == 1 if state.top == WILD else bool(to_match == TRAITS_OF[state.top])
