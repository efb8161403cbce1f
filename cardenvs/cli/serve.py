"""`cardenvs serve`."""

from pathlib import Path

import click

from cardenvs.core.extras import needs_extra


@click.command()
@click.argument(
    "bot_files",
    metavar="[BOT_FILE]...",
    nargs=-1,
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
)
@click.option(
    "--host",
    default="127.0.0.1",
    show_default=True,
    help="The address to listen on. Give this computer's own to let other devices join.",
)
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8000,
    show_default=True,
    help="0 takes any free port.",
)
def serve(bot_files: tuple[Path, ...], host: str, port: int) -> None:
    """Open a card table in the browser.

    Each BOT_FILE is an exported bot, which players can then choose beside the built-in ones.
    """
    with needs_extra("web"):
        from cardenvs.table.web.bot_registry import BotRegistry
        from cardenvs.table.web.lobby import Lobby
        from cardenvs.table.web.server import TableServer

    server = TableServer(Lobby(BotRegistry(bot_files)), host, port)
    click.echo(f"The table is open at {server.url} (Ctrl-C closes it)")
    server.run()
