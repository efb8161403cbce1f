"""From a saved Stable-Baselines3 model or a run's checkpoint to a bot file."""

import zipfile
from pathlib import Path

from cardenvs.core.errors import CardEnvsError
from cardenvs.core.game import Game, Options
from cardenvs.learn.export import export_model
from cardenvs.learn.export.sb3_files import load_model, load_normalizer
from cardenvs.learn.runs.checkpoints import load_checkpoint, saved_network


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
        model, statistics = load_model(path), load_normalizer(normalizer) if normalizer else None
        provenance = {"model": type(model.policy).__name__}
        export_model(model, out, game, options, statistics, deterministic, provenance)
        return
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
