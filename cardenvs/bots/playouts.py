"""Tries moves in determinizations of an observation, with experts playing on from there."""

import contextlib
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cardenvs.core.chance import random_below, random_word, skip_ahead
from cardenvs.core.errors import CardEnvsError, IllegalActionError
from cardenvs.core.fields import scratch_row, write_mask
from cardenvs.core.game import Game, Options
from cardenvs.core.kernels import inline_kernel
from cardenvs.core.layout import Row
from cardenvs.core.state import repeated
from cardenvs.engine import steps
from cardenvs.engine.batch import Batch
from cardenvs.engine.cpu.compiler import compiled
from cardenvs.engine.scripts import Script

MOST_ROWS = 2048  # of one batch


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


class Playouts:
    """For one position, under the first of `option_sets` that can give it."""

    def __init__(
        self, game: Game, option_sets: Sequence[Options], observation: Row, mask: Row, seed: int
    ) -> None:
        self._game, self._view, self._seed = game, (observation, mask), seed
        self._used = 0  # determinizations
        self._length = 32.0  # a playout's moves, as far as they are known
        for self.options in option_sets:
            found = self.determinizations(1)
            self._used += 1
            if found:
                break
        only_pass = np.flatnonzero(mask).tolist() == [game.pass_action]
        if not found or (found[0]["winners"][0] and not only_pass):
            raise _no_such_position(game)

    def determinizations(self, count: int) -> tuple[Any, NDArray[np.int64]] | None:
        """The next states that agree with the position, and the observer's seat in each."""
        worlds, seats = self._game.blank_states(self.options, count), np.empty(count, np.int64)
        stream = np.array([self._seed], np.uint64)
        fit = compiled(self._game, _determinize)(worlds, seats, self._view, stream, self._used)
        return (worlds, seats) if fit else None

    def draw(self, count: int) -> tuple[Any, NDArray[np.int64]]:
        """Determinizations that nothing has used yet."""
        if not (found := self.determinizations(count)):
            raise _no_such_position(self._game)
        self._used += count
        return found

    def shares(self, actions: NDArray[np.int64], worlds: int, moves: int) -> NDArray[np.float64]:
        """[world, action], in new worlds: fewer than `worlds` if those take over `moves` moves."""
        parts = []
        while worlds > 0 and moves > 0:
            affordable = math.ceil(min(moves / self._length, MOST_ROWS) / len(actions))
            shares, lengths = self._play(actions, min(worlds, affordable))
            spent = lengths.sum(axis=1).cumsum()
            parts.append(shares[: np.searchsorted(spent, moves) + 1])
            self._used += len(parts[-1])
            self._length = spent[-1] / lengths.size
            worlds, moves = worlds - len(shares), moves - spent[-1]
        return np.concatenate(parts) if parts else self.shares(actions, 1, 1)

    def _play(self, actions: NDArray[np.int64], count: int) -> tuple[Any, Any]:
        """Every action meets the same luck, so that little of it is left in their differences."""
        game, width = self._game, len(actions)
        if not (found := self.determinizations(count)):
            raise _no_such_position(game)
        worlds, seats = found
        experts = [Script.EXPERT]
        batch = Batch(game, self.options, count * width, skip_forced=True, controllers=experts)
        try:
            batch.play_out(repeated(worlds, width), seats.repeat(width), np.tile(actions, count))
        except IllegalActionError:
            raise _no_such_position(game) from None
        return batch.results.share.reshape(-1, width), batch.results.moves.reshape(-1, width) + 1


def at_every_size(options: Options) -> list[Options]:
    """The given options first. Like other bots, a search fits any table that it is put at."""
    option_sets = [options]
    for players in options.player_counts:
        if players != options.players:
            with contextlib.suppress(CardEnvsError):  # an option has a value for each seat
                option_sets += options.varied([{"players": players}])
    return option_sets


def _no_such_position(game: Game) -> CardEnvsError:
    return CardEnvsError(
        f"no game of {game.id} with the search bot's options gives this observation with this "
        "mask; load_bot takes the options as keywords"
    )
