"""Every game's options as flags, derived from their declarations."""

from typing import Any, TypeVar

import click

from cardenvs.core.game import Game, Options
from cardenvs.games import GAMES, game_with

Command = TypeVar("Command", bound=click.Command)


def game_flags(command: Command) -> Command:
    """Add the flags to a command, which receives them as keywords to hand to `chosen_game`."""
    fields = {name: field for game in GAMES for name, field in game.options.model_fields.items()}
    for name, field in fields.items():
        owners = [game.name for game in GAMES if name in game.options.model_fields]
        only_for = "" if len(owners) == len(GAMES) else f"({', '.join(owners)}) "
        command.params.append(
            click.Option(
                ["--" + name.replace("_", "-")],
                is_flag=field.annotation is bool or None,
                default=None,
                metavar="VALUE",
                help=f"{only_for}{field.description}",
            )
        )
    return command


def chosen_game(name: str, flags: dict[str, Any]) -> tuple[Game, Options]:
    given = {option: value for option, value in flags.items() if value is not None}
    return game_with(name, given)
