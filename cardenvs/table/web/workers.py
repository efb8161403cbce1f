"""Processes that think for the server, whose own threads would take the GIL from the tables.

They are forked, so they start with all that is compiled and run no script again.
"""

import contextlib
import os
import pickle
import queue
import sys
from collections.abc import Callable, Iterator
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from pathlib import Path
from typing import NoReturn, TypeVar, cast

Result = TypeVar("Result")

_NICENESS = 10  # on a busy machine, people's moves come before bots' thoughts
_idle: queue.LifoQueue[Connection] = queue.LifoQueue()


@contextlib.contextmanager
def workers(count: int) -> Iterator[None]:
    """Only Linux has them, since elsewhere a fork is missing or unsafe."""
    for _ in range(count if sys.platform == "linux" else 0):
        ours, theirs = Pipe()
        with theirs:
            if not os.fork():
                _work(theirs)
        _idle.put(ours)
    try:
        yield
    finally:
        while link := _take():
            link.close()


def in_a_worker(job: Callable[[], Result]) -> Result:
    """Waits for the result. A job that no worker can do is done here, where it raises as usual."""
    try:
        request = pickle.dumps(job)
    except Exception:  # an outside game need not pickle
        return job()
    if link := _take():
        try:
            link.send_bytes(request)
            answer = link.recv_bytes()
        except (EOFError, OSError):  # the worker has died
            link.close()
        else:
            _idle.put(link)
            if answer:
                return cast(Result, pickle.loads(answer))
    return job()


def _take() -> Connection | None:
    with contextlib.suppress(queue.Empty):
        return _idle.get_nowait()
    return None


def _work(link: Connection) -> NoReturn:
    """It ends when the server's side of the link closes, however that comes about."""
    try:
        descriptors = {int(each.name) for each in Path("/proc/self/fd").iterdir()}
        for inherited in descriptors - {0, 1, 2, link.fileno()}:
            with contextlib.suppress(OSError):  # one was the listing's own
                os.close(inherited)
        os.nice(_NICENESS)
        while job := link.recv_bytes():
            answer = b""
            with contextlib.suppress(Exception):
                answer = pickle.dumps(pickle.loads(job)())
            link.send_bytes(answer)
    finally:
        os._exit(0)
