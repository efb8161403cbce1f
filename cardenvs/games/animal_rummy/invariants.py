"""What the rules keep true, and rely on. A position built from an edited view may break it."""

from cardenvs.core.bits import size
from cardenvs.core.kernels import kernel
from cardenvs.games.animal_rummy import rules
from cardenvs.games.animal_rummy.cards import cards_in
from cardenvs.games.animal_rummy.state import Phase, State


@kernel
def is_playable(state: State) -> bool:
    if not (_no_seat_has_too_many(state) and _set_can_be_finished(state) and size(state.top) <= 1):
        return False
    if state.phase == Phase.OVER:
        return state.winners == rules.seats_with_fewest_cards(state)
    for seat in range(state.players):
        if not state.hands[seat]:
            return False
    is_forfeited = size(state.winners) == state.players - 1
    return (
        (not state.winners or is_forfeited)
        and (state.top != 0 or state.phase != Phase.TAKE)
        and state.turns < rules.TURNS_EACH * state.players
    )


@kernel
def _no_seat_has_too_many(state: State) -> bool:
    """A turn takes one card and gives one back, which is why the piles never run out."""
    out_of_hands = 0
    for seat in range(state.players):
        laid = (
            rules.hand_size(state.players)
            + rules.taken_this_turn(state, seat)
            - size(state.hands[seat])
        )
        owed = state.owed if seat == state.seat else 0
        if laid + owed < rules.SET_SIZE * size(state.sets[seat]) or laid < 0:
            return False
        out_of_hands += laid
    return size(state.laid) <= out_of_hands


@kernel
def _set_can_be_finished(state: State) -> bool:
    if state.phase != Phase.OPEN_SET:
        return not state.opening and not state.owed
    in_hand = size(state.hands[state.seat] & cards_in(state.deck, state.opening))
    return 0 < state.owed <= in_hand and state.opening & state.sets[state.seat] != 0
