"""Our self-play learner, and the settings that suit Liar's Dice."""

from pathlib import Path
from typing import Any

import torch

from benchmarks.calibration import exact
from benchmarks.liars_dice import GAME
from cardenvs.learn.config import TrainConfig
from cardenvs.learn.export import export_model
from cardenvs.learn.learners.selfplay import SelfPlayLearner

# The defaults are for games with little bluffing. Here a high entropy bonus must pull the policy
# toward the equilibrium, and the steps must be small enough not to circle around it.
TUNED: dict[str, Any] = {
    "width": 64,
    "entropy_coef": (0.2, 0.04),
    "learning_rate": (1e-3, 0.0),
    "gae_lambda": 1.0,
    "rollout_steps": 4,
}


class SelfPlay(SelfPlayLearner):
    def __init__(self, settings: dict[str, Any], seed: int) -> None:
        fixed: dict[str, Any] = {"network": "plain", "device": "cpu", "workers": 1}
        super().__init__(TrainConfig.of(GAME, seed=seed, **fixed, **settings))
        self.network = self._ppo.network

    @torch.no_grad()
    def policy(self) -> exact.Policy:
        return exact.softmax(self.network(torch.tensor(exact.decisions().observations)).numpy())

    def write_sampling_bot(self, out: Path) -> None:
        """As a bot that samples. The provenance lets an attacker start from its weights."""
        provenance = {"learner": self.name, "network": self.config.network_config.model_dump()}
        options = GAME.options()
        export_model(self.network, out, GAME, options, deterministic=False, provenance=provenance)
