"""A turn: match, play a Wild or a ZOOM, or draw."""

from cardenvs.core.bits import has, only, size
from cardenvs.core.kernels import inline_kernel, kernel
from cardenvs.core.state import RIGHT, neighbor, report
from cardenvs.games.zoomout import memory, piles
from cardenvs.games.zoomout.calls import open_calls, owe_shout_if_one_card_left
from cardenvs.games.zoomout.cards import (
    ALL_SUITS,
    MATCHABLE,
    ODD_NUMBERS,
    ODD_RANKS,
    OO,
    SPECIALS,
    TRAITS_OF,
    WILD,
    ZOOM,
    cards_matching,
    with_card,
)
from cardenvs.games.zoomout.race import start_race
from cardenvs.games.zoomout.rounds import end_turn, win_round
from cardenvs.games.zoomout.state import Duty, EventKind, Phase, State, ask
from cardenvs.games.zoomout.vocabulary import Effect
from cardenvs.games.zoomout.zany import fires_any, move_and_add_cards, times_fired


@inline_kernel
def play_from_hand(state: State, face: int) -> None:
    piles.remove_from_hand(state, state.player, face)
    play_card(state, face)


@inline_kernel
def draw(state: State) -> None:
    """A drawn card that matches, or is special, is played at once. Any other ends the turn."""
    seat = state.player
    memory.note_could_not_match(state, seat)
    face = piles.draw_card(state, seat)
    if face != piles.NO_CARD:
        report(state, EventKind.DREW, seat, face)
        if has(cards_matching(state.to_match) | SPECIALS, face):
            play_card(state, face)
            return
        state.hands[seat] = with_card(state.hands[seat], face)
        memory.note_unseen_card(state, seat, MATCHABLE & ~state.to_match)
    end_turn(state, neighbor(state, seat, state.direction))


@inline_kernel
def play_card(state: State, face: int) -> None:
    """A last card wins the round, and has no other effect."""
    piles.put_on_pile(state, face)
    report(state, EventKind.PLAYED, state.player, face)
    if not state.hands[state.player]:
        win_round(state, state.player)
        return
    owe_shout_if_one_card_left(state)
    if face == WILD:
        ask(state, state.player, Phase.WILD)
    elif face == ZOOM:
        start_race(state)
    else:
        take_effect(state)


@inline_kernel
def declare(state: State, trait: int) -> None:
    """Name a rank or a suit to be matched: for a Wild, or after a race without a Z."""
    state.to_match |= only(trait)
    report(state, EventKind.DECLARED, state.seat, trait)


@inline_kernel
def take_effect(state: State) -> None:
    """The OO pass, then the zany rules that move cards. Reverses and skips wait for the calls."""
    if has(TRAITS_OF[state.top], OO):
        pass_odd_cards(state)
        if win_with_empty_hand(state):
            return
    if fires_any(state):
        move_and_add_cards(state)
        if times_fired(state, Effect.STUNT):
            state.faults |= only(Duty.STUNT)
    open_calls(state)


@kernel
def pass_odd_cards(state: State) -> None:
    """Lonesome OO: the 3s, 5s, 7s and 9s of every hand go one seat to the right."""
    for seat in range(state.players):
        passed = size(state.hands[seat] & ODD_NUMBERS)
        report(state, EventKind.PASSED_ODD_CARDS, seat, passed)
        for _ in range(passed):
            memory.note_unseen_card(state, neighbor(state, seat, RIGHT), ALL_SUITS)
    piles.pass_cards(state, ODD_NUMBERS, ODD_RANKS, RIGHT)


@kernel
def win_with_empty_hand(state: State) -> bool:
    """The first empty hand from the player, in the direction of play, wins the round."""
    for places in range(state.players):
        seat = neighbor(state, state.player, places * state.direction)
        if not state.hands[seat]:
            win_round(state, seat)
            return True
    return False
