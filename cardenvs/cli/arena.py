"""`cardenvs arena`."""

from typing import Any

import click

from cardenvs.cli.game_flags import chosen_game, game_flags


@game_flags
@click.command()
@click.argument("game")
@click.argument("bots", nargs=-1, required=True, metavar="BOT BOT...")
@click.option("--games", default=20_000, show_default=True, help="Games to play, at least.")
@click.option("--seed", type=int, help="Repeat an earlier run. Fresh if not given.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON instead of a table.")
def arena(
    game: str, bots: tuple[str, ...], games: int, seed: int | None, as_json: bool, **flags: Any
) -> None:
    """Measure bots' win shares.

    With two bots, one copy of the first meets a table of the second. Otherwise give one bot for
    each seat. Every deal is played once from each seat.
    """
    from rich.console import Console

    from cardenvs.arena.matches import play_arena

    if flags["players"] is None and len(bots) > 2:
        flags["players"] = len(bots)
    report = play_arena(*chosen_game(game, flags), bots, games, seed)
    if as_json:
        click.echo(report.to_json())
    else:
        Console().print(report.table())
