"""What a game's `text` and `art` modules must provide."""

from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray
from rich.text import Text

from cardenvs.core.game import Event
from cardenvs.engine.match import Match


class Choice(NamedTuple):
    """A legal action, as a person is offered it."""

    action: int
    label: Text
    heading: str = ""  # neighbors with the same heading are listed together under it
    aliases: tuple[str, ...] = ()  # other words for it, in a free answer


class Question(NamedTuple):
    """The decision at hand."""

    prompt: Text
    choices: list[Choice]
    hint: str = ""  # why other actions are refused
    default: int | None = None  # the action for an empty answer
    first_number: int = 1  # lets choices that are themselves numbers keep them in a menu


class TextView(Protocol):
    """A game in words. A `viewer` of None sees every card. A module can be one.

    It may also have `rules(options)`, which is `how_to_play` in full, and `card_names(options)`,
    which names each card of the deck, in the order of their numbers.
    """

    def table(self, match: Match, viewer: int | None, names: list[str]) -> Text:
        """The position."""

    def narrate(
        self, options: Any, events: list[Event], viewer: int | None, names: list[str]
    ) -> list[Text]:
        """What the viewer saw of these events, a line for each thing."""

    def question(self, match: Match, names: list[str]) -> Question:
        """What the seat to act is asked, with every legal action once. For that seat's eyes."""

    def how_to_play(self, options: Any) -> list[str]:
        """The rules for a newcomer, in a few short paragraphs."""

    def just_dealt(self, match: Match) -> bool:
        """Whether the hands are new, so that a spectator should be shown the table."""


class Art(Protocol):
    """A game in pictures. Each SVG is a whole document that needs no font. A module can be one."""

    def card(self, options: Any, face: int) -> str:
        """The SVG of a face, 200 wide and 280 high, with its index in the top left corner."""

    def back(self) -> str:
        """The SVG of a card that lies face down."""

    def symbol(self, options: Any, index: int) -> str:
        """The SVG of a suit or another group of cards, 100 square."""

    def picture(self, match: Match, viewer: int | None, names: list[str]) -> NDArray[np.uint8]:
        """What `TextView.table` tells, in RGB. Only this needs the `render` extra."""
