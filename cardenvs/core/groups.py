"""How a game's cards fall into groups: animals and colors, or ranks and suits.

A network that shares its weights across the groups learns each thing once, and not for every card.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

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
