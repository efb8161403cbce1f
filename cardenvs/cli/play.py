"""`cardenvs play`."""

import secrets
import sys
from contextlib import closing
from pathlib import Path
from typing import Any

import click

from cardenvs.bots.process.runner import Launcher
from cardenvs.cli.bot_flags import isolate_flag, move_seconds_flag
from cardenvs.cli.game_flags import chosen_game, game_flags
from cardenvs.core.chance import checked_seed
from cardenvs.engine.match import Match
from cardenvs.engine.saves import Deal

_SHORT_SEEDS = 1_000_000  # short enough to type again


@game_flags
@click.command()
@click.argument("game")
@click.option(
    "--against",
    multiple=True,
    default=["expert"],
    show_default=True,
    metavar="BOT",
    help="A bot's name, a bot file or a Python file. Give it once, or once for each other seat.",
)
@click.option("--seed", type=int, help="Repeat an earlier deal. Fresh if not given.")
@click.option("--watch", is_flag=True, help="Let bots take every seat, and print the whole game.")
@isolate_flag
@move_seconds_flag
def play(
    game: str,
    against: tuple[str, ...],
    seed: int | None,
    watch: bool,
    isolate: bool,
    move_seconds: float,
    **flags: Any,
) -> None:
    """Play against bots in the terminal.

    GAME is zoomout or animal_rummy. You have seat 0.
    """
    from cardenvs.table.seating import seat_bots
    from cardenvs.table.terminal import Terminal

    people = 0 if watch else 1
    if flags["players"] is None and len(against) > 1:
        flags["players"] = people + len(against)
    found, options = chosen_game(game, flags)
    seed = secrets.randbelow(_SHORT_SEEDS) if seed is None else checked_seed(seed)
    sys.path.append(str(Path.cwd()))  # for module:callable
    with closing(Launcher(isolate, move_seconds, secret_seed=seed)) as launcher:
        bots = seat_bots(found, options, against, range(people, options.players), seed, launcher)
        Terminal(Match(found, options, Deal(seed=seed)), bots).run()
