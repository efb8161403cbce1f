"""Answers from standard input. A pipe may repeat a wrong one for ever, so it has limits."""

import itertools
import sys
from collections.abc import Iterable

from cardenvs.core.errors import CardEnvsError

MAX_PIPED_TRIES = 100
MAX_LINE_BYTES = 1_000_000


def tries() -> Iterable[int]:
    """At one question. A person has as many as they like."""
    return itertools.count() if sys.stdin and sys.stdin.isatty() else range(MAX_PIPED_TRIES)


def stuck() -> CardEnvsError:
    return CardEnvsError(f"{MAX_PIPED_TRIES} piped answers in a row chose nothing from the list")


def read_line() -> str | None:
    """None at the end of the input."""
    # As bytes, so that a stray one is a typo like any other.
    line = sys.stdin.buffer.readline(MAX_LINE_BYTES + 1) if sys.stdin else b""
    if len(line) > MAX_LINE_BYTES:
        raise CardEnvsError(f"an answer is at most {MAX_LINE_BYTES:,} bytes")
    return line.decode("utf-8-sig", errors="replace").rstrip("\r\n") if line else None
