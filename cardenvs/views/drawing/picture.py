"""The picture of a table, made from a game's view of it."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from cardenvs.views.drawing.parts import Contents, Group, Pile, Rule, Seat
from cardenvs.views.view import TableView


class Picture(Contents):
    def painted(self) -> NDArray[np.uint8]:
        # Imported here, so that the cards can be had without the `render` extra.
        from cardenvs.views.drawing.painter import paint

        return paint(self)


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
