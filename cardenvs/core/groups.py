"""How a game's cards fall into groups: animals and colors, or ranks and suits.

A network that shares its weights across the groups learns each thing once, and not for every card.
"""

from collections.abc import Callable
from typing import Any, NamedTuple, Protocol

from cardenvs.core.layout import Field


class HandFeatures(NamedTuple):
    """Float arrays, whose last axis is the row of the batch."""

    hand: Any  # [card, row]: 1 for the cards to be weighed
    by_group: Any  # [feature, group, row]
    by_card: Any  # [feature, card, row]
    table: Any  # [feature, row]


class Hand(NamedTuple):
    """For a network that weighs each card in hand. Every card must be in equally many groups."""

    most_cards: int
    card_verbs: int
    """So many blocks at the start of the actions have an action for each card."""
    features: Callable[[Any, Callable[[Field], Any], Any], HandFeatures]
    """Takes a module like NumPy, a function that gives an observation field as [slot, flag, row],
    and the groups' members as [group, card]."""


class Rows(Protocol):
    """A batch of observations as float arrays, whose last axis is the row."""

    xp: Any  # a module like NumPy

    def field(self, field: Field) -> Any:
        """[slot, flag, row]"""

    def constant(self, name: str) -> Any:
        """One of the declared `constants`."""

    def slots(self, cards: Any) -> Any:
        """From flags of [card, row] to the first few of those cards, from 1; 0 if none is left."""

    def pick(self, features: Any, index: Any) -> Any:
        """From [feature, card or group, row] to [feature, slot, row], by a [slot, row]."""


class Features(NamedTuple):
    by_group: Any  # [feature, group, row]
    slots: Any  # [slot, row]: the cards to be weighed, as `Rows.slots` gives them
    groups_of: Any  # [2, slot, row]: the two groups of each
    by_slot: Any  # [feature, slot, row]
    table: Any  # [feature, row]


class Combined(NamedTuple):
    """For a network that weighs both groups and single cards. It is the same for all options."""

    features: Callable[[Rows], Features]
    per_group: Callable[[Rows, Any], Any]
    """From sets of cards, as [set, card, row], to how many each has of each group."""
    constants: dict[str, Any]
    tags: list[list[bool]]
    slots: int
    card_actions: tuple[int, int]
    """So many blocks at the start of the actions have an action for each of so many cards."""
    verbs: list[dict[int, list[int]]]
    """Moves about groups that are the same in every deck."""


class CardGroups(NamedTuple):
    cards: int
    """An observation field of this many flags is a set of cards."""
    members: list[int]
    """The set of cards in each group."""
    tags: list[list[bool]]
    """For each group, what makes it unlike others."""
    group_fields: tuple[str, ...]
    """The observation fields that have a flag for each of the first groups."""
    verbs: list[dict[int, list[int]]]
    """For each kind of move, its actions and the groups that each one is about."""
    last_verb_is_about: str | None = None
    """A field of cards. If given, only the groups of those cards have a say on the last verb."""
    hand: Hand | None = None
    rewards_belief: bool = False
    """Whether learning to predict the next seat's cards has been shown to help in this game."""
    combined: Combined | None = None
