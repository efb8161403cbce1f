"""What a seat sees and remembers. Seats are counted from the observer, going left."""

from cardenvs.core.bits import first, has, only, size
from cardenvs.core.jit import kernel
from cardenvs.core.layout import Layout, Row, write
from cardenvs.core.state import MAX_PLAYERS, RIGHT, neighbor, seen_from
from cardenvs.games.zoomout.cards import CARDS, RANKS, SUITS, TRAITS, WILD
from cardenvs.games.zoomout.rounds import MAX_TURNS
from cardenvs.games.zoomout.state import NO_RACE, Duty, Phase, State
from cardenvs.games.zoomout.vocabulary import EFFECTS

MAX_ROUNDS = 100
SEATS, OTHERS = MAX_PLAYERS, MAX_PLAYERS - 1

OBSERVATION = _layout = Layout()
HAND = _layout.flags("hand", CARDS, "The observer's cards")
DISCARDS = _layout.flags("discards", CARDS, "The discard pile, its top card included")
RECYCLED = _layout.flags(
    "recycled", CARDS, "The cards of this round's last reshuffle; the draw pile has no others"
)
TO_MATCH = _layout.flags("to_match", RANKS + SUITS, "The ranks and suits that match now")
SPECIAL_ON_TOP = _layout.flags("special_on_top", 2, "The top discard is a Wild; a ZOOM")
PHASE = _layout.flags(
    "phase",
    Phase.OVER + 1,
    "What is being decided: " + ", ".join(p.name.lower() for p in Phase if p <= Phase.OVER),
)
RACE_STEP = _layout.flags(
    "race_step", RANKS + 1, "In a race, how many cards were raced (0: a Z is wanted), one-hot"
)
HELD_BACK = _layout.flags("held_back", 1, "The observer held back the card that is wanted")
RACE_STOPS = _layout.flags("race_stops", RANKS, "Ranks that nobody raced when due, this round")
RULES = _layout.flags(
    "rules", TRAITS, "For each effect, its triggers in force: ranks, suits, Wild", EFFECTS
)
REVERSED = _layout.flags("reversed", 1, "Play goes to the right")
FAULTS = _layout.flags("faults", len(Duty), "The player still owes the shout; a stunt")
CALLS = _layout.flags("calls", len(Duty), "The player has just shouted; performed a stunt")
WILD_IN_RACE = _layout.flags("wild_in_race", 1, "The option of that name")
USES_STRIPS = _layout.flags("uses_strips", 1, "New rules come from strips")
TURNS = _layout.flags(
    "turns", MAX_TURNS.bit_length(), "Turns finished this round, in binary, lowest digit first"
)
ROUNDS_LEFT = _layout.count("rounds_left", MAX_ROUNDS, "Rounds not yet won, this one included")
SEATED = _layout.flags("seated", SEATS, "The seats in use")
TO_ACT = _layout.flags("to_act", SEATS, "Who decides now; in a race, shown only to that seat")
PLAYER = _layout.flags("player", SEATS, "Whose turn it is, or who played the last card")
DEALER = _layout.flags("dealer", SEATS, "This round's dealer")
WINNERS = _layout.flags("winners", SEATS, "Who won the game")
LAST_CARD = _layout.flags("last_card", SEATS, "The seats that hold exactly one card")
HAND_SIZES = _layout.count("hand_sizes", CARDS, "Each seat's number of cards", SEATS)
WINS = _layout.count("wins", MAX_ROUNDS, "Each seat's rounds won", SEATS)
KNOWN = _layout.flags(
    "known", CARDS, "For each other seat, cards it must hold, from passes and swaps", OTHERS
)
LACKS = _layout.flags(
    "lacks", RANKS + SUITS, "For each other seat, ranks and suits of which it has no card", OTHERS
)
AT_MOST_ONE = _layout.flags(
    "at_most_one", RANKS + SUITS, "The same, for those of which it has one card or none", OTHERS
)

HIDDEN = Layout()
OTHER_HANDS = HIDDEN.flags("other_hands", CARDS, "Each other seat's cards", OTHERS)
DRAW_PILE = HIDDEN.flags("draw_pile", CARDS, "The cards in the draw pile")
ASKED = HIDDEN.flags("asked", SEATS, "Who decides now, in a race too")
ALL_HELD_BACK = HIDDEN.flags("all_held_back", SEATS, "Who held back the card that is wanted")


@kernel
def observe(state: State, seat: int, row: Row) -> None:
    write(row, HAND, state.hands[seat])
    write(row, DISCARDS, state.discards)
    write(row, RECYCLED, state.recycled)
    write(row, TO_MATCH, state.to_match)
    write(row, SPECIAL_ON_TOP, only(state.top) >> WILD)
    write(row, PHASE, only(state.phase))
    write(row, RACE_STEP, 0 if state.race_step == NO_RACE else only(state.race_step))
    write(row, HELD_BACK, has(state.held_back, seat))
    write(row, RACE_STOPS, state.race_stops)
    for effect in range(EFFECTS):
        write(row, RULES, state.rules[effect], effect)
    write(row, REVERSED, state.direction == RIGHT)
    write(row, FAULTS, state.faults)
    write(row, CALLS, state.calls)
    write(row, WILD_IN_RACE, state.wild_in_race)
    write(row, USES_STRIPS, state.uses_strips)
    write(row, TURNS, state.turns)
    write(row, ROUNDS_LEFT, state.rounds - state.round)

    # Being asked in a race would give away a card.
    is_secret = state.phase == Phase.RACE and state.seat != seat
    write(row, SEATED, first(state.players))
    write(row, TO_ACT, 0 if is_secret else seen_from(state, seat, only(state.seat)))
    write(row, PLAYER, seen_from(state, seat, only(state.player)))
    write(row, DEALER, seen_from(state, seat, only(state.dealer)))
    write(row, WINNERS, seen_from(state, seat, state.winners))

    last_cards = 0
    for place in range(state.players):
        other = neighbor(state, seat, place)
        cards = size(state.hands[other])
        last_cards |= (cards == 1) << place
        write(row, HAND_SIZES, cards, place)
        write(row, WINS, state.wins[other], place)
        if place:
            write(row, KNOWN, state.known[seat, other], place - 1)
            write(row, LACKS, state.lacks[other], place - 1)
            write(row, AT_MOST_ONE, state.at_most_one[other], place - 1)
    write(row, LAST_CARD, last_cards)
    for place in range(state.players, SEATS):
        write(row, HAND_SIZES, 0, place)
        write(row, WINS, 0, place)
        write(row, KNOWN, 0, place - 1)
        write(row, LACKS, 0, place - 1)
        write(row, AT_MOST_ONE, 0, place - 1)


@kernel
def reveal(state: State, seat: int, row: Row) -> None:
    for place in range(1, SEATS):
        hand = state.hands[neighbor(state, seat, place)] if place < state.players else 0
        write(row, OTHER_HANDS, hand, place - 1)
    write(row, DRAW_PILE, state.draw_pile)
    write(row, ASKED, seen_from(state, seat, only(state.seat)))
    write(row, ALL_HELD_BACK, seen_from(state, seat, state.held_back))
