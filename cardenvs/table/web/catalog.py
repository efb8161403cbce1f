"""The games on offer, their settings, and their cards."""

import json
import warnings
from collections.abc import Mapping
from functools import cache, lru_cache
from typing import Any
from urllib.parse import urlencode

from pydantic import TypeAdapter
from pydantic_core import to_json

from cardenvs.bots.loading import resolve_bot
from cardenvs.core.errors import CardEnvsError, explained, printable, quoted
from cardenvs.core.game import Game, Options
from cardenvs.engine.match import Match
from cardenvs.engine.saves import Deal
from cardenvs.games import BUILT_IN_GAMES, GAMES, find_game, load_installed_games
from cardenvs.views.tabletop.protocol import has_tabletop, tabletop_of

_JSON_OBJECT = TypeAdapter(dict[str, Any])


def offered_games() -> list[Game]:
    load_installed_games()
    return [game for game in GAMES if _is_offered(game)]


def _is_offered(game: Game) -> bool:
    return has_tabletop(game) and (game in BUILT_IN_GAMES or _works(game))


@cache
def _works(game: Game) -> bool:
    """Another package's fault must not close the table for every game."""
    try:
        kit(game, "{}")
        match = Match(game, game.options(), Deal(seed=0))
        resolve_bot("search@1", game, match.options).act(*match.observe(match.seat))
    except Exception as error:
        cause = printable(" ".join(f"{type(error).__name__}: {error}".split())[:300])
        warnings.warn(f"{game.id} is left out of the table: {cause}", stacklevel=2)
        return False
    return True


def offered_game(name: str) -> Game:
    if not _is_offered(game := find_game(name)):
        raise CardEnvsError(f"{game.id} cannot be played in the browser")
    return game


def checked_settings(game: Game, given: Mapping[str, str]) -> dict[str, str]:
    """Every setting's value. Only listed ones pass, so that a page can never name a file."""
    settings = {setting.name: setting for setting in tabletop_of(game).BOX.settings}
    for name, value in given.items():
        if name not in settings:
            raise CardEnvsError(f"{game.name} has no setting {quoted(name)}")
        if value not in settings[name].choices:
            choices = " or ".join(settings[name].choices)
            raise CardEnvsError(f"{name} is {choices}, not {quoted(value)}")
    return {name: given.get(name, setting.default) for name, setting in settings.items()}


def options_for(game: Game, players: int, settings: Mapping[str, str]) -> Options:
    given = {name: value for name, value in settings.items() if name in game.options.model_fields}
    return game.checked_options({**given, "players": players})


def kit_address(game: Game, options: Options) -> str:
    """Where a page fetches `kit` for these options."""
    deck = options.model_dump(mode="json", include=set(game.deck_options))
    return f"/api/kits/{game.id}?{urlencode({'deck': json.dumps(deck)})}"


@lru_cache(maxsize=32)
def kit(game: Game, deck_options: str) -> bytes:
    """A deck's pictures, names and lessons, as JSON."""
    with explained("deck"):
        given = _JSON_OBJECT.validate_json(deck_options)
    options = game.checked_options(given, stored=True)
    deck, art = tabletop_of(game).deck(options), game.art
    return to_json(
        {
            "names": deck.names,
            "orders": deck.orders,
            "lessons": deck.lessons,
            "keys": deck.keys,
            "cards": [art.card(options, face) for face in range(len(deck.names))],
            "back": art.back(),
            "symbols": [art.symbol(options, index) for index in range(deck.symbols)],
        }
    )
