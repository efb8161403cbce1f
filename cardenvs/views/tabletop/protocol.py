"""A game's side of the table: the package `tabletop` in its folder."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from importlib.util import find_spec
from typing import Any, Protocol

from cardenvs.core.game import Game
from cardenvs.engine.match import Match
from cardenvs.views.tabletop.host import Host, TableConfig
from cardenvs.views.tabletop.prompt import Suggestion
from cardenvs.views.tabletop.scene import Beat, Scene, Transition, Viewpoint


@dataclass(frozen=True)
class Setting:
    """One that is named after an option of the game sets it. The host reads the others."""

    name: str
    label: str
    choices: Mapping[str, str]  # each value, and what the page calls it
    default: str  # the gentlest


@dataclass(frozen=True)
class Box:
    """How the game is presented before it starts."""

    blurb: str
    cover: Sequence[int]  # a few cards
    settings: Sequence[Setting]


@dataclass(frozen=True)
class Tip:
    text: str
    cards: Sequence[int] = ()
    icon: str = ""  # one of the page's, in place of cards


@dataclass(frozen=True)
class Deck:
    names: Sequence[str]
    symbols: int  # how many the art has
    orders: Mapping[str, Sequence[int]]  # ways to sort a hand: every card, first to last
    lessons: Sequence[Tip]  # how to play, with pictures
    keys: Mapping[str, str] = field(default_factory=dict)  # of the keyboard, and what each does


class Tabletop(Protocol):
    BOX: Box

    def deck(self, options: Any) -> Deck:
        """The cards. Of the options, only the game's `deck_options` are sure to be set."""

    def host(self, config: TableConfig, seed: int) -> Host:
        """Deal a game."""

    def scene(self, match: Match, viewpoint: Viewpoint) -> Scene:
        """The position, as far as the viewer may see it."""

    def beats(self, transition: Transition, viewpoint: Viewpoint) -> list[Beat]:
        """What the viewer saw of these events."""

    def mid_move(self, match: Match) -> bool:
        """Whether the next action belongs to the same gesture as the last."""

    def suggestion(self, match: Match, action: int, viewpoint: Viewpoint) -> Suggestion:
        """A legal action of the seat to act, for that seat's eyes."""


def has_tabletop(game: Game) -> bool:
    return game.has_art and find_spec(f"{game.package}.tabletop") is not None


def tabletop_of(game: Game) -> Tabletop:
    return import_module(f"{game.package}.tabletop")
