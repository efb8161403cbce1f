"""`cardenvs train`."""

import sys
from pathlib import Path
from typing import Any

import click

from cardenvs.cli.game_flags import game_flags
from cardenvs.cli.stopping import INTERRUPTED
from cardenvs.core.errors import CardEnvsError, quoted
from cardenvs.games import find_game
from cardenvs.learn.config import LEARNERS, TrainConfig, foreign_settings, settings_of, spelled


class _ListsSettings(click.Command):
    def format_epilog(self, context: click.Context, formatter: click.HelpFormatter) -> None:
        own = {name: owner for each in LEARNERS for name, owner in foreign_settings(each).items()}
        sections = {"every learner": ["network", "width", "depth"]}
        for name in dict.fromkeys(name for each in LEARNERS for name in settings_of(each)):
            sections.setdefault(own.get(name, "every learner"), []).append(name)
        for owner, names in sections.items():
            with formatter.section(f"Settings of {owner}, for --set and --config"):
                formatter.write_dl([_described(name) for name in names])


def _described(name: str) -> tuple[str, str]:
    field = TrainConfig.model_fields[name]
    return name if field.default is None else f"{name}={field.default}", f"{field.description}."


def _with_assigned(flags: dict[str, Any], assignments: tuple[str, ...]) -> dict[str, Any]:
    settings = dict(flags)
    for assignment in assignments:
        name, equals, value = assignment.partition("=")
        if not equals:
            raise CardEnvsError(f"--set takes NAME=VALUE, not {quoted(assignment)}")
        if flags.get(spelled(name)) is not None:
            raise CardEnvsError(f"give {spelled(name)} as a flag or with --set, not both")
        settings[spelled(name)] = value.strip()
    return settings


@game_flags
@click.command(cls=_ListsSettings)
@click.argument("game")
@click.option(
    "--out", required=True, type=click.Path(path_type=Path), help="The bot file to write."
)
@click.option("--learner", type=click.Choice(LEARNERS), help="selfplay by default.")
@click.option("--minutes", type=float, help="Training time. The default is 3.")
@click.option("--steps", type=int, help="Instead: learner decisions, with forced moves skipped.")
@click.option("--seed", type=int, help="With --steps, repeat an earlier run. Fresh if not given.")
@click.option("--device", help="auto (the default), cpu, cuda, cuda:1...")
@click.option("--workers", type=int, help="The cores to use. By default, all.")
@click.option(
    "--threads", type=click.IntRange(1, 256), help="In each, for a torch network; 1 by default."
)
@click.option("--init", metavar="BOT", help="Start from champion, a bot file or a checkpoint.")
@click.option("--opponents", metavar="POOL", help="Weighted, as in self:3,expert:1.")
@click.option("--set", "assignments", multiple=True, metavar="NAME=VALUE", help="A setting.")
@click.option(
    "--config",
    type=click.Path(path_type=Path),
    help="A TOML file of flags, options and settings, such as a run's config.toml.",
)
@click.option(
    "--resume",
    is_flag=True,
    help="Go on with the latest run for --out. --minutes or --steps is then its new total. "
    "A checkpoint that torch wrote can run code as it opens.",
)
def train(
    game: str,
    out: Path,
    assignments: tuple[str, ...],
    config: Path | None,
    resume: bool,
    **flags: Any,
) -> None:
    """Train a bot and export it.

    By default one network plays every seat, and learns by PPO on every core. The checkpoint, the
    config and the TensorBoard logs go to a folder under runs/, beside --out. Ctrl-C saves and
    exports the work so far. --players may be a range, such as 2-6, for one bot that plays them all.
    """
    found, given = find_game(game), _with_assigned(flags, assignments)
    from cardenvs.learn import training  # the other commands need not wait for it

    sys.path.append(str(Path.cwd()))  # for module:callable
    try:
        training.train(found, out, given, config, resume)
    except training.Interrupted as stop:
        if stop.progress < 1:
            click.echo(f"{stop}. To go on, add --resume to the command.", err=True)
        raise click.exceptions.Exit(INTERRUPTED) from None
