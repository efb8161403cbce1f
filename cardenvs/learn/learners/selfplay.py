"""PPO in which one network plays every seat of every game, and learns from all its decisions.

Each worker plays games of its own, and all apply the same averaged gradient. That comes from the
engine's kernels for a sparse network on a CPU, and from torch's autograd otherwise.
"""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cardenvs.bots.protocol import Bot
from cardenvs.core.extras import needs_extra
from cardenvs.learn.config import SELFPLAY, TrainConfig
from cardenvs.learn.learners.sparse.ppo import KernelPPO

if TYPE_CHECKING:
    from cardenvs.learn.learners.autograd_ppo import AutogradPPO
    from cardenvs.learn.learners.workers import Workers


class SelfPlayLearner:
    name = SELFPLAY

    def __init__(self, config: TrainConfig, group: "Workers | None" = None) -> None:
        """Without a `group`, it is the first of as many workers as suit the config."""
        self._ppo: KernelPPO | AutogradPPO
        if group is None and ("TORCHELASTIC_RUN_ID" in os.environ or not config.uses_kernels):
            with needs_extra("train"):
                from cardenvs.learn.learners.workers import Workers, worker_count

            group = Workers(size=worker_count(config))
        self._group = group
        self.workers = group.size if group else config.workers or config.workers_worth_starting
        if config.uses_kernels:
            self._ppo = KernelPPO(config.completed(self.workers), self.workers, group)
        else:
            from cardenvs.learn.learners import autograd_ppo

            assert group
            self._ppo = autograd_ppo.AutogradPPO(config, group)
        self.config, self.device, self.steps = self._ppo.config, self._ppo.device, 0
        self._ppo.deal(self.steps)

    @contextmanager
    def running(self) -> Iterator[None]:
        with ExitStack() as stack:
            stack.enter_context(self._ppo.running())
            if self._group and self._group.rank == 0:
                from cardenvs.learn.learners.workers import leading

                stack.enter_context(leading(self, self._group))
            yield

    def improve(self, progress: float) -> dict[str, float]:
        if self._group and self._group.rank == 0:
            self._group.shared(progress)  # the others wait for it
        decisions = self.config.rollout_steps * self._ppo.games * self.workers
        schedule = self.config.schedule(progress, self.steps // decisions, decisions)
        metrics = self._ppo.update(schedule) | {"learning_rate": schedule.learning_rate}
        self.steps += decisions
        return {f"train/{name}": value for name, value in metrics.items()}

    def start_from(self, weights: dict[str, Any]) -> None:
        self._ppo.start_from(weights)

    def is_finite(self) -> bool:
        return self._ppo.is_finite()

    def bot(self) -> Bot:
        return self._ppo.bot()

    def export(self, out: Path, provenance: dict[str, Any]) -> None:
        self._ppo.export(out, provenance)

    def state_dict(self) -> dict[str, Any]:
        return self._ppo.state_dict() | {"steps": self.steps}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self._ppo.load_state_dict(state)
        self.steps = int(state["steps"])
        self._ppo.deal(self.steps)
