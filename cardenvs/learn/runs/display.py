"""A run's progress: a bar in a terminal, and plain lines anywhere else."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

from cardenvs.core.errors import printable
from cardenvs.learn.runs.budget import Spent


class Display:
    def __init__(self, console: Console | None = None) -> None:
        self._console = console or Console(stderr=True)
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

    def advance(self, progress: float, spent: Spent) -> None:
        speed = spent.steps / max(spent.seconds, 1e-9)
        description = f"{spent.steps:,} steps, {speed:,.0f} a second"
        self._bar.update(self._task, completed=progress, description=description)

    def rated(self, progress: float, spent: Spent, shares: Mapping[str, float]) -> None:
        minutes, seconds = divmod(round(spent.seconds), 60)
        against = ", ".join(f"{opponent} {share:.3f}" for opponent, share in shares.items())
        wins = f"  wins v {against}" if shares else ""
        self.say(f"{progress:4.0%} {minutes:2}:{seconds:02} {spent.steps:>10,} steps{wins}")
