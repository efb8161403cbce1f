"""The learners by name, so that a checkpoint's network can be built again."""

from collections.abc import Callable

import torch

from cardenvs.core.errors import CardEnvsError
from cardenvs.core.game import Game
from cardenvs.learn.learners.maskable_ppo import MaskablePPOLearner
from cardenvs.learn.learners.selfplay import SelfPlayLearner
from cardenvs.learn.runs.checkpoints import Checkpoint
from cardenvs.learn.runs.learner import Learner, Task

LEARNERS: dict[str, Callable[..., Learner]] = {
    MaskablePPOLearner.name: MaskablePPOLearner,
    SelfPlayLearner.name: SelfPlayLearner,
}


def saved_network(saved: Checkpoint, game: Game) -> torch.nn.Module:
    if saved.learner not in LEARNERS:
        raise CardEnvsError(f"the checkpoint is for an unknown learner, {saved.learner!r:.40}")
    options, cpu = saved.options_in(game), torch.device("cpu")
    task = Task(game, options, saved.seed, cpu, saved.variants, saved.network)
    learner = LEARNERS[saved.learner](task)
    saved.restore(learner)
    return learner.network()
