"""The search of `master-v0` and `master-v1`. They are rated, so it never changes."""

from typing import Any

import numpy as np

from cardenvs.bots.search.lookahead import Lookahead
from cardenvs.bots.search.loop import Indices, Shares, search
from cardenvs.bots.search.master import MasterBot, Position, with_best

_MOST_CANDIDATES = 6
_UNLIKELY = 16.0  # so far below the best logit, a move is not tried. Sure networks err too
_PRIOR_WEIGHT = 0.001  # the win share that a logit's lead of 1 is worth, where there is no noise
_DISTRUST = 3.0  # what it is worth besides, for each unit of a lead's variance


class _FirstLookahead(Lookahead):
    """A verdict right after the first move lacks the shaped rewards that were due."""

    pays_first_move = False


class MasterV1(MasterBot):
    """One stage in Python, whatever the network. It reads nothing from the others' moves."""

    search_version = 1

    @property
    def _is_in_the_engine(self) -> bool:
        return False

    def _move(self, position: Position) -> int:
        actions = _candidates(position.logits)
        if len(actions) == 1:
            return int(actions[0])
        return int(np.nanargmax(self._scores(position)))

    def _scores(self, position: Position) -> Shares:
        """The noisier a lead over the network's own move is, the more the logits count."""
        actions = _candidates(position.logits)
        worlds = self._worlds(position.observation, position.mask, position.seed)
        lookahead = _FirstLookahead(worlds, self.network, position.memory, self._rival)
        tally = search(lookahead, actions, self.budget)
        shares, variances = tally.totals / tally.worlds, tally.squared_leads / tally.worlds**2
        prior = (_PRIOR_WEIGHT + _DISTRUST * variances) * position.logits[actions]
        scores = np.full(len(position.mask), np.nan)
        scores[actions] = shares
        return with_best(scores, actions[(shares + prior).argmax()])


def _candidates(logits: Any) -> Indices:
    actions = np.argsort(-logits, kind="stable")[:_MOST_CANDIDATES]
    return np.asarray(actions[logits[actions] > -_UNLIKELY])
