"""`cardenvs replay`."""

import sys
from pathlib import Path

import click

from cardenvs.core.errors import printable


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option(
    "--step/--all",
    default=None,
    help="Wait after each move, or print the whole game. The default is to wait in a terminal.",
)
def replay(file: Path, step: bool | None) -> None:
    """Step through a game from the browser table, the arena or Match.save()."""
    from cardenvs.replays.files import open_game
    from cardenvs.table.replay import Replay
    from cardenvs.table.replay_terminal import ReplayTerminal

    terminal = ReplayTerminal(Replay(open_game(file), printable(str(file))))
    if step is None:
        step = sys.stdin.isatty() and sys.stdout.isatty()
    if step:
        terminal.step_through()
    else:
        terminal.print_all()
