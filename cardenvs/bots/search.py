"""The search bot: determinized Monte Carlo search, with the expert as its playout policy."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cardenvs.bots.playouts import Playouts, at_every_size
from cardenvs.bots.protocol import PackagedBot, checked_rows
from cardenvs.bots.scripted import ScriptedBot
from cardenvs.core.chance import checked_seed
from cardenvs.core.errors import whole_number
from cardenvs.core.game import Game, Options
from cardenvs.core.layout import Row
from cardenvs.engine.scripts import Script

DEFAULT_BUDGET, MAX_BUDGET = 1000, 1_000_000  # playouts for one move

_MOVES_A_PLAYOUT = 16  # longer ones use the budget up sooner, which bounds the time of an answer
_FEWEST_STAGES = 4  # so that a clear choice between few moves can stop early
_MARGIN = 1.5  # standard errors by which a move must beat the expert's
_HOPELESS = 1.0  # standard errors behind the expert's move, at which one is dropped
_WORLDS_TO_JUDGE = 24  # fewer give no standard error to trust


def checked_budget(budget: Any) -> int:
    return whole_number("the search budget", budget, 1, MAX_BUDGET)


class _SequentialHalving:
    """Spends the playouts on the legal moves. The first is the expert's, and stays to the end."""

    def __init__(self, playouts: Playouts, actions: NDArray[np.int64], budget: int) -> None:
        self.actions = actions
        self._worlds = np.zeros(len(actions))
        self._leads = np.zeros(len(actions))  # over the expert's move, summed over those worlds
        self._squares = np.zeros(len(actions))
        self._experts_total = 0.0
        self._left = np.arange(len(actions))
        stages = max(math.ceil(math.log2(len(actions))), _FEWEST_STAGES)
        for stage in range(stages):
            if stage:
                self._halve()
                if len(self._left) == 1:
                    break
            self._try(playouts, budget // stages)

    def _try(self, playouts: Playouts, budget: int) -> None:
        left = self._left
        worlds = max(budget // len(left), 1)
        shares = playouts.shares(self.actions[left], worlds, budget * _MOVES_A_PLAYOUT)
        leads = shares - shares[:, :1]
        self._worlds[left] += len(shares)
        self._leads[left] += leads.sum(axis=0)
        self._squares[left] += (leads**2).sum(axis=0)
        self._experts_total += shares[:, 0].sum()

    def _halve(self) -> None:
        others = self._left[1:]
        others = others[np.argsort(-self._leads[others], kind="stable")][: (len(others) + 1) // 2]
        if self._worlds[0] >= _WORLDS_TO_JUDGE:
            others = others[self._lead_plus(_HOPELESS)[others] > 0]
        self._left = np.append(0, others)

    def _lead_plus(self, standard_errors: float) -> NDArray[np.float64]:
        # The standard error is taken around zero, so that a few lucky worlds never look certain.
        return (self._leads + standard_errors * np.sqrt(self._squares)) / self._worlds

    def winner(self) -> int:
        """A place in `actions`."""
        return int(self._left[self._lead_plus(-_MARGIN)[self._left].argmax()])

    def shares(self) -> NDArray[np.float64]:
        shares = (self._experts_total / self._worlds[0] + self._lead_plus(0)).clip(0, 1)
        # A lead that the search put down to luck must not make a hint differ from its move.
        best = shares[self.winner()]
        return np.asarray(np.where(shares > best, np.nextafter(best, 0), shares))


class SearchBot(PackagedBot):
    def __init__(
        self, game: Game, options: Options, budget: int | None = None, seed: int | None = None
    ) -> None:
        self.game = game
        self.budget = DEFAULT_BUDGET if budget is None else checked_budget(budget)
        self.name = "search" if self.budget == DEFAULT_BUDGET else f"search@{self.budget}"
        self.identity = {"built_in": f"search-v{game.version}", "budget": self.budget}
        self._option_sets = at_every_size(options)
        self.reseed(seed)

    def reseed(self, seed: int | None) -> None:
        seed = checked_seed(seed)
        self._expert = ScriptedBot(self.game, Script.EXPERT, seed)
        self._rng = np.random.default_rng(seed)

    def _choose(self, rows: NDArray[np.int8], masks: NDArray[np.int8]) -> Any:
        chosen = np.empty(len(rows), np.int64)
        for row, (playouts, actions) in enumerate(self._positions(rows, masks)):
            place = (
                _SequentialHalving(playouts, actions, self.budget).winner()
                if len(actions) > 1
                else 0
            )
            chosen[row] = actions[place]
        return chosen

    def scores(self, observation: Any, action_mask: Any) -> NDArray[np.float64]:
        """Each legal move's estimated win share if all play on as experts. NaN for the others."""
        rows, masks, single = checked_rows(self.game, observation, action_mask)
        scores = np.full(masks.shape, np.nan)
        for row, (playouts, actions) in enumerate(self._positions(rows, masks)):
            scores[row, actions] = _SequentialHalving(playouts, actions, self.budget).shares()
        return scores[0] if single else scores

    def _positions(self, rows: Row, masks: Row) -> Iterator[tuple[Playouts, NDArray[np.int64]]]:
        """For each row, its playouts and its legal actions, with the expert's first."""
        for row, mask in zip(rows, masks, strict=True):
            seed = int(self._rng.integers(2**63))
            playouts = Playouts(self.game, self._option_sets, row, mask, seed)
            actions = np.flatnonzero(mask)
            if len(actions) > 1:
                first = self._expert.act(row, mask)
                actions = np.append(first, actions[actions != first])
            yield playouts, actions
