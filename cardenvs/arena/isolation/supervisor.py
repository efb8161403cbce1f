"""The process above all entrants. It runs none of their code, so it is always free to end them."""

import contextlib
import os
import signal
import socket
import sys
import time

import psutil

from cardenvs.arena.isolation import template
from cardenvs.arena.isolation.forking import PR_SET_CHILD_SUBREAPER, prctl, serve_forks
from cardenvs.arena.isolation.messages import Reply, reply

_POLL_SECONDS = 0.2
_STOPS = (signal.SIGTERM, signal.SIGINT, signal.SIGHUP)


def main(descriptor: int, arena: int) -> None:
    def check_arena() -> None:
        if os.getppid() != arena:  # a fork of it may still hold the link open
            raise EOFError

    prctl(PR_SET_CHILD_SUBREAPER, 1)  # a daemon that a bot starts then stays below this process
    for number in _STOPS:
        signal.signal(number, lambda *_: sys.exit(1))
    os.register_at_fork(after_in_child=lambda: _handle_stops(signal.SIG_DFL))
    link = socket.socket(fileno=descriptor)
    link.settimeout(_POLL_SECONDS)
    try:
        reply(link, Reply())
        serve_forks(link, template.main, check_arena)
    finally:
        _handle_stops(signal.SIG_IGN)
        _end_descendants()
        os._exit(0)


def _handle_stops(handler: signal.Handlers) -> None:
    for number in _STOPS:
        signal.signal(number, handler)


def _end_descendants() -> None:
    """Again and again, since one may fork between the listing and its death."""
    while descendants := psutil.Process().children(recursive=True):
        for process in descendants:
            with contextlib.suppress(psutil.Error):
                process.kill()
        time.sleep(0.005)
        with contextlib.suppress(ChildProcessError):
            while os.waitpid(-1, os.WNOHANG)[0]:
                pass
