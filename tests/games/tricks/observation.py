"""What a seat sees, and a whole state that agrees with that."""

from cardenvs.core.bits import first, lowest, only
from cardenvs.core.chance import derive
from cardenvs.core.fields import read, write
from cardenvs.core.kernels import kernel
from cardenvs.core.layout import Layout
from cardenvs.core.state import MAX_PLAYERS, absolute, neighbor, seen_from
from tests.games.tricks.rules import CARDS, CARDS_PLAYED, refill

OBSERVATION = Layout()
HAND = OBSERVATION.flags("hand", CARDS, "The observer's cards")
TRICK = OBSERVATION.flags("trick", CARDS, "The cards of this trick")
DISCARDS = OBSERVATION.flags("discards", CARDS, "The cards of earlier tricks")
SEATED = OBSERVATION.flags("seated", MAX_PLAYERS, "The seats in use")
TO_ACT = OBSERVATION.flags("to_act", MAX_PLAYERS, "Who decides now")
LEADER = OBSERVATION.flags("leader", MAX_PLAYERS, "Who would take this trick")
WINNERS = OBSERVATION.flags("winners", MAX_PLAYERS, "Who won the game")
TAKEN = OBSERVATION.count("taken", CARDS_PLAYED // 2, "Each seat's tricks", MAX_PLAYERS)

HIDDEN = Layout()
OTHER_HANDS = HIDDEN.flags("other_hands", CARDS, "Each other seat's cards", MAX_PLAYERS - 1)
DRAW_PILE = HIDDEN.flags("draw_pile", CARDS, "The cards in the draw pile")


@kernel
def observe(state, seat, draft):
    write(draft, HAND, state.hands[seat])
    write(draft, TRICK, state.trick)
    write(draft, DISCARDS, state.discards)
    write(draft, SEATED, first(state.players))
    write(draft, TO_ACT, seen_from(state, seat, only(state.seat)))
    write(draft, LEADER, seen_from(state, seat, only(state.leader)))
    write(draft, WINNERS, seen_from(state, seat, state.winners))
    for place in range(state.players):
        write(draft, TAKEN, state.taken[neighbor(state, seat, place)], place)


@kernel
def reveal(state, seat, draft):
    for place in range(1, state.players):
        write(draft, OTHER_HANDS, state.hands[neighbor(state, seat, place)], place - 1)
    write(draft, DRAW_PILE, state.draw_pile)


@kernel
def determinize(state, seat, row):
    """The row may be nonsense: no card is placed twice, and every seat number stays in range."""
    state.deck_stream[0] = derive(state.key, 0)
    state.trick = read(row, TRICK)
    state.discards = read(row, DISCARDS) & ~state.trick
    state.hands[seat] = read(row, HAND) & ~(state.trick | state.discards)
    state.draw_pile = first(CARDS) & ~(state.trick | state.discards | state.hands[seat])
    state.seat = neighbor(state, seat, lowest(read(row, TO_ACT)))
    state.leader = neighbor(state, seat, lowest(read(row, LEADER)))
    state.winners = absolute(state, seat, read(row, WINNERS))
    for place in range(state.players):
        state.taken[neighbor(state, seat, place)] = read(row, TAKEN, place)
        refill(state, neighbor(state, seat, place))
