"""`cardenvs export`."""

import sys
from pathlib import Path
from typing import Any

import click

from cardenvs.cli.game_flags import chosen_game, game_flags
from cardenvs.core.errors import CardEnvsError, printable
from cardenvs.core.files import CAUTION, can_run_code, check_writable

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

    A .zip, a normalizer and a checkpoint that torch wrote can run code as they open, so open only
    those you trust. An earlier file at --out is kept under runs/, beside it.
    """
    found, options = chosen_game(game, flags)
    if any(given and out.exists() and out.samefile(given) for given in (checkpoint, normalizer)):
        raise CardEnvsError(f"--out would write over its own input, {printable(str(out))}")
    check_writable(out)
    from cardenvs.learn.saved_models import export_saved

    if normalizer or can_run_code(checkpoint):
        click.echo(CAUTION, err=True)
    did = "Replaced" if out.exists() else "Wrote"
    sys.path.append(str(Path.cwd()))  # for the classes that a model names
    has_options = any(value is not None for value in flags.values())
    export_saved(checkpoint, out, found, options, normalizer, not sample, has_options)
    click.echo(f"{did} {printable(str(out))}", err=True)
