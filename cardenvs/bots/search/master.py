"""The master: a network's move, unless looking ahead with that network shows a better one."""

from functools import partial
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from cardenvs.bots.files.bot import ExportedBot
from cardenvs.bots.protocol import Bot, bot_name, can_reseed, checked_rows, reseeded
from cardenvs.bots.search.base import SearchingBot
from cardenvs.bots.search.inference import HISTORY
from cardenvs.bots.search.lookahead import Lookahead
from cardenvs.bots.search.loop import Evaluator, Indices, Shares, Tally, better_half, search
from cardenvs.bots.search.sparse_lookahead import SparseLookahead
from cardenvs.core.errors import CardEnvsError, as_array
from cardenvs.core.game import Options
from cardenvs.core.history import DTYPE, FIELDS, UNSEEN
from cardenvs.core.layout import Row

_ENGINE_BUDGET, _PYTHON_BUDGET = 1200, 128  # playouts

_MOST_CANDIDATES = 6
_UNLIKELY = 12.0  # so far below the best logit, a move is not tried. Sure networks err too
_PRIOR_WEIGHT = 0.001  # the win share that a logit's lead of 1 is worth
_MOST_STAGES, _SMALLEST_STAGE = 6, 200  # the latter in playouts
# In standard errors of a lead over the network's move.
_MARGIN = 1.0  # by which a move must lead to be played
_HOPELESS = 1.0  # behind, at which it is dropped
_CERTAIN = 3.0  # ahead, at which the last of the others needs no more playouts


class Position(NamedTuple):
    observation: Row
    mask: Row
    logits: Any  # 0 for the network's own move
    memory: Any  # the network's, after this decision
    history: Any
    seed: int


class MasterBot(SearchingBot):
    """With a `rival`, it knows that this bot holds the other seats."""

    name = "master"
    search_version: ClassVar[int] = 2

    def __init__(
        self,
        network: ExportedBot,
        options: Options,
        budget: int | None = None,
        seed: int | None = None,
        rival: Bot | None = None,
    ) -> None:
        self.network, self._rival = network, rival
        self.default_budget = _ENGINE_BUDGET if self._is_in_the_engine else _PYTHON_BUDGET
        champion = network.identity.get("built_in")
        is_built_in = champion and search_version_of(champion) == self.search_version
        if not is_built_in and self.search_version != MasterBot.search_version:
            self.name += f"-v{self.search_version}"
        super().__init__(network.game, options, budget, seed)
        method = "master" if self.search_version == 1 else f"master-v{self.search_version}"
        self.identity = {"sha256": network.sha256, "search": method, "budget": self.budget}
        if is_built_in:
            self.identity["built_in"] = str(champion).replace("champion", "master")
        else:
            self.name += f"+{champion or network.name}"
        if rival:
            self.identity["knows"] = bot_name(rival)
        self._infers = self._is_in_the_engine and self.game.can_take_back
        self.history = HISTORY if self._infers else network.history
        if network.metadata.memory:
            self.initial_memory = network.initial_memory

    @property
    def _is_in_the_engine(self) -> bool:
        seated = [self.network, self._rival or self.network]
        return all(isinstance(bot, ExportedBot) and bot.weights for bot in seated)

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
        positions, memories, single = self._positions(observation, action_mask, memory, history)
        actions = np.array([self._move(position) for position in positions], np.int64)
        chosen = int(actions[0]) if single else actions
        return chosen if memories is None else (chosen, memories[0] if single else memories)

    def scores(
        self, observation: Any, action_mask: Any, memory: Any = None, history: Any = None
    ) -> Shares:
        """The estimated win share of each move that it tries. NaN for the others."""
        positions, _, single = self._positions(observation, action_mask, memory, history)
        scores = np.array(list(map(self._scores, positions))).reshape(-1, self.game.actions.size)
        return scores[0] if single else scores

    def _positions(
        self, observation: Any, action_mask: Any, memory: Any, history: Any
    ) -> tuple[list[Position], Any, bool]:
        outputs, single = self.network.evaluate(observation, action_mask, memory, history)
        rows, masks, _ = checked_rows(self.game, observation, action_mask)
        memories, nothing = outputs.get("next_memory"), [None] * len(rows)
        reads = self._infers and history is not None
        columns = (
            outputs["logits"],
            nothing if memories is None else memories,
            _checked_histories(history, () if single else (len(rows),)) if reads else nothing,
            [self._next_seed() for _ in rows],
        )
        return list(map(Position, rows, masks, *columns)), memories, single

    def _move(self, position: Position) -> int:
        actions = _candidates(position.logits, _UNLIKELY)
        if len(actions) == 1:
            return int(actions[0])
        return int(actions[self._search(position, actions)[1]])

    def _scores(self, position: Position) -> Shares:
        """A short survey also rates the moves that the network rules out."""
        scores, surveyed = np.full(len(position.mask), np.nan), _candidates(position.logits, np.inf)
        survey = search(self._evaluator(position), surveyed, self.budget // self._stages)
        scores[surveyed] = survey.totals / survey.worlds
        actions, winner = _candidates(position.logits, _UNLIKELY), 0
        if len(actions) > 1:
            tally, winner = self._search(position, actions)
            scores += tally.baseline / tally.worlds[0] - scores[actions[0]]
            scores[actions] = scores[actions[0]] + tally.lead_plus(0)
        return with_best(scores, actions[winner])

    @property
    def _stages(self) -> int:
        return min(max(self.budget // _SMALLEST_STAGE, 1), _MOST_STAGES)

    def _search(self, position: Position, actions: Indices) -> tuple[Tally, int]:
        """The results, and the place of the move to play. The network's own is the first."""
        prior = _PRIOR_WEIGHT * position.logits[actions]
        survivors = partial(_survivors, prior=prior)
        tally = search(self._evaluator(position), actions, self.budget, self._stages, survivors)
        return tally, int(tally.left[(tally.lead_plus(-_MARGIN) + prior)[tally.left].argmax()])

    def _evaluator(self, position: Position) -> Evaluator:
        worlds, rival = self._worlds(*position[:2], position.seed), self._rival
        if self._is_in_the_engine and isinstance(rival, ExportedBot | None):
            return SparseLookahead(worlds, self.network, position.history, position.seed, rival)
        return Lookahead(worlds, self.network, position.memory, rival)


def search_version_of(champion: str) -> int:
    """The search that goes with a champion such as `champion-v0`."""
    return 1 if champion in ("champion-v0", "champion-v1") else MasterBot.search_version


def with_best(scores: Shares, action: int) -> Shares:
    """A lead that was put down to luck must not make a hint differ from the move."""
    best = scores[action].clip(np.finfo(float).tiny, 1)
    scores = np.asarray(scores.clip(0, np.nextafter(best, 0)))
    scores[action] = best
    return scores


def _candidates(logits: Any, unlikely: float) -> Indices:
    actions = np.argsort(-logits, kind="stable")[:_MOST_CANDIDATES]
    return np.asarray(actions[logits[actions] > -unlikely])


def _survivors(tally: Tally, prior: Shares) -> Indices:
    """The network's move stays as the baseline, unless it is beaten beyond doubt."""
    hopes = tally.lead_plus(_HOPELESS) + prior
    others = better_half(tally.left[1:], hopes)
    others = others[hopes[others] > 0]
    if len(others) == 1 and (tally.lead_plus(-_CERTAIN) + prior)[others[0]] > 0:
        return others
    return np.append(0, others)


def _checked_histories(history: Any, lead: tuple[int, ...]) -> Any:
    """[row, entry, field]. They may have any length."""
    given = as_array(history)
    fits = given.ndim >= 2 and (*given.shape[:-2], given.shape[-1]) == (*lead, len(FIELDS))
    if not (fits and given.dtype.kind in "iu" and ((given >= 0) & (given <= UNSEEN)).all()):
        raise CardEnvsError(
            f"the master takes a history of shape {(*lead, HISTORY, len(FIELDS))}, with whole "
            f"numbers from 0 to {UNSEEN}; got {given.dtype} {given.shape}"
        )
    return np.array(given if lead else given[None], DTYPE, order="C")
