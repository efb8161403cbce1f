"""The search bot: it plays the expert's move, unless the experts' playouts show a better one."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from cardenvs.bots.protocol import checked_rows
from cardenvs.bots.scripted import ScriptedBot
from cardenvs.bots.search.base import SearchingBot
from cardenvs.bots.search.loop import Indices, Shares, Tally, better_half, halvings, search
from cardenvs.bots.search.playouts import ExpertPlayouts
from cardenvs.bots.search.worlds import Worlds
from cardenvs.core.chance import checked_seed
from cardenvs.core.game import Game, Options
from cardenvs.core.layout import Row
from cardenvs.engine.scripts import Script

_MOVES_A_PLAYOUT = 16  # longer ones use the budget up sooner, which bounds the time of an answer
_FEWEST_STAGES = 4  # so that a clear choice between few moves can stop early
_MARGIN = 1.5  # standard errors by which a move must beat the expert's
_HOPELESS = 1.0  # standard errors behind the expert's move, at which one is dropped
_WORLDS_TO_JUDGE = 24  # fewer give no standard error to trust


class SearchBot(SearchingBot):
    name, default_budget = "search", 1000

    def __init__(
        self, game: Game, options: Options, budget: int | None = None, seed: int | None = None
    ) -> None:
        super().__init__(game, options, budget, seed)
        self.identity = {"built_in": f"search-v{game.version}", "budget": self.budget}

    def reseed(self, seed: int | None) -> None:
        super().reseed(seed := checked_seed(seed))
        self._expert = ScriptedBot(self.game, Script.EXPERT, seed)

    def _choose(self, rows: Row, masks: Row) -> Indices:
        chosen = [
            actions[_winner(self._search(worlds, actions)) if len(actions) > 1 else 0]
            for worlds, actions in self._positions(rows, masks)
        ]
        return np.array(chosen, np.int64)

    def scores(self, observation: Any, action_mask: Any) -> Shares:
        """Each legal move's estimated win share if all play on as experts. NaN for the others."""
        rows, masks, single = checked_rows(self.game, observation, action_mask)
        scores = np.full(masks.shape, np.nan)
        for row, (worlds, actions) in enumerate(self._positions(rows, masks)):
            scores[row, actions] = _shares(self._search(worlds, actions))
        return scores[0] if single else scores

    def _positions(self, rows: Row, masks: Row) -> Iterator[tuple[Worlds, Indices]]:
        """For each row, its worlds and its legal actions, with the expert's first."""
        for row, mask in zip(rows, masks, strict=True):
            worlds, actions = self._worlds(row, mask, self._next_seed()), np.flatnonzero(mask)
            if len(actions) > 1:
                first = self._expert.act(row, mask)
                actions = np.append(first, actions[actions != first])
            yield worlds, actions

    def _search(self, worlds: Worlds, actions: Indices) -> Tally:
        stages = max(halvings(actions), _FEWEST_STAGES)
        playouts = ExpertPlayouts(worlds, max(self.budget // stages * _MOVES_A_PLAYOUT, 1))
        return search(playouts, actions, self.budget, stages, _survivors)


def _survivors(tally: Tally) -> Indices:
    """The expert's move stays to the end, as the baseline."""
    others = better_half(tally.left[1:], tally.leads)
    if tally.worlds[0] >= _WORLDS_TO_JUDGE:
        others = others[tally.lead_plus(_HOPELESS)[others] > 0]
    return np.append(0, others)


def _winner(tally: Tally) -> int:
    return int(tally.left[tally.lead_plus(-_MARGIN)[tally.left].argmax()])


def _shares(tally: Tally) -> Shares:
    shares = (tally.baseline / tally.worlds[0] + tally.lead_plus(0)).clip(0, 1)
    # A lead that the search put down to luck must not make a hint differ from its move.
    best = shares[_winner(tally)]
    return np.asarray(np.where(shares > best, np.nextafter(best, 0), shares))
