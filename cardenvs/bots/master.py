"""The master: a network's likely moves, judged by that network some moves ahead."""

import copy
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from cardenvs.bots.lookahead import Lookahead
from cardenvs.bots.playouts import Playouts, at_every_size
from cardenvs.bots.protocol import Bot, PackagedBot, bot_name, can_reseed, checked_rows
from cardenvs.bots.search import checked_budget
from cardenvs.core.chance import checked_seed
from cardenvs.core.game import Options
from cardenvs.core.layout import Row

if TYPE_CHECKING:
    from cardenvs.bots.files.bot import ExportedBot

DEFAULT_BUDGET = 128  # playouts for one move

_MOST_CANDIDATES = 6
_UNLIKELY = 16.0  # so far below the best logit, a move is not tried. Sure networks err too
_PRIOR_WEIGHT = 0.001  # the win share that a logit's lead of 1 is worth, where there is no noise
_DISTRUST = 3.0  # what it is worth besides, for each unit of a lead's variance


class MasterBot(PackagedBot):
    """With a `rival`, it knows that this bot holds the other seats."""

    def __init__(
        self,
        network: "ExportedBot",
        options: Options,
        budget: int | None = None,
        seed: int | None = None,
        rival: Bot | None = None,
    ) -> None:
        self.game, self.network, self._rival = network.game, network, rival
        self.budget = DEFAULT_BUDGET if budget is None else checked_budget(budget)
        self.name = "master" if self.budget == DEFAULT_BUDGET else f"master@{self.budget}"
        self.identity = {"sha256": network.sha256, "search": "master", "budget": self.budget}
        if built_in := network.identity.get("built_in"):
            self.identity["built_in"] = built_in.replace("champion", "master")
        else:
            self.name += f"+{network.name}"
        if rival:
            self.identity["knows"] = bot_name(rival)
        self.history = network.history
        if network.metadata.memory:
            self.initial_memory = network.initial_memory
        self._option_sets = at_every_size(options)
        self.reseed(seed)

    @property
    def can_reseed(self) -> bool:
        return self._rival is None or can_reseed(self._rival)

    def reseed(self, seed: int | None) -> None:
        self._rng = np.random.default_rng(checked_seed(seed))
        if self._rival and can_reseed(self._rival):
            rival: Any = copy.copy(self._rival)
            rival.reseed(int(self._rng.integers(2**63)))
            self._rival = rival

    def act(
        self, observation: Any, action_mask: Any, memory: Any = None, history: Any = None
    ) -> Any:
        """Around a file with memory, it returns the next memory too."""
        scores, memories, single = self._search(observation, action_mask, memory, history, False)
        actions = np.nanargmax(scores, axis=1)
        chosen = int(actions[0]) if single else actions
        return chosen if memories is None else (chosen, memories[0] if single else memories)

    def scores(
        self, observation: Any, action_mask: Any, memory: Any = None, history: Any = None
    ) -> NDArray[np.float64]:
        """The estimated win share of each move that it tries. NaN for the others."""
        scores, _, single = self._search(observation, action_mask, memory, history, True)
        return scores[0] if single else scores

    def _search(
        self, observation: Any, action_mask: Any, memory: Any, history: Any, even_one_move: bool
    ) -> tuple[NDArray[np.float64], Any, bool]:
        outputs, single = self.network.evaluate(observation, action_mask, memory, history)
        rows, masks, _ = checked_rows(self.game, observation, action_mask)
        scores, memories = np.full(masks.shape, np.nan), outputs.get("next_memory")
        for row, logits in enumerate(outputs["logits"]):
            actions = np.argsort(-logits, kind="stable")[:_MOST_CANDIDATES]
            actions = actions[logits[actions] > -_UNLIKELY]
            seed, scores[row, actions] = int(self._rng.integers(2**63)), 0
            if len(actions) > 1 or even_one_move:
                own = None if memories is None else memories[row]
                lookahead = self._lookahead(rows[row], masks[row], own, seed)
                scores[row, actions] = _shares(lookahead, actions, logits[actions], self.budget)
        return scores, memories, single

    def _lookahead(self, observation: Row, mask: Row, memory: Any, seed: int) -> Lookahead:
        playouts = Playouts(self.game, self._option_sets, observation, mask, seed)
        return Lookahead(playouts, self.network, memory, self._rival)


def _shares(
    lookahead: Lookahead, actions: NDArray[np.int64], logits: Any, budget: int
) -> NDArray[np.float64]:
    """The first action is the network's own. The noisier a lead over it, the more logits count."""
    worlds = max(budget // len(actions), 1)
    results = lookahead.shares(actions, worlds)
    shares = results.mean(axis=0)
    # Taken around zero, so that one lucky world never looks certain.
    variances = np.square(results - results[:, :1]).sum(axis=0) / worlds**2
    winner = (shares + (_PRIOR_WEIGHT + _DISTRUST * variances) * logits).argmax()
    # A lead that the prior outweighed must not make a hint differ from the move.
    best = shares[winner].clip(np.finfo(float).tiny, 1)
    shares = np.asarray(shares.clip(0, np.nextafter(best, 0)))
    shares[winner] = best
    return shares
