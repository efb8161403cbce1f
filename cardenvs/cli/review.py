"""`cardenvs review`."""

import json
from pathlib import Path

import click

from cardenvs.core.errors import printable
from cardenvs.replays.files import open_game
from cardenvs.replays.review import DEFAULT_PLAYOUTS, review_match


@click.command()
@click.argument("replay", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--seat", type=int, help="Review only this seat, counted from 0.")
@click.option(
    "--playouts",
    default=DEFAULT_PLAYOUTS,
    show_default=True,
    help="For each estimate. Four times as many halve the margins.",
)
@click.option("--seed", default=0, show_default=True, help="Of the playouts.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON instead of a table.")
def review(replay: Path, seat: int | None, playouts: int, seed: int, as_json: bool) -> None:
    """Estimate what each decision of a saved game cost, and name the blunders.

    A move is judged only from what its seat could see, with experts playing on from there.
    """
    from cardenvs.table.review_terminal import review_lines

    saved = open_game(replay)
    decisions = review_match(saved.match, seat, playouts, seed)
    if as_json:
        header = {"format": "cardenvs-review", "version": 1, "env": saved.match.game.id}
        body = {"seed": seed, "playouts": playouts, "decisions": [d._asdict() for d in decisions]}
        click.echo(json.dumps(header | body, indent=2))
    else:
        for line in review_lines(saved, decisions):
            click.echo(printable(line))
