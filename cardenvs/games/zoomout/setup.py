"""Positions by hand: a `Setup`. Each is in the first round, before any rule is announced."""

from functools import reduce

from cardenvs.core.errors import CardEnvsError
from cardenvs.core.state import RIGHT, neighbor, report
from cardenvs.engine.saves import Position
from cardenvs.games.zoomout.cards import DECK, FACE_NAMES, WILD, ZOOM, with_card, without_card
from cardenvs.games.zoomout.options import Options
from cardenvs.games.zoomout.piles import put_on_pile
from cardenvs.games.zoomout.rounds import HAND_SIZE
from cardenvs.games.zoomout.state import EventKind, Phase, State, ask


def cards_to_deal(options: Options) -> int:
    return HAND_SIZE


def can_start_the_pile(card: str) -> bool:
    return FACE_NAMES.index(card) < WILD


def arrange(state: State, options: Options, position: Position) -> None:
    top = FACE_NAMES.index(position.top)
    if top == ZOOM:
        raise CardEnvsError("a ZOOM cannot start the pile; put it in a hand, and play it")
    if any(position.sets):
        raise CardEnvsError("ZOOMout! has no sets")
    state.draw_pile = without_card(DECK, top)
    for seat, hand in enumerate(position.hands):
        faces = [FACE_NAMES.index(card) for card in hand]
        state.hands[seat] = reduce(with_card, faces, 0)
        state.draw_pile = reduce(without_card, faces, state.draw_pile)
    state.discards = 0
    put_on_pile(state, top)

    # The dealer declares an opening Wild, and otherwise the seat after the dealer starts.
    state.player = position.seat
    state.dealer = position.seat if top == WILD else neighbor(state, position.seat, RIGHT)
    ask(state, position.seat, Phase.OPENING_WILD if top == WILD else Phase.TURN)
    state.event_count = 0
    report(state, EventKind.DEALT, state.dealer, 0)
    report(state, EventKind.TURNED_UP, state.dealer, top)
