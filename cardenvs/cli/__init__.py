"""The `cardenvs` command. Each subcommand has a module here."""

import io
import sys
import warnings
from typing import Any

import click

from cardenvs.cli import arena, exploit, export, play, replay, review, serve, tally, train
from cardenvs.core.errors import CardEnvsError
from cardenvs.core.extras import MissingExtraError


def _show_warning(message: Warning | str, *source: Any, **more: Any) -> None:
    click.echo(f"Warning: {message}", err=True)


class _Commands(click.Group):
    def invoke(self, context: click.Context) -> Any:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="replace")  # a name or a stunt may be in any alphabet
        try:
            with warnings.catch_warnings():
                warnings.showwarning = _show_warning
                return super().invoke(context)
        except BrokenPipeError:
            raise  # click ends quietly on this one
        except (CardEnvsError, MissingExtraError, OSError) as error:
            raise click.ClickException(str(error)) from None


@click.group(
    cls=_Commands,
    commands=[
        arena.arena,
        exploit.exploit,
        export.export,
        play.play,
        replay.replay,
        review.review,
        serve.serve,
        tally.tally,
        train.train,
    ],
)
@click.version_option(package_name="cardenvs")
def main() -> None:
    """Train, rate and play bots for ZOOMout! and Animal Rummy. Unofficial."""
