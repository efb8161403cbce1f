"""Starts the processes of bots, loads the bots there, and ends them all."""

import contextlib
import os
import pickle
import sys
import threading
import warnings
import weakref
from pathlib import Path
from typing import Any

import cloudpickle

from cardenvs.bots.process.children import Child, ChildLost, Forked, Spawned
from cardenvs.bots.process.messages import Fault, Load, Loaded, Reply, WarmUp
from cardenvs.bots.process.output import Output
from cardenvs.bots.process.tracebacks import cause_of
from cardenvs.bots.python_files import code_identity
from cardenvs.core.errors import CardEnvsError, printable
from cardenvs.core.game import Game, Options

# If moves have a limit:
SECONDS_TO_LOAD = 30  # at least
FIRST_MOVE_SECONDS = 10  # more, for the first move of a process, at which a bot may load weights
_SECONDS_TO_COMPILE = 600

_NO_ISOLATE = "--no-isolate (isolate=False) loads it only once"
_SETTINGS = {
    "PYTHONHASHSEED": "0",  # so that a bot that loops over a set plays the same in each run
    "PYTHONIOENCODING": "utf-8:backslashreplace",
}
# A library's pool of threads would not survive a fork.
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


class Launcher:
    """The terms on which some bots run. None of their processes outlives `close`, or the caller."""

    def __init__(
        self,
        isolate: bool = False,
        move_seconds: float | None = None,
        keep_output: bool = False,
        secret_seed: int | None = None,
    ) -> None:
        self.isolates = isolate and hasattr(os, "fork")
        self.move_seconds, self._keep_output = move_seconds, keep_output
        self._secret_seed = secret_seed
        self._path, self._folder = list(map(str, sys.path)), os.curdir
        with contextlib.suppress(FileNotFoundError):
            self._folder = str(Path.cwd())
        self._begin()

    def _begin(self) -> None:
        self._lock, self._is_closed = threading.Lock(), False
        self._supervisor: Child | None = None
        self._children = weakref.WeakSet[Child]()
        self._outputs: dict[str, Output] = {}

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | dict.fromkeys(("_lock", "_supervisor", "_children", "_outputs"))

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._begin()

    def start(self, name: str) -> Child:
        """A process in which the bot of this name has yet to be loaded."""
        with contextlib.ExitStack() as stack:
            with self._lock:
                if self._is_closed:
                    raise ChildLost(Fault(cause="its processes have been ended"))
                output = self._outputs.setdefault(name, Output(self._keep_output))
                sink = stack.enter_context(output.pipe())
                if not self.isolates:
                    return self._spawn("play_alone", sink)
                supervisor = self._supervisor = self._supervisor or self._spawn("supervise", None)
            try:
                supervisor.ask(WarmUp(), Reply, None)  # so that its imports count against no bot
                child = Forked(supervisor, sink)
            except ChildLost:
                assert supervisor.death
                why = (supervisor.death.traceback or supervisor.death.cause).splitlines()[-1]
                raise CardEnvsError(printable(f"cannot start the bots' processes: {why}")) from None
        with self._lock:
            self._children.add(child)
        return child

    def _spawn(self, role: str, output: int | None) -> Child:
        env = dict(os.environ) if self._secret_seed is None else _without_seed(self._secret_seed)
        env |= _SETTINGS | (_ONE_THREAD if self.isolates else {})
        self._children.add(child := Spawned(role, self._folder, self._path, env, output))
        return child

    def close(self) -> dict[str, str]:
        """Returns what was kept of each bot's output."""
        with self._lock:
            self._is_closed, children = True, list(self._children)
        for child in children:
            child.hang_up()
        for child in children:
            child.end()
        return {name: text for name, output in self._outputs.items() if (text := output.finish())}


class Runner:
    """One bot's processes. It starts none before `load`."""

    def __init__(
        self,
        launcher: Launcher,
        name: str,
        source: Any,
        game: Game,
        options: Options,
        deterministic: bool | None = None,
    ) -> None:
        self.launcher, self.name, self.source = launcher, name, source
        self.game, self.options, self.deterministic = game, options, deterministic
        self.loaded = Loaded()
        self.first_move_seconds: float = FIRST_MOVE_SECONDS
        self._code = code_identity(source)
        self._request = Load(_pickled(name, source), _pickled_table(game, options), deterministic)
        self._process: Child | None = None  # the template, or without isolation the only one

    def __getstate__(self) -> dict[str, Any]:
        """A copy loads the bot again, when it is first asked for a move."""
        return vars(self) | {"_process": None}

    @property
    def identity(self) -> dict[str, Any]:
        return (self._code or {}) | self.loaded.identity

    def load(self) -> None:
        """If that fails, `loaded.fault` says why."""
        self._process, self.loaded = self._start()
        for warning in self.loaded.warnings:
            warnings.warn(warning, stacklevel=1)
        if self._process and self.launcher.isolates and self.loaded.has_threads:
            self._process.end()
            cause = "starts threads or CUDA as it loads, so it is loaded again for each seat"
            warnings.warn(printable(f"{self.name} {cause}; {_NO_ISOLATE}"), stacklevel=1)

    def require_loaded(self) -> None:
        if fault := self.loaded.fault:
            raise CardEnvsError(printable(f"cannot load {self.name}: {fault.cause}"))

    def player(self) -> Child:
        """A process that plays. Under isolation it is a new one, which whoever asks must end."""
        if self._process and self._process.is_usable:
            return Forked(self._process) if self.launcher.isolates else self._process
        process, loaded = self._start()
        if fault := loaded.fault:
            hint = f"; {_NO_ISOLATE}" if self.launcher.isolates else ""
            cause = f"it did not load again: {fault.cause}{hint}"
            raise ChildLost(Fault(cause=cause, traceback=fault.traceback, died=True))
        if not self.launcher.isolates:
            self._process = process
        assert process
        return process

    def _start(self) -> tuple[Child | None, Loaded]:
        limit = self.launcher.move_seconds
        process = self.launcher.start(self.name)
        try:
            loaded = process.ask(self._request, Loaded, limit and max(limit, SECONDS_TO_LOAD))
            if loaded.fault:
                process.end()
                return None, loaded
            if limit or self.launcher.isolates:
                process.ask(WarmUp(), Reply, limit and _SECONDS_TO_COMPILE)
        except ChildLost as lost:
            return None, Loaded(fault=lost.fault)
        return process, loaded


def _pickled(name: str, source: Any) -> bytes:
    try:
        return bytes(cloudpickle.dumps(source))
    except Exception as error:  # an object's own pickling can raise anything
        raise CardEnvsError(
            f"cannot send {printable(name)} to a process of its own, so give its class or its "
            f"file: {cause_of(error)}"
        ) from error


def _pickled_table(game: Game, options: Options) -> bytes:
    with contextlib.suppress(pickle.PicklingError, AttributeError):  # a game need not pickle
        return pickle.dumps((game, options))
    return b""


def _without_seed(seed: int) -> dict[str, str]:
    """The environment, less what a script or a scheduler may have put the seed in."""
    telltales = ["--seed", *[str(seed)] * (seed > 99_999)]  # a short one may be there by chance
    return {
        name: value
        for name, value in os.environ.items()
        if "SEED" not in name.upper() and not any(telltale in value for telltale in telltales)
    }
