"""Waiting on other processes, which start and end in their own time."""

import time
from contextlib import suppress

import psutil


def wait_until(condition):
    deadline = time.monotonic() + 180  # the game may have to be compiled
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def is_running(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def assert_all_end(processes):
    """A process still counts as running for a moment after it has closed its pipes."""
    wait_until(lambda: not any(map(is_running, processes)))
