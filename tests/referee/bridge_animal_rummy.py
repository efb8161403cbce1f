"""Between Animal Rummy's engine, which numbers its cards, and its referee, which uses pairs."""

import functools

from cardenvs.core.bits import members
from cardenvs.games.animal_rummy.cards import CARDS
from cardenvs.games.animal_rummy.state import EventKind
from tests.referee.animal_rummy import RummyReferee
from tests.referee.bridge import Bridge


@functools.cache
def _cards_and_moves(colors):
    cards = [divmod(card, colors) for card in range(CARDS)]
    plays = [(use, card) for use in ("discard", "lay_animal", "lay_color") for card in cards]
    return cards, [*plays, ("draw",), ("take",), ("pass",)]


class RummyBridge(Bridge):
    chance_kinds = frozenset({EventKind.DEALT, EventKind.TURNED_UP, EventKind.DREW})

    def __init__(self, match):
        self._cards, self.moves = _cards_and_moves(match.options.deck[1])
        super().__init__(match)

    def new_referee(self):
        options = self.match.options
        return RummyReferee(self, options.players, options.deck, options.first_player)

    def cards(self, bits):
        return [self._cards[card] for card in members(bits)]

    # What the referee asks of chance.

    def first_player(self):
        return self.peek().seat

    def deal(self):
        self.told(EventKind.DEALT)
        return self.hands(), self._cards[self.told(EventKind.TURNED_UP).value]

    def draw(self, seat):
        return self._cards[self.told(EventKind.DREW, seat=seat).value]
