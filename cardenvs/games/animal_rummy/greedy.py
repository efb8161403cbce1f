"""The fixed baseline: lay whatever can be laid, and keep the cards with most company."""

from cardenvs.core.bits import has, lowest, members, nth, only, size
from cardenvs.core.chance import Stream, random_below
from cardenvs.core.choice import NO_BEST, Best, consider, first_legal, pick
from cardenvs.core.fields import read
from cardenvs.core.kernels import inline_kernel, kernel
from cardenvs.core.layout import Field, Row
from cardenvs.games.animal_rummy import observation as fields
from cardenvs.games.animal_rummy.actions import DISCARD, DRAW, LAY_BY_ANIMAL, LAY_BY_COLOR, TAKE
from cardenvs.games.animal_rummy.cards import ANIMAL_OF, CARDS, CARDS_OF, COLOR_OF, DECKS

# Parts of the action mask.
DISCARDABLE = Field("discardable", DISCARD, CARDS)
LAYABLE_BY_ANIMAL = Field("layable by animal", LAY_BY_ANIMAL, CARDS)
LAYABLE_BY_COLOR = Field("layable by color", LAY_BY_COLOR, CARDS)

# Scores are in tenths, so that ties are exact.
OWN_SET_SCORE = 90
ANIMAL_WEIGHT, COLOR_WEIGHT = 9, 10
WORTH_TAKING = 35
_LAST_DECK = len(DECKS) - 1


@inline_kernel
def deck_in(row: Row) -> int:
    return min(lowest(read(row, fields.DECK_SHAPE)), _LAST_DECK)


@kernel
def choose(row: Row, mask: Row, stream: Stream) -> int:
    deck, hand, sets = deck_in(row), read(row, fields.HAND), read(row, fields.SETS)
    top = read(row, fields.TOP)
    if mask[TAKE] and top:
        return TAKE if _score(deck, hand, sets, lowest(top)) >= WORTH_TAKING else DRAW
    by_animal, by_color = read(mask, LAYABLE_BY_ANIMAL), read(mask, LAYABLE_BY_COLOR)
    if by_animal or by_color:
        best_animal = best_color = NO_BEST
        for card in members(by_animal):
            best_animal = consider(
                best_animal, card, _urge(deck, hand, sets, ANIMAL_OF[deck, card])
            )
        for card in members(by_color):
            best_color = consider(best_color, card, _urge(deck, hand, sets, COLOR_OF[deck, card]))
        return _pick_lay(best_animal, best_color, stream)
    discardable = read(mask, DISCARDABLE)
    if discardable:
        best = NO_BEST
        for card in members(discardable):
            best = consider(best, card, -_score(deck, hand, sets, card))
        return DISCARD + pick(best, stream)
    return first_legal(mask)


@kernel
def _score(deck: int, hand: int, sets: int, card: int) -> int:
    others = hand & ~only(card)
    by_animal = _term(deck, others, sets, ANIMAL_OF[deck, card], ANIMAL_WEIGHT)
    return by_animal + _term(deck, others, sets, COLOR_OF[deck, card], COLOR_WEIGHT)


@inline_kernel
def _term(deck: int, others: int, sets: int, group: int, weight: int) -> int:
    company = size(others & CARDS_OF[deck, group])
    return OWN_SET_SCORE if has(sets, group) else weight * company * company


@inline_kernel
def _urge(deck: int, hand: int, sets: int, group: int) -> int:
    """Additions to own sets come first, and then the group with most cards in hand."""
    return CARDS if has(sets, group) else size(hand & CARDS_OF[deck, group])


@kernel
def _pick_lay(best_animal: Best, best_color: Best, stream: Stream) -> int:
    by_animal = best_animal[1] if best_animal[0] >= best_color[0] else 0
    by_color = best_color[1] if best_color[0] >= best_animal[0] else 0
    place = random_below(stream, size(by_animal) + size(by_color))
    if place < size(by_animal):
        return LAY_BY_ANIMAL + nth(by_animal, place)
    return LAY_BY_COLOR + nth(by_color, place - size(by_animal))
