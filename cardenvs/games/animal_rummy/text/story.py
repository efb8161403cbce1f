"""Events, told as sentences."""

from typing import assert_never

from rich.text import Text

from cardenvs.core.game import Event
from cardenvs.games.animal_rummy.options import Options
from cardenvs.games.animal_rummy.rules import TURNS_EACH
from cardenvs.games.animal_rummy.state import EventKind
from cardenvs.games.animal_rummy.text.names import card, group_of, set_name
from cardenvs.views.wording import People, listed, runs, text

_LAID = (EventKind.LAID_BY_ANIMAL, EventKind.LAID_BY_COLOR)


def narrate(
    options: Options, events: list[Event], viewer: int | None, names: list[str]
) -> list[Text]:
    def continues(run: list[Event], event: Event) -> bool:
        if event.kind is not run[-1].kind:
            return False
        if event.kind in _LAID:
            return _group(options, event) == _group(options, run[-1])
        return event.kind is EventKind.WON_GAME

    people = People(names, viewer)
    return [_sentence(options, people, run) for run in runs(events, continues)]


def _group(options: Options, laid: Event) -> int:
    return group_of(options, laid.value, by_color=laid.kind is EventKind.LAID_BY_COLOR)


def _sentence(options: Options, people: People, run: list[Event]) -> Text:
    seat = run[0].seat
    cards = text("the ", listed(card(options, event.value) for event in run))
    match kind := EventKind(run[0].kind):
        case EventKind.DEALT:
            return text("The cards are dealt. ", people.does(seat, "go", " first."))
        case EventKind.TURNED_UP:
            return text("The discard pile starts with ", cards, ".")
        case EventKind.DREW:
            drawn = cards if people.sees_cards_of(seat) else "a card"
            return people.does(seat, "draw", " ", drawn, ".")
        case EventKind.TOOK:
            return people.does(seat, "take", " ", cards, " from the discard pile.")
        case EventKind.RESHUFFLED:
            return Text("The old discards are shuffled into a new draw pile.")
        case EventKind.LAID_BY_ANIMAL | EventKind.LAID_BY_COLOR:
            laid_in = set_name(options, _group(options, run[0]))
            return people.does(seat, "lay", " ", cards, " in the ", laid_in, ".")
        case EventKind.DISCARDED:
            return people.does(seat, "discard", " ", cards, ".")
        case EventKind.RAN_OUT_OF_TURNS:
            return Text(f"Everyone has had {TURNS_EACH} turns, so the smallest hand wins.")
        case EventKind.WON_GAME:
            return people.victory([event.seat for event in run])
        case _:
            assert_never(kind)
