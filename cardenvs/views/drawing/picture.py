"""What a picture of a table shows, from a game's view of it. Cards and icons are SVG documents."""

from collections.abc import Callable
from typing import NamedTuple

from cardenvs.views.view import TableView


class Group(NamedTuple):
    """Cards or icons, side by side above a caption."""

    caption: str
    images: list[str]


class Seat(NamedTuple):
    name: str
    note: str
    hand: list[str]
    sets: list[Group]
    to_act: bool
    has_won: bool


class Pile(NamedTuple):
    caption: str
    top: str | None  # None if there is no card to show
    size: int


class Rule(NamedTuple):
    lead: str
    words: str


class Picture(NamedTuple):
    headline: str
    seats: list[Seat]
    nearest: int  # the seat at the bottom
    piles: list[Pile]
    signs: list[Group]  # of icons
    rules: list[Rule]


def table_picture(
    view: TableView,
    card: Callable[[int], str],
    back: str,
    top_caption: str,
    signs: list[Group],
    rules: list[Rule],
) -> Picture:
    scene = view.scene
    seats = [
        Seat(
            name=view.people.names[seat],
            note=view.notes[seat],
            hand=[back] * place.count if place.cards is None else list(map(card, place.cards)),
            sets=[Group(laid.name.text, list(map(card, laid.cards))) for laid in place.spreads],
            to_act=seat == view.to_act,
            has_won=seat in scene.winners,
        )
        for seat, place in enumerate(scene.places)
    ]
    to_draw, top = scene.draw_count, None if scene.top is None else card(scene.top)
    piles = [
        Pile(f"Draw pile: {to_draw}", back if to_draw else None, to_draw),
        Pile(top_caption, top, view.discard_count),
    ]
    return Picture(view.headline.plain, seats, view.people.viewer or 0, piles, signs, rules)
