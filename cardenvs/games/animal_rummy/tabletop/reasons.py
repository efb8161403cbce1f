"""A line to go with a hint. It states a fact that the seat can see, and never a bot's motive."""

from cardenvs.core.bits import has, lowest, only, size
from cardenvs.games.animal_rummy.cards import CARDS_OF, card_name, group_name
from cardenvs.games.animal_rummy.options import Options
from cardenvs.games.animal_rummy.rules import SET_SIZE
from cardenvs.games.animal_rummy.state import State
from cardenvs.games.animal_rummy.view import group_of, set_name
from cardenvs.views.wording import spelled

_PLURALS = {"fish": "fish", "mouse": "mice"}


class Reasons:
    """For the seat to act."""

    def __init__(self, state: State, options: Options) -> None:
        self._state, self._options = state, options
        self._hand, self._sets = state.hands[state.seat], state.sets[state.seat]

    def for_taking(self) -> str:
        groups = self._groups_of(lowest(self._state.top))
        for group in groups:
            if has(self._sets, group):
                return f"It fits your {set_name(self._options, group)}."
        if self._held(fullest := max(groups, key=self._held)):
            return f"You already hold {self._cards(fullest)}."
        return "You can see this card, and the draw pile is a surprise."

    def for_drawing(self) -> str:
        top = lowest(self._state.top)
        if self._can_lay(top):
            return "A new card may help you even more."
        return f"The {card_name(self._options.deck, top)} makes no set with your cards."

    def for_laying(self, group: int, count: int) -> str:
        if count == size(self._hand):
            return "That empties your hand, so you win!"
        if has(self._sets, group):
            return f"It fits, and leaves you {spelled(size(self._hand) - count, 'card')}."
        return f"You hold {self._cards(group)}, and that is a set."

    def for_discarding(self, card: int) -> str:
        if size(self._hand) == 1:
            return "It is your last card, so you win!"
        if self._can_lay(card):
            return "Every turn ends with a discard."
        if lonely := [self._noun(g) for g in self._groups_of(card) if self._held(g) == 1]:
            return f"You hold no other {' and no other '.join(lonely)}."
        return "It is not part of a set yet."

    def _groups_of(self, card: int) -> list[int]:
        return [group_of(self._options, card, by_color) for by_color in (False, True)]

    def _held(self, group: int, more: int = 0) -> int:
        return size((self._hand | more) & int(CARDS_OF[self._state.deck, group]))

    def _can_lay(self, card: int) -> bool:
        return any(
            has(self._sets, group) or self._held(group, only(card)) >= SET_SIZE
            for group in self._groups_of(card)
        )

    def _noun(self, group: int) -> str:
        name = group_name(self._options.deck, group)
        return name if group < self._options.deck[0] else f"{name} card"

    def _cards(self, group: int) -> str:
        noun = self._noun(group)
        return spelled(self._held(group), noun, _PLURALS.get(noun))
