"""The picture of the table. It shows a viewer what the text does."""

from typing import cast

import numpy as np
from numpy.typing import NDArray

from cardenvs.core.bits import has, lowest, members, size
from cardenvs.engine.match import Match
from cardenvs.games.animal_rummy.art.faces import back, card
from cardenvs.games.animal_rummy.cards import ANIMAL_GROUPS, CARDS_OF
from cardenvs.games.animal_rummy.options import Options
from cardenvs.games.animal_rummy.rules import SET_SIZE
from cardenvs.games.animal_rummy.state import State
from cardenvs.games.animal_rummy.text.names import set_name
from cardenvs.games.animal_rummy.text.position import state_of, table
from cardenvs.views.drawing.scene import Group, Pile, Rule, Scene, Seat
from cardenvs.views.wording import People, counted

_RULES = [
    Rule("Take", "a card from either pile."),
    Rule("Lay", "sets, or add to your own, if you like."),
    Rule("Discard", "one card."),
    Rule("A set", f"is {SET_SIZE} or more cards of one animal, or of one color."),
    Rule("To win,", "be the first with no cards."),
]


def picture(match: Match, viewer: int | None, names: list[str]) -> NDArray[np.uint8]:
    return scene(match, viewer, names).painted()


def scene(match: Match, viewer: int | None, names: list[str]) -> Scene:
    state, options, people = state_of(match), cast(Options, match.options), People(names, viewer)
    to_draw = size(state.draw_pile)
    top = card(options, lowest(state.top)) if state.top else None
    return Scene(
        headline=table(match, viewer, names).plain.partition("\n")[0],
        seats=[_seat(match, state, people, seat) for seat in range(state.players)],
        nearest=viewer or 0,
        piles=[
            Pile(f"Draw pile: {to_draw}", back() if to_draw else None, to_draw),
            Pile("Top discard" if top else "Just taken", top, 1 + size(state.buried)),
        ],
        signs=[],
        rules=_RULES,
    )


def _seat(match: Match, state: State, people: People, seat: int) -> Seat:
    options, hand = cast(Options, match.options), state.hands[seat]
    return Seat(
        name=people.names[seat],
        note=f"{counted(size(hand), 'card')} in hand",
        hand=_cards(options, hand) if people.sees_cards_of(seat) else [back()] * size(hand),
        sets=[_set(state, options, seat, group) for group in members(state.sets[seat])],
        to_act=seat == match.seat and not match.over,
        has_won=seat in match.winners,
    )


def _set(state: State, options: Options, seat: int, group: int) -> Group:
    by_animal = has(ANIMAL_GROUPS[state.deck], group)
    laid_this_way = ~state.laid_by_color if by_animal else state.laid_by_color
    cards = int(state.laid_by[seat] & CARDS_OF[state.deck, group] & laid_this_way)
    return Group(set_name(options, group).plain, _cards(options, cards))


def _cards(options: Options, cards: int) -> list[str]:
    return [card(options, number) for number in members(cards)]
