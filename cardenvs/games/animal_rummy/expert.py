"""The best rule-based bot: hold every set until it can go out, and keep the likeliest hand."""

import math
from typing import NamedTuple

import numpy as np

from cardenvs.core.actions import NO_ACTION
from cardenvs.core.bits import has, lowest, members, only, size
from cardenvs.core.chance import Stream
from cardenvs.core.choice import NO_BEST, consider, pick
from cardenvs.core.fields import read
from cardenvs.core.kernels import inline_kernel, kernel
from cardenvs.core.layout import Row
from cardenvs.games.animal_rummy import actions, greedy
from cardenvs.games.animal_rummy import observation as fields
from cardenvs.games.animal_rummy.cards import (
    ANIMAL_GROUPS,
    ANIMAL_OF,
    CARDS_OF,
    COLOR_OF,
    GROUPS,
    MAX_GROUPS,
)
from cardenvs.games.animal_rummy.reading import live_cards
from cardenvs.games.animal_rummy.rules import SET_SIZE, TURNS_EACH, hand_size, possible_sets


class Weights(NamedTuple):
    """Tuned by play, and frozen; no script reproduces them. All but the first are logarithms."""

    luck: float = 0.002  # what one missing card costs, as odds for each live card
    worth_taking: float = 1.5  # the gain that makes the top discard better than a draw
    choosiness: float = -0.09  # how that bar moves as the hand gets better
    feeds_shown: float = 0.45  # for each card of the discard's groups that the next seat took
    feeds_unseen: float = -0.06  # for each that it might hold
    feeds_unwanted: float = -0.28  # for each that it did not want


WEIGHTS = Weights()

_FULL_HAND = hand_size(2)
_LAST_RESORT = 0.02  # dead cards come back with a reshuffle, or a rival's discard


def _odds_of_drawing(needs: int, live: int) -> float:
    ways = math.comb(live, needs) + _LAST_RESORT * (needs > 0)
    return math.prod([ways, *[WEIGHTS.luck] * needs])


_ODDS = np.array(
    [[_odds_of_drawing(n, live) for n in range(_FULL_HAND + 1)] for live in range(MAX_GROUPS)]
)


@kernel
def choose(row: Row, mask: Row, stream: Stream) -> int:
    if mask[actions.PASS]:
        return actions.PASS
    deck, hand, sets = greedy.deck_in(row), read(row, fields.HAND), read(row, fields.SETS)
    top = read(row, fields.TOP)
    way_out = _way_out(row, hand | top if mask[actions.TAKE] else hand)
    if way_out != NO_ACTION:
        return actions.TAKE if mask[actions.TAKE] else way_out
    players = size(read(row, fields.SEATED))
    last_turn = read(row, fields.TURNS) >= (TURNS_EACH - 1) * players
    if sets or last_turn or not hand:
        return greedy.choose(row, mask, stream)
    live = live_cards(row, fields.SEATS)
    if mask[actions.TAKE]:
        now, after = _promise(deck, hand, live), -math.inf
        for card in members(hand):
            after = max(after, _promise(deck, (hand | top) & ~only(card), live))
        bar = WEIGHTS.worth_taking + WEIGHTS.choosiness * now
        return actions.TAKE if after - now > bar else actions.DRAW
    best = NO_BEST
    for card in members(hand):
        kept = _promise(deck, hand & ~only(card), live)
        best = consider(best, card, kept - _danger(row, card, live))
    return actions.DISCARD + pick(best, stream)


@kernel
def _way_out(row: Row, hand: int) -> int:
    """The next card to lay if two sets can take all cards but one. There is no room for three."""
    deck, sets = greedy.deck_in(row), read(row, fields.SETS)
    opening, owed = read(row, fields.OPENING), read(row, fields.OWED)
    groups = sets | possible_sets(deck, hand)
    for group in members(opening & groups if opening else groups):
        needs = owed if opening else 0 if has(sets, group) else SET_SIZE
        for other in members(groups):
            cards, others = hand & CARDS_OF[deck, group], hand & CARDS_OF[deck, other]
            other_needs = 0 if other == group or has(sets, other) else SET_SIZE
            if size(others & ~cards) < other_needs:
                cards &= ~others  # the card that fits both must go to the other set
            leaves = size(hand & ~cards & ~others)
            if leaves <= 1 and cards and size(cards) >= needs:
                by_animal = has(ANIMAL_GROUPS[deck], group)
                lay = actions.LAY_BY_ANIMAL if by_animal else actions.LAY_BY_COLOR
                return lay + lowest(cards)
    return NO_ACTION


@kernel
def _promise(deck: int, hand: int, live: int) -> float:
    """The log of the odds of going out, summed over every pair of sets that would do it."""
    cards = min(size(hand), _FULL_HAND)
    larger = max(cards - SET_SIZE, 0)
    as_larger = as_smaller = odds = 0.0
    for group in range(GROUPS[deck]):
        held, spare = size(hand & CARDS_OF[deck, group]), size(live & CARDS_OF[deck, group])
        large, small = _odds(larger - held, spare), _odds(SET_SIZE - held, spare)
        odds += large * as_smaller + small * as_larger + _odds(cards - held, spare)
        as_larger += large
        as_smaller += small
    # A card where an animal and a color cross was counted for both sets.
    for card in members(hand):
        animal, color = CARDS_OF[deck, ANIMAL_OF[deck, card]], CARDS_OF[deck, COLOR_OF[deck, card]]
        for by_animal in (larger, SET_SIZE):
            animal_needs = by_animal - size(hand & animal)
            color_needs = larger + SET_SIZE - by_animal - size(hand & color)
            with_it = _odds(animal_needs, size(live & animal))
            without = _odds(animal_needs + 1, size(live & animal))
            color_with_it = _odds(color_needs, size(live & color))
            color_without = _odds(color_needs + 1, size(live & color))
            odds += max(with_it * color_without, without * color_with_it) - with_it * color_with_it
    return math.log(max(odds, 1e-30))


@inline_kernel
def _odds(needs: int, live: int) -> float:
    return float(_ODDS[live, max(needs, 0)])


@kernel
def _danger(row: Row, card: int, live: int) -> float:
    """How much the discard is likely to help the next seat."""
    deck = greedy.deck_in(row)
    company = CARDS_OF[deck, ANIMAL_OF[deck, card]] | CARDS_OF[deck, COLOR_OF[deck, card]]
    return (
        WEIGHTS.feeds_shown * size(company & read(row, fields.SHOWN, 1))
        + WEIGHTS.feeds_unseen * size(company & live)
        + WEIGHTS.feeds_unwanted * size(company & read(row, fields.UNWANTED, 0))
    )
