"""Positions by hand: the cards that a caller names, and the rest dealt around them."""

import difflib
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, Protocol

import numpy as np

from cardenvs.core.errors import CardEnvsError, quoted, whole_number
from cardenvs.core.game import Game, Options
from cardenvs.engine.saves import Position

ANY_CARD = "?"


class Setup(Protocol):
    """What a game's `setup` module must provide. Cards go by the `card_names` of its `text`."""

    def cards_to_deal(self, options: Any) -> int:
        """The size of a hand that is not given, with any cards that its seat has laid."""

    def can_start_the_pile(self, card: str) -> bool:
        """Whether it may be dealt as the top discard."""

    def arrange(self, state: Any, options: Any, position: Position) -> None:
        """Turn a state that was just dealt into this position, or say which rule forbids it."""


class _Deck:
    """The cards that have no place yet."""

    def __init__(self, game: Game, options: Options) -> None:
        self._copies = Counter[str](game.text_view.card_names(options))
        self._spellings = {_squeezed(name): name for name in self._copies}
        self.left = self._copies.copy()

    def take(self, given: Any) -> str:
        if not (isinstance(given, str) and given.strip()):
            raise CardEnvsError(
                f"a card is a name such as {min(self._copies)!r}, not {quoted(given)}"
            )
        if given.strip() == ANY_CARD:
            return ANY_CARD
        name = self._spellings.get(_squeezed(given))
        if name is None:
            (nearest,) = difflib.get_close_matches(given[:40].lower(), self._copies, 1, cutoff=0)
            raise CardEnvsError(f"there is no card {quoted(given)}; the nearest is {nearest!r}")
        if not self.left[name]:
            raise CardEnvsError(f"{name} is named too often: the deck has {self._copies[name]}")
        self.left[name] -= 1
        return name

    def take_all(self, given: Any) -> list[str]:
        if isinstance(given, str):
            given = [card for card in given.split(",") if card.strip()]
        cards = _listed(given, "cards")
        if len(cards) > self._copies.total():
            raise CardEnvsError(f"the deck has {self._copies.total()} cards, not {len(cards):,}")
        return [self.take(card) for card in cards]


def _squeezed(name: str) -> str:
    return "".join(name.casefold().split())


def _listed(given: Any, what: str) -> Sequence[Any]:
    if not isinstance(given, list | tuple):
        raise CardEnvsError(f"give a list of {what}, not {quoted(given)}")
    return given


def _by_seat(given: Any, name: str, players: int) -> dict[int, Any]:
    if isinstance(given, list | tuple):
        given = dict(enumerate(given))
    if not isinstance(given, Mapping | None):
        raise CardEnvsError(f"{name} is a dictionary by seat, or a list, not {quoted(given)}")
    return {
        whole_number(f"a seat in {name}", seat, 0, players - 1): cards
        for seat, cards in (given or {}).items()
        if cards is not None
    }


def completed(
    game: Game, options: Options, hands: Any, sets: Any, top: Any, seat: Any, seed: int
) -> Position:
    """Every card gets its name, so that a saved position does not depend on this shuffle."""
    setup, players = game.setup, options.players
    deck = _Deck(game, options)
    named = {s: deck.take_all(cards) for s, cards in _by_seat(hands, "hands", players).items()}
    laid: list[list[list[str]]] = [[] for _ in range(players)]
    for owner, its_sets in _by_seat(sets, "sets", players).items():
        laid[owner] = [deck.take_all(cards) for cards in _listed(its_sets, "sets")]
        if any(ANY_CARD in cards for cards in laid[owner]):
            raise CardEnvsError(f"seat {owner}'s sets lie face up, so name all their cards")
    top = deck.take(ANY_CARD if top is None else top)
    rest = np.random.default_rng(seed).permutation(list(deck.left.elements())).tolist()

    def dealt(card: str, candidates: Sequence[str]) -> str:
        if card != ANY_CARD:
            return card
        if not candidates:
            raise CardEnvsError("too few cards are left to deal the other hands and the top card")
        rest.remove(card := candidates[0])
        return card

    top = dealt(top, list(filter(setup.can_start_the_pile, rest)))
    rest = np.random.default_rng([seed, 1]).permutation(rest).tolist()  # those passed over led it
    whole_hands = []
    for each in range(players):
        unnamed = [ANY_CARD] * (setup.cards_to_deal(options) - sum(map(len, laid[each])))
        whole_hands.append([dealt(card, rest) for card in named.get(each, unnamed)])
        if not whole_hands[each]:
            raise CardEnvsError(f"seat {each} has no card in hand, so it would have won already")
    seat = whole_number("seat", seat, 0, players - 1)
    return Position(hands=whole_hands, sets=laid, top=top, seat=seat, seed=seed)


def arrange(game: Game, options: Options, states: Any, given: Position) -> None:
    """A stored position gets the same checks as a new one."""
    if given != completed(game, options, **dict(given)):
        raise CardEnvsError("a saved position names every card of every seat, as the deck does")
    game.setup.arrange(states.view(np.recarray)[0], options, given)
