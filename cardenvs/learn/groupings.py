"""How each game's cards fall into groups: animals and colors, or ranks and suits.

A network that treats all groups alike learns each lesson once, rather than once for every card.
A game that is not listed here still trains, with a plain network.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

from cardenvs.core.game import Game, Options
from cardenvs.games import animal_rummy, zoomout
from cardenvs.games.animal_rummy import cards as rummy_cards
from cardenvs.games.zoomout import cards as zoomout_cards
from cardenvs.games.zoomout.vocabulary import INVENTIONS, invented_rule


class Grouping(NamedTuple):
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


def grouping_of(game: Game, options: Options) -> Grouping | None:
    describe = _GROUPINGS.get(game)
    return describe(options) if describe else None


def _animal_rummy(options: Any) -> Grouping:
    deck, actions = rummy_cards.DECKS.index(options.deck), animal_rummy.actions
    groups = range(sum(options.deck))
    animal, color = rummy_cards.ANIMAL_OF[deck].tolist(), rummy_cards.COLOR_OF[deck].tolist()
    cards = range(rummy_cards.CARDS)
    return Grouping(
        cards=rummy_cards.CARDS,
        members=[int(rummy_cards.CARDS_OF[deck, group]) for group in groups],
        tags=[[group in animal, group in color] for group in groups],
        group_fields=("opening", "sets"),
        verbs=[
            {actions.DISCARD + card: [animal[card], color[card]] for card in cards},
            # A lay goes into one group, and takes the card away from its other one.
            {actions.LAY_BY_ANIMAL + card: [animal[card]] for card in cards}
            | {actions.LAY_BY_COLOR + card: [color[card]] for card in cards},
            {actions.LAY_BY_ANIMAL + card: [color[card]] for card in cards}
            | {actions.LAY_BY_COLOR + card: [animal[card]] for card in cards},
            {actions.TAKE: list(groups)},
        ],
        last_verb_is_about="top",
    )


def _zoomout(options: Any) -> Grouping:
    cards, actions = zoomout_cards, zoomout.actions
    members = [*cards.CARDS_OF.tolist(), int(cards.COPIES_OF[cards.ZOOM])]
    names = [*cards.TRAIT_NAMES, "ZOOM"]
    kinds = [cards.SUIT_NAMES, ("3", "5", "7", "9"), ("Z",), ("OO",), ("M",), ("Wild",), ("ZOOM",)]
    announcements: dict[int, dict[int, list[int]]] = {}
    for invention in range(INVENTIONS):
        effect, trigger = invented_rule(invention)
        announcements.setdefault(effect, {})[actions.ANNOUNCE + invention] = [trigger]
    return Grouping(
        cards=cards.CARDS,
        members=members,
        tags=[[name in kind for kind in kinds] for name in names],
        group_fields=("to_match", "race_stops", "rules", "lacks", "at_most_one"),
        verbs=[
            {
                actions.PLAY + face: [names.index(word) for word in name.split()]
                for face, name in enumerate(cards.FACE_NAMES)
            },
            {actions.DECLARE + trait: [trait] for trait in range(cards.RANKS + cards.SUITS)},
            *announcements.values(),
        ],
    )


_GROUPINGS: dict[Game, Callable[[Any], Grouping]] = {
    animal_rummy.GAME: _animal_rummy,
    zoomout.GAME: _zoomout,
}
