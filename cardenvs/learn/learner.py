"""What a training run needs of a learning algorithm."""

from typing import Any, NamedTuple, Protocol

import torch

from cardenvs.core.game import Game, Options


class Task(NamedTuple):
    """What a learner is built from."""

    game: Game
    options: Options
    seed: int
    device: torch.device


class Learner(Protocol):
    name: str
    """Recorded in checkpoints and in the exported file."""

    @property
    def steps(self) -> int:
        """The decisions it has learned from. Forced moves do not count."""

    def improve(self, progress: float) -> dict[str, float]:
        """Learn for a moment, and return figures for TensorBoard.

        `progress` is the part of the budget that is spent, from 0 to 1, for schedules. The run
        can only stop between two calls.
        """

    def network(self) -> torch.nn.Module:
        """The current policy, as a module that `export_model` takes."""

    def state_dict(self) -> dict[str, Any]:
        """All that resuming needs, as tensors and plain Python values."""

    def load_state_dict(self, state: dict[str, Any]) -> None:
        """The inverse of `state_dict`."""
