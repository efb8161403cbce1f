"""Reads the others' hands from their play, for a search.

A hand dealt at random is far weaker than one that has been kept for some turns. Among such hands a
search would take its time, and feed its rivals.
"""

import math
from typing import NamedTuple

from cardenvs.core.bits import only, size
from cardenvs.core.chance import random_fraction, random_member
from cardenvs.core.kernels import inline_kernel, kernel
from cardenvs.core.layout import Row
from cardenvs.games.animal_rummy.cards import CARDS_OF, DECK, GROUPS
from cardenvs.games.animal_rummy.determinization import fill_state
from cardenvs.games.animal_rummy.rules import SET_SIZE
from cardenvs.games.animal_rummy.state import State


class Weights(NamedTuple):
    """Log odds for each such card in experts' hands. Frozen; no script reproduces them."""

    unwanted_by_one: float = -0.4  # discarded or declined, though the hand has one of its group
    unwanted_by_pair: float = -1.1  # more, if it has two
    unwanted_by_set: float = -1.5  # and more, if three
    shown_in_set: float = 2.1
    held_in_pair: float = 1.15
    held_in_set: float = 0.08  # times the cards unwanted, which tell how long it has collected


WEIGHTS = Weights()

_SWAPS = 150  # tried for each hand
_LONG_COLLECTING = 10  # unwanted cards; more say nothing new


@kernel
def determinize(state: State, seat: int, row: Row) -> None:
    fill_state(state, seat, row, 1)  # who laid which card is slow to find, and no rule reads it
    for other in range(state.players):
        # One who lays early does not play as the weights assume.
        if other != seat and state.unwanted[other] and not state.sets[other]:
            _rearrange(state, other)


@inline_kernel
def _rearrange(state: State, holder: int) -> None:
    """Swap cards with the draw pile by the Metropolis rule, which favors the likelier hands."""
    hand, stream = state.hands[holder], state.reshuffle_stream
    movable = (state.recycled or DECK) & ~state.shown[holder]
    if not (hand & movable and state.draw_pile & movable):
        return
    odds = _log_odds(state, holder, hand)
    for _ in range(_SWAPS):
        swapped = only(random_member(stream, hand & movable))
        swapped |= only(random_member(stream, state.draw_pile & movable))
        new_odds = _log_odds(state, holder, hand ^ swapped)
        if new_odds >= odds or random_fraction(stream) < math.exp(new_odds - odds):
            hand, odds = hand ^ swapped, new_odds
            state.draw_pile ^= swapped
    state.hands[holder] = hand


@kernel
def _log_odds(state: State, holder: int, hand: int) -> float:
    by_one = by_pair = by_set = sets = 0  # the groups' cards, by how many of them the hand has
    for group in range(GROUPS[state.deck]):
        cards = CARDS_OF[state.deck, group]
        held = size(hand & cards)
        by_one |= cards * (held >= 1)
        by_pair |= cards * (held >= 2)
        by_set |= cards * (held >= SET_SIZE)
        sets += held >= SET_SIZE
    if sets <= 2 and not hand & ~by_set:
        return -math.inf  # it would have gone out
    unwanted = state.unwanted[holder]
    return float(
        WEIGHTS.unwanted_by_one * size(unwanted & by_one)
        + WEIGHTS.unwanted_by_pair * size(unwanted & by_pair)
        + WEIGHTS.unwanted_by_set * size(unwanted & by_set)
        + WEIGHTS.shown_in_set * size(state.shown[holder] & by_set)
        + WEIGHTS.held_in_pair * size(hand & by_pair)
        + WEIGHTS.held_in_set * size(hand & by_set) * min(size(unwanted), _LONG_COLLECTING)
    )
