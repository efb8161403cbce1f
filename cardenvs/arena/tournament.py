"""Who meets whom, and for how long."""

import math
import os
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from functools import partial
from itertools import combinations, permutations
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from cardenvs.arena import summary
from cardenvs.arena.entrants import Entrant, enter, load_entrant, with_distinct_name
from cardenvs.arena.isolation.bots import Processes, isolated_entrant, most_threads
from cardenvs.arena.luck import require_correctable
from cardenvs.arena.matches import BatchHook, Games, Matchup, play_deals
from cardenvs.arena.report import Report
from cardenvs.arena.results import Failure, Isolation
from cardenvs.arena.saved_games import GameSaver
from cardenvs.arena.threads import Pool, result_of
from cardenvs.bots.loading import resolve_bot
from cardenvs.bots.protocol import can_reseed
from cardenvs.bots.seating import BotError
from cardenvs.core.chance import checked_seed
from cardenvs.core.cores import usable_cores
from cardenvs.core.errors import CardEnvsError, printable, quoted, whole_number, yes_or_no
from cardenvs.core.game import Game, Options
from cardenvs.engine.batch import MAX_THREADS, Batch

DEFAULT_GAMES, MAX_GAMES = 20_000, 10_000_000  # for each matchup
FINEST_PRECISION = 0.0005  # reached within MAX_GAMES at any table
SHORTEST_MOVE, LONGEST_MOVE = 0.001, 86_400  # limits, in seconds
_GAMES_AT_ONCE = 1020  # a whole number of deals at every table size
_TRIAL_GAMES = 2 * _GAMES_AT_ONCE  # enough to estimate the variance


class ArenaConfig(NamedTuple):
    games: int | None = None
    precision: float | None = None  # instead of `games`: the widest half-interval allowed
    seed: int | None = None
    threads: int | None = None
    one_table: bool = False
    ratings: bool | None = None  # by default, in a two-player round robin
    isolate: bool = False
    move_seconds: float | None = None  # this and "forfeit" isolate too
    on_failure: str = "stop"
    correct_luck: bool = False
    save_games: str | os.PathLike[str] | None = None  # a folder
    losses_of: str | None = None  # this and the next choose the games to save
    max_saved: int | None = None


class ArenaError(CardEnvsError):
    """A bot failed. `report` has the games that were finished, and the position."""

    def __init__(self, report: Report) -> None:
        super().__init__("; ".join(failure.message for failure in report.failures))
        self.report = report

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.report,)


class ArenaInterrupted(KeyboardInterrupt):
    """Ctrl-C. `report` has the games that were finished."""

    def __init__(self, report: Report) -> None:
        super().__init__(report.interrupted)
        self.report = report

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.report,)


def play_arena(
    game: Game,
    options: Options,
    sources: Sequence[Any],
    config: ArenaConfig,
    on_progress: Callable[[int, int], None] = lambda played, planned: None,
    on_batch: BatchHook | None = None,
) -> Report:
    isolation = _checked_isolation(config)
    load = partial(isolated_entrant, rules=isolation) if isolation else load_entrant
    entrants = enter(sources, lambda source: load(source, game, options))
    arena = _Arena(game, options, entrants, config, isolation, on_progress, on_batch)
    pool, processes, interrupted = Pool(arena.threads), Processes(entrants), None
    try:
        processes.start(arena.seed, pool)
        arena.play(pool)
    except KeyboardInterrupt:
        bot = pool.cancel()
        interrupted = printable(
            f"interrupted while waiting for bot {bot}" if bot else "interrupted"
        )
        arena.count_finished()
    finally:
        pool.cancel()
        processes.end()
    report = arena.report(processes.output(), interrupted)
    if interrupted:
        raise ArenaInterrupted(report)
    if report.failures and not arena.forfeiting:
        raise ArenaError(report)
    return report


class _Outcome(NamedTuple):
    games: Games | None  # None if a failure stopped the match
    failures: list[BotError]


class _Arena:
    def __init__(
        self,
        game: Game,
        options: Options,
        entrants: list[Entrant],
        config: ArenaConfig,
        isolation: Isolation | None,
        on_progress: Callable[[int, int], None],
        on_batch: BatchHook | None,
    ) -> None:
        self.game, self.options, self.entrants = game, options, entrants
        self.isolation, self.on_progress, self.on_batch = isolation, on_progress, on_batch
        self.forfeiting = config.on_failure == "forfeit"
        self.seed = checked_seed(config.seed)
        self.precision = _checked_precision(config)
        games = _TRIAL_GAMES if self.precision else DEFAULT_GAMES
        self.games = (
            games if config.games is None else whole_number("games", config.games, 1, MAX_GAMES)
        )
        threads = min(usable_cores(), MAX_THREADS) if config.threads is None else config.threads
        self.threads = whole_number("threads", threads, 1, MAX_THREADS)
        if not all(can_reseed(entrant.bot) and not entrant.file for entrant in entrants):
            self.threads = 1  # such a bot cannot be copied for each thread
        if isolation:
            self.threads = min(self.threads, most_threads(options.players))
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
            anchor = Entrant("random", resolve_bot("random", game, options))
            entrants.append(with_distinct_name(anchor, entrants))
        self.matchups = [Matchup(lineup) for lineup in self._lineups(config.one_table)]
        self.failures: list[Failure] = []
        self.correct_luck = yes_or_no("correct_luck", config.correct_luck)
        if self.correct_luck:
            require_correctable(game)
        self.saver = _saver(config, [entrant.name for entrant in entrants])
        self._uncounted: deque[tuple[Matchup, range, Future[_Outcome]]] = deque()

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

    def play(self, pool: Pool) -> None:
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

    def _play_deals(self, pool: Pool, deals: range) -> None:
        """The parts, and the order in which they count, do not depend on the number of threads."""
        size = _GAMES_AT_ONCE // self.options.players
        parts = [deals[start : start + size] for start in range(0, len(deals), size)]
        jobs = [(matchup, part) for part in parts for matchup in self.matchups]
        played, planned = (
            end * self.options.players * len(self.matchups) for end in (deals.start, deals.stop)
        )
        futures = pool.start(self._attempt, jobs)
        self._uncounted = deque((*job, future) for job, future in zip(jobs, futures, strict=True))
        del futures  # so that each outcome, with a failure's frames, goes once it is counted
        while self._uncounted:
            matchup, part, future = self._uncounted[0]
            self._count(matchup, part, result_of(future))
            self._uncounted.popleft()
            played += len(part) * self.options.players
            self.on_progress(played, planned)

    def count_finished(self) -> None:
        """After Ctrl-C: the parts that were done, but waited behind one that was not."""
        for matchup, part, future in self._uncounted:
            if future.done() and not future.exception():
                self._count(matchup, part, future.result())

    def _count(self, matchup: Matchup, part: range, outcome: _Outcome) -> None:
        if matchup.stopped or matchup.deals != part.start:
            return
        for error in outcome.failures:
            if all(failure.bot != error.bot for failure in self.failures):
                self.failures.append(
                    Failure(
                        bot=error.bot,
                        message=str(error),
                        position=error.match.save(),
                        traceback=error.traceback,
                    )
                )
        if outcome.games is None:
            matchup.stopped = True
        else:
            matchup.parts.append(outcome.games)

    def _attempt(self, job: tuple[Matchup, range]) -> _Outcome:
        matchup, deals = job
        if matchup.stopped:
            return _Outcome(None, [])
        failures: list[BotError] = []
        try:
            games = play_deals(
                self.game,
                self.options,
                self.entrants,
                matchup.lineup,
                self.seed,
                deals,
                self._on_batch if self.on_batch or self.saver else None,
                failures.append,
                self.correct_luck,
            )
        except BotError as error:
            return _Outcome(None, [error])
        return _Outcome(games, failures)

    def _on_batch(self, batch: Batch, lineup: tuple[int, ...], games: Games) -> None:
        if self.saver:
            self.saver.keep(batch, lineup, games)
        if self.on_batch:
            self.on_batch(batch, lineup, games)

    def _save_games(self) -> list[str]:
        if not self.saver:
            return []
        lineups = [matchup.lineup for matchup in self.matchups]
        return self.saver.write(self.game, self.options, self.seed, lineups, self.failures)

    def report(self, output: dict[str, str], interrupted: str | None) -> Report:
        report = summary.summarize(
            self.game,
            self.options,
            self.seed,
            self.entrants,
            self.given,
            self.matchups,
            rated=self.rated and not interrupted,  # the fit takes seconds
            stopped=[] if self.forfeiting else [failure.bot for failure in self.failures],
            count_forfeits=self.forfeiting,
        )
        forfeits = {
            entrant.name: sum(m.forfeits(bot) for m in self.matchups if bot in m.lineup)
            for bot, entrant in enumerate(self.entrants)
            if self.forfeiting
        }
        version = 2 if self.correct_luck else 1
        return summary.extended(
            report.model_copy(update={"failures": self.failures, "version": version}),
            isolation=self.isolation,
            forfeits=forfeits,
            output=output,
            interrupted=interrupted,
            saved_games=self._save_games(),
        )


def _saver(config: ArenaConfig, names: Sequence[str]) -> GameSaver | None:
    if config.save_games is not None:
        return GameSaver(config.save_games, config.losses_of, config.max_saved, names)
    if config.losses_of is not None or config.max_saved is not None:
        raise CardEnvsError("losses_of and max_saved choose among the games of save_games: give it")
    return None


def _checked_isolation(config: ArenaConfig) -> Isolation | None:
    """Only a bot in a process of its own can be stopped, or exit without ending the run."""
    seconds, on_failure = config.move_seconds, config.on_failure
    if not isinstance(on_failure, str) or on_failure not in ("stop", "forfeit"):
        raise CardEnvsError(f"on_failure must be stop or forfeit, not {quoted(on_failure)}")
    is_number = isinstance(seconds, Real) and not isinstance(seconds, bool)
    if seconds is not None and not (is_number and SHORTEST_MOVE <= seconds <= LONGEST_MOVE):
        raise CardEnvsError(
            f"move_seconds must be from {SHORTEST_MOVE} to {LONGEST_MOVE}, not {quoted(seconds)}"
        )
    if not (yes_or_no("isolate", config.isolate) or seconds or on_failure == "forfeit"):
        return None
    if not hasattr(os, "fork"):
        raise CardEnvsError("isolation, move limits and forfeits need Linux or macOS; try WSL")
    return Isolation.model_validate({"move_seconds": seconds, "on_failure": on_failure})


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
