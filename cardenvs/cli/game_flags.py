"""Every game's options as flags, derived from their declarations."""

from typing import Any, TypeVar

import click

from cardenvs.core.errors import CardEnvsError
from cardenvs.core.game import Game, Options
from cardenvs.games import GAMES, game_called, game_with

Command = TypeVar("Command", bound=click.Command)


def game_flags(command: Command) -> Command:
    """Add the flags to a command, which receives them as keywords to hand to `chosen_game`."""
    own, parse_args = list(command.params), command.parse_args

    def parse_with_the_named_game(context: click.Context, words: list[str]) -> list[str]:
        command.params = own + _flags(_named_game(words))
        return parse_args(context, words)

    command.params = own + _flags(None)
    command.parse_args = parse_with_the_named_game  # type: ignore[method-assign, assignment]
    return command


def _named_game(words: list[str]) -> Game | None:
    """An installed game must be loaded before the words are parsed, since it brings flags."""
    broken = []
    for word in words:
        try:
            if game := game_called(word.removeprefix("--game=")):
                return game
        except CardEnvsError as error:  # the word may be a flag's value, and not the game
            broken.append(error)
    if broken:
        raise broken[0]
    return None


def _flags(named: Game | None) -> list[click.Parameter]:
    """Where games share an option's name, the named game's declaration counts."""
    games = [*GAMES, named] if named else GAMES
    fields = {name: field for game in games for name, field in game.options.model_fields.items()}
    flags: list[click.Parameter] = []
    for name, field in fields.items():
        owners = [game.name for game in GAMES if name in game.options.model_fields]
        only_for = "" if len(owners) == len(GAMES) else f"({', '.join(owners)}) "
        flags.append(
            click.Option(
                ["--" + name.replace("_", "-")],
                is_flag=field.annotation is bool or None,
                default=None,
                metavar="VALUE",
                help=f"{only_for}{field.description}",
            )
        )
    return flags


def chosen_game(name: str, flags: dict[str, Any]) -> tuple[Game, Options]:
    given = {option: value for option, value in flags.items() if value is not None}
    return game_with(name, given)
