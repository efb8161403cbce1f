"""Many games at once, every seat played by the caller."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cardenvs.core.actions import WORDS, is_legal, random_legal
from cardenvs.core.chance import checked_seed
from cardenvs.core.errors import (
    CardEnvsError,
    IllegalActionError,
    as_array,
    whole_number,
    yes_or_no,
)
from cardenvs.core.fields import write_mask
from cardenvs.core.game import Game, Options
from cardenvs.engine import steps
from cardenvs.engine.cpu.compiler import compiled
from cardenvs.engine.match import illegal_action

MAX_ENVS = 10_000_000
MAX_THREADS = 256
ALL_LEGAL = -1


class Step(NamedTuple):
    """A batch's output buffers. The next step overwrites them: copy what you keep."""

    observation: NDArray[np.int8]  # [num_envs, observation size], for `seat`
    action_mask: NDArray[np.int8]  # [num_envs, actions]
    seat: NDArray[np.int64]  # [num_envs], who acts next
    done: NDArray[np.bool_]  # [num_envs]; where true, the three above are of the next game
    rewards: NDArray[np.float32]  # [num_envs, players]


def checked_actions(actions: Any, count: int) -> NDArray[np.int64]:
    """One action for each game, as the kernels take them."""
    given = as_array(actions)
    if given.shape != (count,) or given.dtype.kind not in "iu":
        raise CardEnvsError(
            f"actions must be {count} whole numbers, not {given.dtype} of shape {given.shape}"
        )
    if given.dtype == np.int64 and given.flags.carray:
        return given
    return given.astype(np.int64)


def _first_illegal(legal: Any, given: Any, actions: Any) -> int:
    """Checks a copy, since the caller's array could change before the step has read it."""
    for row in range(len(actions)):
        actions[row] = given[row]
        if not is_legal(legal[row], actions[row]):
            return row
    return ALL_LEGAL


def _pick_random(legal: Any, streams: Any, actions: Any) -> None:
    for row in range(len(actions)):
        actions[row] = random_legal(legal[row], streams[row])


def _step(
    start: int,
    stop: int,
    states: Any,
    legal: Any,
    next_index: Any,
    actions: Any,
    seed: Any,
    resetting: bool,
    skip_forced: bool,
    observation: Any,
    action_mask: Any,
    seat: Any,
    done: Any,
    rewards: Any,
) -> None:
    for row in range(start, stop):
        state = states[row]
        if not resetting:
            steps.move(state, actions[row])
            if skip_forced:
                steps.play_forced_moves(state)
        done[row] = not resetting and state.winners != 0
        pays = not resetting and (state.winners != 0 or state.shaping != 0)
        for player in range(state.players):
            rewards[row, player] = steps.collect_reward(state, player) if pays else 0.0
        if resetting or state.winners:
            steps.deal(state, seed, next_index[row])
            next_index[row] += len(states)
            if skip_forced:
                steps.play_forced_moves(state)
        seat[row] = state.seat
        steps.observe(state, state.seat, observation[row])
        write_mask(state, action_mask[row])
        for word in range(WORDS):
            legal[row, word] = state.legal[word]


def _full_state(start: int, stop: int, states: Any, rows: Any, observation_size: int) -> None:
    for row in range(start, stop):
        state = states[row]
        steps.observe(state, state.seat, rows[row])
        steps.reveal(state, state.seat, rows[row, observation_size:])


class Batch:
    """Row `r` plays the seed's games number r, r + num_envs, r + 2 * num_envs and so on."""

    def __init__(
        self,
        game: Game,
        options: Options,
        num_envs: int,
        seed: int | None,
        threads: int,
        skip_forced: bool,
    ) -> None:
        self.game = game
        self.options = options
        self.num_envs = count = whole_number("num_envs", num_envs, 1, MAX_ENVS)
        self.threads = min(whole_number("threads", threads, 1, MAX_THREADS), count)
        self.skip_forced = yes_or_no("skip_forced", skip_forced)
        self._states = game.blank_states(options, count)
        # A dense copy of each state's legal actions, so that checking a batch reads little memory.
        self._legal = np.zeros((count, WORDS), np.int64)
        self._actions = np.zeros(count, np.int64)
        self._random_actions = np.zeros(count, np.int64)
        self._output = Step(
            np.zeros((count, game.observation.size), np.int8),
            np.zeros((count, game.actions.size), np.int8),
            np.zeros(count, np.int64),
            np.zeros(count, np.bool_),
            np.zeros((count, options.players), np.float32),
        )
        self._shares = list(pairwise(count * t // self.threads for t in range(self.threads + 1)))
        self._pools: dict[int, ThreadPoolExecutor] = {}  # by process: a fork has no threads
        self._started = False
        self._reseed(seed)
        self._make_views()

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_pools": {}, "_output_view": None, "_random_view": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        self._make_views()

    def _make_views(self) -> None:
        """The caller gets views, and so cannot resize or retype the arrays that kernels fill."""
        self._output_view = Step._make(buffer.view() for buffer in self._output)
        self._random_view = self._random_actions.view()

    def _reseed(self, seed: int | None) -> None:
        self._seed = np.uint64(checked_seed(seed))
        self._next_index = np.arange(len(self._states))
        words = np.random.SeedSequence(int(self._seed)).generate_state(len(self._states), np.uint64)
        self._streams = words.reshape(-1, 1)

    def reset(self, seed: int | None = None) -> Step:
        """Deal the next game in every row, or the first games of a new seed."""
        if seed is not None:
            self._reseed(seed)
        self._started = True
        return self._advance(resetting=True)

    def step(self, actions: Any) -> Step:
        """Play one action in each game. One illegal action raises, and no game moves."""
        self._require_reset()
        given = checked_actions(actions, len(self._states))
        row = compiled(self.game, _first_illegal)(self._legal, given, self._actions)
        if row != ALL_LEGAL:
            cause = illegal_action(self.game, self.options, int(given[row]), self._legal[row])
            raise IllegalActionError(f"game {row}: {cause}")
        return self._advance(resetting=False)

    def random_actions(self) -> NDArray[np.int64]:
        """A uniformly drawn legal action for each game, in a buffer that the next call reuses."""
        self._require_reset()
        # On one thread: waking the others would take longer than the work.
        compiled(self.game, _pick_random)(self._legal, self._streams, self._random_actions)
        return self._random_view

    def state(self) -> NDArray[np.int8]:
        """For a central critic: each observation, followed by all that its seat cannot see."""
        self._require_reset()
        seen, hidden = self.game.observation.size, self.game.hidden.size
        rows = np.empty((len(self._states), seen + hidden), np.int8)
        self._spread(_full_state, self._states, rows, seen)
        return rows

    def _require_reset(self) -> None:
        if not self._started:
            raise CardEnvsError("call reset() first")

    def _advance(self, resetting: bool) -> Step:
        inputs = (self._states, self._legal, self._next_index, self._actions, self._seed)
        self._spread(_step, *inputs, resetting, self.skip_forced, *self._output)
        return self._output_view

    def _spread(self, function: Callable[..., None], *args: Any) -> None:
        """Run `function` on each thread's share of the rows."""
        run = compiled(self.game, function)
        if len(self._shares) == 1:
            run(0, len(self._states), *args)
            return
        if (process := os.getpid()) not in self._pools:
            self._pools[process] = ThreadPoolExecutor(len(self._shares) - 1)
        others = [self._pools[process].submit(run, *share, *args) for share in self._shares[1:]]
        run(*self._shares[0], *args)
        for other in others:
            other.result()
