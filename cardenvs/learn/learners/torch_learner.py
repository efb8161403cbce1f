"""What every learner of a torch network shares."""

from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

import torch

from cardenvs.bots.protocol import Bot
from cardenvs.core.errors import CardEnvsError
from cardenvs.learn.config import TrainConfig
from cardenvs.learn.export import export_model
from cardenvs.learn.learners.workers import torchrun_workers
from cardenvs.learn.networks.modules import (
    NetworkBot,
    as_tensors,
    chosen_device,
    is_finite,
    tuned_torch,
)


class TorchLearner:
    """A `Learner` but for `name` and `improve`, which must add to `steps`.

    It builds the config's network. A subclass adds its optimizer to the state, and takes it
    back through `as_tensors`.
    """

    name: str
    workers = 1

    def __init__(self, config: TrainConfig) -> None:
        launched = torchrun_workers()
        if (wanted := launched.size if launched else config.workers or 1) > self.workers:
            raise CardEnvsError(f"{self.name} has one worker; selfplay can have {wanted}")
        self.config = config = config.completed()
        self.device, self.steps = chosen_device(config.device), 0
        decks = set().union(*config.variants) & set(config.game.deck_options)
        if decks and config.network_config.is_wired_for_a_deck:
            raise CardEnvsError(
                f"the {config.network} network is wired for one {min(decks)}, so variants cannot "
                "change it; the combined and plain ones are not"
            )
        torch.manual_seed(config.seed)
        with tuned_torch(config.threads):  # the first weights depend on the threads
            self.network = config.network_config.build(config.game, config.options).to(self.device)

    def start_from(self, weights: dict[str, Any]) -> None:
        self.network.load_state_dict(as_tensors(weights))

    def running(self) -> AbstractContextManager[None]:
        return tuned_torch(self.config.threads)

    def improve(self, progress: float) -> dict[str, float]:
        raise NotImplementedError

    def is_finite(self) -> bool:
        return is_finite(self.network)

    def bot(self) -> Bot:
        return NetworkBot(self.network)

    def export(self, out: Path, provenance: dict[str, Any]) -> None:
        config = self.config
        export_model(self.network, out, config.game, config.option_sets, provenance=provenance)

    def state_dict(self) -> dict[str, Any]:
        return {"steps": self.steps, "network": self.network.state_dict()}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.network.load_state_dict(as_tensors(state["network"]))
        self.steps = int(state["steps"])
