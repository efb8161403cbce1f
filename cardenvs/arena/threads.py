"""Threads that play, and that Ctrl-C need not wait for even if a bot never answers."""

import contextlib
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Future
from typing import TypeVar

Job = TypeVar("Job")
Outcome = TypeVar("Outcome")

_SECONDS_TO_STOP = 0.2


class DaemonThreads:
    """Unlike those of `ThreadPoolExecutor`, Python does not wait for them when it exits."""

    def __init__(self, size: int) -> None:
        self._size, self._is_cancelled = size, False
        self._threads: list[threading.Thread] = []
        self._awaited: dict[int, str] = {}  # a bot for each thread, the longest wait first

    def start(
        self, function: Callable[[Job], Outcome], jobs: Iterable[Job]
    ) -> list[Future[Outcome]]:
        """The jobs begin in order. Those of an earlier call must have ended."""
        queue = deque((job, Future[Outcome]()) for job in jobs)
        futures = [future for _, future in queue]

        def work() -> None:
            with contextlib.suppress(IndexError):
                while not self._is_cancelled:
                    job, future = queue.popleft()
                    try:
                        future.set_result(function(job))
                    except BaseException as error:
                        future.set_exception(error)

        self._threads = [threading.Thread(target=work, daemon=True) for _ in futures[: self._size]]
        for thread in self._threads:
            thread.start()
        return futures

    @contextlib.contextmanager
    def waiting_for(self, bot: str) -> Iterator[None]:
        """Marks the time that a job spends in a bot. A cancelled job ends here."""
        self._stop_if_cancelled()
        self._awaited[threading.get_ident()] = bot
        try:
            yield
        finally:
            del self._awaited[threading.get_ident()]
            self._stop_if_cancelled()  # the bot may have failed only because it was ended

    def cancel(self) -> str | None:
        """Drop the unfinished jobs. Returns the bot that has kept one waiting the longest."""
        awaited = list(self._awaited.values())
        self._is_cancelled, threads, self._threads = True, self._threads, []
        deadline = time.monotonic() + _SECONDS_TO_STOP
        for thread in filter(threading.Thread.is_alive, threads):
            thread.join(max(deadline - time.monotonic(), 0))
        return awaited[0] if awaited else None

    def _stop_if_cancelled(self) -> None:
        if self._is_cancelled:
            raise CancelledError


def result_of(future: Future[Outcome]) -> Outcome:
    """It waits in short spells, since a signal that another thread took does not end a wait."""
    while not future.done():
        with contextlib.suppress(TimeoutError):
            future.exception(timeout=0.1)
    return future.result()
