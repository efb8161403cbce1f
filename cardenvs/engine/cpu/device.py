"""Runs a kernel on every row of a batch, on one thread or several."""

import functools
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from typing import Any, TypeAlias

from cardenvs.core.game import Game
from cardenvs.engine.cpu.compiler import compiled

# From a game, a row's number and a tuple of arguments, to whether the row needs attention.
RowKernel: TypeAlias = Callable[[Game, int, Any], bool]


class Cpu:
    def __init__(self, game: Game, rows: int, threads: int) -> None:
        self._game, self._rows = game, rows
        self._shares = list(pairwise(rows * thread // threads for thread in range(threads + 1)))
        self._pools: dict[int, ThreadPoolExecutor] = {}  # by process: a fork has no threads

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_pools": {}}

    def run(self, kernel: RowKernel, args: Any, brief: bool = False) -> bool:
        """Whether any row needs attention. Waking a thread would take longer than `brief` work."""
        run = _over_rows(self._game, kernel)
        if brief or len(self._shares) == 1:
            return run(0, self._rows, args)
        if (process := os.getpid()) not in self._pools:
            self._pools[process] = ThreadPoolExecutor(len(self._shares) - 1)
        others = [self._pools[process].submit(run, *share, args) for share in self._shares[1:]]
        return any([run(*self._shares[0], args), *(other.result() for other in others)])


@functools.cache
def _over_rows(game: Game, kernel: RowKernel) -> Callable[[int, int, Any], bool]:
    def loop(game: Game, start: int, stop: int, args: Any) -> bool:
        needs_attention = False
        for row in range(start, stop):
            needs_attention |= kernel(game, row, args)
        return needs_attention

    for name in ("__module__", "__name__", "__qualname__"):  # they name it in the cache
        setattr(loop, name, getattr(kernel, name))
    return compiled(game, loop)
