"""What the bots that search share: a budget, a random stream, and the options of their table."""

import copy
from typing import Any, Self

import numpy as np

from cardenvs.bots.fit import at_every_size
from cardenvs.bots.protocol import PackagedBot
from cardenvs.bots.search.worlds import Worlds
from cardenvs.core.chance import checked_seed
from cardenvs.core.errors import whole_number
from cardenvs.core.game import Game, Options
from cardenvs.core.layout import Row

MAX_BUDGET = 1_000_000


def checked_budget(budget: Any) -> int:
    return whole_number("the search budget", budget, 1, MAX_BUDGET)


class SearchingBot(PackagedBot):
    default_budget: int  # playouts for one move

    def __init__(self, game: Game, options: Options, budget: int | None, seed: int | None) -> None:
        self.game, self._option_sets = game, at_every_size(options)
        self.budget = self.default_budget if budget is None else checked_budget(budget)
        if self.budget != self.default_budget:
            self.name += f"@{self.budget}"
        self.reseed(seed)

    def at_table(self, options: Options) -> Self:
        """Itself if it was made for these options, or else a copy that searches under them."""
        if options == self._option_sets[0]:
            return self
        seated = copy.copy(self)
        seated._option_sets = at_every_size(options)
        return seated

    def reseed(self, seed: int | None) -> None:
        self._rng = np.random.default_rng(checked_seed(seed))

    def _next_seed(self) -> int:
        return int(self._rng.integers(2**63))

    def _worlds(self, observation: Row, mask: Row, seed: int) -> Worlds:
        return Worlds(self.game, self._option_sets, observation, mask, seed)
