"""The compiled bots: random, and each game's greedy and expert."""

from enum import IntEnum
from typing import Any

import numpy as np

from cardenvs.bots.protocol import checked_rows
from cardenvs.core.chance import Stream, checked_seed
from cardenvs.core.choice import random_in_mask
from cardenvs.core.compiler import compiled, game_kernel
from cardenvs.core.errors import CardEnvsError
from cardenvs.core.game import Game
from cardenvs.core.jit import inline_kernel
from cardenvs.core.layout import Row
from cardenvs.core.state import BaseState

_greedy = game_kernel("greedy", pass_state=False)
_expert = game_kernel("expert", pass_state=False)


class Script(IntEnum):
    RANDOM = 0
    GREEDY = 1
    EXPERT = 2


@inline_kernel
def choose(game_of: BaseState, script: int, observation: Row, mask: Row, stream: Stream) -> int:
    """`game_of` only selects the game's scripts. They are never handed a state."""
    if script == Script.GREEDY:
        return int(_greedy(game_of, observation, mask, stream))
    if script == Script.EXPERT:
        return int(_expert(game_of, observation, mask, stream))
    return random_in_mask(mask, stream)


def _act(blank: Any, script: int, rows: Any, masks: Any, stream: Stream, actions: Any) -> bool:
    for row in range(len(rows)):
        action = choose(blank[0], script, rows[row], masks[row], stream)
        if not 0 <= action < masks.shape[1] or not masks[row, action]:
            return False
        actions[row] = action
    return True


class ScriptedBot:
    batched = True

    def __init__(self, game: Game, script: Script, seed: int | None) -> None:
        self.game = game
        self.script = script
        self.name = script.name.lower()
        self._blank = np.zeros(1, game.record_type)
        self.reseed(seed)

    def __repr__(self) -> str:
        return f"<{self.name} bot for {self.game.id}>"

    def reseed(self, seed: int | None) -> None:
        self._stream = np.random.SeedSequence(checked_seed(seed)).generate_state(1, np.uint64)

    def act(self, observation: Any, action_mask: Any) -> Any:
        rows, masks, single = checked_rows(self.game, observation, action_mask)
        actions = np.empty(len(rows), np.int64)
        act = compiled(self.game, _act)
        if not act(self._blank, int(self.script), rows, masks, self._stream, actions):
            raise CardEnvsError(f"no game of {self.game.id} gives this observation with this mask")
        return int(actions[0]) if single else actions
