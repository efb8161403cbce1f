"""What the page draws and animates. It knows these shapes, and no rule of any game."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from cardenvs.core.game import Event
from cardenvs.engine.match import Match
from cardenvs.views.wording import People

# Wording is the dearest part of an update, and tables tell the same few thousand things.
BEATS_KEPT = 8192

# The places that cards move between.
DRAW_PILE, DISCARD_PILE = "draw", "discard"


def hand_of(seat: int) -> str:
    return f"hand-{seat}"


def spread_of(seat: int, key: int) -> str:
    return f"spread-{seat}-{key}"


@dataclass(frozen=True)
class Viewpoint:
    """Whom a scene is for. A `viewer` of None sees every card."""

    viewer: int | None
    names: list[str]
    words: Mapping[int, str]  # players' own words, by the action that they went with

    @property
    def people(self) -> People:
        return People(self.names, self.viewer)

    def sees(self, seat: int) -> bool:
        return self.viewer in (None, seat)


class Transition(NamedTuple):
    """Some events, and the positions on either side. All three hold secrets."""

    before: Match
    events: list[Event]
    after: Match


@dataclass(frozen=True)
class Token:
    """A word on a chip, with one of the art's symbols if it has one."""

    text: str
    symbol: int | None = None


@dataclass(frozen=True)
class Spread:
    """Cards that lie face up in front of a seat."""

    key: int
    name: Token
    cards: Sequence[int]


@dataclass(frozen=True)
class Place:
    """One seat's part of the table."""

    count: int
    cards: Sequence[int] | None  # None for a hand that the viewer may not see
    active: bool
    stars: int = 0
    spreads: Sequence[Spread] = ()


@dataclass(frozen=True)
class Rule:
    triggers: Sequence[Token]
    icon: str
    name: str  # all that a phone has room for
    text: str


@dataclass(frozen=True)
class Track:
    """Things that are wanted one after another. `done` of them have come."""

    stops: Sequence[str]
    done: int


@dataclass(frozen=True)
class Scene:
    headline: str
    places: Sequence[Place]
    draw_count: int
    top: int | None
    winners: Sequence[int]
    wanted: Sequence[Token] = ()  # any one of these may be played
    track: Track | None = None
    direction: int | None = None  # LEFT or RIGHT, in a game where it can change
    rules: Sequence[Rule] = ()
    buried: int = 0  # discards under the top one, in a game where that can be taken


@dataclass(frozen=True)
class Flight:
    source: str
    target: str
    card: int | None  # None for one that travels face down


@dataclass(frozen=True)
class Bubble:
    seat: int
    text: str


@dataclass(frozen=True)
class Splash:
    """News in large letters, over the table."""

    title: str
    text: str = ""
    icon: str = ""


@dataclass(frozen=True)
class Beat:
    """One thing to watch. `seconds` is the same for every viewer, so it tells nothing."""

    line: str
    seconds: float
    flights: Sequence[Flight] = ()
    bubble: Bubble | None = None
    splash: Splash | None = None
    clears: bool = False  # all cards first go back to the draw pile


def deal(hands: Sequence[Sequence[int]], viewpoint: Viewpoint) -> list[Flight]:
    """A card to each seat in turn, until all have theirs."""
    return [
        Flight(DRAW_PILE, hand_of(seat), card if viewpoint.sees(seat) else None)
        for cards in zip(*hands, strict=False)
        for seat, card in enumerate(cards)
    ]
