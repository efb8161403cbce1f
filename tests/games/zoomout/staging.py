"""Staged positions of ZOOMout."""

from functools import reduce

import numpy as np

import cardenvs
from cardenvs.core.bits import members
from cardenvs.games.zoomout.cards import (
    CARD_NAMES,
    DECK,
    FACE_NAMES,
    TRAIT_NAMES,
    with_card,
    without_card,
)
from cardenvs.games.zoomout.piles import put_on_pile
from cardenvs.games.zoomout.state import Phase
from cardenvs.games.zoomout.vocabulary import Effect
from tests.games.table import Table, names, ordered, refresh

# Two cards each for bystanders: even, and never wanted early in a race.
IDLE = ["blue 2, blue 4", "green 2, green 4", "yellow 2, yellow 4", "blue 6, blue 8"]


class ZoomOutTable(Table):
    card_names = CARD_NAMES

    @property
    def to_match(self):
        return {TRAIT_NAMES[trait] for trait in members(self.state["to_match"])}

    @property
    def rules(self):
        return {
            f"{effect.name.lower()} on {TRAIT_NAMES[trigger]}"
            for effect in Effect
            for trigger in members(self.state["rules"][effect])
        }

    @property
    def rounds_won(self):
        return self.state["wins"][: self.match.options.players].tolist()

    @property
    def is_announcing(self):
        return all(move.startswith("announce") for move in self.legal)


def cards(listed):
    return int(reduce(with_card, map(FACE_NAMES.index, listed), 0))


def deal(seed=0, **options):
    return ZoomOutTable(cardenvs.match("zoomout", seed=seed, **options))


def stage(*hands, top="red 9", draw_pile=None, in_force="", state=None, seed=0, **options):
    """Seat 0's turn, with one hand for each seat, such as "red 5, Wild". The last seat dealt.

    The cards not named are in the draw pile, or in the discard pile if `draw_pile` is given.
    `in_force` lists rules such as "skip on 5", and `state` sets further fields.
    """
    table = deal(seed, players=len(hands), **options)
    staged = table.match.states.view(np.recarray)[0]
    named = [*ordered(",".join(hands)), top, *ordered(draw_pile or "")]
    assert cards(named).bit_count() == len(named), "the deck has too few of a card"
    rest = int(reduce(without_card, map(FACE_NAMES.index, named), DECK))
    staged.hands[: len(hands)] = [cards(ordered(hand)) for hand in hands]
    staged.draw_pile = rest if draw_pile is None else cards(ordered(draw_pile))
    staged.discards = 0 if draw_pile is None else rest
    put_on_pile(staged, FACE_NAMES.index(top))
    staged.seat, staged.player, staged.dealer, staged.phase = 0, 0, len(hands) - 1, Phase.TURN
    for rule in names(in_force):
        effect, trigger = rule.split(" on ")
        staged.rules[Effect[effect.upper()]] |= 1 << TRAIT_NAMES.index(trigger)
    for field, value in (state or {}).items():
        staged[field] = value
    refresh(table.match)
    return table
