"""The master: a network's likely moves, judged by that network some moves ahead."""

from typing import TYPE_CHECKING, Any, Self

import numpy as np

from cardenvs.bots.protocol import Bot, bot_name, can_reseed, checked_rows, reseeded
from cardenvs.bots.search.base import SearchingBot
from cardenvs.bots.search.lookahead import Lookahead
from cardenvs.bots.search.loop import Shares, Tally, search
from cardenvs.core.game import Options

if TYPE_CHECKING:
    from cardenvs.bots.files.bot import ExportedBot

_MOST_CANDIDATES = 6
_UNLIKELY = 16.0  # so far below the best logit, a move is not tried. Sure networks err too
_PRIOR_WEIGHT = 0.001  # the win share that a logit's lead of 1 is worth, where there is no noise
_DISTRUST = 3.0  # what it is worth besides, for each unit of a lead's variance


class MasterBot(SearchingBot):
    """With a `rival`, it knows that this bot holds the other seats."""

    name, default_budget = "master", 128

    def __init__(
        self,
        network: "ExportedBot",
        options: Options,
        budget: int | None = None,
        seed: int | None = None,
        rival: Bot | None = None,
    ) -> None:
        self.network, self._rival = network, rival
        super().__init__(network.game, options, budget, seed)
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

    def at_table(self, options: Options) -> Self:
        """Its network may refuse these options, or warn of them."""
        seated = super().at_table(options)
        if seated is not self:
            seated.network = self.network.at_table(options)
        return seated

    @property
    def can_reseed(self) -> bool:
        return self._rival is None or can_reseed(self._rival)

    def reseed(self, seed: int | None) -> None:
        super().reseed(seed)
        if self._rival and can_reseed(self._rival):
            self._rival = reseeded(self._rival, self._next_seed())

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
    ) -> Shares:
        """The estimated win share of each move that it tries. NaN for the others."""
        scores, _, single = self._search(observation, action_mask, memory, history, True)
        return scores[0] if single else scores

    def _search(
        self, observation: Any, action_mask: Any, memory: Any, history: Any, even_one_move: bool
    ) -> tuple[Shares, Any, bool]:
        outputs, single = self.network.evaluate(observation, action_mask, memory, history)
        rows, masks, _ = checked_rows(self.game, observation, action_mask)
        scores, memories = np.full(masks.shape, np.nan), outputs.get("next_memory")
        for row, logits in enumerate(outputs["logits"]):
            actions = np.argsort(-logits, kind="stable")[:_MOST_CANDIDATES]
            actions = actions[logits[actions] > -_UNLIKELY]
            seed, scores[row, actions] = self._next_seed(), 0
            if len(actions) > 1 or even_one_move:
                own = None if memories is None else memories[row]
                worlds = self._worlds(rows[row], masks[row], seed)
                lookahead = Lookahead(worlds, self.network, own, self._rival)
                tally = search(lookahead, actions, self.budget)
                scores[row, actions] = _shares(tally, logits[actions])
        return scores, memories, single


def _shares(tally: Tally, logits: Any) -> Shares:
    """The baseline is the network's own move. The noisier a lead over it, the more logits count."""
    shares, variances = tally.totals / tally.worlds, tally.squared_leads / tally.worlds**2
    winner = (shares + (_PRIOR_WEIGHT + _DISTRUST * variances) * logits).argmax()
    # A lead that the prior outweighed must not make a hint differ from the move.
    best = shares[winner].clip(np.finfo(float).tiny, 1)
    shares = np.asarray(shares.clip(0, np.nextafter(best, 0)))
    shares[winner] = best
    return shares
