"""Our self-play learner, and the settings that suit Liar's Dice."""

from pathlib import Path
from typing import Any

from benchmarks.calibration import exact
from benchmarks.liars_dice import GAME
from cardenvs.bots.files.sparse import sparse_file
from cardenvs.learn.config import TrainConfig
from cardenvs.learn.learners.selfplay import SelfPlayLearner

# The defaults are for games with little bluffing. Here a high entropy bonus pulls the policy toward
# the equilibrium, and small steps do not circle around it.
TUNED: dict[str, Any] = {"entropy_coef": (0.2, 0.05), "learning_rate": (1e-3, 0.0)}


class SelfPlay(SelfPlayLearner):
    def __init__(self, settings: dict[str, Any], seed: int) -> None:
        super().__init__(TrainConfig.of(GAME, seed=seed, **{"workers": 1} | settings))

    def policy(self) -> exact.Policy:
        every = exact.decisions()
        return exact.softmax(self._ppo.weights.evaluate(every.observations, every.masks)[0])

    def write_sampling_bot(self, out: Path) -> None:
        options, provenance = [GAME.options()], {"learner": self.name, "steps": self.steps}
        out.write_bytes(sparse_file(self._ppo.weights, options, provenance, deterministic=False))
