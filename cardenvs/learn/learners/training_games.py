"""A learner's games, under several sets of options, as one batch of tensors."""

from collections import Counter
from typing import Any

import numpy as np
import torch
from torch import Tensor

from cardenvs.bots.calling import history_length
from cardenvs.bots.fit import fitted
from cardenvs.bots.loading import resolve_bot
from cardenvs.bots.pool import SELF, as_pool
from cardenvs.bots.protocol import Bot
from cardenvs.bots.seating import asked_in_python, seated
from cardenvs.core.errors import CardEnvsError
from cardenvs.core.game import Options
from cardenvs.engine.batch import Batch, Step
from cardenvs.learn.config import TrainConfig

_YOUNG = 10  # moves; a median below this says little


class TrainingGames:
    """The learner has the focal seat of each game, and every seat that the pool gives to `self`."""

    def __init__(
        self,
        config: TrainConfig,
        workers: int,
        device: torch.device,
        games_device: torch.device,
        rng: np.random.Generator,
    ) -> None:
        """It holds one worker's share of the games."""
        self._config, self._device, self._games_device = config, device, games_device
        kinds = Counter(config.option_sets)
        if config.num_envs < (least := kinds.total() * workers):
            raise CardEnvsError(f"num_envs must be {least} or more, for each variant and worker")
        self._sizes = [config.num_envs // least * weight for weight in kinds.values()]
        teacher, self._teachers = None, []
        if config.imitation_fraction:
            teacher = resolve_bot(config.teacher, config.game, config.options, config.seed)
            self._teachers = [asked_in_python(fitted(teacher, config.game, each)) for each in kinds]
        self.batches = [
            self._deal(options, size, teacher, rng)
            for options, size in zip(kinds, self._sizes, strict=True)
        ]
        self.count, self.seats = sum(self._sizes), max(options.players for options in kinds)
        self._outputs = [list(map(self._shared, batch.reset())) for batch in self.batches]

    def _deal(
        self, options: Options, size: int, teacher: Bot | None, rng: np.random.Generator
    ) -> Batch:
        game, seed = self._config.game, int(rng.integers(2**62))
        pool, pooled = as_pool(self._config.opponents), round(size * self._config.opponent_share)
        others = [
            None if bot == SELF else seated(resolve_bot(bot, game, options, seed))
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
            device=self._games_device,
            history=history_length(teacher),
        )
        batch.set_lineups(pool.lineups(pooled, options.players, rng), slice(pooled))
        return batch

    def _shared(self, output: Any) -> Tensor:
        return torch.as_tensor(output, device=self.batches[0].device)

    def _joined(self, parts: list[Tensor]) -> Tensor:
        return (torch.cat(parts) if len(parts) > 1 else parts[0]).to(self._device)

    def field(self, name: str) -> Tensor:
        """One of a `Step`'s, which the next step may overwrite. Absent seats earn nothing."""
        parts = [output[Step._fields.index(name)] for output in self._outputs]
        if name == "rewards":
            parts = [torch.nn.functional.pad(p, (0, self.seats - p.shape[1])) for p in parts]
        return self._joined(parts)

    def state(self) -> Tensor:
        """Each observation, followed by all that its seat cannot see."""
        return self._joined([self._shared(batch.state()) for batch in self.batches])

    def teacher_actions(self) -> Tensor:
        """Call it before every step or not at all, since the teacher may have a memory."""
        pairs = zip(self._teachers, self.batches, strict=True)
        return self._joined([torch.tensor(ask(b, np.arange(b.num_envs))) for ask, b in pairs])

    def redeal_stalled(self, factor: float) -> Tensor:
        """Deal anew the games that are so many times older than the median one. Says which."""
        stalled = []
        for batch in self.batches:
            moves = batch.to_numpy(batch.results.moves)
            stalled.append(moves > factor * max(np.median(moves), _YOUNG))
            if stalled[-1].any():
                batch.reset(rows=np.flatnonzero(stalled[-1]))
        return torch.as_tensor(np.concatenate(stalled), device=self._device)

    def step(self, actions: Tensor) -> None:
        parts = torch.split(actions.to(self.batches[0].device), self._sizes)
        for batch, part in zip(self.batches, parts, strict=True):
            batch.step_unchecked(part)
