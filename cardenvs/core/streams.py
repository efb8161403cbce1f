"""Standard output and error, when a bot prints to them or their reader has gone."""

import ctypes
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout, suppress
from typing import Any

_OUTPUT, _ERROR = 1, 2  # file descriptors


@contextmanager
def output_to_stderr() -> Iterator[None]:
    """For running users' bots. It also catches what C code or a child process prints."""
    with ExitStack() as stack:
        _flush_output()
        with suppress(OSError):  # either may be closed
            original = os.dup(_OUTPUT)
            stack.callback(os.close, original)
            stack.callback(os.dup2, original, _OUTPUT)
            stack.callback(_flush_output)
            os.dup2(_ERROR, _OUTPUT)
        stack.enter_context(redirect_stdout(sys.stderr))
        yield


def _flush_output() -> None:
    for stream in filter(None, (sys.stdout, sys.__stdout__)):
        with suppress(OSError, ValueError):
            stream.flush()
    if os.name == "posix":
        ctypes.CDLL(None).fflush(None)  # C's printf has a buffer of its own


@contextmanager
def ignoring_write_errors(name: str) -> Iterator[None]:
    """Inside, text that cannot be written to `sys.stdout` or `sys.stderr` is dropped."""
    stream = getattr(sys, name)
    setattr(sys, name, stream and _ErrorlessStream(stream))
    try:
        yield
    finally:
        setattr(sys, name, stream)


class _ErrorlessStream:
    def __init__(self, stream: Any) -> None:
        self._stream = stream

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        self._attempt(lambda: self._stream.write(text))
        return len(text)

    def flush(self) -> None:
        self._attempt(self._stream.flush)

    def _attempt(self, call: Callable[[], Any]) -> None:
        try:
            call()
        except OSError:
            # The text stays in the stream's buffer, and would fail again when Python exits.
            with suppress(OSError), open(os.devnull, "wb") as nowhere:  # noqa: PTH123
                os.dup2(nowhere.fileno(), self._stream.fileno())
