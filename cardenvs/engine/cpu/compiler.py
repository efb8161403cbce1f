"""Compiles code that is written for any game into cached machine code for one game."""

import contextlib
import functools
import hashlib
import sys
import types
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.core.caching import FunctionCache

from cardenvs.core.game import Game
from cardenvs.core.kernels import OPTIONS, link

Function = TypeVar("Function", bound=Callable[..., Any])

_GAME_OF_RECORD: dict[Any, Game] = {}


def game_of(record_type: Any) -> Game:
    """The game whose states have this Numba type."""
    return _GAME_OF_RECORD[record_type]


def game_kernel(name: str, pass_state: bool = True, inline: bool = False) -> Callable[..., Any]:
    """A function for compiled code, which calls the kernel `name` of its first argument's game."""

    def call(state: Any, *args: Any) -> Any:
        raise TypeError(f"{name} can only be called from compiled code")

    def resolve(args: Any) -> tuple[Any, Any]:
        return getattr(game_of(args[0]).kernels, name), args if pass_state else args[1:]

    link(call, resolve, inline)
    return call


@functools.cache
def compiled(game: Game, function: Function) -> Function:
    """`function` for this game's states. It compiles on its first call, and releases the GIL.

    Call it with one set of argument types only: Numba's cache is not safe when several processes
    add different signatures at once.
    """
    _GAME_OF_RECORD[numba.from_dtype(game.record_type)] = game
    copy = types.FunctionType(function.__code__, function.__globals__, function.__name__)
    # Numba's cache is keyed by this name. By itself it misses edits to callees in other files, and
    # does not tell code with bounds checks from code without.
    packages = {
        "cardenvs.core",
        "cardenvs.engine",
        game.package,
        function.__module__.rpartition(".")[0],
    }
    checks = "_checked" if numba.config.BOUNDSCHECK else ""
    copy.__qualname__ = f"{function.__name__}_{game.name}_{_digest(*sorted(packages))}{checks}"
    copy.game = game  # type: ignore[attr-defined]
    dispatcher = numba.njit(nogil=True, **OPTIONS)(copy)
    with contextlib.suppress(RuntimeError):  # no folder may be written, so each process compiles
        dispatcher._cache = _QuickCache(copy)
    return cast(Function, dispatcher)


class _QuickCache(FunctionCache):  # type: ignore[misc]
    """Numba's disk cache, less its first step of importing all that a compilation could need.

    That takes a third of a start, and finished machine code has no use for it.
    """

    def load_overload(self, signature: Any, context: Any) -> Any:
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)


@functools.cache
def _digest(*packages: str) -> str:
    """A hash of these packages' sources, with those of their subpackages."""
    folders = [Path(import_module(package).__path__[0]) for package in packages]
    sources = [path.read_bytes() for folder in folders for path in sorted(folder.rglob("*.py"))]
    return hashlib.sha256(b"".join(sources)).hexdigest()[:12]


class _CompileNotice(event.Listener):  # type: ignore[misc]
    """Says once for each game why the program pauses."""

    def __init__(self) -> None:
        self.told: set[Game] = set()

    def on_start(self, started: Any) -> None:
        dispatcher = started.data["dispatcher"]
        game = getattr(dispatcher.py_func, "game", None)
        if isinstance(game, Game) and game not in self.told:
            self.told.add(game)
            kept = isinstance(dispatcher._cache, _QuickCache)
            after = "later runs reuse the result" if kept else "set NUMBA_CACHE_DIR to keep it"
            print(f"cardenvs: compiling {game.title}; {after}", file=sys.stderr)

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _CompileNotice())
