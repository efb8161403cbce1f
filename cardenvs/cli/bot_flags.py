"""The flags that say how a user's own bots are run."""

import click

_DEFAULT, _LONGEST = 30.0, 86_400


def _checked(context: click.Context, flag: click.Parameter, seconds: float) -> float:
    if not 0 < seconds <= _LONGEST:  # click's own ranges let NaN through
        raise click.BadParameter(f"must be above 0, and at most {_LONGEST}")
    return seconds


move_seconds_flag = click.option(
    "--move-seconds",
    default=_DEFAULT,
    show_default=True,
    callback=_checked,
    help="The longest that a bot of your own may take for a move.",
)
isolate_flag = click.option(
    "--isolate/--no-isolate",
    default=True,
    help="A bot of your own has a new process for each seat (the default), or one for all.",
)
