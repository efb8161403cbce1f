"""Determinizations: whole games that agree with what one seat sees."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cardenvs.core.chance import random_below, random_word, skip_ahead
from cardenvs.core.errors import CardEnvsError
from cardenvs.core.fields import scratch_row, write_mask
from cardenvs.core.game import Game, Options
from cardenvs.core.kernels import inline_kernel
from cardenvs.core.layout import Row
from cardenvs.engine import steps
from cardenvs.engine.cpu.compiler import compiled


@inline_kernel
def _same(one: Row, other: Row) -> bool:
    differences = 0
    for entry in range(len(one)):
        differences |= one[entry] ^ other[entry]
    return differences == 0


def _determinize(game: Game, worlds: Any, seats: Any, view: Any, stream: Any, first: int) -> bool:
    """False unless each world can be played, and shows its seat this very observation and mask."""
    observation, mask = scratch_row(game.observation), scratch_row(game.actions)
    skip_ahead(stream, 2 * first)
    for row in range(len(worlds)):
        world = worlds[row]
        world.key = random_word(stream)
        # An observation does not tell the seat's number, on which some options depend.
        seat = seats[row] = random_below(stream, world.players)
        game.kernels.best_determinize(world, seat, view[0])
        steps.update_legal(game, world)
        steps.observe(game, world, seat, observation)
        write_mask(game.actions, world.legal, mask)
        has_a_move = world.winners != 0 or (world.seat == seat and _same(view[1], mask))
        if not (has_a_move and _same(view[0], observation) and game.kernels.is_playable(world)):
            return False
        if world.winners:
            steps.end_early(game, world, world.winners)
    return True


class Worlds:
    """A seeded stream of them for one position, under the first of `option_sets` that gives it."""

    def __init__(
        self, game: Game, option_sets: Sequence[Options], observation: Row, mask: Row, seed: int
    ) -> None:
        self.game, self._view, self._seed = game, (observation, mask), seed
        self._used = 0
        for self.options in option_sets:
            found = self._next(1)
            self.advance(1)
            if found:
                break
        only_pass = np.flatnonzero(mask).tolist() == [game.pass_action]
        if not found or (found[0]["winners"][0] and not only_pass):
            raise no_such_position(game)

    def peek(self, count: int) -> tuple[Any, NDArray[np.int64]]:
        """The next states, and the observer's seat in each."""
        if not (found := self._next(count)):
            raise no_such_position(self.game)
        return found

    def advance(self, count: int) -> None:
        self._used += count

    def _next(self, count: int) -> tuple[Any, NDArray[np.int64]] | None:
        worlds, seats = self.game.blank_states(self.options, count), np.empty(count, np.int64)
        stream = np.array([self._seed], np.uint64)
        fit = compiled(self.game, _determinize)(worlds, seats, self._view, stream, self._used)
        return (worlds, seats) if fit else None


def no_such_position(game: Game) -> CardEnvsError:
    return CardEnvsError(
        f"no game of {game.id} with the search bot's options gives this observation with this "
        "mask; load_bot takes the options as keywords"
    )
