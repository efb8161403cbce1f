"""Names compiled code after its game and its sources, so that a cache never serves stale code."""

import functools
import hashlib
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from cardenvs.core.game import Game


def cache_name(game: Game, function: Callable[..., Any]) -> str:
    """A new version of a game may borrow kernels from the old one's package, so all count."""
    parts: list[Any] = [function, game.state, *filter(None, game.kernels)]
    parts += [game.sparse_features.describe_position, game.sparse_features.describe_action]
    homes = {part.__module__.rpartition(".")[0] or part.__module__ for part in parts}
    packages = homes | {"cardenvs.core", "cardenvs.engine"}
    names = [f"{part.__module__}.{part.__qualname__}" for part in parts]
    digest = hashlib.sha256(repr([names, *map(_digest, sorted(packages))]).encode())
    return f"{function.__name__}_{game.name}_v{game.version}_{digest.hexdigest()[:12]}"


@functools.cache
def _digest(package: str) -> str:
    """Of a package's sources, with those of its subpackages; or of a module that is in none."""
    module = sys.modules[package]
    folders = getattr(module, "__path__", ())
    files = sorted(path for folder in folders for path in Path(folder).rglob("*.py"))
    sources = [path.read_bytes() for path in files or [Path(str(module.__file__))]]
    return hashlib.sha256(b"".join(sources)).hexdigest()
