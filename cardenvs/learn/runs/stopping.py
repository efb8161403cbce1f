"""Ctrl-C as a request, which a run honors between two updates."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

_SIGNALS = (signal.SIGINT, signal.SIGTERM)


@contextmanager
def stop_requests() -> Iterator[threading.Event]:
    """The first Ctrl-C or SIGTERM sets the event. A second one interrupts at once."""
    requested = threading.Event()

    def request(*_: Any) -> None:
        if requested.is_set():
            raise KeyboardInterrupt
        requested.set()

    # Only the main thread may handle signals.
    handled = _SIGNALS if threading.current_thread() is threading.main_thread() else ()
    earlier = {number: signal.signal(number, request) for number in handled}
    try:
        yield requested
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)
