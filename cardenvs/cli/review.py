"""`cardenvs review`."""

import json
from pathlib import Path

import click

from cardenvs.core.errors import printable
from cardenvs.replays.files import open_game
from cardenvs.replays.review import DEFAULT_JUDGE, DEFAULT_PLAYOUTS, judge_name, review_match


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
@click.option(
    "--judge",
    default=DEFAULT_JUDGE,
    show_default=True,
    help="Who plays on: a champion, expert, or the file of a sparse network.",
)
@click.option("--json", "as_json", is_flag=True, help="Print JSON instead of a table.")
def review(
    replay: Path, seat: int | None, playouts: int, seed: int, judge: str, as_json: bool
) -> None:
    """Estimate what each decision of a saved game cost, and name the blunders.

    A move is judged only from what its seat could see, with the judge playing on from there.
    """
    from cardenvs.table.review_terminal import review_lines

    saved = open_game(replay)
    decisions = review_match(saved.match, seat, playouts, seed, judge=judge)
    if as_json:
        header = {"format": "cardenvs-review", "version": 1, "env": saved.match.game.id}
        terms = {"seed": seed, "playouts": playouts, "judge": judge_name(judge, saved.match.game)}
        body = {"decisions": [each._asdict() for each in decisions]}
        click.echo(json.dumps(header | terms | body, indent=2))
    else:
        for line in review_lines(saved, decisions):
            click.echo(printable(line))
