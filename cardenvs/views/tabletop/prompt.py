"""What a person is offered, and what they do about it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from cardenvs.core.errors import CardEnvsError
from cardenvs.views.tabletop.scene import Token

# Besides the piles, a gesture can go to these, or to a button that a game names itself.
SPREAD, PICKER = "spread", "picker"
PASS = "pass"  # the button of someone who lets play go on


class Refusal(CardEnvsError):
    """A request that changes nothing. The message tells a child why."""


@contextmanager
def in_plain_words(text: str) -> Iterator[None]:
    """Give any other error these words. It stays the cause, for those who want the detail."""
    try:
        yield
    except Refusal:
        raise
    except CardEnvsError as error:
        raise Refusal(text) from error


@dataclass(frozen=True)
class Gesture:
    """These cards of the hand, or none, to a pile, a spread or a button."""

    to: str
    cards: tuple[int, ...] = ()
    choice: int | None = None  # which spread, or which of a picker's picks
    words: str = ""


@dataclass(frozen=True)
class Offer:
    """A legal gesture, with from `least` to `most` of `cards`. One with a label gets a button."""

    to: str
    label: str = ""
    cards: Sequence[int] = ()
    least: int = 0
    most: int = 0
    choice: int | None = None
    icon: str = ""
    symbol: int | None = None
    key: str = ""  # a letter of the keyboard that presses the button


@dataclass(frozen=True)
class Pick:
    token: Token
    choice: int
    taken: bool = False


@dataclass(frozen=True)
class PickGroup:
    name: str
    picks: Sequence[Pick]
    icon: str = ""
    text: str = ""
    ideas: Sequence[str] = ()  # if there are any, the person adds words: these, or their own


@dataclass(frozen=True)
class Picker:
    """A choice that is no card. With `confirm`, it is built from a group and then a pick."""

    groups: Sequence[PickGroup]
    confirm: str = ""


@dataclass(frozen=True)
class Prompt:
    text: str
    offers: Sequence[Offer] = ()
    picker: Picker | None = None
    selects: bool = False  # a tap selects a card; otherwise it goes straight to the discard pile
    calls: Sequence[Offer] = ()  # always on show, since appearing would be a reminder
    seconds: float | None = None  # the time to act in


@dataclass(frozen=True)
class Suggestion:
    """An action as a hint names it, and the gesture that makes it."""

    label: str
    gesture: Gesture
    reason: str = ""  # one line that is true of the position
    in_hindsight: str = ""  # a review's label, for an action that a person may not have chosen
    owed: "Suggestion | None" = None  # what a seat forgets to do if it takes this action
