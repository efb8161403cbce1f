"""Which set each laid card is in. An observation has only the cards, and each seat's groups."""

from cardenvs.core.bits import has, members, only
from cardenvs.core.game import Event, FaceUp
from cardenvs.games.animal_rummy.cards import ANIMAL_OF, COLOR_OF
from cardenvs.games.animal_rummy.state import EventKind, State

_GROUP_OF = {EventKind.LAID_BY_ANIMAL: ANIMAL_OF, EventKind.LAID_BY_COLOR: COLOR_OF}


def laid_cards(state: State) -> list[Event]:
    by_color = int(state.laid_by_color)
    return [
        Event(
            EventKind.LAID_BY_COLOR if has(by_color, card) else EventKind.LAID_BY_ANIMAL, seat, card
        )
        for seat in range(state.players)
        for card in members(state.laid_by[seat])
    ]


def move_to_its_set(state: State, event: Event) -> None:
    kind, owner, card = event
    if kind not in _GROUP_OF or not has(int(state.laid), card):
        return
    if has(int(state.sets[owner]), int(_GROUP_OF[EventKind(kind)][state.deck, card])):
        state.laid_by[:] &= ~only(card)
        state.laid_by[owner] |= only(card)
        is_by_color = kind == EventKind.LAID_BY_COLOR
        state.laid_by_color = state.laid_by_color & ~only(card) | is_by_color << card


FACE_UP = FaceUp(events=laid_cards, restore=move_to_its_set)
