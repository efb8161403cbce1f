"""How a run reports its progress: to a person, and to TensorBoard."""

import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

from cardenvs.core.errors import printable
from cardenvs.core.files import writing
from cardenvs.learn.runs import event_file


class Rating(NamedTuple):
    """How a run stands. The shares are of its best moves against a table of each opponent."""

    steps: int
    seconds: float
    progress: float  # from 0 to 1
    win_shares: dict[str, float]
    metrics: dict[str, float]  # of the latest update


class Display:
    """A bar in a terminal, and plain lines anywhere else."""

    def __init__(self) -> None:
        self._console = Console(stderr=True)
        self._bar = Progress(
            BarColumn(bar_width=24),
            TaskProgressColumn(),
            TextColumn("{task.description}", markup=False),
            TimeRemainingColumn(),
            console=self._console,
            transient=True,
            refresh_per_second=2,
            disable=not self._console.is_interactive,
        )
        self._task = self._bar.add_task("", total=1.0)

    def say(self, text: str) -> None:
        self._console.out(printable(text), highlight=False)

    @contextmanager
    def running(self) -> Iterator[None]:
        if self._bar.disable:
            yield
        else:
            with self._bar:
                yield

    def advance(self, progress: float, steps: int, seconds: float) -> None:
        description = f"{steps:,} steps, {steps / max(seconds, 1e-9):,.0f} a second"
        self._bar.update(self._task, completed=progress, description=description)

    def rated(self, rating: Rating) -> None:
        minutes, seconds = divmod(round(rating.seconds), 60)
        against = ", ".join(f"{bot} {share:.3f}" for bot, share in rating.win_shares.items())
        wins = f"  wins v {against}" if against else ""
        self.say(f"{rating.progress:4.0%} {minutes:2}:{seconds:02} {rating.steps:>10,} steps{wins}")


class Logs:
    """For TensorBoard, which reads a folder's files in the order of their names."""

    def __init__(self, folder: Path, steps: int) -> None:
        self._path = folder / f"events.out.tfevents.{time.time():.6f}"
        with writing(self._path):
            self._file = self._path.open("wb")
            # After a crash the logs run past the checkpoint, and that part is to be hidden.
            self._file.write(event_file.opening(steps + 1))

    def add(self, values: Mapping[str, float], steps: int) -> None:
        with writing(self._path):
            self._file.write(event_file.scalars(values, steps))

    def flush(self) -> None:
        with writing(self._path):
            self._file.flush()

    def close(self) -> None:
        with writing(self._path):
            self._file.close()
