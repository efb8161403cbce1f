"""The arena's hold on the processes below it. Nothing that they do may block or crash it."""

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
from time import monotonic
from typing import IO, Any, TypeVar

from cardenvs.arena.isolation import messages
from cardenvs.arena.isolation.messages import NO_ROW, ROW, End, Fault, Fork, Number, Reply
from cardenvs.arena.tracebacks import MAX_TRACEBACK, without_callers

Answer = TypeVar("Answer", bound=Reply)

_POLL_SECONDS, _SECONDS_TO_FORK, _SECONDS_TO_CLEAN_UP = 0.05, 30, 1
_MAX_REPLY_BYTES = 1_000_000
_START = (
    "import sys; link, arena, *sys.path[:] = sys.argv[1:]; del sys.argv[1:];"
    "sys.stdout.reconfigure(line_buffering=True);"
    "from cardenvs.arena.isolation.supervisor import main; main(int(link), int(arena))"
)
_SETTINGS = {
    # A library's pool of threads would not survive a fork.
    **dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1"),
    "PYTHONHASHSEED": "0",  # so that a bot that loops over a set plays the same in each run
    "PYTHONIOENCODING": "utf-8:backslashreplace",
}


class ChildLost(Exception):
    """It died, overran its time or talked nonsense, and has been ended."""

    def __init__(self, fault: Fault, row: int = NO_ROW, timed_out: bool = False) -> None:
        super().__init__(fault.cause)
        self.fault, self.row, self.timed_out = fault, row, timed_out


class Child:
    def __init__(self, link: socket.socket, notes: IO[bytes], parent: "Child | None") -> None:
        link.settimeout(_POLL_SECONDS)
        self._link, self._notes, self._parent = link, notes, parent
        self._pid: int | None = None
        self._lock = threading.RLock()  # all threads ask the same template for forks

    def ask(
        self,
        request: Any,
        kind: type[Answer],
        seconds: float | None,
        rows: int = 0,
        descriptors: tuple[int, ...] = (),
    ) -> Answer:
        """The child has `seconds` for each of the `rows`. A request of bytes is sent as it is."""
        allowed = math.inf if seconds is None else seconds
        reached, deadline = NO_ROW, math.inf

        def on_wait() -> None:
            nonlocal reached, deadline
            if reached < (row := self._row()) < rows:
                reached, deadline = row, monotonic() + allowed
            if monotonic() > deadline:
                raise TimeoutError

        data = request if isinstance(request, bytes) else pickle.dumps(request)
        with self._lock:
            deadline = monotonic() + allowed
            try:
                if request is not None:
                    messages.send(self._link, data, on_wait)
                if descriptors:
                    socket.send_fds(self._link, [b"."], descriptors)
                answer = messages.receive(self._link, on_wait, _MAX_REPLY_BYTES)
                return kind.model_validate_json(answer)
            except TimeoutError:
                raise self.lost("it stopped answering", timed_out=True) from None
            except (EOFError, OSError):
                raise self.lost() from None
            except ValueError:
                raise self.lost("its process sent something that is no answer") from None

    def fork(self, output: int | None = None) -> "Child":
        ours, theirs = socket.socketpair()
        child = Child(ours, _blank_notes(), self)
        descriptors = theirs.fileno(), child._notes.fileno(), *([output] if output else [])
        with theirs:
            try:
                child._pid = self.ask(Fork(), Number, _SECONDS_TO_FORK, 0, descriptors).value
            except BaseException:
                child.close()
                raise
        return child

    def lost(self, cause: str | None = None, timed_out: bool = False) -> ChildLost:
        """End the child, and say what is known of its last moment."""
        status = self._kill(dump_stack=timed_out)
        row, stack = self._row(), self._read_notes(ROW.size, 16 * MAX_TRACEBACK)
        self.close()
        traceback = without_callers(stack.decode(errors="replace"))
        return ChildLost(Fault(cause=cause or _death(status), traceback=traceback), row, timed_out)

    def end(self) -> None:
        self._kill(dump_stack=False)
        self.close()

    def close(self) -> None:
        """Let go of it. The supervisor ends whatever is left."""
        self._link.close()
        self._notes.close()

    def _kill(self, dump_stack: bool) -> int | None:
        pid, self._pid = self._pid, None
        with contextlib.suppress(ChildLost):  # then it died with its parent
            if self._parent and pid:
                return self._parent.ask(End(pid, dump_stack), Number, _SECONDS_TO_FORK).value
        return None

    def _row(self) -> int:
        data = self._read_notes(0, ROW.size)
        return int(ROW.unpack(data)[0]) if len(data) == ROW.size else NO_ROW

    def _read_notes(self, start: int, length: int) -> bytes:
        return b"" if self._notes.closed else os.pread(self._notes.fileno(), length, start)


class Supervisor(Child):
    """Started afresh and not forked, so that it inherits none of the arena's memory."""

    def __init__(self, seed: int) -> None:
        ours, theirs = socket.socketpair()
        super().__init__(ours, _blank_notes(), None)
        arguments = [str(theirs.fileno()), str(os.getpid()), *map(str, sys.path)]
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-c", _START, *arguments],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=self._notes,
                pass_fds=[theirs.fileno()],
                env=_without_seed(seed) | _SETTINGS,
                start_new_session=True,  # a signal to the command's group must leave it to clean up
            )
        self._is_ready = False

    def wait_until_ready(self) -> None:
        self.ask(None, Reply, None)
        self._is_ready = True

    def shut_down(self) -> None:
        """Returns once every process below it has ended."""
        self.close()
        if not self._is_ready:  # it is still importing, and has no children
            self._process.kill()
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(_SECONDS_TO_CLEAN_UP)


def _blank_notes() -> IO[bytes]:
    notes = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
    notes.write(ROW.pack(NO_ROW))
    return notes


def _without_seed(seed: int) -> dict[str, str]:
    """The environment, less what a script or a scheduler may have put the seed in."""
    telltales = ["--seed", *[str(seed)] * (seed > 99_999)]  # a short one may be there by chance
    return {
        name: value
        for name, value in os.environ.items()
        if "SEED" not in name.upper() and not any(telltale in value for telltale in telltales)
    }


def _death(status: int | None) -> str:
    if status is None:
        return "its process ended"
    if status >= 0:
        return f"its process exited with status {status}"
    names = {number.value: number.name for number in signal.Signals}
    return f"its process was killed by {names.get(-status, f'signal {-status}')}"
