"""Interleaved timing, so that a change in the machine's load falls on every contender alike."""

import statistics
import time
from collections.abc import Callable, Hashable, Mapping
from typing import NamedTuple, TypeVar

Run = Callable[[], int]  # a short burst of work, which returns its number of steps
Key = TypeVar("Key", bound=Hashable)


class Rate(NamedTuple):
    """Steps a second, in each round."""

    samples: list[float]

    @property
    def median(self) -> float:
        return statistics.median(self.samples)

    def over(self, other: "Rate") -> float:
        return self.median / other.median

    def __str__(self) -> str:
        low, _, high = statistics.quantiles(self.samples)
        return f"{_rounded(self.median)} ({_rounded(low)} to {_rounded(high)})"


def measure(runs: Mapping[Key, Run], rounds: int, seconds: float) -> dict[Key, Rate]:
    """In each round, every run gets one turn of at least `seconds`."""
    rates = {key: Rate([]) for key in runs}
    for run in runs.values():
        run()  # compiles
    for _ in range(rounds):
        for key, run in runs.items():
            steps, start = 0, time.perf_counter()
            while (elapsed := time.perf_counter() - start) < seconds:
                steps += run()
            rates[key].samples.append(steps / elapsed)
    return rates


def _rounded(rate: float) -> str:
    return f"{rate / 1e6:.2f} M" if rate >= 1e6 else f"{float(f'{rate:.3g}'):,.0f}"
