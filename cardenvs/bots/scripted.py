"""The compiled bots: random, each game's greedy and expert, and two gentler ones."""

from enum import IntEnum
from typing import Any

import numpy as np

from cardenvs.bots.protocol import checked_rows
from cardenvs.core.chance import Stream, checked_seed, happens
from cardenvs.core.choice import random_in_mask
from cardenvs.core.errors import CardEnvsError
from cardenvs.core.game import Game
from cardenvs.core.kernels import inline_kernel
from cardenvs.core.layout import Row
from cardenvs.core.state import BaseState
from cardenvs.engine.cpu.compiler import compiled, game_kernel

_greedy = game_kernel("greedy", pass_state=False)
_expert = game_kernel("expert", pass_state=False)


class Script(IntEnum):
    RANDOM = 0
    GREEDY = 1
    EXPERT = 2
    EASY = 3
    MEDIUM = 4


# These two play as greedy does, but at times take any move of the same kind: another card to play
# or discard, say. They never forget to lay a set or to race, which would look broken, not weak.
_EASY_SLIPS, _MEDIUM_SLIPS = 0.6, 0.25


@inline_kernel
def choose(
    game_of: BaseState, script: int, kinds: Any, observation: Row, mask: Row, stream: Stream
) -> int:
    """`game_of` only selects the game's scripts. They are never handed a state."""
    if script == Script.RANDOM:
        return random_in_mask(mask, stream)
    if script == Script.EXPERT:
        return int(_expert(game_of, observation, mask, stream))
    action = int(_greedy(game_of, observation, mask, stream))
    slips = _EASY_SLIPS if script == Script.EASY else _MEDIUM_SLIPS
    if script != Script.GREEDY and 0 <= action < len(mask) and happens(stream, slips):
        start, stop = kinds[action, 0], kinds[action, 1]
        return int(start + random_in_mask(mask[start:stop], stream))
    return action


def _act(
    blank: Any, script: int, kinds: Any, rows: Any, masks: Any, stream: Stream, actions: Any
) -> bool:
    for row in range(len(rows)):
        action = choose(blank[0], script, kinds, rows[row], masks[row], stream)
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
        self.identity = {"built_in": f"{self.name}-v{game.version}"}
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
        if not act(
            self._blank,
            int(self.script),
            self.game.actions.kinds,
            rows,
            masks,
            self._stream,
            actions,
        ):
            raise CardEnvsError(f"no game of {self.game.id} gives this observation with this mask")
        return int(actions[0]) if single else actions
