"""Tries moves in worlds that agree with an observation, with experts playing on from there."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cardenvs.core.actions import NO_ACTION, is_legal, nth_legal
from cardenvs.core.chance import Stream, derive, random_below, random_word
from cardenvs.core.errors import CardEnvsError
from cardenvs.core.fields import write_mask
from cardenvs.core.game import NO_FORECAST, Game
from cardenvs.core.kernels import inline_kernel
from cardenvs.core.layout import Row
from cardenvs.core.state import BaseState
from cardenvs.engine import steps
from cardenvs.engine.cpu.compiler import compiled, game_kernel

_expert = game_kernel("expert", pass_state=False)
_guess = game_kernel("best_guess")
_forecast = game_kernel("forecast")

_IMPOSSIBLE = -1  # instead of a number of worlds or moves
_ENDLESS = 1_000_000  # moves; the games' turn caps end real ones long before
_EXPERT_STREAM = 1 << 33  # a label for chance that no game uses


@inline_kernel
def _same(one: Row, other: Row) -> bool:
    differences = 0
    for entry in range(len(one)):
        differences |= one[entry] ^ other[entry]
    return differences == 0


@inline_kernel
def _imagine(world: BaseState, seat: int, view: Any, scratch: Any) -> bool:
    """False unless the world can be played, and shows the seat this very observation and mask."""
    _guess(world, seat, view[0])
    steps.update_legal(world)
    steps.observe(world, seat, scratch[0])
    write_mask(world, scratch[1])
    has_a_move = world.winners != 0 or (world.seat == seat and _same(view[1], scratch[1]))
    return has_a_move and _same(view[0], scratch[0]) and steps.is_playable(world)


@inline_kernel
def _experts_move(state: BaseState, scratch: Any, stream: Stream) -> int:
    if steps.is_forced(state):
        return nth_legal(state.legal, 0)
    steps.observe(state, state.seat, scratch[0])
    write_mask(state, scratch[1])
    return int(_expert(state, scratch[0], scratch[1], stream))


@inline_kernel
def _play_out(
    state: BaseState, world: BaseState, seat: int, action: int, scratch: Any, stream: Stream
) -> tuple[float, int]:
    """The seat's share after this action, and how many moves it took to find out."""
    for moves in range(1, _ENDLESS):
        if state.winners:
            return steps.share(state, seat), moves
        forecast = _forecast(state, world, seat)
        if forecast != NO_FORECAST:
            return forecast, moves
        if action == NO_ACTION:
            action = _experts_move(state, scratch, stream)
        if not is_legal(state.legal, action):
            break
        steps.move(state, action)
        action = NO_ACTION
    return 0.0, _IMPOSSIBLE


def _try_actions(
    blank: Any,
    states: Any,
    view: Any,
    scratch: Any,
    streams: Any,
    actions: Any,
    shares: Any,
    most_moves: int,
) -> int:
    """Fill rows of `shares` until the moves are used up, and return how many."""
    world, state = states[0], states[1]
    for row in range(len(shares)):
        states[0] = blank[0]
        world.key = random_word(streams[0])
        # An observation does not tell the seat's number, on which some options depend.
        seat = random_below(streams[0], world.players)
        if not _imagine(world, seat, view, scratch):
            return _IMPOSSIBLE
        for column in range(len(actions)):
            # Every action meets the same luck, so that little of it is left in their differences.
            states[1] = world
            streams[1, 0] = derive(world.key, _EXPERT_STREAM)
            share, moves = _play_out(state, world, seat, actions[column], scratch, streams[1])
            if moves == _IMPOSSIBLE:
                return _IMPOSSIBLE
            shares[row, column] = share
            most_moves -= moves
        if most_moves <= 0:
            return row + 1
    return len(shares)


class Playouts:
    """For one position, under the options of the first of `blanks` that can give it.

    Each of those is an array of one blank state.
    """

    def __init__(
        self, game: Game, blanks: Sequence[Any], observation: Row, mask: Row, seed: int
    ) -> None:
        self._game = game
        self._view = observation, mask
        self._scratch = np.empty_like(observation), np.empty_like(mask)
        self._states = np.empty(2, game.record_type)
        self._streams = np.full((2, 1), seed, np.uint64)
        for blank in blanks:
            self._blank = blank
            if self._fill(np.empty(0, np.int64), np.empty((1, 0)), 1) != _IMPOSSIBLE:
                break
        else:
            raise _no_such_position(game)
        only_pass = np.flatnonzero(mask).tolist() == [game.pass_action]
        if self._states["winners"][0] and not only_pass:
            raise _no_such_position(game)

    def shares(self, actions: NDArray[np.int64], worlds: int, moves: int) -> NDArray[np.float64]:
        """[world, action], in new worlds: fewer than `worlds` if those take over `moves` moves."""
        shares = np.empty((worlds, len(actions)))
        filled = self._fill(actions, shares, moves)
        if filled == _IMPOSSIBLE:
            raise _no_such_position(self._game)
        return shares[:filled]

    def _fill(self, actions: NDArray[np.int64], shares: NDArray[np.float64], moves: int) -> int:
        buffers = self._blank, self._states, self._view, self._scratch, self._streams
        return int(compiled(self._game, _try_actions)(*buffers, actions, shares, moves))


def _no_such_position(game: Game) -> CardEnvsError:
    return CardEnvsError(
        f"no game of {game.id} with the search bot's options gives this observation with this "
        "mask; load_bot takes the options as keywords"
    )
