"""The engine's compiled policies, as bots."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from cardenvs.bots.protocol import PackagedBot
from cardenvs.core.chance import Stream, checked_seed
from cardenvs.core.errors import CardEnvsError
from cardenvs.core.game import Game
from cardenvs.engine.cpu.compiler import compiled
from cardenvs.engine.scripts import Script, choose


def _act(game: Game, script: int, rows: Any, masks: Any, stream: Stream, actions: Any) -> bool:
    for row in range(len(rows)):
        action = choose(game, script, rows[row], masks[row], stream)
        if not 0 <= action < masks.shape[1] or not masks[row, action]:
            return False
        actions[row] = action
    return True


class ScriptedBot(PackagedBot):
    def __init__(self, game: Game, script: Script, seed: int | None) -> None:
        self.game = game
        self.script = script
        self.name = script.name.lower()
        self.identity = {"built_in": f"{self.name}-v{game.version}"}
        self.reseed(seed)

    def reseed(self, seed: int | None) -> None:
        self._stream = np.random.SeedSequence(checked_seed(seed)).generate_state(1, np.uint64)

    def _choose(self, rows: NDArray[np.int8], masks: NDArray[np.int8]) -> Any:
        actions = np.empty(len(rows), np.int64)
        if not compiled(self.game, _act)(int(self.script), rows, masks, self._stream, actions):
            raise CardEnvsError(f"no game of {self.game.id} gives this observation with this mask")
        return actions
