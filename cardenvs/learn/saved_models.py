"""From a saved Stable-Baselines3 model or a run's checkpoint to a bot file."""

import zipfile
from pathlib import Path

from cardenvs.bots.files.sparse import sparse_file
from cardenvs.core.errors import CardEnvsError
from cardenvs.core.extras import needs_extra
from cardenvs.core.game import Game, Options
from cardenvs.learn.runs.checkpoints import load_checkpoint, saved_network, saved_sparse_weights
from cardenvs.learn.runs.earlier_bots import replacing_bot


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
            from cardenvs.learn.export import export_model
            from cardenvs.learn.export.sb3_files import load_model, load_normalizer

        model, statistics = load_model(path), load_normalizer(normalizer) if normalizer else None
        provenance = {"model": type(model.policy).__name__}
        export_model(model, out, game, options, statistics, deterministic, provenance)
        return
    saved = load_checkpoint(path)
    if normalizer:
        raise CardEnvsError("a checkpoint of `cardenvs train` takes no --normalizer")
    if require_options:
        saved.require(game, options)
    option_sets, provenance = saved.trained_under(game), saved.provenance()
    if saved.network.kind == "sparse":
        weights = saved_sparse_weights(saved, game)
        with replacing_bot(out) as draft:
            draft.write_bytes(sparse_file(weights, option_sets, provenance, deterministic))
        return
    with needs_extra("train"):
        from cardenvs.learn.export import export_model

    export_model(
        saved_network(saved, game), out, game, option_sets, None, deterministic, provenance
    )


def is_sb3_zip(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return "policy.pth" in archive.namelist()
    except zipfile.BadZipFile:
        return False
