"""Positions by hand: a `Setup`."""

from cardenvs.core.bits import has, only, size
from cardenvs.core.errors import CardEnvsError
from cardenvs.core.state import report
from cardenvs.engine.saves import Position
from cardenvs.games.animal_rummy.cards import CARDS, CARDS_OF, DECK, GROUPS, card_name, group_name
from cardenvs.games.animal_rummy.options import Options
from cardenvs.games.animal_rummy.rules import SET_SIZE, hand_size
from cardenvs.games.animal_rummy.state import EventKind, Phase, State


def cards_to_deal(options: Options) -> int:
    return hand_size(options.players)


def can_start_the_pile(card: str) -> bool:
    return True


def arrange(state: State, options: Options, position: Position) -> None:
    numbers = {card_name(options.deck, card): card for card in range(CARDS)}
    top = numbers[position.top]
    state.seat, state.top, state.event_count = position.seat, only(top), 0
    state.draw_pile = DECK & ~state.top
    report(state, EventKind.DEALT, position.seat, 0)
    report(state, EventKind.TURNED_UP, position.seat, top)
    for seat, (hand, sets) in enumerate(zip(position.hands, position.sets, strict=True)):
        state.hands[seat] = sum(only(numbers[card]) for card in hand)
        for cards in sets:
            _lay_set(state, options, seat, [numbers[card] for card in cards])
        state.draw_pile &= ~(state.hands[seat] | state.laid)
        _count_cards(state, seat, cards_to_deal(options))


def _lay_set(state: State, options: Options, seat: int, cards: list[int]) -> None:
    laid = sum(map(only, cards))
    groups = [g for g in range(GROUPS[state.deck]) if not laid & ~CARDS_OF[state.deck, g]]
    if len(cards) < SET_SIZE or not groups:
        names = ", ".join(card_name(options.deck, card) for card in cards)
        raise CardEnvsError(
            f"seat {seat} cannot have laid [{names}]: a set is {SET_SIZE} or more cards of one "
            "animal, or of one color"
        )
    (group,) = groups
    if has(state.sets[seat], group):
        name = group_name(options.deck, group)
        raise CardEnvsError(f"seat {seat} has two {name} sets, and the rules join them into one")
    is_by_color = group >= options.deck[0]
    state.sets[seat] |= only(group)
    state.laid |= laid
    state.laid_by[seat] |= laid
    state.laid_by_color |= laid if is_by_color else 0
    for card in cards:
        kind = EventKind.LAID_BY_COLOR if is_by_color else EventKind.LAID_BY_ANIMAL
        report(state, kind, seat, card)


def _count_cards(state: State, seat: int, dealt: int) -> None:
    count = size(state.hands[seat] | state.laid_by[seat])
    if seat == state.seat and count == dealt + 1:
        state.phase = Phase.PLAY
    elif count != dealt:
        raise CardEnvsError(
            f"seat {seat} has {count} cards in its hand and its sets. A turn takes one card and "
            f"gives one back, so a seat has {dealt}, or {dealt + 1} in the middle of its turn. "
            'Write "?" for a card to be dealt'
        )
