"""Where a dataset's games come from: bots that play them now, or a folder of replays."""

import os
import warnings
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from cardenvs.bots.loading import BUILT_IN, resolve_bot
from cardenvs.bots.protocol import reseeded
from cardenvs.bots.seating import seated
from cardenvs.core.errors import CardEnvsError, printable, whole_number
from cardenvs.core.game import Game, Options
from cardenvs.engine.batch import Batch
from cardenvs.engine.match import Match
from cardenvs.replays.files import open_game

MAX_GAMES = 1_000_000
_GAMES_AT_ONCE = 512


class Played(NamedTuple):
    match: Match
    players: Sequence[str]  # by seat
    source: str  # the game's number under the seed, or its file


def bot_games(
    game: Game, options: Options, bots: Sequence[str], games: int, seed: int
) -> Iterator[Played]:
    """The bots go round the table, from a seat that moves on with each game."""
    players, games = options.players, whole_number("games", games, 1, MAX_GAMES)
    if len(bots) > players:
        raise CardEnvsError(f"a table of {players} has no room for {len(bots)} bots")
    loaded = [resolve_bot(bot, game, options) for bot in bots]
    lineup = [place % len(bots) for place in range(players)]
    for start in range(0, games, _GAMES_AT_ONCE):
        numbers = np.arange(start, min(start + _GAMES_AT_ONCE, games))
        seeds = np.random.SeedSequence([seed, start]).generate_state(len(bots)).tolist()
        controllers = list(map(seated, map(reseeded, loaded, seeds), bots))
        batch = Batch(
            game, options, len(numbers), skip_forced=True, controllers=controllers, recorded=True
        )
        batch.set_lineups(lineup)
        batch.schedule(seed, numbers, numbers % players)
        batch.reset()
        for row, number in enumerate(numbers.tolist()):
            names = [bots[each] for each in np.roll(lineup, number)]
            yield Played(batch.match(row), names, str(number))


def is_replay_folder(word: str) -> bool:
    """A built-in bot keeps its name, whatever folders lie around."""
    return word.lower() not in BUILT_IN and os.path.isdir(word)  # noqa: PTH112


def replayed_games(game: Game, folder: Path) -> Iterator[Played]:
    """The games in the folder and below it. The start of a game that another file has is none."""
    longer_games, unfinished = defaultdict[str, list[bytes]](list), list[Played]()
    for played in _games_in(game, folder):
        if played.match.over:
            longer_games[_start(played.match)].append(bytes(played.match.actions))
            yield played
        else:
            unfinished.append(played)
    for played in sorted(unfinished, key=lambda played: -len(played.match.actions)):
        known, actions = longer_games[_start(played.match)], bytes(played.match.actions)
        if not any(other.startswith(actions) for other in known):
            known.append(actions)
            yield played


def _start(match: Match) -> str:
    return match.options.model_dump_json() + match.origin.model_dump_json()


def _games_in(game: Game, folder: Path) -> Iterator[Played]:
    """Every `.json` file. Those of other games are left out."""
    files = sorted(path for path in folder.rglob("*") if _is_replay(path, folder))
    decks, others = set(), 0
    for path in files:
        saved = open_game(path)
        if saved.match.game is not game:
            others += 1
            continue
        decks.add(tuple(getattr(saved.match.options, name) for name in game.deck_options))
        if len(decks) > 1:
            raise CardEnvsError(
                f"{printable(str(path))} has another deck than the replays before it, so its "
                "observations mean other cards"
            )
        names = [player.bot or player.name for player in saved.players]
        yield Played(saved.match, names, printable(path.relative_to(folder).as_posix()))
    if others == len(files):
        raise CardEnvsError(f"there is no replay of {game.id} in {printable(str(folder))}")
    if others:
        warnings.warn(f"left out {others:,} of the replays, which are of other games", stacklevel=1)


def _is_replay(path: Path, folder: Path) -> bool:
    is_hidden = any(part.startswith(".") for part in path.relative_to(folder).parts)
    return path.suffix.lower() == ".json" and path.is_file() and not is_hidden
