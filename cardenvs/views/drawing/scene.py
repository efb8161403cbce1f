"""What a picture of a table shows. A game fills it in; cards and icons are SVG documents."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray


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


class Scene(NamedTuple):
    headline: str
    seats: list[Seat]
    nearest: int  # the seat at the bottom
    piles: list[Pile]
    signs: list[Group]  # of icons
    rules: list[Rule]

    def painted(self) -> NDArray[np.uint8]:
        # Imported here, so that the cards can be had without the `render` extra.
        from cardenvs.views.drawing.painter import paint

        return paint(self)
