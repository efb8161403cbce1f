"""A second version beside the first, with the very same state: only the last trick counts."""

from dataclasses import replace

import cardenvs
from cardenvs.core.bits import only
from cardenvs.core.kernels import kernel
from tests.games import tricks


@kernel
def play(state, action):
    tricks.rules.play(state, action)
    if state.winners:
        state.winners = only(state.leader)


GAME = replace(tricks.GAME, version=1, kernels=tricks.GAME.kernels._replace(apply=play))
cardenvs.add_game(GAME)
