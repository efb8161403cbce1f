"""The games. Each is one folder, and one entry in GAMES."""

from inspect import signature
from typing import Any

from cardenvs.core.errors import CardEnvsError
from cardenvs.core.game import Game, Options
from cardenvs.games import animal_rummy, zoomout

GAMES = [zoomout.GAME, animal_rummy.GAME]


def find_game(name: str | Game) -> Game:
    """The game with this name ("zoomout": its newest version) or id ("zoomout-v0")."""
    if isinstance(name, Game):
        return name

    def plain(text: str) -> str:
        return "".join(filter(str.isalnum, text.lower()))

    found = [game for game in GAMES if plain(str(name)) in (plain(game.name), plain(game.id))]
    if not found:
        names = ", ".join(dict.fromkeys(game.name for game in GAMES))
        raise CardEnvsError(f"there is no game {name!r:.60}; the games are {names}")
    return max(found, key=lambda game: game.version)


def game_with(name: str | Game, options: dict[str, Any], call: Any = None) -> tuple[Game, Options]:
    """A game by its name, and these options of it, checked.

    They are the spare keywords of `call`, so a misspelt one may have been meant for that.
    """
    game = find_game(name)
    if call and (unknown := sorted(options.keys() - game.options.model_fields.keys())):
        own = [p.name for p in signature(call).parameters.values() if p.default is not p.empty]
        raise CardEnvsError(
            f"{game.name} has no option {unknown[0]!r:.40}; it has "
            f"{', '.join(game.options.model_fields)}. This call also takes {', '.join(own)}"
        )
    return game, game.checked_options(options)
