"""From a name, a path or an object to a bot."""

from os import PathLike
from pathlib import Path
from typing import TypeAlias

from cardenvs.bots.protocol import Bot
from cardenvs.bots.scripted import Script, ScriptedBot
from cardenvs.core.errors import CardEnvsError
from cardenvs.core.files import is_file
from cardenvs.core.game import Game, Options

BotSource: TypeAlias = "str | PathLike[str] | Bot"

BUILT_IN = tuple(script.name.lower() for script in Script)


def resolve_bot(
    source: BotSource,
    game: Game,
    options: Options,
    seed: int | None = None,
    deterministic: bool | None = None,
) -> Bot:
    """An object that is already a bot is returned as it is."""
    if isinstance(source, str) and source.lower() in BUILT_IN:
        return ScriptedBot(game, Script[source.upper()], seed)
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
