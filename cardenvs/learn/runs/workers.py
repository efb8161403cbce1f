"""The processes of a data-parallel run. The first owns the run, and the others follow it."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import torch
import torch.distributed as dist
from torch import Tensor

from cardenvs.core.errors import CardEnvsError


class WorkerLost(CardEnvsError):
    """Another process of the run has ended."""


class Workers(NamedTuple):
    """One process's place among them. Every process must make the same calls in the same order."""

    rank: int = 0
    size: int = 1

    def average(self, tensor: Tensor) -> None:
        """In place."""
        if self.size > 1:
            with _connected():
                dist.all_reduce(tensor)
            tensor /= self.size

    def shared(self, value: Any = None) -> Any:
        """The first worker's value."""
        box = [value]
        if self.size > 1:
            with _connected():
                dist.broadcast_object_list(box, src=0, device=torch.device("cpu"))
        return box[0]


@contextmanager
def _connected() -> Iterator[None]:
    try:
        yield
    except RuntimeError as error:
        raise WorkerLost("a worker has stopped, or cannot be reached") from error
