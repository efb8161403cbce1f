"""Whether a kernel's rows are worth sharing among threads.

A shared call wakes a sleeping thread, and then sleeps until that has finished. The two wake-ups
and the rows that cross between the cores' caches can cost more than a short call saves, and how
much differs by machine and by load. The results are the same either way, so both ways are timed.
"""

from collections.abc import Callable
from statistics import median
from time import perf_counter

TRIAL_CALLS = 9  # each way; the first ones find the caches cold
PERIOD = 512  # calls, from one trial to the next
_SURELY_PAYS = 5e-4  # seconds of a shared call
_MARGIN = 0.97  # afterward the caller reads the other cores' rows, which is not timed


class Sharing:
    """Of one kernel on one batch. It starts by sharing."""

    def __init__(self) -> None:
        self._calls, self._pays = 0, True
        self._shared: list[float] = []
        self._alone: list[float] = []

    def run(self, alone: Callable[[], bool], shared: Callable[[], bool]) -> bool:
        if self._calls % PERIOD == 0:
            self._shared, self._alone = [], []
        self._calls += 1
        if len(self._shared) < TRIAL_CALLS:
            return self._tried(shared, self._shared)
        if len(self._alone) < TRIAL_CALLS and median(self._shared) < _SURELY_PAYS:
            return self._tried(alone, self._alone)
        return shared() if self._pays else alone()

    def _tried(self, way: Callable[[], bool], seconds: list[float]) -> bool:
        start = perf_counter()
        result = way()
        seconds.append(perf_counter() - start)
        self._pays = not self._alone or median(self._shared) < _MARGIN * median(self._alone)
        return result
