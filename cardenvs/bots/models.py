"""Models as bots: whatever can be exported plays as its export does."""

import sys
from collections.abc import Callable
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from cardenvs.core.files import as_path, is_file
from cardenvs.core.game import Game, Options

CAUTION = "Opening a checkpoint can run code from it: open only those you trust."

_SAVED_SUFFIXES = (".zip", ".pt")

# The exporter needs the layers below this one, so the package hands it over when it is imported.
exporter: Callable[[Any, Game, Options], Any]


class SavedModel(NamedTuple):
    """A Stable-Baselines3 .zip or a run's checkpoint, which the caller has agreed to open."""

    path: Path


def opened_if_saved(source: Any) -> Any:
    """For callers that may run a user's code. `load_bot` never does, so it refuses such a path."""
    is_path = isinstance(source, str | PathLike)
    if is_path and Path(source).suffix.lower() in _SAVED_SUFFIXES and is_file(source):
        return SavedModel(as_path(source))
    return source


def exported_if_model(source: Any, game: Game, options: Options) -> Any:
    return exporter(source, game, options) if _is_model(source) else source  # noqa: F821


def _is_model(source: Any) -> bool:
    if hasattr(source, "act"):
        return False
    if isinstance(source, SavedModel) or (hasattr(source, "predict") and hasattr(source, "policy")):
        return True
    torch = sys.modules.get("torch")  # nothing is a module unless it was imported
    return torch is not None and isinstance(source, torch.nn.Module)
