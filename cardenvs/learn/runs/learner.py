"""What a training run needs of a learning algorithm."""

from typing import Any, NamedTuple, Protocol

import torch

from cardenvs.core.game import Game, Options
from cardenvs.learn.networks.actor_critic import ActorCritic
from cardenvs.learn.networks.config import NetworkConfig
from cardenvs.learn.runs.workers import Workers


class Task(NamedTuple):
    """What a learner is built from."""

    game: Game
    options: Options
    seed: int
    device: torch.device
    variants: tuple[dict[str, Any], ...] = ()  # changes to the options, for each kind of game
    network_config: NetworkConfig | None = None  # or the default network, for the largest table
    games_device: torch.device = torch.device("cpu")
    workers: Workers = Workers()

    @property
    def option_sets(self) -> list[Options]:
        """The options of each kind of game to train on."""
        return self.options.varied(self.variants)

    def new_network(self) -> ActorCritic:
        return self.chosen_config.build(self.game, self.options)

    @property
    def chosen_config(self) -> NetworkConfig:
        return self.network_config or NetworkConfig(
            seats=max(each.players for each in self.option_sets)
        )


def linear_schedule(ends: tuple[float, ...], progress: float) -> float:
    """The point so far along the line from one value to another."""
    start, end = ends
    return start + (end - start) * progress


def with_shaping(options: Options, default: float) -> Options:
    """The learner's own shaping, unless the user chose one."""
    chosen = "shaping" in options.model_fields_set
    return options if chosen else options.model_copy(update={"shaping": default})


class Learner(Protocol):
    name: str
    """Recorded in checkpoints and in the exported file."""

    @property
    def steps(self) -> int:
        """The decisions it has learned from. Forced moves do not count."""

    def improve(self, progress: float) -> dict[str, float]:
        """Learn for a moment, and return metrics for TensorBoard.

        `progress` is the part of the budget that is spent, from 0 to 1, for schedules. The run
        can only stop between two calls.
        """

    def network(self) -> torch.nn.Module:
        """The current policy, as a module that `export_model` takes."""

    def state_dict(self) -> dict[str, Any]:
        """All that resuming needs, as tensors and plain Python values."""

    def load_state_dict(self, state: dict[str, Any]) -> None:
        """The inverse of `state_dict`."""
