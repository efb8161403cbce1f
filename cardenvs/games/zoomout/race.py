"""The race after a ZOOM: Z, OO, M, and then 10 down to 2, by whoever is quickest."""

from cardenvs.core.bits import lowest, members, only
from cardenvs.core.chance import random_fraction
from cardenvs.core.kernels import inline_kernel, kernel
from cardenvs.core.state import neighbor, report
from cardenvs.games.zoomout.calls import open_calls, owe_shout_if_one_card_left
from cardenvs.games.zoomout.cards import CARDS_OF, RACE_ORDER, RANKS, WILDS
from cardenvs.games.zoomout.piles import put_on_pile, remove_from_hand
from cardenvs.games.zoomout.rounds import end_turn, win_round
from cardenvs.games.zoomout.state import NO_RACE, EventKind, Phase, State, ask
from cardenvs.games.zoomout.zany import earn_rule


@inline_kernel
def start_race(state: State) -> None:
    """A Z is wanted, once the player of the ZOOM has had the chance to shout."""
    state.race_step = 0
    open_calls(state)


@inline_kernel
def race_cards(state: State) -> int:
    """The cards that can be raced next. None after the 2."""
    if state.race_step >= RANKS:
        return 0
    return int(CARDS_OF[RACE_ORDER[state.race_step]]) | (WILDS if state.wild_in_race else 0)


@inline_kernel
def racers(state: State) -> int:
    """The seats that hold the next card, and have not held it back."""
    wanted, holders = race_cards(state), 0
    for seat in range(state.players):
        holders |= (state.hands[seat] & wanted != 0) << seat
    return holders & ~state.held_back


@kernel
def quickest(state: State, seats: int) -> int:
    """One of these seats, with a chance in proportion to its speed."""
    total = 0.0
    for seat in members(seats):
        total += state.speeds[seat]
    # Lay the speeds end to end, and find the one in which a random mark falls.
    mark = total * random_fraction(state.race_stream)
    winner = lowest(seats)
    for seat in members(seats):
        if mark >= 0:
            winner = seat
        mark -= state.speeds[seat]
    return winner


@kernel
def ask_next_racer(state: State) -> None:
    """The quickest holder of the next card may play it. With none left, the race ends."""
    seats = racers(state)
    if seats:
        ask(state, quickest(state, seats), Phase.RACE)
        report(state, EventKind.ASKED, state.seat, 0)
    else:
        end_race(state)


@kernel
def hold_back(state: State) -> None:
    """The seat is not asked for this card again."""
    state.held_back |= only(state.seat)
    report(state, EventKind.HELD_BACK, state.seat, 0)
    ask_next_racer(state)


@kernel
def play_in_race(state: State, face: int) -> None:
    """No pass and no zany rule fires in a race. Running out of cards wins the round."""
    state.player = state.seat
    remove_from_hand(state, state.player, face)
    put_on_pile(state, face)
    state.to_match |= only(RACE_ORDER[state.race_step])  # a Wild counts as that rank
    state.race_step += 1
    state.held_back = 0
    report(state, EventKind.RACED, state.player, face)
    if state.hands[state.player]:
        owe_shout_if_one_card_left(state)
        open_calls(state)
    else:
        win_round(state, state.player)


@kernel
def end_race(state: State) -> None:
    """Whoever played the last card announces a rule. Without a Z, that card is the ZOOM."""
    state.held_back = 0
    if state.race_step < RANKS:
        state.race_stops |= only(RACE_ORDER[state.race_step])
    report(state, EventKind.RACE_ENDED, state.player, state.race_step)
    if earn_rule(state, state.player):
        ask(state, state.player, Phase.RACE_RULE)
    else:
        resume_after_race(state)


@kernel
def resume_after_race(state: State) -> None:
    """Play goes on after the announcer, who first names a number and a suit if nobody raced."""
    if state.race_step == 0:
        state.race_step = NO_RACE
        ask(state, state.player, Phase.NUMBER)
    else:
        end_turn(state, neighbor(state, state.player, state.direction))
