"""The games and positions that the checks look at, and how a check reports a fault."""

import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

from cardenvs.core.game import Game
from cardenvs.engine.match import Match
from cardenvs.engine.saves import Deal, parse_save
from cardenvs.views.prose import TextMatch

MOST_MOVES = 100_000  # a game that goes on for longer is taken not to end

Chooser: TypeAlias = Callable[[list[int]], int]  # from the legal actions to a move


class GameFault(AssertionError):
    """A game broke its contract. `match` is the position, if the fault has one."""

    def __init__(self, message: str, match: Match | None = None) -> None:
        super().__init__(message)
        self.match = match


def expect(holds: Any, fault: str, match: Match | None = None) -> None:
    """Unlike `assert`, this also runs under `python -O`."""
    if not holds:
        raise GameFault(f"{fault}, {_where(match)}" if match else fault, match)


def _where(match: Match) -> str:
    start = f"seed {match.origin.seed}" if isinstance(match.origin, Deal) else "a resample"
    return f"at move {len(match.actions)} of {start} with {match.options.players} players"


@dataclass
class Sample:
    game: Game
    deal: Callable[[int], tuple[Match, Chooser]]  # game number n of a series, and how to play it
    count: int
    invariant: Callable[[Any], object] | None = None

    def games(self, most: int) -> Iterator[tuple[Match, Chooser]]:
        """The first few, as dealt."""
        return map(self.deal, range(1, 1 + min(most, self.count)))

    def positions(self, step: int = 1) -> list[Match]:
        """Copies of a few positions from each game, or of every `step`th of them."""
        return [match.clone() for match in self._positions[::step]]

    def views(self, step: int = 1) -> Iterator[tuple[Match, int]]:
        """Each of those positions with each of its seats."""
        for match in self.positions(step):
            for seat in range(match.options.players):
                yield match, seat

    def check_invariant(self, match: Match) -> None:
        if self.invariant:
            try:
                self.invariant(match)
            except Exception as error:
                fault = f"the invariant raised {error!r}, {_where(match)}"
                raise GameFault(fault, match) from error

    @cached_property
    def _positions(self) -> list[Match]:
        rng, kept = random.Random(0), []
        for number in range(self.count):
            match, choose = self.deal(number)
            again = match.clone()
            phases = [_phase(now) for now in positions(match, choose)]
            moves = range(len(phases))
            # Rare phases get as many places as common ones, and long games more than short ones.
            by_phase = {phases[move]: move for move in rng.sample(moves, len(moves))}
            wanted = [0, *by_phase.values(), *rng.sample(moves, min(len(moves) // 25, 40))]
            clones = {}
            for move in sorted(wanted):
                for action in match.actions[len(again.actions) : move]:
                    again.step(action)
                clones[move] = again.clone()
            kept += [clones[move] for move in wanted]
        return kept


def _phase(match: Match) -> int:
    return int(match.states["phase"][0]) if "phase" in match.states.dtype.names else match.over


def positions(match: Match, choose: Chooser) -> Iterator[Match]:
    """Play the match to its end, and yield it in each position, the last included."""
    yield match
    while not match.over:
        expect(legal := match.legal_actions(), "there is no legal action", match)
        expect(len(match.actions) < MOST_MOVES, "the game has still not ended", match)
        match.step(choose(legal))
        yield match


def play_out(match: Match, seed: int = 0) -> Match:
    """Finish the match with random moves."""
    for _ in positions(match, random.Random(seed).choice):
        pass
    return match


def seen(match: Match, seat: int) -> list[bytes]:
    """A seat's observation and mask, in a form that compares with ==."""
    return [row.tobytes() for row in match.observe(seat)]


def restored(game: Game, saved: str) -> Match:
    """This also works for a game that was never added."""
    return TextMatch.restore(game, parse_save(saved))
