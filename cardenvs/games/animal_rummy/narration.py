"""Events as one seat or a spectator witnessed them: what is told, and which cards move."""

from typing import assert_never

from rich.text import Text

from cardenvs.core.game import Event
from cardenvs.games.animal_rummy.options import Options
from cardenvs.games.animal_rummy.rules import TURNS_EACH
from cardenvs.games.animal_rummy.state import EventKind
from cardenvs.games.animal_rummy.view import card, group_of, set_name
from cardenvs.views.tabletop.scene import (
    DISCARD_PILE,
    DRAW_PILE,
    Flight,
    Splash,
    hand_of,
    spread_of,
)
from cardenvs.views.view import EventView
from cardenvs.views.wording import People, colored, listed, runs, text

GOAL = "Be the first with no cards left!"

_LAID = (EventKind.LAID_BY_ANIMAL, EventKind.LAID_BY_COLOR)


def witnessed(options: Options, events: list[Event], people: People) -> list[EventView]:
    def continues(run: list[Event], event: Event) -> bool:
        if event.kind is not run[-1].kind:
            return False
        if event.kind in _LAID:
            return _group(options, event) == _group(options, run[-1])
        return event.kind is EventKind.WON_GAME

    return [_describe(options, people, run) for run in runs(events, continues)]


def _group(options: Options, laid: Event) -> int:
    return group_of(options, laid.value, by_color=laid.kind is EventKind.LAID_BY_COLOR)


def _describe(options: Options, people: People, run: list[Event]) -> EventView:
    _, seat, value = run[0]
    hand = hand_of(seat)
    cards = text("the ", listed(card(options, event.value) for event in run))
    match kind := EventKind(run[0].kind):
        case EventKind.DEALT:
            line = text("The cards are dealt. ", people.does(seat, "go", " first."))
            return EventView(line, 3.0, splash=Splash("Let's play!", GOAL), clears=True)
        case EventKind.TURNED_UP:
            line = text("The discard pile starts with ", cards, ".")
            return EventView(line, 0.6, [Flight(DRAW_PILE, DISCARD_PILE, value)])
        case EventKind.DREW:
            is_seen = people.sees_cards_of(seat)
            line = people.does(seat, "draw", " ", cards if is_seen else "a card", ".")
            return EventView(line, 0.7, [Flight(DRAW_PILE, hand, value if is_seen else None)])
        case EventKind.TOOK:
            line = people.does(seat, "take", " ", cards, " from the discard pile.")
            return EventView(line, 0.7, [Flight(DISCARD_PILE, hand, value)])
        case EventKind.RESHUFFLED:
            return _news("The old discards are shuffled into a new draw pile.")
        case EventKind.LAID_BY_ANIMAL | EventKind.LAID_BY_COLOR:
            group = _group(options, run[0])
            laid_in = colored(set_name(options, group))
            line = people.does(seat, "lay", " ", cards, " in the ", laid_in, ".")
            flights = [Flight(hand, spread_of(seat, group), laid.value) for laid in run]
            return EventView(line, 0.6 + 0.2 * len(run), flights)
        case EventKind.DISCARDED:
            line = people.does(seat, "discard", " ", cards, ".")
            return EventView(line, 0.7, [Flight(hand, DISCARD_PILE, value)])
        case EventKind.RAN_OUT_OF_TURNS:
            return _news(f"Everyone has had {TURNS_EACH} turns, so the smallest hand wins.")
        case EventKind.WON_GAME:
            return EventView(people.victory([event.seat for event in run]))
        case _:
            assert_never(kind)


def _news(line: str) -> EventView:
    return EventView(Text(line), 1.6, splash=Splash("", line))
