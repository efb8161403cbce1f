"""Staged positions of Animal Rummy."""

import cardenvs
from cardenvs.games.animal_rummy.cards import CARDS, DECK, card_name
from cardenvs.games.animal_rummy.state import Phase
from tests.games.table import Table, names, refresh

# Hands for bystanders, with no set in them.
IDLE = ["purple turtle, blue rabbit", "blue turtle, purple rabbit"]


class RummyTable(Table):
    def __init__(self, match):
        super().__init__(match)
        self.card_names = [card_name(match.options.deck, card) for card in range(CARDS)]

    def cards(self, listed):
        return sum(1 << self.card_names.index(name) for name in names(listed))

    @property
    def lays(self):
        return {move for move in self.legal if move.startswith("lay")}

    def lay(self, listed, by):
        return self.do(",".join(f"lay {name.strip()} by {by}" for name in listed.split(",")))

    def idle_turn(self):
        """Take the top discard and put it back."""
        [top] = self.pile("top")
        return self.do(f"take, discard {top}")


def deal(seed=0, **options):
    return RummyTable(cardenvs.match("animal_rummy", seed=seed, **options))


def stage(*hands, top="green pig", draw_pile=None, turns=0, seed=0, **options):
    """The start of seat 0's turn, with one hand for each seat, such as "red cat, blue dog".

    The cards not named are in the draw pile, or under the top discard if `draw_pile` is given.
    """
    table = deal(seed, players=len(hands), **options)
    state = table.state
    named = [table.cards(cards) for cards in (*hands, top, draw_pile or "")]
    assert sum(named).bit_count() == sum(map(int.bit_count, named)), "a card is named twice"
    *state["hands"][: len(hands)], state["top"], state["draw_pile"] = named
    state["draw_pile" if draw_pile is None else "buried"] = DECK - sum(named)
    state["seat"], state["phase"], state["turns"] = 0, Phase.TAKE, turns
    refresh(table.match)
    return table
