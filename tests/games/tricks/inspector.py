"""What the suite for every game needs to know about a state of Tricks."""

from cardenvs.core.bits import members
from tests.games.animal_rummy.inspector import change_other_secrets, exchange
from tests.games.tricks.rules import CARDS, EventKind

__all__ = ["change_other_secrets", "exchange"]

DECK = list(range(CARDS))
CLAIMS = []  # the fields that say something of hidden cards


def all_cards(state):
    piles = [int(state[name]) for name in ("draw_pile", "trick", "discards")]
    return sorted(card for place in [*state["hands"].tolist(), *piles] for card in members(place))


def witnessed(events, seat):
    return [
        (kind, actor, None if kind == EventKind.DREW and actor != seat else value)
        for kind, actor, value in events
    ]


def check_claims(view, hands, draw_pile):
    assert view["hand"] == hands[0]


def expected_fields(match, seats):
    state = match.states[0]

    def marked(*chosen):
        return sum(1 << seats.index(other) for other in chosen)

    return {
        "hand": state["hands"][seats[0]],
        "trick": state["trick"],
        "discards": state["discards"],
        "seated": marked(*seats),
        "to_act": marked(match.seat),
        "leader": marked(state["leader"]),
        "winners": marked(*match.winners),
        "taken": list(state["taken"][seats]),
    }
