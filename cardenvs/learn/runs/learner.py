"""What a training run needs of a learning algorithm."""

from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, Protocol

from cardenvs.bots.protocol import Bot
from cardenvs.core.errors import CardEnvsError
from cardenvs.learn.config import TrainConfig


class WorkerLost(CardEnvsError):
    """Another process of the run has ended."""


class Learner(Protocol):
    """It owns the network and the workers. `TorchLearner` has all but `name` and `improve`."""

    name: str  # recorded in checkpoints and in the bot file
    config: TrainConfig  # the one that it was given, completed
    device: Any
    workers: int
    steps: int  # the decisions that it has learned from; forced moves do not count

    def __init__(self, config: TrainConfig) -> None: ...

    def start_from(self, weights: dict[str, Any]) -> None:
        """Take a trained network's weights, as arrays by name."""

    def running(self) -> AbstractContextManager[None]:
        """Holds whatever `improve` needs, such as the other workers."""

    def improve(self, progress: float) -> dict[str, float]:
        """Learn for a moment, and return metrics for TensorBoard.

        `progress` is the part of the budget that is spent, from 0 to 1, for schedules. The run
        can only stop between two calls.
        """

    def is_finite(self) -> bool:
        """Whether every weight is."""

    def bot(self) -> Bot:
        """The network as it is now, taking its best moves."""

    def export(self, out: Path, provenance: dict[str, Any]) -> None:
        """Write the bot file."""

    def state_dict(self) -> dict[str, Any]:
        """All that resuming needs, as arrays or tensors and plain values.

        The weights go under "network".
        """

    def load_state_dict(self, state: dict[str, Any]) -> None:
        """The inverse of `state_dict`. From a checkpoint each tensor comes back as an array."""
