"""Where the processes below the caller begin, and how each answers its requests."""

import atexit
import contextlib
import os
import pickle
import signal
import socket
import sys
import threading
import time
from functools import partial
from typing import NoReturn

import psutil

from cardenvs.bots.process import forking
from cardenvs.bots.process.messages import (
    Copy,
    Decide,
    End,
    Fork,
    Load,
    Number,
    Reply,
    WarmUp,
    receive,
    send,
)
from cardenvs.bots.process.player import Player

_POLL_SECONDS = 0.2


def supervise(link: int, caller: int) -> NoReturn:
    """It runs no bot's code, so it is always free to end all that do."""
    stops = (signal.SIGTERM, signal.SIGINT, signal.SIGHUP, signal.SIGALRM)

    def on_signal(number: int, frame: object) -> None:
        # A fork of the caller may hold the link open after the caller has gone.
        if number != signal.SIGALRM or os.getppid() != caller:
            sys.exit(1)

    def handle_stops(handler: "signal._HANDLER") -> None:
        for number in stops:
            signal.signal(number, handler)

    forking.prctl(forking.PR_SET_CHILD_SUBREAPER, 1)  # a bot's daemon stays below this process
    handle_stops(on_signal)
    os.register_at_fork(after_in_child=partial(handle_stops, signal.SIG_DFL))
    signal.setitimer(signal.ITIMER_REAL, _POLL_SECONDS, _POLL_SECONDS)
    try:
        _serve(Player(), forking.own_link(link), _take_notes())
    finally:
        handle_stops(signal.SIG_IGN)
        _end_descendants()
        os._exit(0)


def play_alone(link: int, caller: int) -> None:
    def watch(process: psutil.Process) -> None:
        with contextlib.suppress(psutil.Error):
            while process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(_POLL_SECONDS)
        _end_descendants()
        os._exit(1)

    if sys.platform == "win32":
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # it has the caller's console
    threading.Thread(target=watch, args=[psutil.Process(caller)], daemon=True).start()
    forking.prctl(forking.PR_SET_CHILD_SUBREAPER, 1)
    atexit.register(_end_descendants)
    notes = _take_notes()
    forking.dump_stack_at_death(notes)
    _serve(Player(), forking.own_link(link), notes)


def _serve(player: Player, link: socket.socket, notes: int) -> None:
    """Returns when the caller has hung up."""
    player.keep_notes_in(notes)
    with contextlib.suppress(EOFError, ConnectionError):
        while True:
            reply = Reply()
            match request := pickle.loads(receive(link)):
                case Fork():
                    reply = Number(value=forking.fork(link, partial(_serve, player)))
                case End():
                    reply = Number(value=forking.end(request))
                case Load():
                    reply = player.load(request)
                case WarmUp():
                    player.warm_up()
                case Decide():
                    reply = player.decide(request)
                case Copy():
                    reply = player.copy(request.key)
            forking.flush_output()
            send(link, reply.model_dump_json().encode())


def _take_notes() -> int:
    """They come as standard input, the one way to hand over a file that all systems share."""
    notes, nothing = os.dup(0), os.open(os.devnull, os.O_RDONLY)
    os.dup2(nothing, 0)
    os.close(nothing)
    return notes


def _end_descendants() -> None:
    """Again and again, since one may fork between the listing and its death."""
    while descendants := psutil.Process().children(recursive=True):
        for process in descendants:
            with contextlib.suppress(psutil.Error):
                process.kill()
        psutil.wait_procs(descendants, timeout=0.05)
