"""A run's TensorBoard logs."""

from collections.abc import Mapping
from pathlib import Path

from torch.utils.tensorboard import SummaryWriter

from cardenvs.core.files import writing


class Logs:
    """TensorBoard's own errors do not say what it could not write."""

    def __init__(self, folder: Path, steps: int) -> None:
        self._subject = folder / "events.out.tfevents.*"
        with writing(self._subject):
            # After a crash the logs run past the checkpoint; purge_step hides that part.
            self._writer = SummaryWriter(str(folder), purge_step=steps + 1)

    def add(self, values: Mapping[str, float], steps: int) -> None:
        with writing(self._subject):
            for name, value in values.items():
                self._writer.add_scalar(name, value, steps)

    def flush(self) -> None:
        with writing(self._subject):
            self._writer.flush()

    def close(self) -> None:
        with writing(self._subject):
            self._writer.close()
