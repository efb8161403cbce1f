"""What a failure costs. It is the same for each seat, however many seats its entrant holds.

The seat cannot win. Random moves stand in for it for as long as the others have a rival left.
Ending the game at once would favor a lone entrant, whose rival has more seats to fail in.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from cardenvs.core.bits import first, members, only
from cardenvs.engine.batch import Batch
from cardenvs.engine.match import leaders
from cardenvs.engine.rows import FORFEIT


def seats_of(lineup: tuple[int, ...], entrant: int) -> NDArray[np.int64]:
    """For each rotation, the set of the entrant's seats."""
    rotated = np.array([np.roll(lineup, rotation) for rotation in range(len(lineup))])
    return np.asarray((rotated == entrant) @ (1 << np.arange(len(lineup))))


class Forfeits:
    """For one batch, whose rows must be [deal, rotation]."""

    def __init__(self, lineup: tuple[int, ...], deals: range, seed: int) -> None:
        self._players = len(lineup)
        self._entrants_seats = np.array([seats_of(lineup, entrant) for entrant in set(lineup)])
        self._rng = np.random.default_rng([seed, deals.start])
        self.failed = np.zeros(len(deals) * len(lineup), np.int64)  # a set of seats

    def has_failed(self, batch: Batch, rows: NDArray[np.intp]) -> NDArray[np.bool_]:
        """Whether the seat to act did so earlier in its game."""
        return np.asarray(self.failed[rows] >> batch.output.seat[rows] & 1 == 1)

    def give_up(self, batch: Batch, rows: NDArray[np.intp]) -> NDArray[np.int64]:
        """The seats to act are out. Returns what is played in their place."""
        self.failed[rows] |= 1 << batch.output.seat[rows].astype(np.int64)
        still_in = self._entrants_seats[:, rows % self._players] & ~self.failed[rows]
        masks = batch.output.action_mask[rows]
        at_random = (masks * self._rng.uniform(1, 2, masks.shape)).argmax(axis=1)
        return np.where(np.count_nonzero(still_in, axis=0) > 1, at_random, FORFEIT)

    def winners(self, batch: Batch) -> Any:
        """Of the finished batch. A win by a seat that is out goes to the best of the others."""
        winners = batch.results.winners & ~self.failed
        for row in np.flatnonzero(winners == 0):
            still_in = list(members(first(self._players) & ~self.failed[row]))
            best = leaders(batch.game, batch.states(np.array([row])), still_in)
            winners[row] = sum(map(only, best))
        return winners
