"""What a seat sees and remembers. Seats are counted from the observer, going left."""

from cardenvs.core.bits import first, only, size
from cardenvs.core.fields import Draft, write
from cardenvs.core.kernels import kernel
from cardenvs.core.layout import Layout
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
def observe(state: State, seat: int, draft: Draft) -> None:
    write(draft, HAND, state.hands[seat])
    write(draft, TOP, state.top)
    write(draft, BURIED, state.buried)
    write(draft, LAID, state.laid)
    write(draft, RECYCLED, state.recycled)
    write(draft, PHASE, only(state.phase))
    write(draft, OPENING, state.opening)
    write(draft, OWED, state.owed)
    write(draft, DECK_SHAPE, only(state.deck))
    write(draft, TURNS, state.turns)
    write(draft, SEATED, first(state.players))
    write(draft, TO_ACT, seen_from(state, seat, only(state.seat)))
    write(draft, WINNERS, seen_from(state, seat, state.winners))
    for place in range(SEATS):  # a fixed count lets the compiler unroll the loop
        if place < state.players:
            other = neighbor(state, seat, place)
            write(draft, HAND_SIZES, size(state.hands[other]), place)
            write(draft, SETS, state.sets[other], place)
            write(draft, SHOWN, state.shown[other], place)
            if place:
                write(draft, UNWANTED, state.unwanted[other], place - 1)


@kernel
def reveal(state: State, seat: int, draft: Draft) -> None:
    for place in range(1, state.players):
        write(draft, OTHER_HANDS, state.hands[neighbor(state, seat, place)], place - 1)
    write(draft, DRAW_PILE, state.draw_pile)
