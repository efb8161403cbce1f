"""How each bot did against people, in a folder of replays."""

import json
import warnings
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from cardenvs.arena.statistics import share_interval
from cardenvs.core.errors import CardEnvsError, printable
from cardenvs.core.game import Game
from cardenvs.replays.files import SHORT_HASH, SavedGame, open_game
from cardenvs.views.tabletop.protocol import has_tabletop, tabletop_of
from cardenvs.views.wording import counted

_HELP = ("none", "hints", "handed over")
_HEADER = (
    *("game", "players", "bot", "help", "games", "forfeits", "share", "95% interval", "even"),
    *("abandoned", "as losses", "as wins", "apart", "hash", "settings"),
)
_NOTES = (
    "A share is the part of the wins that one seat of the bot took. Equals would get `even`.",
    "`as losses` and `as wins` are the share if the bot had lost, or won, each abandoned game.",
    "A game that another bot forfeited is counted `apart`, and in no share.",
)
_NOTHING = "-"


class Group(NamedTuple):
    env: str
    players: int
    settings: str
    bot: str
    sha256: str
    help: int  # that the people had: a place in `_HELP`


@dataclass
class Record:
    shares: list[float] = field(default_factory=list)  # for each game, the mean of the bot's seats
    abandoned: list[float] = field(default_factory=list)  # what a win of each would have been
    forfeits: int = 0
    apart: int = 0


class Tally(NamedTuple):
    records: dict[Group, Record]
    left_out: int  # games that had no person or no bot


def tally_folder(folder: Path) -> Tally:
    records, left_out = defaultdict[Group, Record](Record), 0
    for saved in _distinct_games(folder):
        if {player.bot is None for player in saved.players} == {True, False}:
            _count(saved, records)
        else:
            left_out += 1
    if not records:
        raise CardEnvsError(printable(f"{folder} holds no game of a bot against people"))
    return Tally(records, left_out)


def _distinct_games(folder: Path) -> list[SavedGame]:
    """A copy of a game counts once, and so does one that was left and went on later."""
    deals = defaultdict[tuple[Any, ...], list[SavedGame]](list)
    for path, saved in sorted(_games(folder), key=lambda each: _progress(each[1]), reverse=True):
        match = saved.match
        others = deals[match.game.id, repr(match.origin), _settings(saved), *saved.players]
        if any(_goes_on_from(other, saved) for other in others):
            warnings.warn(printable(f"left out: {path} repeats another game"), stacklevel=1)
        else:
            others.append(saved)
    return [saved for games in deals.values() for saved in games]


def _games(folder: Path) -> Iterator[tuple[Path, SavedGame]]:
    """A file that is no replay gets a warning."""
    for path in sorted(folder.iterdir()):
        if path.suffix.lower() == ".json" and not path.name.startswith(".") and path.is_file():
            try:
                yield path, open_game(path)
            except (CardEnvsError, OSError) as error:
                warnings.warn(printable(f"left out: {error}"), stacklevel=1)


def _progress(saved: SavedGame) -> tuple[int, bool]:
    return len(saved.match.actions), saved.match.over


def _goes_on_from(later: SavedGame, earlier: SavedGame) -> bool:
    actions = earlier.match.actions
    return later.match.actions[: None if earlier.match.over else len(actions)] == actions


def _count(saved: SavedGame, records: dict[Group, Record]) -> None:
    match, bots = saved.match, [(player.bot, player.sha256 or "") for player in saved.players]
    helped = 2 if saved.handed_over else 1 if saved.hinted else 0
    for label, sha256 in set(bots):
        if label is None:
            continue
        record = records[Group(match.game.id, len(bots), _settings(saved), label, sha256, helped)]
        seats = {seat for seat, bot in enumerate(bots) if bot == (label, sha256)}
        if not match.over:
            record.abandoned.append(1 / len(seats))
        elif not match.forfeited:
            won = len(seats.intersection(match.winners)) / len(match.winners)
            record.shares.append(won / len(seats))
        elif match.seat in seats:  # that counts against its other seats too
            record.shares.append(0.0)
            record.forfeits += 1
        else:
            record.apart += 1


def _settings(saved: SavedGame) -> str:
    """Those that are not the default. An older replay tells only those that are options."""
    game, said = saved.match.game, []
    options = saved.match.options.model_dump(mode="json")
    for setting in tabletop_of(game).BOX.settings if has_tabletop(game) else ():
        name, value = setting.name, saved.settings.get(setting.name, "?")
        if name in options:
            named = (each for each in setting.choices if _option(game, name, each) == options[name])
            value = next(named, json.dumps(options[name], separators=(",", ":")))
        if value != setting.default:
            said.append(f"{name}={value}")
    return " ".join(said)


@cache
def _option(game: Game, name: str, choice: str) -> Any:
    return game.checked_options({name: choice}).model_dump(mode="json")[name]


def tally_lines(tally: Tally) -> Iterator[str]:
    rows = [_HEADER, *(_row(group, tally.records[group]) for group in sorted(tally.records))]
    widths = [max(len(str(cell)) for cell in column) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = (str(cell).ljust(width) for cell, width in zip(row, widths, strict=True))
        yield "  ".join(cells).rstrip()
    yield ""
    yield from _NOTES
    if tally.left_out:
        yield f"Left out: {counted(tally.left_out, 'game')} without a person or a bot."


def _row(group: Group, record: Record) -> tuple[object, ...]:
    shares, abandoned, interval = record.shares, record.abandoned, _NOTHING
    if shares:
        interval = "{:.3f} to {:.3f}".format(*share_interval(np.array(shares), 1))
    return (
        *(group.env, group.players, group.bot, _HELP[group.help]),
        *(len(shares), record.forfeits, _mean(shares), interval, f"{1 / group.players:.3f}"),
        *(len(abandoned), _mean(shares + [0.0] * len(abandoned)), _mean(shares + abandoned)),
        *(record.apart, group.sha256[:SHORT_HASH] or _NOTHING, group.settings or "default"),
    )


def _mean(shares: list[float]) -> str:
    return f"{np.mean(shares):.3f}" if shares else _NOTHING
