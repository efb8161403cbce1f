"""Who meets whom, and for how long."""

import math
from collections.abc import Callable, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from itertools import combinations, permutations
from typing import Any, NamedTuple

import numpy as np

from cardenvs.arena import summary
from cardenvs.arena.entrants import Entrant, enter
from cardenvs.arena.matches import Games, Matchup, play_deals
from cardenvs.arena.report import Report
from cardenvs.arena.results import Failure
from cardenvs.bots.loading import resolve_bot
from cardenvs.bots.protocol import can_reseed
from cardenvs.bots.seating import BotError
from cardenvs.core.chance import checked_seed
from cardenvs.core.cores import usable_cores
from cardenvs.core.errors import CardEnvsError, whole_number, yes_or_no
from cardenvs.core.game import Game, Options
from cardenvs.engine.batch import MAX_THREADS

DEFAULT_GAMES, MAX_GAMES = 20_000, 10_000_000  # for each matchup
FINEST_PRECISION = 0.0005  # reached within MAX_GAMES at any table
_GAMES_AT_ONCE = 1020  # a whole number of deals at every table size
_TRIAL_GAMES = 2 * _GAMES_AT_ONCE  # enough to estimate the variance


class ArenaConfig(NamedTuple):
    games: int | None = None
    precision: float | None = None  # instead of `games`: the widest half-interval allowed
    seed: int | None = None
    threads: int | None = None
    one_table: bool = False
    ratings: bool | None = None  # by default, in a two-player round robin


class ArenaError(CardEnvsError):
    """A bot failed. `report` has the games that were finished, and the position."""

    def __init__(self, report: Report) -> None:
        super().__init__("; ".join(failure.message for failure in report.failures))
        self.report = report


def play_arena(
    game: Game,
    options: Options,
    sources: Sequence[Any],
    config: ArenaConfig,
    on_progress: Callable[[int, int], None] = lambda played, planned: None,
) -> Report:
    arena = _Arena(game, options, enter(sources, game, options), config, on_progress)
    with ThreadPoolExecutor(arena.threads) as pool:
        try:
            arena.play(pool)
        finally:
            pool.shutdown(cancel_futures=True)  # so that Ctrl-C need not wait for the queue
    report = summary.summarize(
        game, options, arena.seed, arena.entrants, arena.given, arena.matchups, arena.rated
    )
    if arena.failures:
        raise ArenaError(report.model_copy(update={"failures": arena.failures}))
    return report


class _Arena:
    def __init__(
        self,
        game: Game,
        options: Options,
        entrants: list[Entrant],
        config: ArenaConfig,
        on_progress: Callable[[int, int], None],
    ) -> None:
        self.game, self.options, self.entrants = game, options, entrants
        self.on_progress = on_progress
        self.seed = checked_seed(config.seed)
        self.precision = _checked_precision(config)
        games = _TRIAL_GAMES if self.precision else DEFAULT_GAMES
        self.games = (
            games if config.games is None else whole_number("games", config.games, 1, MAX_GAMES)
        )
        threads = min(usable_cores(), MAX_THREADS) if config.threads is None else config.threads
        self.threads = whole_number("threads", threads, 1, MAX_THREADS)
        if not all(can_reseed(entrant.bot) for entrant in entrants):
            self.threads = 1  # such a bot cannot be copied for each thread
        self.given = len(entrants)
        pairs = options.players == 2 and not yes_or_no("one_table", config.one_table)
        self.rated = (
            pairs and self.given > 2
            if config.ratings is None
            else yes_or_no("ratings", config.ratings)
        )
        if self.rated and not pairs:
            raise CardEnvsError("ratings come from two-player matches")
        if self.rated and summary.anchor(entrants) is None:
            entrants.append(Entrant("random", resolve_bot("random", game, options)))
        self.matchups = [Matchup(lineup) for lineup in self._lineups(config.one_table)]
        self.failures: list[Failure] = []

    def _lineups(self, one_table: bool) -> list[tuple[int, ...]]:
        players, everyone = self.options.players, range(len(self.entrants))
        if one_table:
            if self.given != players:
                raise CardEnvsError(
                    f"one table of {players} needs {players} bots, not {self.given}"
                )
            return [tuple(everyone)]
        # At a larger table it matters which of the two is outnumbered.
        pair_up = permutations if players > 2 and self.given > 2 else combinations
        return [(one, *[rest] * (players - 1)) for one, rest in pair_up(everyone, 2)]

    def play(self, pool: Executor) -> None:
        players, done = self.options.players, 0
        wanted = math.ceil(self.games / players)
        while wanted > done:
            self._play_deals(pool, range(done, wanted))
            done = wanted
            running = [matchup for matchup in self.matchups if not matchup.stopped]
            if self.precision and running:
                excess = max(map(summary.margin, running)) / self.precision
                if excess > 1:
                    wanted = min(math.ceil(done * excess**2 * 1.02), MAX_GAMES // players)

    def _play_deals(self, pool: Executor, deals: range) -> None:
        """The parts, and the order in which they count, do not depend on the number of threads."""
        size = _GAMES_AT_ONCE // self.options.players
        parts = [deals[start : start + size] for start in range(0, len(deals), size)]
        jobs = [(matchup, part) for part in parts for matchup in self.matchups]
        played, planned = (
            end * self.options.players * len(self.matchups) for end in (deals.start, deals.stop)
        )
        for (matchup, part), outcome in zip(jobs, pool.map(self._attempt, jobs), strict=True):
            if not matchup.stopped and isinstance(outcome, Games):
                matchup.parts.append(outcome)
            elif not matchup.stopped and isinstance(outcome, BotError):
                matchup.stopped = True
                if all(failure.bot != outcome.bot for failure in self.failures):
                    position = outcome.match.save()
                    self.failures.append(
                        Failure(bot=outcome.bot, message=str(outcome), position=position)
                    )
            played += len(part) * self.options.players
            self.on_progress(played, planned)

    def _attempt(self, job: tuple[Matchup, range]) -> Games | BotError | None:
        matchup, deals = job
        if matchup.stopped:
            return None
        try:
            return play_deals(
                self.game, self.options, self.entrants, matchup.lineup, self.seed, deals
            )
        except BotError as error:
            return error


def _checked_precision(config: ArenaConfig) -> float | None:
    if config.precision is None:
        return None
    if config.games is not None:
        raise CardEnvsError("give games or precision, not both")
    if not (
        isinstance(config.precision, float | np.floating)
        and FINEST_PRECISION <= config.precision <= 0.5
    ):
        raise CardEnvsError(
            f"precision must be from {FINEST_PRECISION} to 0.5, not {config.precision!r:.40}"
        )
    return float(config.precision)
