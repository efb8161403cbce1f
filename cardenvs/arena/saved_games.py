"""Keeps some of a run's games, and writes them as replays when it ends."""

import itertools
import threading
import warnings
from collections.abc import Iterator, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from cardenvs.arena.matches import Games
from cardenvs.arena.report import Failure
from cardenvs.core.bits import members
from cardenvs.core.errors import CardEnvsError, printable, quoted, whole_number
from cardenvs.core.files import as_path, check_writable, locked, replacing
from cardenvs.core.game import Game, Options
from cardenvs.engine.batch import Batch
from cardenvs.engine.match import Match
from cardenvs.engine.saves import Deal
from cardenvs.replays.files import SavedGame, numbered_player, replay_text

DEFAULT_SAVED, MAX_SAVED = 100, 10_000

Lineup = tuple[int, ...]


class _Kept(NamedTuple):
    deal: int
    rotation: int
    actions: bytes
    failed: int  # a set of seats


class GameSaver:
    """It keeps each match's earliest games, so the choice does not depend on the threads."""

    def __init__(self, folder: Any, losses_of: Any, limit: Any, names: Sequence[str]) -> None:
        if not isinstance(folder, str | PathLike) or folder == "":
            raise CardEnvsError(f"save_games must be a folder, not {quoted(folder)}")
        if isinstance(losses_of, PathLike):
            losses_of = str(losses_of)
        if losses_of is not None and losses_of not in names:
            known = printable(", ".join(names))
            raise CardEnvsError(f"losses_of must be one of {known}, not {quoted(losses_of)}")
        self._folder, self._names = as_path(folder), names
        self._loser = None if losses_of is None else names.index(losses_of)
        self._limit = whole_number(
            "max_saved", DEFAULT_SAVED if limit is None else limit, 1, MAX_SAVED
        )
        self._kept: dict[Lineup, list[_Kept]] = {}
        self._lock = threading.Lock()
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
        except (OSError, ValueError) as error:
            cause = "it is a file" if isinstance(error, FileExistsError) else error.args[-1]
            raise CardEnvsError(printable(f"cannot save games in {folder}: {cause}")) from None
        check_writable(self._folder / "game.json")

    def keep(self, batch: Batch, lineup: Lineup, games: Games) -> None:
        players, rows = len(lineup), np.arange(batch.num_envs)
        if self._loser is not None:
            places = np.equal(lineup, self._loser)
            won = games.shares_from(np.arange(players))[..., places].any(axis=2)
            rows = np.flatnonzero(~won & places.any())
        first: Any = batch.match(0).origin
        failed = games.failed.ravel().tolist()
        found = [
            _Kept(
                first.index + row // players,
                row % players,
                bytes(batch.actions(row)),
                failed[row],
            )
            for row in rows[: self._limit].tolist()
        ]
        with self._lock:
            self._kept[lineup] = sorted(self._kept.get(lineup, []) + found)[: self._limit]

    def write(
        self,
        game: Game,
        options: Options,
        seed: int,
        lineups: Sequence[Lineup],
        failures: Sequence[Failure],
    ) -> list[str]:
        """The files that were written. A full disk only warns: it must not cost the report."""
        positions = [(f"failure{n}", each.position) for n, each in enumerate(failures, 1)]
        written = []
        try:
            with locked(self._folder / "games"):  # or two runs could choose one name
                for name, text in itertools.chain(
                    positions, self._replays(game, options, seed, lineups)
                ):
                    written.append(str(self._write(name, text.encode())))
        except (OSError, CardEnvsError) as error:
            warnings.warn(printable(f"not all games were saved: {error}"), stacklevel=1)
        return written

    def _replays(
        self, game: Game, options: Options, seed: int, lineups: Sequence[Lineup]
    ) -> Iterator[tuple[str, str]]:
        """The matches take turns, so that one cannot use up the limit."""
        turns = sorted(
            (turn, number, kept)
            for number, lineup in enumerate(lineups)
            for turn, kept in enumerate(self._kept.get(lineup, []))
        )
        for _, number, kept in turns[: self._limit]:
            match = Match(game, options, Deal(seed=seed, index=kept.deal))
            for action in kept.actions:
                match.step(action)
            if not match.over:
                match.forfeit()
            bots = [self._names[bot] for bot in np.roll(lineups[number], kept.rotation)]
            for seat in members(kept.failed & ~(match.forfeited << match.seat)):
                bots[seat] += ", then random"
            players = [numbered_player(seat, bot) for seat, bot in enumerate(bots)]
            name = f"match{number + 1}-deal{kept.deal}-seat{kept.rotation}"
            yield name, replay_text(SavedGame(match, players, {}))

    def _write(self, name: str, content: bytes) -> Path:
        """A different game of the same name, from an earlier run, stays as it is."""
        path, copy = self._folder / f"{name}.json", 1
        while path.exists() and not (path.is_file() and path.read_bytes() == content):
            copy += 1
            path = self._folder / f"{name}-{copy}.json"
        with replacing(path) as draft:
            draft.write_bytes(content)
        return path
