"""The deal, and the end of a turn, of a round and of the game."""

from cardenvs.core.bits import members, only, size
from cardenvs.core.chance import derive, random_below
from cardenvs.core.kernels import inline_kernel, kernel
from cardenvs.core.state import LEFT, MAX_PLAYERS, neighbor, report
from cardenvs.games.zoomout import memory
from cardenvs.games.zoomout.cards import DECK, WILD, ZOOM, with_card
from cardenvs.games.zoomout.piles import next_card, put_on_pile
from cardenvs.games.zoomout.state import NO_RACE, EventKind, Phase, State, ask, seed_round
from cardenvs.games.zoomout.vocabulary import EFFECTS
from cardenvs.games.zoomout.zany import draw_starting_rules, earn_rule

HAND_SIZE = 5
MAX_TURNS = 500  # in one round
MAX_ROUNDS = 100


@kernel
def start_game(state: State) -> None:
    """Only the starting rules are in force, and the first dealer is drawn by lot."""
    for effect in range(EFFECTS):
        state.rules[effect] = 0
        state.strips_left[effect] = state.strips[effect]
    for seat in range(MAX_PLAYERS):
        state.wins[seat] = 0
    state.round = 0
    state.strip_stream[0] = derive(state.key, 0)
    first_dealer = random_below(state.strip_stream, state.players)
    draw_starting_rules(state)
    deal_round(state, first_dealer)


@kernel
def deal_round(state: State, dealer: int) -> None:
    """Five cards each from the whole deck, and one turned up."""
    seed_round(state)
    memory.forget_all(state)
    state.dealer = state.player = dealer
    state.direction = LEFT
    state.draw_pile = DECK
    state.discards = state.recycled = state.turns = state.race_stops = 0
    report(state, EventKind.DEALT, dealer, state.round)
    for seat in range(state.players):
        state.hands[seat] = 0
        for _ in range(HAND_SIZE):
            state.hands[seat] = with_card(state.hands[seat], next_card(state))
    clear_last_play(state)
    turn_up_first_card(state)


@kernel
def turn_up_first_card(state: State) -> None:
    """A ZOOM goes back into the pile, and the dealer declares a Wild. No rule fires."""
    face = next_card(state)
    while face == ZOOM:
        state.draw_pile = with_card(state.draw_pile, ZOOM)
        face = next_card(state)
    put_on_pile(state, face)
    report(state, EventKind.TURNED_UP, state.player, face)
    if face == WILD:
        ask(state, state.player, Phase.OPENING_WILD)
    else:
        begin_first_turn(state)


@inline_kernel
def begin_first_turn(state: State) -> None:
    """The seat on the dealer's left starts."""
    state.player = neighbor(state, state.dealer, LEFT)
    ask(state, state.player, Phase.TURN)


@inline_kernel
def clear_last_play(state: State) -> None:
    """No race is on, and no call is owed."""
    state.race_step = NO_RACE
    state.held_back = state.faults = state.calls = 0


@inline_kernel
def end_turn(state: State, next_seat: int) -> None:
    """Give the turn to the next seat, unless the round has used up its turns."""
    clear_last_play(state)
    state.turns += 1
    if state.turns >= MAX_TURNS:
        report(state, EventKind.RAN_OUT_OF_TURNS, state.player, 0)
        win_round(state, seat_with_fewest_cards(state))
    else:
        state.player = next_seat
        ask(state, next_seat, Phase.TURN)


@kernel
def seat_with_fewest_cards(state: State) -> int:
    """In a tie, the first from the dealer's left."""
    best = neighbor(state, state.dealer, LEFT)
    for places in range(2, state.players + 1):
        seat = neighbor(state, state.dealer, places)
        if size(state.hands[seat]) < size(state.hands[best]):
            best = seat
    return best


@kernel
def win_round(state: State, winner: int) -> None:
    """The winner announces a rule and appoints the dealer, unless that was the last round."""
    clear_last_play(state)
    state.player = winner
    state.wins[winner] += 1
    report(state, EventKind.WON_ROUND, winner, state.round)
    state.round += 1
    if state.round >= state.rounds:
        end_game(state)
    elif earn_rule(state, winner):
        ask(state, winner, Phase.ROUND_RULE)
    else:
        ask(state, winner, Phase.APPOINT)


@inline_kernel
def appoint_dealer(state: State, places_to_the_left: int) -> None:
    """The round's winner may appoint any seat, their own included."""
    dealer = neighbor(state, state.seat, places_to_the_left)
    report(state, EventKind.APPOINTED, state.seat, dealer)
    deal_round(state, dealer)


@kernel
def end_game(state: State) -> None:
    """Most rounds won wins, and a tie is shared."""
    most = 0
    for seat in range(state.players):
        most = max(most, state.wins[seat])
    for seat in range(state.players):
        if state.wins[seat] == most:
            state.winners |= only(seat)
    for seat in members(state.winners):
        report(state, EventKind.WON_GAME, seat, 0)
    ask(state, state.player, Phase.OVER)


@kernel
def standing(state: State, seat: int) -> int:
    """A round won counts as much as a whole hand played."""
    return int(HAND_SIZE * state.wins[seat] - size(state.hands[seat]))
