"""Threads that play, and that Ctrl-C need not wait for even if a bot never answers."""

import contextlib
import ctypes
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Future
from typing import Any, TypeVar

Job = TypeVar("Job")
Outcome = TypeVar("Outcome")

_SECONDS_TO_STOP = 0.2


class _Cancelled(BaseException):
    """Not an `Exception`, which a bot is likelier to catch."""


class _Thread(threading.Thread):
    """A daemon, unlike those of `ThreadPoolExecutor`, which Python waits for when it exits."""

    def __init__(self, function: Callable[[Any], Any], jobs: deque[tuple[Any, Future[Any]]]):
        super().__init__(daemon=True)
        self.function, self.jobs = function, jobs
        self.awaited: tuple[float, str] | None = None  # since when, and which bot
        self.cancelled = False

    def run(self) -> None:
        with contextlib.suppress(IndexError, _Cancelled):
            while not self.cancelled:
                job, future = self.jobs.popleft()
                try:
                    future.set_result(self.function(job))
                except BaseException as error:
                    if not self.cancelled:
                        future.set_exception(error)


@contextlib.contextmanager
def waiting_for(bot: str) -> Iterator[None]:
    """Marks the time that a job spends in a bot."""
    thread = threading.current_thread()
    if not isinstance(thread, _Thread):
        yield
        return
    try:
        thread.awaited = time.monotonic(), bot
        if thread.cancelled:
            raise CancelledError
        yield
    finally:
        thread.awaited = None


class Pool:
    def __init__(self, size: int) -> None:
        self.size = size
        self._threads: list[_Thread] = []

    def start(
        self, function: Callable[[Job], Outcome], jobs: Iterable[Job]
    ) -> list[Future[Outcome]]:
        """The jobs begin in order. Those of an earlier call must have ended."""
        queue = deque((job, Future[Outcome]()) for job in jobs)
        futures = [future for _, future in queue]
        self._threads = [_Thread(function, queue) for _ in range(min(self.size, len(queue)))]
        for thread in self._threads:
            thread.start()
        return futures

    def cancel(self) -> str | None:
        """Drop the unfinished jobs. Returns the bot that has kept one waiting the longest."""
        threads, self._threads = self._threads, []
        awaited = {thread: bot for thread in threads if (bot := thread.awaited)}
        for thread in threads:
            thread.cancelled = True
        for thread in awaited:  # raise in that thread, as Ctrl-C does in the main one
            ctypes.pythonapi.PyThreadState_SetAsyncExc(
                ctypes.c_ulong(thread.ident or 0), ctypes.py_object(_Cancelled)
            )
        deadline = time.monotonic() + _SECONDS_TO_STOP
        for thread in filter(_Thread.is_alive, threads):
            thread.join(max(deadline - time.monotonic(), 0))
        return min(awaited.values())[1] if awaited else None


def result_of(future: Future[Outcome]) -> Outcome:
    """It waits in short spells, since a signal that another thread took does not end a wait."""
    while not future.done():
        with contextlib.suppress(TimeoutError):
            future.exception(timeout=0.1)
    return future.result()
