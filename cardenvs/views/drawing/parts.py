"""What a picture of a table shows. Cards and icons are SVG documents."""

from typing import NamedTuple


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


class Contents(NamedTuple):
    headline: str
    seats: list[Seat]
    nearest: int  # the seat at the bottom
    piles: list[Pile]
    signs: list[Group]  # of icons
    rules: list[Rule]
