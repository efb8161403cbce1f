"""The table as one seat or a spectator sees it, and what its cards and sets are called."""

from typing import cast

from rich.text import Text

from cardenvs.core.bits import lowest, members, size
from cardenvs.engine.match import Match
from cardenvs.games.animal_rummy.cards import CARDS_OF, card_name, group_name
from cardenvs.games.animal_rummy.options import Options
from cardenvs.games.animal_rummy.state import State
from cardenvs.views.tabletop.scene import Place, Scene, Spread, Token, Viewpoint
from cardenvs.views.view import TableView
from cardenvs.views.wording import colored, counted, snapshot


def state_of(match: Match) -> State:
    return cast(State, snapshot(match))


def card(options: Options, number: int) -> Text:
    return colored(card_name(options.deck, number))


def set_name(options: Options, group: int) -> str:
    return f"{group_name(options.deck, group)} set"


def group_of(options: Options, number: int, by_color: bool) -> int:
    """The group of the set that the card goes into."""
    animal, color = divmod(number, options.deck[1])
    return options.deck[0] + color if by_color else animal


def scene(match: Match, viewpoint: Viewpoint) -> Scene:
    state, options = state_of(match), cast(Options, match.options)
    places = [
        Place(
            count=size(state.hands[seat]),
            cards=list(members(state.hands[seat])) if viewpoint.sees(seat) else None,
            active=seat == match.seat and not match.over,
            spreads=[_set(state, options, seat, group) for group in members(state.sets[seat])],
        )
        for seat in range(state.players)
    ]
    top = lowest(state.top) if state.top else None
    return Scene("", places, size(state.draw_pile), top, match.winners, buried=size(state.buried))


def table_view(match: Match, viewer: int | None, names: list[str]) -> TableView:
    state, viewpoint = state_of(match), Viewpoint(viewer, names, {})
    seen, people = scene(match, viewpoint), viewpoint.people
    turn = Text(f"Turn {state.turns + 1}. It is {people.possessive(match.seat)} turn.")
    return TableView(
        scene=seen,
        people=people,
        headline=people.ending(match) if match.over else turn,
        notes=[f"{counted(place.count, 'card')} in hand" for place in seen.places],
        to_act=None if match.over else match.seat,
        discard_count=1 + size(state.buried),
        in_play=not match.over,
    )


def _set(state: State, options: Options, seat: int, group: int) -> Spread:
    laid_this_way = ~state.laid_by_color if group < options.deck[0] else state.laid_by_color
    cards = state.laid_by[seat] & CARDS_OF[state.deck, group] & laid_this_way
    return Spread(group, Token(set_name(options, group), group), list(members(cards)))
