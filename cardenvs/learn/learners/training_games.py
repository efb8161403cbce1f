"""A learner's games, under several sets of options, as a batch for each."""

from collections import Counter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cardenvs.bots.calling import history_length
from cardenvs.bots.fit import fitted
from cardenvs.bots.loading import resolve_bot
from cardenvs.bots.pool import SELF, as_pool
from cardenvs.bots.protocol import Bot, reseeded
from cardenvs.bots.seating import asked_in_python, seated
from cardenvs.core.errors import CardEnvsError
from cardenvs.core.game import Options
from cardenvs.engine.batch import Batch
from cardenvs.learn.config import TrainConfig

_YOUNG = 10  # moves; a median below this says little


class TrainingGames:
    """The learner has the focal seat of each game, and every seat that the pool gives to `self`."""

    def __init__(
        self,
        config: TrainConfig,
        workers: int,
        device: Any,
        rng: np.random.Generator,
    ) -> None:
        """It holds one worker's share of the games."""
        self._config, self._device, self._workers = config, device, workers
        kinds = Counter(config.option_sets)
        if config.num_envs < (least := kinds.total() * workers):
            raise CardEnvsError(f"num_envs must be {least} or more, for each variant and worker")
        sizes = [config.num_envs // least * weight for weight in kinds.values()]
        teacher, self._teachers = None, []
        if config.imitation_fraction:
            teacher = self._own(config.teacher, config.rated_options, config.seed)
            self._teachers = [asked_in_python(fitted(teacher, config.game, each)) for each in kinds]
        self.batches = [
            self._deal(options, size, teacher, rng)
            for options, size in zip(kinds, sizes, strict=True)
        ]
        self.count, self.seats = sum(sizes), max(options.players for options in kinds)

    def _own(self, source: Any, options: Options, seed: int) -> Bot:
        """Workers may be threads, which must not share a bot's chance or its process."""
        bot = resolve_bot(source, self._config.game, options, seed)
        return reseeded(bot, seed) if bot is source and self._workers > 1 else bot

    def _deal(
        self, options: Options, size: int, teacher: Bot | None, rng: np.random.Generator
    ) -> Batch:
        game, seed = self._config.game, int(rng.integers(2**62))
        pool, pooled = as_pool(self._config.opponents), round(size * self._config.opponent_share)
        others = [
            None if bot == SELF else seated(self._own(bot, options, seed))
            for bot in (pool.bots if pooled else ())
        ]
        batch = Batch(
            game,
            options,
            size,
            seed,
            skip_forced=True,
            controllers=[None, *others],
            recorded=teacher is not None,  # to tell where it failed
            device=self._device,
            history=history_length(teacher),
        )
        batch.set_lineups(pool.lineups(pooled, options.players, rng), slice(pooled))
        batch.reset()
        return batch

    def teacher_actions(self, place: int) -> NDArray[np.int64]:
        """In one batch. Ask before every step or not at all: the teacher may have a memory."""
        batch = self.batches[place]
        return self._teachers[place](batch, np.arange(batch.num_envs))

    def redeal_stalled(self) -> NDArray[np.bool_]:
        """Deal anew the games that are `stall_factor` times older than the median. Says which."""
        stalled, factor = [], self._config.stall_factor or np.inf
        for batch in self.batches:
            moves = batch.to_numpy(batch.results.moves)
            stalled.append(moves > factor * max(np.median(moves), _YOUNG))
            if stalled[-1].any():
                batch.reset(rows=np.flatnonzero(stalled[-1]))
        return np.concatenate(stalled)
