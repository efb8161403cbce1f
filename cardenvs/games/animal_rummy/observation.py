"""What a seat sees and remembers. Seats are counted from the observer, going left."""

from cardenvs.core.bits import first, only, size
from cardenvs.core.jit import kernel
from cardenvs.core.layout import Layout, Row, write
from cardenvs.core.state import MAX_PLAYERS, neighbor, seen_from
from cardenvs.games.animal_rummy.cards import CARDS, DECKS, MAX_GROUPS
from cardenvs.games.animal_rummy.rules import SET_SIZE, TURNS_EACH, hand_size
from cardenvs.games.animal_rummy.state import Phase, State

SEATS, OTHERS = MAX_PLAYERS, MAX_PLAYERS - 1

OBSERVATION = _layout = Layout()
HAND = _layout.flags("hand", CARDS, "The observer's cards")
TOP = _layout.flags("top", CARDS, "The top discard; none once it has been taken")
BURIED = _layout.flags("buried", CARDS, "The other discards")
LAID = _layout.flags("laid", CARDS, "The cards in everyone's sets")
RECYCLED = _layout.flags(
    "recycled", CARDS, "The cards of the last reshuffle; the draw pile has no others"
)
PHASE = _layout.flags(
    "phase", len(Phase), "What is being decided: " + ", ".join(p.name.lower() for p in Phase)
)
OPENING = _layout.flags("opening", MAX_GROUPS, "The group of the set that is being opened")
OWED = _layout.count("owed", SET_SIZE - 1, "How many cards that set still needs")
DECK_SHAPE = _layout.flags(
    "deck", len(DECKS), "The deck: " + ", ".join(f"{a} by {c}" for a, c in DECKS)
)
TURNS = _layout.flags(
    "turns", (TURNS_EACH * SEATS).bit_length(), "Turns finished, in binary, lowest digit first"
)
SEATED = _layout.flags("seated", SEATS, "The seats in use")
TO_ACT = _layout.flags("to_act", SEATS, "Who decides now")
WINNERS = _layout.flags("winners", SEATS, "Who won the game")
HAND_SIZES = _layout.count("hand_sizes", hand_size(2) + 1, "Each seat's number of cards", SEATS)
SETS = _layout.flags("sets", MAX_GROUPS, "For each seat, the groups in which it has a set", SEATS)
SHOWN = _layout.flags(
    "shown", CARDS, "For each seat, cards taken from the discard pile and still in hand", SEATS
)
UNWANTED = _layout.flags(
    "unwanted", CARDS, "For each other seat, cards that it discarded or declined to take", OTHERS
)

HIDDEN = Layout()
OTHER_HANDS = HIDDEN.flags("other_hands", CARDS, "Each other seat's cards", OTHERS)
DRAW_PILE = HIDDEN.flags("draw_pile", CARDS, "The cards in the draw pile")


@kernel
def observe(state: State, seat: int, row: Row) -> None:
    write(row, HAND, state.hands[seat])
    write(row, TOP, state.top)
    write(row, BURIED, state.buried)
    write(row, LAID, state.laid)
    write(row, RECYCLED, state.recycled)
    write(row, PHASE, only(state.phase))
    write(row, OPENING, state.opening)
    write(row, OWED, state.owed)
    write(row, DECK_SHAPE, only(state.deck))
    write(row, TURNS, state.turns)
    write(row, SEATED, first(state.players))
    write(row, TO_ACT, seen_from(state, seat, only(state.seat)))
    write(row, WINNERS, seen_from(state, seat, state.winners))
    for place in range(state.players):
        other = neighbor(state, seat, place)
        write(row, HAND_SIZES, size(state.hands[other]), place)
        write(row, SETS, state.sets[other], place)
        write(row, SHOWN, state.shown[other], place)
        if place:
            write(row, UNWANTED, state.unwanted[other], place - 1)
    for place in range(state.players, SEATS):
        write(row, HAND_SIZES, 0, place)
        write(row, SETS, 0, place)
        write(row, SHOWN, 0, place)
        write(row, UNWANTED, 0, place - 1)


@kernel
def reveal(state: State, seat: int, row: Row) -> None:
    for place in range(1, SEATS):
        hand = state.hands[neighbor(state, seat, place)] if place < state.players else 0
        write(row, OTHER_HANDS, hand, place - 1)
    write(row, DRAW_PILE, state.draw_pile)
