"""Lets Stable-Baselines3 models into the arena. Imports torch only if there is one."""

import tempfile
import warnings
from os import PathLike
from pathlib import Path
from typing import Any

from cardenvs.bots.loading import resolve_bot
from cardenvs.core.errors import printable
from cardenvs.core.extras import needs_extra
from cardenvs.core.files import is_file
from cardenvs.core.game import Game, Options


def with_models_exported(sources: Any, game: Game, options: Options) -> Any:
    """The same list, with each model, or .zip of one, replaced by its export."""
    if not isinstance(sources, list | tuple):
        return sources  # the arena refuses it
    return [_exported(s, game, options) if _is_model(s) else s for s in sources]


def _is_model(source: Any) -> bool:
    if isinstance(source, str | PathLike):
        return Path(source).suffix.lower() == ".zip" and is_file(source)
    return hasattr(source, "predict") and hasattr(source, "policy") and not hasattr(source, "act")


def _exported(source: Any, game: Game, options: Options) -> Any:
    with needs_extra("train"):
        from cardenvs.learn.export import sb3_models
        from cardenvs.learn.export.bot_file import export_model

    name = type(source).__name__
    if isinstance(source, str | PathLike):
        name = printable(str(source))
        warnings.warn(f"{name}: {sb3_models.CAUTION}", stacklevel=2)
        source = sb3_models.load_policy(Path(source), has_normalizer=False)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "model.onnx"
        export_model(source, path, game, options)
        bot: Any = resolve_bot(path, game, options)
    bot.name = name
    return bot
