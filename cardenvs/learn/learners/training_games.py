"""A learner's games, under several sets of options, as one batch of tensors."""

from collections import Counter
from typing import Any

import numpy as np
import torch
from torch import Tensor

from cardenvs.bots.calling import history_length
from cardenvs.bots.loading import resolve_bot
from cardenvs.bots.pool import SELF, Pool
from cardenvs.bots.protocol import Bot
from cardenvs.bots.seating import asked_in_python, seated
from cardenvs.core.errors import CardEnvsError
from cardenvs.core.game import Options
from cardenvs.engine.batch import Batch, Step
from cardenvs.learn.runs.learner import Task, with_shaping

_YOUNG = 10  # moves; a median below this says little


class TrainingGames:
    """The learner has the focal seat of each game, and every seat that the pool gives to `self`."""

    def __init__(
        self,
        task: Task,
        num_envs: int,
        shaping: float,
        pool: Pool,
        pool_share: float,
        teacher: Bot | None,
        rng: np.random.Generator,
    ) -> None:
        self._task, self._teacher, self._rng = task, teacher, rng
        kinds = Counter(task.option_sets)
        if num_envs < kinds.total():
            least = kinds.total() * task.workers.size
            raise CardEnvsError(f"num_envs must be {least} or more, for each variant and worker")
        self._sizes = [num_envs // kinds.total() * weight for weight in kinds.values()]
        self.batches = [
            self._deal(with_shaping(options, shaping), size, pool, round(size * pool_share))
            for options, size in zip(kinds, self._sizes, strict=True)
        ]
        self._teachers = [asked_in_python(teacher) for _ in self.batches if teacher]
        self.count, self.seats = sum(self._sizes), max(options.players for options in kinds)
        self._outputs = [list(map(self._shared, batch.reset())) for batch in self.batches]

    def _deal(self, options: Options, size: int, pool: Pool, pooled: int) -> Batch:
        game, seed = self._task.game, int(self._rng.integers(2**62))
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
            recorded=self._teacher is not None,  # to tell where it failed
            device=self._task.games_device,
            history=history_length(self._teacher),
        )
        batch.set_lineups(pool.lineups(pooled, options.players, self._rng), slice(pooled))
        return batch

    def _shared(self, output: Any) -> Tensor:
        return torch.as_tensor(output, device=self.batches[0].device)

    def _joined(self, parts: list[Tensor]) -> Tensor:
        return (torch.cat(parts) if len(parts) > 1 else parts[0]).to(self._task.device)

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
        return torch.as_tensor(np.concatenate(stalled), device=self._task.device)

    def step(self, actions: Tensor) -> None:
        parts = torch.split(actions.to(self.batches[0].device), self._sizes)
        for batch, part in zip(self.batches, parts, strict=True):
            batch.step_unchecked(part)
