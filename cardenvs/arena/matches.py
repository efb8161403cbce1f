"""Plays deals between a fixed lineup of bots, each deal once from every seat."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cardenvs.arena.entrants import Entrant
from cardenvs.arena.forfeits import Forfeits, seats_of
from cardenvs.arena.luck import corrected_shares
from cardenvs.arena.seats import ProcessSeats
from cardenvs.arena.threads import DaemonThreads
from cardenvs.bots.process.runner import Runner
from cardenvs.bots.protocol import reseeded
from cardenvs.bots.seating import BotError, seated
from cardenvs.core.game import Game, Options
from cardenvs.engine.batch import Batch, Controller
from cardenvs.engine.scripts import Script


class Games(NamedTuple):
    """Finished games, as [deal, rotation]. In rotation r, the lineup starts at seat r."""

    winners: NDArray[np.uint8]  # a set of seats
    opener: NDArray[np.uint8]  # the seat that decided first
    moves: NDArray[np.int32]
    failed: NDArray[np.uint8]  # a set of seats
    corrected: NDArray[np.float64]  # [deal, rotation, place]; no places unless luck is corrected

    def seat_shares(self) -> NDArray[np.float64]:
        """[deal, rotation, seat]."""
        return np.asarray(_share_table(self.winners.shape[1])[0].take(self.winners, axis=0))

    def shares_from(self, first_seat: NDArray[np.integer]) -> NDArray[np.float64]:
        """The same, with each game's seats counted from the one given."""
        players = self.winners.shape[1]
        rows = first_seat.astype(np.intp) << players | self.winners
        return np.asarray(_share_table(players).reshape(-1, players).take(rows, axis=0))


@cache
def _share_table(players: int) -> NDArray[np.float64]:
    """[first seat, winners, place]. Looking shares up keeps the report after Ctrl-C quick."""
    winners, seats = np.arange(1 << players)[:, None], np.arange(players)
    shares = (winners >> seats & 1) / np.bitwise_count(winners).clip(1)
    return np.stack([np.roll(shares, -first, axis=1) for first in seats])


# Given a finished batch that recorded its games, its lineup and its results, on the thread that
# played it. The batch's row is `deal * players + rotation`.
BatchHook = Callable[[Batch, tuple[int, ...], Games], None]


@dataclass
class Matchup:
    lineup: tuple[int, ...]  # the entrant in each place, going left
    parts: list[Games] = field(default_factory=list)
    stopped: bool = False

    @property
    def deals(self) -> int:
        return sum(len(part.winners) for part in self.parts)

    def games(self) -> Games:
        return Games(*(np.concatenate(column) for column in zip(*self.parts, strict=True)))

    def first(self, deals: int) -> "Matchup":
        if deals == self.deals:
            return self
        return Matchup(self.lineup, [Games._make(column[:deals] for column in self.games())])

    def forfeits(self, entrant: int) -> int:
        seats = seats_of(self.lineup, entrant)
        return sum(int(np.count_nonzero(part.failed & seats)) for part in self.parts)

    def shares(self, entrant: int) -> NDArray[np.float64]:
        """[deal, rotation]: the share of one of the entrant's seats."""
        players = len(self.lineup)
        table = _share_table(players)[..., np.equal(self.lineup, entrant)].mean(axis=2)
        winners = np.concatenate([part.winners for part in self.parts])
        return np.asarray(table.take(np.arange(players) << players | winners))

    def corrected_shares(self, entrant: int) -> NDArray[np.float64] | None:
        """The same with the luck taken out, if that was asked for."""
        by_place = self.games().corrected
        places = np.equal(self.lineup, entrant)
        return np.asarray(by_place[..., places].mean(axis=2)) if by_place.size else None

    def surest_shares(self, entrant: int) -> NDArray[np.float64]:
        corrected = self.corrected_shares(entrant)
        return self.shares(entrant) if corrected is None else corrected


def play_deals(
    game: Game,
    options: Options,
    entrants: Sequence[Entrant],
    lineup: tuple[int, ...],
    seed: int,
    deals: range,
    threads: DaemonThreads,
    on_batch: BatchHook | None,
    on_forfeit: Callable[[BotError], None] | None,
    correct_luck: bool,
) -> Games:
    """`on_forfeit` is given each entrant's first failure. Without it, that is raised."""
    players, present = options.players, sorted(set(lineup))
    count = len(deals) * players
    seeds = np.random.SeedSequence([seed, deals.start]).generate_state(len(entrants)).tolist()
    forfeits = Forfeits(lineup, deals, seed)
    with ExitStack() as processes:
        seats: dict[int, Controller] = {}
        for each in present:
            entrant = entrants[each]
            if isinstance(entrant.bot, Runner):
                remote = ProcessSeats(
                    entrant.bot, deals, lineup.count(each), forfeits if on_forfeit else None
                )
                seats[each] = processes.enter_context(closing(remote))
            else:
                seats[each] = seated(reseeded(entrant.bot, seeds[each]), entrant.name)
        watched = [_watched(seats[each], entrants[each].name, threads) for each in present]
        recorded = on_batch is not None or correct_luck
        batch = Batch(
            game, options, count, skip_forced=True, controllers=watched, recorded=recorded
        )
        batch.set_lineups([present.index(entrant) for entrant in lineup])
        batch.schedule(seed, np.repeat(deals, players), np.tile(np.arange(players), len(deals)))
        batch.reset()
    winners, opener, moves = (column.reshape(-1, players) for column in batch.results[:3])
    games = Games(
        winners=forfeits.winners(batch).reshape(-1, players).astype(np.uint8),
        opener=opener.astype(np.uint8),
        moves=moves.astype(np.int32),
        failed=forfeits.failed.reshape(-1, players).astype(np.uint8),
        corrected=np.empty((*winners.shape, 0)),
    )
    for held in seats.values():
        if on_forfeit and isinstance(held, ProcessSeats) and held.first_failure:
            on_forfeit(held.first_failure)
    if correct_luck:
        scripts = [held if isinstance(held := seats[bot], Script) else None for bot in lineup]
        corrected = corrected_shares(batch, seed, deals, lineup, scripts)
        # The engine does not know that a seat which failed earlier cannot win.
        as_played, rotations = games._replace(winners=winners.astype(np.uint8)), np.arange(players)
        charges = games.shares_from(rotations) - as_played.shares_from(rotations)
        games = games._replace(corrected=corrected + charges)
    if on_batch:
        on_batch(batch, lineup, games)
    return games


def _watched(controller: Controller, name: str, threads: DaemonThreads) -> Controller:
    """So that Ctrl-C can name the bot."""
    if not callable(controller):
        return controller

    def ask(batch: Batch, rows: NDArray[np.intp]) -> NDArray[np.int64]:
        with threads.waiting_for(name):
            return controller(batch, rows)

    vars(ask)["history"] = getattr(controller, "history", 0)  # how much the batch must keep
    return ask
