"""Favors the determinizations in which a network would have done what the others did."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from cardenvs.bots.search.worlds import Worlds
from cardenvs.core.actions import NO_ACTION, count_legal, is_legal, nth_legal
from cardenvs.core.fields import scratch, scratch_row
from cardenvs.core.game import Game
from cardenvs.core.history import FIRST_EVENT, TOO_FAR_BACK, Kind
from cardenvs.core.kernels import kernel
from cardenvs.core.state import BaseState, copied
from cardenvs.engine import steps
from cardenvs.engine.cpu.compiler import compiled
from cardenvs.engine.network.encoding import encode
from cardenvs.engine.network.forward import PER_ACTION, UNITS, Network, forward, softmax
from cardenvs.engine.network.weights import SparseWeights

HISTORY = 64  # entries that are worth asking for

_EVENTS = 6  # the others' latest, which are read
_CANDIDATES = 4  # for each world that is kept
_SLIPS = 0.2  # the chance that a move is made at random, since the others are not this network
_IMPOSSIBLE = 0.002  # not zero, since the events are taken back partly by guessing

_UNKNOWN_PAST = (0, Kind.FORFEIT, Kind.RESAMPLED)


class LikelyWorlds:
    """Importance resampling without replacement, so that no world counts twice.

    Without a history, or in a game that cannot take its events back, every world is kept.
    """

    def __init__(self, worlds: Worlds, network: SparseWeights, history: Any, seed: int) -> None:
        self.game, self.options = worlds.game, worlds.options
        self._worlds, self._network, self._rng = worlds, network, np.random.default_rng(seed)
        self._history = history if self.game.can_take_back else None
        self._entries = () if self._history is None else _entries_to_read(history)

    def take(self, count: int) -> tuple[Any, NDArray[np.int64]]:
        """New states, and the observer's seat in each."""
        states, seats = self._worlds.peek(count * (_CANDIDATES if len(self._entries) else 1))
        self._worlds.advance(len(states))
        if self._history is None:  # not if it is only empty: a first move must compile it all
            return states, seats
        likelihoods = np.ones(len(states))
        past = self._history, self._entries
        weigh = compiled(self.game, _weigh)
        weigh(self._network.network, copied(states), seats, *past, _SLIPS, likelihoods)
        kept = np.argsort(self._rng.exponential(size=len(states)) / likelihoods)[:count]
        rows = states.view(np.uint8).reshape(len(states), -1)  # bytes are quicker than records
        return rows[kept].view(states.dtype)[:, 0], seats[kept]


def _entries_to_read(history: NDArray[np.int16]) -> NDArray[np.int64]:
    """The places of the latest events, from the last one back. None if the others had no part."""
    kinds, seats = history[:, 0], history[:, 1]
    begins = np.flatnonzero(np.isin(kinds, _UNKNOWN_PAST)).max(initial=0)
    events = np.flatnonzero(kinds[begins:] >= FIRST_EVENT) + begins
    first = events[seats[events] != 0][-_EVENTS:].min(initial=len(history))
    return np.array(events[events >= first][::-1], np.int64)


def _weigh(
    game: Game,
    network: Network,
    states: Any,
    seats: Any,
    history: Any,
    entries: Any,
    slips: float,
    likelihoods: Any,
) -> None:
    """It leaves the states somewhere in their past."""
    for row in range(len(states)):
        state, observer = states[row], seats[row]
        for place in range(len(entries)):
            action = game.kernels.take_back(state, observer, history, entries[place])
            if action == TOO_FAR_BACK:
                break
            if action != NO_ACTION and state.seat != observer:
                likelihoods[row] *= _chance_of(game, network, state, action, slips)


@kernel
def _chance_of(game: Game, network: Network, state: BaseState, action: int, slips: float) -> float:
    steps.update_legal(game, state)
    count = count_legal(state.legal)
    if not is_legal(state.legal, action):
        return _IMPOSSIBLE
    if count == 1:
        return 1.0
    observation, record = scratch_row(game.observation), scratch(game.sparse_features.record)
    logits, chances = scratch(PER_ACTION), scratch(PER_ACTION)
    steps.observe(game, state, state.seat, observation)
    encode(game, observation, state.legal, record)
    forward(game, network, record, scratch(UNITS), logits)
    softmax(logits, count, chances)
    place = 0
    while nth_legal(state.legal, place) != action:
        place += 1
    return float(slips / count + (1 - slips) * chances[place])
