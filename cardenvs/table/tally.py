"""How each bot did against people, in a folder of replays."""

import warnings
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from cardenvs.arena.statistics import share_interval
from cardenvs.core.errors import CardEnvsError, printable
from cardenvs.replays.files import SavedGame, open_game
from cardenvs.views.wording import counted

_HELP = ("none", "hints", "handed over")
_HEADER = ("game", "players", "bot", "help", "games", "forfeits", "share", "95% interval", "even")


class Group(NamedTuple):
    env: str
    players: int
    bot: str
    help: int  # that the people had: a place in `_HELP`


class Tally(NamedTuple):
    shares: dict[Group, list[float]]  # for each game, the mean of the bot's seats
    forfeits: Counter[Group]
    left_out: int  # games that had no person, no bot or no end


def tally_folder(folder: Path) -> Tally:
    """A file that is no replay gets a warning. A copy of a game counts once."""
    tally, seen, left_out = Tally(defaultdict(list), Counter(), 0), set(), 0
    for path in sorted(folder.iterdir()):
        if path.suffix.lower() != ".json" or path.name.startswith(".") or not path.is_file():
            continue
        try:
            saved = open_game(path)
        except (CardEnvsError, OSError) as error:
            warnings.warn(printable(f"left out: {error}"), stacklevel=1)
            continue
        match = saved.match
        identity = (match.game.id, repr(match.origin), *saved.players, *match.actions)
        if identity in seen:
            warnings.warn(printable(f"left out: {path} repeats another game"), stacklevel=1)
        elif match.over and {player.bot is None for player in saved.players} == {True, False}:
            _count(saved, tally)
        else:
            left_out += 1
        seen.add(identity)
    if not tally.shares:
        raise CardEnvsError(printable(f"{folder} holds no finished game of a bot against people"))
    return tally._replace(left_out=left_out)


def _count(saved: SavedGame, tally: Tally) -> None:
    match, bots = saved.match, [player.bot for player in saved.players]
    helped = 2 if saved.handed_over else 1 if saved.hinted else 0
    for bot in set(filter(None, bots)):
        group = Group(match.game.id, len(bots), bot, helped)
        won = sum(bots[seat] == bot for seat in match.winners) / len(match.winners)
        # A bot's forfeit counts against its other seats too.
        forfeited = match.forfeited and bots[match.seat] == bot
        tally.shares[group].append(0.0 if forfeited else won / bots.count(bot))
        tally.forfeits[group] += forfeited


def tally_lines(tally: Tally) -> Iterator[str]:
    rows: list[tuple[object, ...]] = [_HEADER]
    for group, shares in sorted(tally.shares.items()):
        interval = "{:.3f} to {:.3f}".format(*share_interval(np.array(shares), 1))
        figures = f"{np.mean(shares):.3f}", interval, f"{1 / group.players:.3f}"
        rows.append((*group[:3], _HELP[group.help], len(shares), tally.forfeits[group], *figures))
    widths = [max(len(str(cell)) for cell in column) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = (str(cell).ljust(width) for cell, width in zip(row, widths, strict=True))
        yield "  ".join(cells).rstrip()
    yield ""
    yield "A share is the part of the wins that one seat of the bot took. Equals would get `even`."
    if tally.left_out:
        yield f"Left out: {counted(tally.left_out, 'game')} without a person, a bot or an end."
