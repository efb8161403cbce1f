"""What attentive players know of each other's hands. No rule reads any of it.

`known[observer, holder]` has the cards that the observer is sure the holder has. `lacks[holder]`
has the traits of which everyone knows that it has no card, and `at_most_one[holder]` those of
which it has one card or none. All three are certain: they forget rather than guess.
"""

from cardenvs.core.kernels import inline_kernel, kernel
from cardenvs.core.state import MAX_PLAYERS
from cardenvs.games.zoomout.cards import TRAITS_OF, without_card
from cardenvs.games.zoomout.state import State


@kernel
def forget_all(state: State) -> None:
    for holder in range(MAX_PLAYERS):
        state.lacks[holder] = state.at_most_one[holder] = 0
        for observer in range(MAX_PLAYERS):
            state.known[observer, holder] = 0


@inline_kernel
def note_played(state: State, seat: int, face: int) -> None:
    for observer in range(state.players):
        state.known[observer, seat] = without_card(state.known[observer, seat], face)
    state.lacks[seat] |= state.at_most_one[seat] & TRAITS_OF[face]


@inline_kernel
def note_could_not_match(state: State, seat: int) -> None:
    state.lacks[seat] |= state.to_match
    state.at_most_one[seat] |= state.to_match


@inline_kernel
def note_unseen_card(state: State, seat: int, possible_traits: int) -> None:
    """The seat has one more card, and the others know only which traits it might have."""
    state.at_most_one[seat] &= state.lacks[seat] | ~possible_traits
    state.lacks[seat] &= ~possible_traits
