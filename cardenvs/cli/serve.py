"""`cardenvs serve`."""

import gc
import sys
from pathlib import Path

import click

from cardenvs.cli.bot_flags import isolate_flag, move_seconds_flag
from cardenvs.core.errors import printable
from cardenvs.core.extras import needs_extra


@click.command()
@click.argument("bot_files", metavar="[BOT]...", nargs=-1)
@click.option(
    "--host",
    default="127.0.0.1",
    show_default=True,
    help="The address to listen on. 0.0.0.0 lets other devices on the network join.",
)
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8000,
    show_default=True,
    help="0 takes any free port.",
)
@click.option(
    "--record",
    metavar="FOLDER",
    type=click.Path(file_okay=False, path_type=Path),
    help="Save every finished game here, as a replay. The page tells the players so.",
)
@isolate_flag
@move_seconds_flag
def serve(
    bot_files: tuple[str, ...],
    host: str,
    port: int,
    record: Path | None,
    isolate: bool,
    move_seconds: float,
) -> None:
    """Open a card table in the browser.

    Players can choose each BOT beside the built-in ones. It is anything that the arena takes: an
    exported file, a Python file, module:name, or a name such as search@5000.
    """
    with needs_extra("web"):
        from cardenvs.table.web.bot_registry import BotRegistry
        from cardenvs.table.web.lobby import Lobby
        from cardenvs.table.web.recording import Recorder
        from cardenvs.table.web.server import TableServer
        from cardenvs.table.web.thinking import thinking_in_workers

    sys.path.append(str(Path.cwd()))  # for module:name
    recorder = Recorder(record) if record else None
    registry = BotRegistry(bot_files, move_seconds, isolate)
    try:
        server = TableServer(Lobby(registry, recorder=recorder), host, port)
        with thinking_in_workers():
            click.echo(f"The table is open at {server.url} (Ctrl-C closes it)")
            if server.is_private:
                click.echo(
                    "Only this computer can join. With --host 0.0.0.0, phones on its network can."
                )
            if others := server.urls[1:]:
                click.echo(f"If a phone cannot open that, try {' or '.join(others)}")
            if record:
                click.echo(printable(f"Finished games are saved in {record}"))
            gc.freeze()  # or each full collection would hold up all tables to walk the imports
            server.run()
    finally:
        for name, output in registry.close().items():
            for line in (f"{name} printed:", *output.splitlines()):
                click.echo(printable(line), err=True)
        if recorder:
            recorder.flush()
