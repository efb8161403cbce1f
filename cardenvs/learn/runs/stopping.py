"""Ctrl-C as a request, which a run honors between two updates."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from cardenvs.core.streams import ignoring_write_errors


@contextmanager
def stop_requests() -> Iterator[threading.Event]:
    """A signal to stop sets the event. A Ctrl-C after that interrupts at once.

    The same signal may have ended the terminal or a `tee`, so output that fails is dropped.
    """
    requested = threading.Event()

    def request(number: int, frame: Any) -> None:
        # The others often come twice, as from both a closing terminal and its shell.
        if requested.is_set() and number == signal.SIGINT:
            raise KeyboardInterrupt
        requested.set()

    with (
        handling(stop_signals(), request),
        ignoring_write_errors("stdout"),
        ignoring_write_errors("stderr"),
    ):
        yield requested


@contextmanager
def handling(numbers: list[int], handler: Callable[[int, Any], None]) -> Iterator[None]:
    earlier = {number: signal.signal(number, handler) for number in numbers}
    try:
        yield
    finally:
        for number, other in earlier.items():
            signal.signal(number, signal.SIG_DFL if other is None else other)


def stop_signals() -> list[int]:
    if threading.current_thread() is not threading.main_thread():
        return []  # only that one may handle signals
    # Windows has Ctrl-Break, and no hang-up. Under nohup a hang-up is ignored, and stays so.
    others = [getattr(signal, name) for name in ("SIGHUP", "SIGBREAK") if hasattr(signal, name)]
    heeded = [number for number in others if signal.getsignal(number) != signal.SIG_IGN]
    return [signal.SIGINT, signal.SIGTERM, *heeded]
