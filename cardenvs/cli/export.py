"""`cardenvs export`."""

from pathlib import Path
from typing import Any

import click

from cardenvs.cli.game_flags import chosen_game, game_flags
from cardenvs.core.errors import CardEnvsError, printable
from cardenvs.core.extras import needs_extra

_EXISTING_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@game_flags
@click.command()
@click.argument("checkpoint", type=_EXISTING_FILE)
@click.option("--game", required=True, help="The game that it trained on.")
@click.option(
    "--out", required=True, type=click.Path(path_type=Path), help="The bot file to write."
)
@click.option("--normalizer", type=_EXISTING_FILE, help="The saved VecNormalize of an SB3 model.")
@click.option("--sample", is_flag=True, help="By default the bot samples, not takes its best move.")
def export(
    checkpoint: Path, game: str, out: Path, normalizer: Path | None, sample: bool, **flags: Any
) -> None:
    """Turn a checkpoint into a bot file.

    CHECKPOINT is the checkpoint.pt of `cardenvs train`, which knows its game options, or a
    Stable-Baselines3 .zip, whose options you give as flags.

    Opening a checkpoint or a normalizer can run code from it. Open only those you trust.
    """
    found, options = chosen_game(game, flags)
    if any(given and out.exists() and out.samefile(given) for given in (checkpoint, normalizer)):
        raise CardEnvsError(f"--out would write over its own input, {printable(str(out))}")
    with needs_extra("train"):
        from cardenvs.core.files import check_writable
        from cardenvs.learn.export import sb3_models
        from cardenvs.learn.export.bot_file import export_model
        from cardenvs.learn.learners.registry import saved_network
        from cardenvs.learn.runs import checkpoints

    check_writable(out)
    click.echo(sb3_models.CAUTION, err=True)
    if sb3_models.is_sb3_zip(checkpoint):
        policy = sb3_models.load_policy(checkpoint, has_normalizer=normalizer is not None)
        statistics = sb3_models.load_normalizer(normalizer) if normalizer else None
        export_model(policy, out, found, options, statistics, not sample)
    else:
        saved = checkpoints.load_checkpoint(checkpoint)
        if normalizer:
            raise CardEnvsError("a checkpoint of `cardenvs train` takes no --normalizer")
        if any(value is not None for value in flags.values()):
            saved.require(found, options)
        network = saved_network(saved, found)
        option_sets = saved.trained_under(found)
        export_model(network, out, found, option_sets, None, not sample, saved.provenance())
    click.echo(f"Wrote {printable(str(out))}", err=True)
