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
    """Step through a game that was saved at the browser table."""
    from cardenvs.table.replay import MAX_REPLAY_BYTES, Replay
    from cardenvs.table.replay_terminal import ReplayTerminal

    with file.open("rb") as opened:
        content = opened.read(MAX_REPLAY_BYTES + 1)
    terminal = ReplayTerminal(Replay(content, printable(str(file))))
    if step is None:
        step = sys.stdin.isatty() and sys.stdout.isatty()
    if step:
        terminal.step_through()
    else:
        terminal.print_all()
