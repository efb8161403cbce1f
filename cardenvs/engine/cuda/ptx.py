"""Compiles a row kernel to PTX, NVIDIA's portable assembly, and keeps the result on disk."""

import contextlib
import hashlib
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import llvmlite
import numba
from numba.core.caching import FunctionCache

from cardenvs.core.files import replacing
from cardenvs.core.game import Game
from cardenvs.engine.cpu.cache import verified, with_checksum
from cardenvs.engine.cpu.device import RowKernel
from cardenvs.engine.cuda.retargeting import gpu_module, target_machine
from cardenvs.engine.sources import cache_name


def compiled_ptx(game: Game, kernel: RowKernel, args_type: Any) -> str:
    def compile_anew() -> str:
        print(f"cardenvs: compiling {game.title} for the GPU: {kernel.__name__}", file=sys.stderr)
        return str(target_machine().emit_assembly(gpu_module(game, kernel, args_type)))

    return kept_on_disk(f"{file_stem(game, kernel, args_type)}.ptx", compile_anew)


def file_stem(game: Game, kernel: RowKernel, args_type: Any) -> str:
    """It changes with all that the compiled code depends on."""
    setting = numba.__version__, llvmlite.__version__, numba.config.BOUNDSCHECK, str(args_type)
    return f"{cache_name(game, kernel)}_{hashlib.sha256(repr(setting).encode()).hexdigest()[:8]}"


def kept_on_disk(name: str, make: Callable[[], str]) -> str:
    """The file lies where Numba keeps the CPU's code, so NUMBA_CACHE_DIR moves both."""
    try:
        path = Path(FunctionCache(kept_on_disk).cache_path) / name
    except RuntimeError:  # no folder may be written, so each process compiles
        return make()
    with contextlib.suppress(OSError):
        return verified(path.read_bytes()).decode()
    text = make()
    with contextlib.suppress(OSError), replacing(path) as draft:
        draft.write_bytes(with_checksum(text.encode()))
    return text
