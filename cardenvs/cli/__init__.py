"""The `cardenvs` command. Each subcommand has a module here."""

from typing import Any

import click

from cardenvs import __version__
from cardenvs.cli import arena, export, play, train
from cardenvs.core.errors import CardEnvsError
from cardenvs.core.extras import MissingExtraError


class _Commands(click.Group):
    def invoke(self, context: click.Context) -> Any:
        try:
            return super().invoke(context)
        except BrokenPipeError:
            raise  # click ends quietly on this one
        except (CardEnvsError, MissingExtraError, OSError) as error:
            raise click.ClickException(str(error)) from None


@click.group(cls=_Commands, commands=[arena.arena, export.export, play.play, train.train])
@click.version_option(__version__)
def main() -> None:
    """Train, rate and play bots for ZOOMout! and Animal Rummy. Unofficial."""
