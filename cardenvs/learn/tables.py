"""The two kinds of table that the all-seat learner plays at."""

from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from cardenvs.bots.loading import BotSource
from cardenvs.core.game import Game, Options
from cardenvs.engine.batch import Batch, Step
from cardenvs.envs.learner_games import LearnerGames


class Tables(Protocol):
    """A batch of games, whose steps have seats and rewards only where the learner plays."""

    num_envs: int

    def reset(self) -> Step: ...

    def step(self, actions: Any) -> Step:
        """Rewrites the step that `reset` returned."""


def every_seat(game: Game, options: Options, count: int, seed: int) -> Tables:
    return Batch(game, options, count, seed, threads=1, skip_forced=True)


class OneSeat:
    """The learner against a table of one fixed bot."""

    def __init__(self, game: Game, options: Options, count: int, seed: int, bot: BotSource) -> None:
        self.num_envs = count
        self._games = LearnerGames(game, options, count, bot, None, True, "raise")
        self._games.reseed(seed)
        self._now = Step(
            self._games.tables.observation,
            self._games.tables.action_mask,
            np.zeros(count, np.int64),
            np.zeros(count, np.bool_),
            np.zeros((count, 1), np.float32),
        )

    def reset(self) -> Step:
        self._games.deal()
        return self._now

    def step(self, actions: NDArray[np.int64]) -> Step:
        self._now.rewards[:, 0], self._now.done[:] = self._games.step(actions)
        self._games.deal(np.flatnonzero(self._now.done))
        return self._now
