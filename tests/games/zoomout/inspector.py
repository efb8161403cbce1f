"""What the suite for every game needs to know about a state of ZOOMout."""

from cardenvs.core.bits import members
from cardenvs.games.zoomout.cards import (
    CARD_NAMES,
    CARDS_OF,
    COPIES_OF,
    FACE_OF,
    with_card,
    without_card,
)
from cardenvs.games.zoomout.state import NO_RACE, EventKind, Phase
from tests.games.table import refresh

DECK = sorted(CARD_NAMES)
PLACES = ["hands", "draw_pile", "discards"]  # the fields that hold the cards
EQUAL_CARDS = [cards for cards in COPIES_OF.tolist() if cards.bit_count() > 1]
_SECRET = {EventKind.ASKED, EventKind.HELD_BACK}
_FACE_DOWN = {EventKind.DREW, EventKind.TOOK}


def all_cards(state):
    places = [*state["hands"].tolist(), int(state["draw_pile"]), int(state["discards"])]
    return sorted(CARD_NAMES[card] for place in places for card in members(place))


def exchange(one, other, rng):
    """Two sets of cards, after a card of each has gone to the other."""
    given, taken = (FACE_OF[rng.choice(list(members(cards)))] for cards in (one, other))
    return with_card(without_card(one, given), taken), with_card(without_card(other, taken), given)


def change_other_secrets(match, seat, rng):
    """Who has held back in a race, and which rival is asked."""
    state = match.states[0]
    if state["phase"] == Phase.RACE:
        rivals = [other for other in range(state["players"]) if other != seat]
        state["held_back"] ^= 1 << rng.choice(rivals)
        if match.seat != seat:
            state["seat"] = rng.choice(rivals)
            refresh(match)


def witnessed(events, seat):
    """What the seat saw of an action, or None if it held cards too briefly for that to show."""
    kinds = [event.kind for event in events]
    if kinds.count(EventKind.SWAPPED) + (EventKind.PASSED_ODD_CARDS in kinds) > 1:
        return None
    return [
        (kind, actor, None if kind in _FACE_DOWN and actor != seat else value)
        for kind, actor, value in events
        if actor == seat or kind not in _SECRET
    ]


def check_claims(view, hands, draw_pile):
    """`view` is an observation as numbers, and `hands` start with the observer's."""
    if view["recycled"]:
        assert not draw_pile & ~view["recycled"]
    for place, hand in enumerate(hands[1:]):
        assert not view["known"][place] & ~hand
        for trait in members(view["lacks"][place]):
            assert not hand & CARDS_OF[trait]
        for trait in members(view["at_most_one"][place]):
            assert (hand & int(CARDS_OF[trait])).bit_count() <= 1


CLAIMS = ["known", "lacks", "at_most_one", "recycled"]


def expected_fields(match, seats):
    """Each field of the observation of `seats[0]`, as numbers. `seats` go left from there."""
    state, options, seat = match.states[0], match.options, seats[0]
    sizes = [int(state["hands"][other]).bit_count() for other in seats]

    def marked(*chosen):
        return sum(1 << seats.index(other) for other in chosen)

    is_secret = state["phase"] == Phase.RACE and match.seat != seat
    copied = ["discards", "recycled", "to_match", "race_stops", "faults", "calls", "turns"]
    return {name: state[name] for name in copied} | {
        "hand": state["hands"][seat],
        "special_on_top": {"Wild": 1, "ZOOM": 2}.get(CARD_NAMES[state["top"]], 0),
        "phase": 1 << state["phase"],
        "race_step": 0 if state["race_step"] == NO_RACE else 1 << state["race_step"],
        "held_back": seat in members(state["held_back"]),
        "rules": list(state["rules"]),
        "reversed": state["direction"] < 0,
        "wild_in_race": options.wild_in_race,
        "uses_strips": options.rules is not None,
        "rounds_left": options.rounds - sum(state["wins"]),
        "seated": marked(*seats),
        "to_act": 0 if is_secret else marked(match.seat),
        "player": marked(state["player"]),
        "dealer": marked(state["dealer"]),
        "winners": marked(*match.winners),
        "last_card": sum(1 << place for place, size in enumerate(sizes) if size == 1),
        "hand_sizes": sizes,
        "wins": list(state["wins"][seats]),
        "known": list(state["known"][seat, seats[1:]]),
        "lacks": list(state["lacks"][seats[1:]]),
        "at_most_one": list(state["at_most_one"][seats[1:]]),
    }
