"""Our self-play learner, with the settings that suit Liar's Dice."""

from pathlib import Path

import torch

import cardenvs
from benchmarks.calibration import exact
from benchmarks.liars_dice import GAME
from cardenvs.learn.export.bot_file import export_model
from cardenvs.learn.learners.selfplay import SelfPlayLearner, Settings
from cardenvs.learn.networks.config import NetworkConfig
from cardenvs.learn.runs.learner import Task

WIDTH = 64
# With the defaults, the policy circles around the equilibrium and never settles. A high entropy
# bonus pulls it inward, if the steps are small enough.
SETTINGS = {
    "entropy_coef": (0.2, 0.04),
    "learning_rate": (1e-3, 0.0),
    "gae_lambda": 1.0,
    "rollout_steps": 4,
}


class SelfPlay(SelfPlayLearner):
    def __init__(self, seed: int) -> None:
        network = NetworkConfig(seats=2, width=WIDTH)
        task = Task(GAME, GAME.options(), seed, torch.device("cpu"), network_config=network)
        super().__init__(task, Settings(**SETTINGS))

    @torch.no_grad()
    def policy(self) -> exact.Policy:
        return exact.softmax(self.network()(torch.tensor(exact.decisions().observations)).numpy())


def train_sampling_bot(out: Path, steps: int, seed: int) -> None:
    """`cardenvs train` writes a bot that takes its best move, so this exports it once more."""
    trained = out.with_stem(f"{out.stem}-best-move")
    run = {"steps": steps, "seed": seed, "workers": 1, "device": "cpu"}
    cardenvs.train(GAME.name, trained, players=2, width=WIDTH, **run, **SETTINGS)
    network = cardenvs.network(GAME.name, weights=trained)
    # The provenance lets `cardenvs exploit` start an attacker from these weights.
    provenance = exact.load(trained).metadata.provenance
    export_model(network, out, GAME, GAME.options(), deterministic=False, provenance=provenance)
