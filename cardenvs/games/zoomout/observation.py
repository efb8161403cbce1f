"""What a seat sees and remembers. Seats are counted from the observer, going left."""

from cardenvs.core.bits import first, has, only, size
from cardenvs.core.fields import Draft, write
from cardenvs.core.kernels import kernel
from cardenvs.core.layout import Layout
from cardenvs.core.state import MAX_PLAYERS, RIGHT, neighbor, seen_from
from cardenvs.games.zoomout.cards import CARDS, RANKS, SUITS, TRAITS, WILD
from cardenvs.games.zoomout.rounds import MAX_ROUNDS, MAX_TURNS
from cardenvs.games.zoomout.state import NO_RACE, Duty, Phase, State
from cardenvs.games.zoomout.vocabulary import EFFECTS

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
def observe(state: State, seat: int, draft: Draft) -> None:
    write(draft, HAND, state.hands[seat])
    write(draft, DISCARDS, state.discards)
    write(draft, RECYCLED, state.recycled)
    write(draft, TO_MATCH, state.to_match)
    write(draft, SPECIAL_ON_TOP, only(state.top) >> WILD)
    write(draft, PHASE, only(state.phase))
    write(draft, RACE_STEP, 0 if state.race_step == NO_RACE else only(state.race_step))
    write(draft, HELD_BACK, has(state.held_back, seat))
    write(draft, RACE_STOPS, state.race_stops)
    for effect in range(EFFECTS):
        write(draft, RULES, state.rules[effect], effect)
    write(draft, REVERSED, state.direction == RIGHT)
    write(draft, FAULTS, state.faults)
    write(draft, CALLS, state.calls)
    write(draft, WILD_IN_RACE, state.wild_in_race)
    write(draft, USES_STRIPS, state.uses_strips)
    write(draft, TURNS, state.turns)
    write(draft, ROUNDS_LEFT, state.rounds - state.round)

    # Being asked in a race would give away a card.
    is_secret = state.phase == Phase.RACE and state.seat != seat
    write(draft, SEATED, first(state.players))
    write(draft, TO_ACT, 0 if is_secret else seen_from(state, seat, only(state.seat)))
    write(draft, PLAYER, seen_from(state, seat, only(state.player)))
    write(draft, DEALER, seen_from(state, seat, only(state.dealer)))
    write(draft, WINNERS, seen_from(state, seat, state.winners))

    last_cards = 0
    for place in range(SEATS):  # a fixed count lets the compiler unroll the loop
        if place < state.players:
            other = neighbor(state, seat, place)
            cards = size(state.hands[other])
            last_cards |= (cards == 1) << place
            write(draft, HAND_SIZES, cards, place)
            write(draft, WINS, state.wins[other], place)
            if place:
                write(draft, KNOWN, state.known[seat, other], place - 1)
                write(draft, LACKS, state.lacks[other], place - 1)
                write(draft, AT_MOST_ONE, state.at_most_one[other], place - 1)
    write(draft, LAST_CARD, last_cards)


@kernel
def reveal(state: State, seat: int, draft: Draft) -> None:
    for place in range(1, state.players):
        write(draft, OTHER_HANDS, state.hands[neighbor(state, seat, place)], place - 1)
    write(draft, DRAW_PILE, state.draw_pile)
    write(draft, ASKED, seen_from(state, seat, only(state.seat)))
    write(draft, ALL_HELD_BACK, seen_from(state, seat, state.held_back))
