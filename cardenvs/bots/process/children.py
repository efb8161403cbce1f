"""The caller's hold on the processes below it. Nothing that they do may block or crash it."""

import contextlib
import math
import os
import pickle
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import weakref
from collections import deque
from time import monotonic
from typing import Any, TypeVar

import psutil

from cardenvs.bots.process import messages
from cardenvs.bots.process.messages import NO_ROW, ROW, End, Fault, Fork, Number, Reply
from cardenvs.bots.process.tracebacks import MAX_TRACEBACK, without_callers

Answer = TypeVar("Answer", bound=Reply)

NO_ANSWER = "its process sent something that is no answer"
_POLL_SECONDS, _SECONDS_TO_FORK, _SECONDS_TO_EXIT = 0.05, 30, 0.7
# `multiprocessing` would run the caller's script again, and starts nothing from a daemon.
_START = (
    "import sys; role, link, caller, *sys.path[:] = sys.argv[1:]; del sys.argv[1:];"
    "sys.stdout.reconfigure(line_buffering=True);"
    "from cardenvs.bots.process import worker; getattr(worker, role)(int(link), int(caller))"
)


class ChildLost(Exception):
    """It died, overran its time or talked nonsense, and has been ended."""

    def __init__(self, fault: Fault) -> None:
        super().__init__(fault.cause)
        self.fault = fault


class Child:
    def __init__(self, link: socket.socket) -> None:
        link.settimeout(_POLL_SECONDS)
        self._link, self._owner = link, os.getpid()
        self._notes = tempfile.TemporaryFile("a+b", buffering=0)  # noqa: SIM115
        self._notes.write(ROW.pack(NO_ROW))
        self._lock = threading.RLock()  # any thread may ask
        self.released = deque[int]()  # the keys of what it need no longer keep
        self.has_moved = False
        self.death: Fault | None = None

    @property
    def is_usable(self) -> bool:
        """A fork of the caller must leave the caller's children alone."""
        return not self._notes.closed and self._owner == os.getpid()

    def ask(
        self,
        request: Any,
        kind: type[Answer],
        seconds: float | None,
        rows: int = 0,
        extra_seconds: float = 0,
        descriptors: tuple[int, ...] = (),
    ) -> Answer:
        """The child has `seconds` for each of the `rows`, and `extra_seconds` for the first."""
        allowed = math.inf if seconds is None else seconds
        reached, deadline = NO_ROW, math.inf

        def on_wait() -> None:
            nonlocal reached, deadline
            if reached < (row := self._row()) < rows:
                reached, deadline = row, monotonic() + allowed + (0 if row else extra_seconds)
            if monotonic() > deadline:
                raise TimeoutError

        with self._lock:
            deadline = monotonic() + allowed + extra_seconds
            try:
                messages.send(self._link, pickle.dumps(request), on_wait)
                if descriptors:
                    socket.send_fds(self._link, [b"."], descriptors)
                answer = messages.receive(self._link, on_wait, messages.MAX_REPLY_BYTES)
                return kind.model_validate_json(answer)
            except TimeoutError:
                raise self.lost(f"it took more than {allowed:g} s", timed_out=True) from None
            except (EOFError, OSError):
                raise self.lost() from None
            except ValueError:
                raise self.lost(NO_ANSWER) from None
            except KeyboardInterrupt:  # its late answer would be taken for the next one
                self.lost("it was interrupted")
                raise

    def lost(self, cause: str | None = None, timed_out: bool = False) -> ChildLost:
        """End the child, and say what is known of its last moment."""
        status = self._kill(dump_stack=timed_out)
        stack = self._read_notes(ROW.size, 16 * MAX_TRACEBACK).decode(errors="replace")
        self.death = Fault(
            cause=cause or _cause_of_death(status),
            traceback=without_callers(stack),
            row=self._row(),
            timed_out=timed_out,
            died=True,
        )
        self.hang_up()
        return ChildLost(self.death)

    def end(self) -> None:
        self._kill(dump_stack=False)
        self.hang_up()

    def hang_up(self) -> None:
        """It ends by itself, unless it is stuck."""
        _hang_up(self._link)
        self._notes.close()

    def _kill(self, dump_stack: bool) -> int | None:
        """Returns the exit status, if that is known."""
        raise NotImplementedError

    def _row(self) -> int:
        data = self._read_notes(0, ROW.size)
        return int(ROW.unpack(data)[0]) if len(data) == ROW.size else NO_ROW

    def _read_notes(self, start: int, length: int) -> bytes:
        with contextlib.suppress(ValueError):  # another thread has hung up
            self._notes.seek(start)
            return self._notes.read(length)
        return b""


class Forked(Child):
    """Its parent must have run nothing that a fork would break."""

    def __init__(self, parent: Child, output: int | None = None) -> None:
        ours, theirs = socket.socketpair()
        super().__init__(ours)
        self._parent = parent
        descriptors = theirs.fileno(), self._notes.fileno(), *([output] if output else [])
        with theirs:
            try:
                pid = parent.ask(Fork(), Number, _SECONDS_TO_FORK, descriptors=descriptors)
            except BaseException:
                self.hang_up()
                raise
        self._pid = pid.value

    def _kill(self, dump_stack: bool) -> int | None:
        pid, self._pid = self._pid, 0
        with contextlib.suppress(ChildLost):  # then it died with its parent
            if pid:
                return self._parent.ask(End(pid, dump_stack), Number, _SECONDS_TO_FORK).value
        return None


class Spawned(Child):
    """A fresh Python, with none of the caller's memory. It ends when this object does."""

    def __init__(
        self, role: str, folder: str, path: list[str], env: dict[str, str], output: int | None
    ) -> None:
        ours, theirs = socket.socketpair()
        super().__init__(ours)
        arguments = [role, str(theirs.fileno()), str(os.getpid()), *path]
        is_posix = os.name == "posix"  # Windows can only pass on all that is inheritable
        with theirs:
            theirs.set_inheritable(not is_posix)
            self._process = subprocess.Popen(
                [sys.executable, "-c", _START, *arguments],
                stdin=self._notes,
                stdout=output or self._notes,
                stderr=subprocess.STDOUT,
                pass_fds=[theirs.fileno()] if is_posix else [],
                close_fds=is_posix,
                cwd=folder,
                env=env,
                start_new_session=True,  # Ctrl-C is the caller's to handle
            )
        self._stop = weakref.finalize(self, _stop, self._process, ours, self._notes, self._owner)

    def end(self) -> None:
        self._stop()

    def _kill(self, dump_stack: bool) -> int | None:
        if dump_stack:
            self._process.terminate()
        _end_tree(self._process)
        return self._process.returncode


def _stop(process: subprocess.Popen[bytes], link: socket.socket, notes: Any, owner: int) -> None:
    if os.getpid() == owner:
        _hang_up(link)
        notes.close()
        _end_tree(process)


def _hang_up(link: socket.socket) -> None:
    with link, contextlib.suppress(OSError):
        link.shutdown(socket.SHUT_RDWR)  # a fork of the caller may have it open too


def _end_tree(process: subprocess.Popen[bytes]) -> None:
    """It gets a moment to end by itself, so that a bot's open files are written."""
    try:
        process.wait(_SECONDS_TO_EXIT)
    except subprocess.TimeoutExpired:
        with contextlib.suppress(psutil.Error):
            for descendant in psutil.Process(process.pid).children(recursive=True):
                with contextlib.suppress(psutil.Error):
                    descendant.kill()
        process.kill()
        process.wait()


def _cause_of_death(status: int | None) -> str:
    if status is None:
        return "its process ended"
    if status >= 0:
        return f"its process exited with status {status}"
    names = {number.value: number.name for number in signal.Signals}
    return f"its process was killed by {names.get(-status, f'signal {-status}')}"
