"""From any model, live or saved, to a bot file or a bot. It imports torch only when called."""

import tempfile
import warnings
import zipfile
from pathlib import Path
from typing import Any

from cardenvs.bots.calling import answer
from cardenvs.bots.loading import resolve_bot
from cardenvs.bots.models import CAUTION, SavedModel
from cardenvs.core.errors import CardEnvsError, printable
from cardenvs.core.extras import needs_extra
from cardenvs.core.game import Game, Options
from cardenvs.engine.match import Match
from cardenvs.engine.saves import Deal


def export_saved(
    path: Path,
    out: Path,
    game: Game,
    options: Options,
    normalizer: Path | None = None,
    deterministic: bool = True,
    require_options: bool = False,
) -> None:
    """`options` are those of an SB3 model. A checkpoint knows its own. This runs their code."""
    if is_sb3_zip(path):
        with needs_extra("train"):
            from cardenvs.learn.export.bot_file import export_model
            from cardenvs.learn.export.sb3_files import load_model, load_normalizer

        model, statistics = load_model(path), load_normalizer(normalizer) if normalizer else None
        provenance = {"model": type(model.policy).__name__}
        export_model(model, out, game, options, statistics, deterministic, provenance)
        return
    with needs_extra("train"):
        from cardenvs.learn.export.bot_file import export_model
        from cardenvs.learn.learners.registry import saved_network
        from cardenvs.learn.runs.checkpoints import load_checkpoint

    saved = load_checkpoint(path)
    if normalizer:
        raise CardEnvsError("a checkpoint of `cardenvs train` takes no --normalizer")
    if require_options:
        saved.require(game, options)
    network, option_sets = saved_network(saved, game), saved.trained_under(game)
    export_model(network, out, game, option_sets, None, deterministic, saved.provenance())


def is_sb3_zip(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return "policy.pth" in archive.namelist()
    except zipfile.BadZipFile:
        return False


def exported_bot(model: Any, game: Game, options: Options) -> Any:
    """It takes its best move, with the weights that the model has now."""
    if callable(model) and _is_a_function_bot(model, game, options):
        return model
    with needs_extra("train"):
        from cardenvs.learn.export.bot_file import export_model

    with tempfile.TemporaryDirectory() as folder:
        out, name = Path(folder) / "model.onnx", type(model).__name__
        if isinstance(model, SavedModel):
            name = printable(str(model.path))
            warnings.warn(f"{name}: {CAUTION}", stacklevel=2)
            export_saved(model.path, out, game, options)
        else:
            export_model(model, out, game, options)
        bot: Any = resolve_bot(out, game, options)
    bot.name = name
    return bot


def _is_a_function_bot(model: Any, game: Game, options: Options) -> bool:
    """Whether it is a module that takes NumPy arrays and returns actions, as any function may."""

    def act(*view: Any, **history: Any) -> Any:
        return model(*view, **history)

    for wish in ("batched", "history", "initial_memory"):
        if hasattr(model, wish):
            setattr(act, wish, getattr(model, wish))
    try:
        answer(resolve_bot(act, game, options), Match(game, options, Deal(seed=0)))
    except Exception:  # a user's module can raise anything
        return False
    return True
