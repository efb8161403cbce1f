"""What the supervisor and the templates both do: fork children on request, and end them."""

import contextlib
import ctypes
import faulthandler
import gc
import os
import signal
import socket
import sys
import time
from collections.abc import Callable
from typing import NoReturn

from cardenvs.bots.process.messages import End
from cardenvs.bots.process.tracebacks import traceback_of

ChildMain = Callable[[socket.socket, int], None]  # given its link to the caller, and its notes

PR_SET_PDEATHSIG, PR_SET_CHILD_SUBREAPER = 1, 36
_SECONDS_TO_DUMP = 0.5


def prctl(option: int, value: int) -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(option, *map(ctypes.c_ulong, (value, 0, 0, 0)))


def flush_output() -> None:
    for stream in (sys.stdout, sys.stderr):
        with contextlib.suppress(Exception):  # a bot may have closed or replaced it
            stream.flush()


def own_link(descriptor: int) -> socket.socket:
    """The caller learns of a death when the link closes, so no other process may keep it open."""
    link = socket.socket(fileno=descriptor)
    link.setblocking(True)
    link.set_inheritable(False)
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=link.close)
    return link


def dump_stack_at_death(notes: int) -> None:
    faulthandler.enable(notes, all_threads=False)
    if sys.platform != "win32":
        faulthandler.unregister(signal.SIGTERM)  # or it would take the parent's for still set
        faulthandler.register(signal.SIGTERM, notes, all_threads=False, chain=True)


def fork(link: socket.socket, child_main: ChildMain) -> int:
    descriptors = socket.recv_fds(link, 1, 3)[1]
    if not descriptors:
        raise EOFError
    flush_output()
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    gc.freeze()  # or each child's collector would copy every page that it inherited
    pid = os.fork()
    if not pid:
        _run_child(child_main, *descriptors)
    for descriptor in descriptors:
        os.close(descriptor)
    return pid


def _run_child(child_main: ChildMain, link: int, notes: int, output: int | None = None) -> NoReturn:
    try:
        os.setpgid(0, 0)  # so that what it starts can be ended with it
        prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
        if output is not None:
            os.dup2(output, 1)
            os.dup2(output, 2)
            os.close(output)
        os.set_inheritable(notes, False)
        dump_stack_at_death(notes)
        child_main(own_link(link), notes)
    except BaseException as error:
        os.write(notes, traceback_of(error).encode())
    finally:
        flush_output()
        os._exit(1)


def end(request: End) -> int:
    """Returns the exit status. Until it is collected here, no other process can get the id."""
    pid, status = request.pid, None
    if request.dump_stack:
        os.kill(pid, signal.SIGTERM)
        deadline = time.monotonic() + _SECONDS_TO_DUMP
        while status is None and time.monotonic() < deadline:
            time.sleep(0.005)
            ended, code = os.waitpid(pid, os.WNOHANG)
            status = code if ended else None
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(pid, signal.SIGKILL)
    if status is None:
        os.kill(pid, signal.SIGKILL)
        status = os.waitpid(pid, 0)[1]
    return os.waitstatus_to_exitcode(status)
