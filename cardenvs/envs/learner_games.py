"""Games between one learner and bots: the task behind the Gymnasium and SB3 environments."""

from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from cardenvs.bots.autoplay import ANY_SEAT, Autoplay, BotError
from cardenvs.bots.loading import BotSource, resolve_bot
from cardenvs.core.chance import checked_seed
from cardenvs.core.errors import CardEnvsError, IllegalActionError, whole_number
from cardenvs.core.game import Game, Options
from cardenvs.engine.batch import MAX_ENVS, checked_actions
from cardenvs.envs import common


@dataclass
class Pool:
    """Opponents drawn anew for each seat of each game. The weights may be changed at any time."""

    bots: Sequence[BotSource]
    weights: Sequence[float]

    def chances(self) -> NDArray[np.float64]:
        weights = np.asarray(self.weights, np.float64)
        if weights.shape != (len(self.bots),) or not 0 < weights.sum() < np.inf or min(weights) < 0:
            raise CardEnvsError("a pool takes a weight for each bot: none negative, and not all 0")
        return np.asarray(weights / weights.sum())


Opponents: TypeAlias = "BotSource | Sequence[BotSource] | Pool"


class Outcome(NamedTuple):
    """New arrays, with a row for each game."""

    reward: NDArray[np.float64]
    done: NDArray[np.bool_]


class LearnerGames:
    def __init__(
        self,
        game: Game,
        options: Options,
        num_envs: int,
        opponents: Opponents,
        seat: int | None,
        skip_forced: bool,
        on_illegal: str,
    ) -> None:
        self.game = game
        self.players = options.players
        self.count = whole_number("num_envs", num_envs, 1, MAX_ENVS)
        self.seat = None if seat is None else whole_number("seat", seat, 0, self.players - 1)
        self.on_illegal = common.one_of("on_illegal", on_illegal, common.ON_ILLEGAL)
        self.pool = opponents if isinstance(opponents, Pool) else None
        sources = self._sources(opponents)
        bots = [resolve_bot(source, game, options) for source in sources]
        # The caller's own objects keep their own randomness.
        self._own_bots = [
            bot
            for bot, given in zip(bots, sources, strict=True)
            if isinstance(given, str | PathLike)
        ]
        self.tables = Autoplay(game, options, [None, *bots], self.count, skip_forced)
        self.tables.lineups[:, 1:] = 1 + np.arange(self.players - 1) % len(bots)
        self.started = False
        self.reseed(None)

    def _sources(self, opponents: Any) -> Sequence[BotSource]:
        if isinstance(opponents, Pool):
            opponents.chances()  # refuses a faulty pool now, and not at the first deal
            return opponents.bots
        if not isinstance(opponents, list | tuple):
            return [opponents]
        if len(opponents) != self.players - 1:
            raise CardEnvsError(
                f"opponents takes one bot, or a list of {self.players - 1} for "
                f"{self.players} players, not of {len(opponents)}"
            )
        return opponents

    def reseed(self, seed: int | None) -> None:
        """Deals from now on are this seed's, from its first."""
        seed = checked_seed(seed)
        self.tables.schedule(
            seed, np.arange(self.count), ANY_SEAT if self.seat is None else self.seat
        )
        self._rng = np.random.default_rng(seed)
        for bot in self._own_bots:
            bot.reseed(int(self._rng.integers(2**63)))  # type: ignore[attr-defined]

    def deal(self, rows: NDArray[np.intp] | None = None) -> None:
        """Start new games in these rows, or in all, and play up to the learner's first choice."""
        if self.pool:
            others = np.s_[slice(None) if rows is None else rows, 1:]
            shape, chances = self.tables.lineups[others].shape, self.pool.chances()
            self.tables.lineups[others] = 1 + self._rng.choice(len(chances), shape, p=chances)
        self.started = False  # and stays so if a bot fails
        self.tables.deal(rows)
        self.started = True

    def step(self, actions: Any) -> Outcome:
        """Play the learner's actions, and then the bots' up to its next choice."""
        actions = checked_actions(actions, self.count)
        for extreme in (actions.min(), actions.max()):
            whole_number("action", int(extreme), 0, self.game.pass_action)
        self.play(actions)
        progress = self.tables.progress
        return Outcome(progress["reward"].copy(), progress["over"].copy())

    def play(self, actions: NDArray[np.int64]) -> None:
        """`step` for actions that are known to exist. The results are in `tables`."""
        if not self.started:
            raise CardEnvsError("call reset() first")
        try:
            self._play_or_forfeit(actions)
        except BotError:
            self.started = False  # or the learner's next action would be played for the bot
            raise

    def _play_or_forfeit(self, actions: NDArray[np.int64]) -> None:
        try:
            self.tables.play(actions)
        except IllegalActionError as error:
            common.refuse_or_warn(error, self.on_illegal)
            illegal = self.tables.action_mask[np.arange(self.count), actions] == 0
            for row in np.flatnonzero(illegal).tolist():
                self.tables.forfeit(row)
            self.tables.play(np.where(illegal, self.game.pass_action, actions))

    def win_shares(self, rows: Any) -> NDArray[np.float64]:
        """The learner's part of the win in each of these finished games."""
        winners = self.tables.states["winners"][rows]
        won = winners >> self.tables.progress["viewer"][rows] & 1
        shares: NDArray[np.float64] = won / np.bitwise_count(winners)
        return shares
