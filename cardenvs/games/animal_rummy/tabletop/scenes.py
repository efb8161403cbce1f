"""The position and its changes, as one viewer sees them."""

from typing import cast

from cardenvs.core.bits import lowest, members, size
from cardenvs.core.game import Event
from cardenvs.engine.match import Match
from cardenvs.games.animal_rummy.cards import CARDS_OF, group_name
from cardenvs.games.animal_rummy.options import Options
from cardenvs.games.animal_rummy.state import EventKind, Phase, State
from cardenvs.games.animal_rummy.tabletop.box import GOAL
from cardenvs.games.animal_rummy.text import narrate
from cardenvs.games.animal_rummy.text.names import group_of
from cardenvs.games.animal_rummy.text.position import state_of
from cardenvs.views.tabletop.scene import (
    DISCARD_PILE,
    DRAW_PILE,
    Beat,
    Flight,
    Scene,
    SeatView,
    Splash,
    Spread,
    Token,
    Transition,
    Viewpoint,
    deal,
    hand_of,
    spread_of,
)
from cardenvs.views.wording import runs

_LAID = (EventKind.LAID_BY_ANIMAL, EventKind.LAID_BY_COLOR)


def mid_move(match: Match) -> bool:
    return bool(match.states["phase"][0] == Phase.OPEN_SET)


def scene(match: Match, viewpoint: Viewpoint) -> Scene:
    state, options = state_of(match), cast(Options, match.options)
    places = [
        SeatView(
            count=size(state.hands[seat]),
            cards=list(members(state.hands[seat])) if viewpoint.sees(seat) else None,
            active=seat == match.seat and not match.over,
            spreads=[_spread(state, options, seat, group) for group in members(state.sets[seat])],
        )
        for seat in range(state.players)
    ]
    top = lowest(state.top) if state.top else None
    return Scene("", places, size(state.draw_pile), top, match.winners)


def _spread(state: State, options: Options, seat: int, group: int) -> Spread:
    laid_this_way = ~state.laid_by_color if group < options.deck[0] else state.laid_by_color
    cards = state.laid_by[seat] & CARDS_OF[state.deck, group] & laid_this_way
    name = Token(f"{group_name(options.deck, group)} set", group)
    return Spread(group, name, list(members(cards)))


def beats(step: Transition, viewpoint: Viewpoint) -> list[Beat]:
    def continues(run: list[Event], event: Event) -> bool:
        return event.kind is run[-1].kind and event.kind in (*_LAID, EventKind.WON_GAME)

    return [_beat(step, run, viewpoint) for run in runs(step.events, continues)]


def _beat(step: Transition, run: list[Event], viewpoint: Viewpoint) -> Beat:
    options = cast(Options, step.after.options)
    line = " ".join(told.plain for told in narrate(options, run, viewpoint.viewer, viewpoint.names))
    kind, seat, card = run[0]
    hand = hand_of(seat)
    match kind:
        case EventKind.DEALT:
            hands = state_of(step.after).hands[: options.players]
            flights = deal([list(members(cards)) for cards in hands], viewpoint)
            return Beat(line, 4.2, flights, splash=Splash("Let's play!", GOAL), clears=True)
        case EventKind.TURNED_UP:
            return Beat(line, 0.6, [Flight(DRAW_PILE, DISCARD_PILE, card)])
        case EventKind.DREW:
            return Beat(
                line, 0.7, [Flight(DRAW_PILE, hand, card if viewpoint.sees(seat) else None)]
            )
        case EventKind.TOOK:
            return Beat(line, 0.7, [Flight(DISCARD_PILE, hand, card)])
        case EventKind.DISCARDED:
            return Beat(line, 0.7, [Flight(hand, DISCARD_PILE, card)])
        case EventKind.LAID_BY_ANIMAL | EventKind.LAID_BY_COLOR:
            by_color = kind is EventKind.LAID_BY_COLOR
            flights = [
                Flight(hand, spread_of(seat, group_of(options, laid.value, by_color)), laid.value)
                for laid in run
            ]
            return Beat(line, 0.6 + 0.2 * len(run), flights)
        case EventKind.WON_GAME:
            return Beat(line, 0.6)
        case _:
            return Beat(line, 1.6, splash=Splash("", line))
