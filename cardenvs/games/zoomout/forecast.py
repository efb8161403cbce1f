"""What the score is worth between rounds, so that a search need not play the later ones."""

from cardenvs.core.chance import random_below
from cardenvs.core.game import NO_FORECAST
from cardenvs.core.kernels import inline_kernel, kernel
from cardenvs.games.zoomout.state import State

_FUTURES = 16  # enough to add little noise to that of the round that was played
_BITS_A_SEAT = 8  # a kernel cannot allocate, so a score is one integer
_ONE_SEAT = (1 << _BITS_A_SEAT) - 1


@kernel
def forecast(state: State, start: State, seat: int) -> float:
    """Once a round has been won, the later ones are given out by lot."""
    if state.round == start.round:
        return NO_FORECAST
    score, total = 0, 0.0
    for other in range(state.players):
        score += state.wins[other] << _BITS_A_SEAT * other
    # Restarted, so that every line of play from `start` meets the same futures.
    state.deck_stream[0] = state.key
    for _ in range(_FUTURES):
        final = score
        for _ in range(state.rounds - state.round):
            final += 1 << _BITS_A_SEAT * random_below(state.deck_stream, state.players)
        total += _share(final, state.players, seat)
    return total / _FUTURES


@inline_kernel
def _share(score: int, players: int, seat: int) -> float:
    own, tied = score >> _BITS_A_SEAT * seat & _ONE_SEAT, 0
    for other in range(players):
        wins = score >> _BITS_A_SEAT * other & _ONE_SEAT
        if wins > own:
            return 0.0
        tied += wins == own
    return 1 / tied
