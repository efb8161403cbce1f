"""What a player works out from an observation: the live cards, and how far the hand is from out.

Any observation at all may come here, so no value of one is used as an index without a bound.
"""

from typing import NamedTuple

from cardenvs.core.bits import lowest, members, size
from cardenvs.core.fields import read
from cardenvs.core.kernels import inline_kernel, kernel
from cardenvs.core.layout import Row
from cardenvs.games.animal_rummy import observation as fields
from cardenvs.games.animal_rummy.cards import CARDS_OF, DECK, GROUPS, cards_in
from cardenvs.games.animal_rummy.greedy import deck_in
from cardenvs.games.animal_rummy.rules import SET_SIZE, hand_size
from cardenvs.games.animal_rummy.state import Phase


class Plan(NamedTuple):
    """The best ways of going out with a hand."""

    missing: int  # cards
    essential: int  # the cards that every one of them uses
    wanted: int  # the cards that bring one of them nearer


class View(NamedTuple):
    phase: int
    players: int
    deck: int
    own: int
    offered: int  # the top discard, while it may be taken
    hand: int  # both of those
    sets: int  # groups
    live: int  # the cards that could still be drawn
    shown: int  # of mine
    # Of the next seat, which gets my discard.
    taken: int
    unwanted: int
    their_sets: int
    pairs: int  # the groups of which the hand has two cards or more
    plan: Plan


@kernel
def look(row: Row) -> View:
    phase, players = lowest(read(row, fields.PHASE)), max(size(read(row, fields.SEATED)), 2)
    deck, own, top = deck_in(row), read(row, fields.HAND), read(row, fields.TOP)
    offered, sets = top if phase == Phase.TAKE else 0, read(row, fields.SETS, 0)
    hand, pairs = own | offered, 0
    for group in range(GROUPS[deck]):
        pairs |= (size(hand & CARDS_OF[deck, group]) >= 2) << group
    return View(
        phase,
        players,
        deck,
        own,
        offered,
        hand,
        sets,
        live_cards(row, players),
        read(row, fields.SHOWN, 0),
        read(row, fields.SHOWN, 1),
        read(row, fields.UNWANTED, 0),
        read(row, fields.SETS, 1),
        pairs,
        best_plan(deck, players, hand, sets, pairs),
    )


@inline_kernel
def live_cards(row: Row, players: int) -> int:
    """The cards that could still be drawn."""
    seen = read(row, fields.HAND) | read(row, fields.TOP)
    seen |= read(row, fields.BURIED) | read(row, fields.LAID)
    for place in range(1, players):
        seen |= read(row, fields.SHOWN, place)
    recycled = read(row, fields.RECYCLED)
    return (recycled if recycled else DECK) & ~seen


@kernel
def best_plan(deck: int, players: int, hand: int, sets: int, pairs: int) -> Plan:
    """A whole hand goes out in a set of three and a set of the rest, or in one set."""
    if sets:
        left = left_over(deck, hand, sets, pairs)
        return Plan(size(left), hand & ~left, cards_in(deck, sets))
    whole = hand_size(players)
    best, essential, wanted = 0, 0, 0
    for group in members(pairs):
        large = CARDS_OF[deck, group]
        for other in members(pairs):
            small, held = CARDS_OF[deck, other], size(hand & large)
            if other == group:  # any other card starts the second set
                placed, used, needed = held + (held <= whole - SET_SIZE), large, large
            else:
                spare, other_spare = held - (whole - SET_SIZE), size(hand & small) - SET_SIZE
                placed = min(
                    whole + min(spare, 0) + min(other_spare, 0), size(hand & (large | small))
                )
                used = large * (spare <= 0) | small * (other_spare <= 0)
                needed = large * (spare < 0) | small * (other_spare < 0)
            essential = used if placed > best else essential & used if placed == best else essential
            wanted = needed if placed > best else wanted | needed if placed == best else wanted
            best = max(best, placed)
    return Plan(max(whole - best, 0), hand & essential, wanted)


@inline_kernel
def left_over(deck: int, hand: int, sets: int, pairs: int) -> int:
    """The cards that stay in hand once a set is down. There is room for only one more."""
    rest = left = hand & ~cards_in(deck, sets)
    for group in members(pairs):
        cards = rest & CARDS_OF[deck, group]
        if size(cards) >= SET_SIZE and size(rest & ~cards) < size(left):
            left = rest & ~cards
    return left


@inline_kernel
def outs(view: View, hand: int) -> int:
    """The live cards of the hand's pairs. Those of a set count double."""
    count = 0
    for group in members(view.pairs):
        cards = CARDS_OF[view.deck, group]
        held = size(hand & cards)
        count += size(view.live & cards) * ((held >= 2) + (held >= SET_SIZE))
    return count
