"""The games. Each is one folder, and one entry in BUILT_IN_GAMES.

Other packages name theirs in entry points. Such a game is imported when it is first asked for, so
a slow or a broken one costs the others nothing.
"""

import functools
import re
import warnings
from collections.abc import Callable
from importlib.metadata import EntryPoint, entry_points
from typing import Any

from cardenvs.core.errors import CardEnvsError, printable
from cardenvs.core.game import Game, Options
from cardenvs.games import animal_rummy, zoomout

BUILT_IN_GAMES = (zoomout.GAME, animal_rummy.GAME)
GAMES = list(BUILT_IN_GAMES)
ENTRY_POINT_GROUP = "cardenvs.games"

_registries: list[Callable[[Game], None]] = []


def add_game(game: Game) -> None:
    """Make a game of your own known to every function here, and to other libraries' registries."""
    if any(known.id == game.id for known in GAMES):
        raise CardEnvsError(f"there is already a game {game.id}")
    GAMES.append(game)
    for register in _registries:
        register(game)


def for_each_game(register: Callable[[Game], None]) -> None:
    """Call this with every known game, and with each that is added later."""
    _registries.append(register)
    for game in GAMES:
        register(game)


def find_game(name: str | Game) -> Game:
    """The game with this name ("zoomout": its newest version) or id ("zoomout-v0")."""
    if isinstance(name, Game):
        return name
    if game := game_called(str(name)):
        return game
    names = [*(game.name for game in GAMES), *(entry.name for entry in _installed())]
    listed = printable(", ".join(dict.fromkeys(names)))
    raise CardEnvsError(f"there is no game {name!r:.60}; the games are {listed}")


def game_called(name: str) -> Game | None:
    """None if there is none. It raises an error only for an installed game that is broken."""
    if not _known_as(name):
        for entry in _installed():
            if _unversioned(entry.name) == _unversioned(name):
                _load(entry)
    return max(_known_as(name), key=lambda game: game.version, default=None)


def game_with(name: str | Game, options: dict[str, Any]) -> tuple[Game, Options]:
    """A game by its name, and these options of it, checked."""
    game = find_game(name)
    return game, game.checked_options(options)


@functools.cache
def load_installed_games() -> None:
    """Add them all to GAMES, with a warning for each that is broken."""
    for entry in _installed():
        try:
            _load(entry)
        except CardEnvsError as error:
            warnings.warn(str(error), stacklevel=2)


def _plain(name: str) -> str:
    return "".join(filter(str.isalnum, name.lower()))


def _unversioned(name: str) -> str:
    return re.sub("v[0-9]+$", "", _plain(name))


def _known_as(name: str) -> list[Game]:
    return [game for game in GAMES if _plain(name) in (_plain(game.name), _plain(game.id))]


def _installed() -> list[EntryPoint]:
    return sorted(entry_points(group=ENTRY_POINT_GROUP), key=lambda entry: entry.name)


def _load(entry: EntryPoint) -> None:
    """It names a `Game`, or a module that calls `add_game`."""
    try:
        found = entry.load()
        if isinstance(found, Game) and found not in GAMES:
            add_game(found)
        if not _known_as(entry.name):
            raise CardEnvsError("it gives no game of that name")
    except (Exception, SystemExit) as error:  # another package's code can raise anything
        kind = "" if isinstance(error, CardEnvsError) else f"{type(error).__name__}: "
        cause = " ".join(f"{kind}{error}".split())[:300]
        fault = f"cannot load the installed game {entry.name} from {entry.value}: {cause}"
        raise CardEnvsError(printable(fault)) from error
