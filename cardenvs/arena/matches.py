"""Plays deals between a fixed lineup of bots, each deal once from every seat."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cardenvs.arena.entrants import Entrant
from cardenvs.bots.seating import seated
from cardenvs.core.game import Game, Options
from cardenvs.engine.batch import Batch


class Games(NamedTuple):
    """Finished games, as [deal, rotation]. In rotation r, the lineup starts at seat r."""

    winners: NDArray[np.uint8]  # a set of seats
    opener: NDArray[np.uint8]  # the seat that decided first
    moves: NDArray[np.int32]

    def seat_shares(self) -> NDArray[np.float64]:
        """[deal, rotation, seat]."""
        winners, seats = self.winners[..., None], np.arange(self.winners.shape[1])
        return np.asarray((winners >> seats & 1) / np.bitwise_count(winners))

    def shares_from(self, first_seat: NDArray[np.integer]) -> NDArray[np.float64]:
        """The same, with each game's seats counted from the one given."""
        players = self.winners.shape[1]
        seats = (first_seat[..., None] + np.arange(players)) % players
        shares = self.seat_shares()
        return np.take_along_axis(shares, np.broadcast_to(seats, shares.shape), axis=2)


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

    def shares(self, entrant: int) -> NDArray[np.float64]:
        """[deal, rotation]: the share of one of the entrant's seats."""
        by_place = self.games().shares_from(np.arange(len(self.lineup)))
        return np.asarray(by_place[..., np.equal(self.lineup, entrant)].mean(axis=2))


def play_deals(
    game: Game,
    options: Options,
    entrants: Sequence[Entrant],
    lineup: tuple[int, ...],
    seed: int,
    deals: range,
) -> Games:
    players, present = options.players, sorted(set(lineup))
    seeds = np.random.SeedSequence([seed, deals.start]).generate_state(len(entrants)).tolist()
    bots = [seated(entrants[each].seeded(seeds[each]), entrants[each].name) for each in present]
    batch = Batch(game, options, len(deals) * players, skip_forced=True, holders=bots)
    batch.set_lineups([present.index(entrant) for entrant in lineup])
    batch.schedule(seed, np.repeat(deals, players), np.tile(np.arange(players), len(deals)))
    batch.reset()
    winners, opener, moves = (column.reshape(-1, players) for column in batch.results[:3])
    return Games(winners.astype(np.uint8), opener.astype(np.uint8), moves.astype(np.int32))
