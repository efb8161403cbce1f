"""The evaluator in which experts play on, until the game can tell the result."""

import math
from typing import Any

import numpy as np

from cardenvs.bots.search.loop import Indices, Shares
from cardenvs.bots.search.worlds import Worlds, no_such_position
from cardenvs.core.errors import IllegalActionError
from cardenvs.core.state import repeated
from cardenvs.engine.batch import Batch
from cardenvs.engine.scripts import Script

MOST_ROWS = 2048  # of one batch


class ExpertPlayouts:
    """A call plays fewer worlds than it is asked for if they take more than `most_moves`."""

    def __init__(self, worlds: Worlds, most_moves: float = math.inf) -> None:
        self._worlds, self._most_moves = worlds, most_moves
        self._length = 32.0  # a playout's moves, as far as they are known

    def shares(self, actions: Indices, worlds: int) -> Shares:
        parts, moves = [], self._most_moves
        while worlds > 0 and moves > 0:
            affordable = math.ceil(min(moves / self._length, MOST_ROWS) / len(actions))
            shares, lengths = self._play(actions, min(worlds, affordable))
            spent = lengths.sum(axis=1).cumsum()
            parts.append(shares[: np.searchsorted(spent, moves) + 1])
            self._worlds.advance(len(parts[-1]))
            self._length = spent[-1] / lengths.size
            worlds, moves = worlds - len(shares), moves - spent[-1]
        return np.concatenate(parts)

    def _play(self, actions: Indices, count: int) -> tuple[Any, Any]:
        game, width = self._worlds.game, len(actions)
        states, seats = self._worlds.peek(count)
        experts = [Script.EXPERT]
        batch = Batch(
            game, self._worlds.options, count * width, skip_forced=True, controllers=experts
        )
        try:
            batch.play_out(repeated(states, width), seats.repeat(width), np.tile(actions, count))
        except IllegalActionError:
            raise no_such_position(game) from None
        return batch.results.share.reshape(-1, width), batch.results.moves.reshape(-1, width) + 1
