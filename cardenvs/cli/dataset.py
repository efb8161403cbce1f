"""`cardenvs dataset`."""

import sys
from pathlib import Path
from typing import Any

import click

from cardenvs.cli.game_flags import chosen_game, game_flags
from cardenvs.core.chance import checked_seed
from cardenvs.core.errors import CardEnvsError, printable

_DEFAULT_GAMES = 1000


@game_flags
@click.command()
@click.argument("game")
@click.argument("bots", nargs=-1, required=True, metavar="BOT...|FOLDER")
@click.option("--games", type=int, help=f"How many to play; {_DEFAULT_GAMES:,} by default.")
@click.option("--seed", type=int, help="Repeat an earlier dataset. Fresh if not given.")
@click.option("--out", required=True, type=Path, metavar="FOLDER", help="A new folder to write.")
def dataset(
    game: str, bots: tuple[str, ...], games: int | None, seed: int | None, out: Path, **flags: Any
) -> None:
    """Write bots' games, or a folder of replays, as a Minari dataset.

    Each seat of each game is an episode. The bots go round the table, so one plays itself.
    """
    from cardenvs.datasets.minari_folder import write_dataset
    from cardenvs.datasets.sources import bot_games, is_replay_folder, replayed_games

    found, options = chosen_game(game, flags)
    if any(map(is_replay_folder, bots)):
        if len(bots) > 1 or any(given is not None for given in (games, seed, *flags.values())):
            raise CardEnvsError("a folder of replays takes no bots, --games, --seed or options")
        episodes, steps = write_dataset(out, found, replayed_games(found, Path(bots[0])))
    else:
        sys.path.append(str(Path.cwd()))  # for module:callable
        seed = checked_seed(seed)
        played = bot_games(found, options, bots, _DEFAULT_GAMES if games is None else games, seed)
        episodes, steps = write_dataset(out, found, played, bots=bots, seed=seed)
    click.echo(printable(f"Wrote {episodes:,} episodes of {steps:,} steps in all to {out}"))
