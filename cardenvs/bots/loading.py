"""From a name, a path or an object to a bot."""

import re
from os import PathLike
from pathlib import Path
from typing import TypeAlias

from cardenvs.bots.protocol import Bot
from cardenvs.bots.scripted import Script, ScriptedBot
from cardenvs.core.errors import CardEnvsError
from cardenvs.core.files import is_file
from cardenvs.core.game import Game, Options

BotSource: TypeAlias = "str | PathLike[str] | Bot"

BUILT_IN = (*(script.name.lower() for script in Script), "champion")

_BUILT_IN_NAME = re.compile(rf"(?P<name>{'|'.join(BUILT_IN)})(-v(?P<version>[0-9]{{1,9}}))?")


def resolve_bot(
    source: BotSource,
    game: Game,
    options: Options,
    seed: int | None = None,
    deterministic: bool | None = None,
) -> Bot:
    """An object that is already a bot is returned as it is."""
    if isinstance(source, str) and (named := _BUILT_IN_NAME.fullmatch(source.lower())):
        version = int(named["version"]) if named["version"] else None
        return _built_in(named["name"], version, game, options, seed, deterministic)
    if isinstance(source, str | PathLike):
        if not is_file(source):
            raise CardEnvsError(
                f"there is no bot {str(source)!r:.200}; give {', '.join(BUILT_IN)}, "
                "or the path of an exported file"
            )
        from cardenvs.bots.exported import ExportedBot  # onnxruntime is slow to import

        return ExportedBot(Path(source), game, options, seed, deterministic)
    if not isinstance(source, Bot):
        raise CardEnvsError(
            f"a bot is a name, a path or an object with act(), not {type(source).__name__}"
        )
    its_game = getattr(source, "game", None)
    if isinstance(its_game, Game) and its_game is not game:
        raise CardEnvsError(f"that bot plays {its_game.id}, not {game.id}")
    return source


def _built_in(
    name: str,
    version: int | None,
    game: Game,
    options: Options,
    seed: int | None,
    deterministic: bool | None,
) -> Bot:
    if name == "champion":
        from cardenvs.bots.champion import ChampionBot  # onnxruntime is slow to import

        return ChampionBot(game, options, version, seed, deterministic)
    if version not in (None, game.version):
        raise CardEnvsError(f"{game.id} has no {name}-v{version}; it has {name}-v{game.version}")
    return ScriptedBot(game, Script[name.upper()], seed)
