"""What the suite for every game needs to know about a state of Animal Rummy."""

from cardenvs.core.bits import members
from cardenvs.games.animal_rummy.cards import CARDS, DECKS
from cardenvs.games.animal_rummy.state import EventKind

DECK = list(range(CARDS))
PLACES = ["hands", "laid_by", "draw_pile", "top", "buried"]  # the fields that hold the cards
EQUAL_CARDS = []


def all_cards(state):
    piles = [int(state[name]) for name in ("draw_pile", "top", "buried")]
    assert sum(state["laid_by"]) == state["laid"]
    places = [*state["hands"].tolist(), *state["laid_by"].tolist(), *piles]
    return sorted(card for place in places for card in members(place))


def exchange(one, other, rng):
    """Two sets of cards, after a card of each has gone to the other."""
    both = sum(1 << rng.choice(list(members(cards))) for cards in (one, other))
    return one ^ both, other ^ both


def change_other_secrets(match, seat, rng):
    """Nothing is hidden but cards and chance."""


def witnessed(events, seat):
    """What the seat saw of an action."""
    return [
        (kind, actor, None if kind == EventKind.DREW and actor != seat else value)
        for kind, actor, value in events
    ]


def check_claims(view, hands, draw_pile):
    """`view` is an observation as numbers, and `hands` start with the observer's."""
    if view["recycled"]:
        assert not draw_pile & ~view["recycled"]
    for place, hand in enumerate(hands):
        assert not view["shown"][place] & ~hand


CLAIMS = ["shown", "recycled"]


def expected_fields(match, seats):
    """Each field of the observation of `seats[0]`, as numbers. `seats` go left from there."""
    state = match.states[0]

    def marked(*chosen):
        return sum(1 << seats.index(other) for other in chosen)

    copied = ["top", "buried", "laid", "recycled", "opening", "owed", "turns"]
    return {name: state[name] for name in copied} | {
        "hand": state["hands"][seats[0]],
        "phase": 1 << state["phase"],
        "deck": 1 << DECKS.index(match.options.deck),
        "seated": marked(*seats),
        "to_act": marked(match.seat),
        "winners": marked(*match.winners),
        "hand_sizes": [int(state["hands"][other]).bit_count() for other in seats],
        "sets": list(state["sets"][seats]),
        "shown": list(state["shown"][seats]),
        "unwanted": list(state["unwanted"][seats[1:]]),
    }
