"""A match's history, worked out on demand by playing its moves again beside it."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from cardenvs.core.actions import is_legal
from cardenvs.core.errors import CardEnvsError, quoted
from cardenvs.core.game import Game
from cardenvs.core.history import Entry, History, Kind, Ring, unpacked
from cardenvs.core.state import copied
from cardenvs.engine import steps
from cardenvs.engine.cpu.compiler import compiled
from cardenvs.engine.recording import NOBODY, record

_ONE_ACTION = 8192  # entries at most: each of its events could move a whole deck, twice
_ILLEGAL = -1


class Recall(NamedTuple):
    """A seat's history after so many moves. It never changes, so that clones can share it."""

    history: History
    moves: int
    states: Any  # the position then


def recall_deal(game: Game, seat: int, states: Any) -> Recall:
    ring = _new_ring()
    compiled(game, _record_deal)(states, seat, ring)
    return Recall(tuple(_entries(game, ring)), 0, states)


def recall_view(game: Game, states: Any, past: History | None) -> Recall:
    return Recall((entry(game, Kind.RESAMPLED, 0, 0),) if past is None else past, 0, states)


def caught_up(game: Game, seat: int, recall: Recall, actions: Sequence[int]) -> Recall:
    """The same after all of `actions`, of which it has seen the first."""
    history, moves, states = recall
    while moves < len(actions):
        ring, states = _new_ring(), copied(states)
        played = compiled(game, _replay)(states, seat, np.array(actions[moves:], np.int64), ring)
        if played == _ILLEGAL:
            raise CardEnvsError("this match has no history, since its state was edited")
        history, moves = history + tuple(_entries(game, ring)), moves + played
    return Recall(history, moves, states)


def entry(game: Game, kind: int, seat: int, value: int) -> Entry:
    return Entry(game.history_kinds(kind), seat, value)


def checked_history(game: Game, players: int, stored: Sequence[tuple[int, int, int]]) -> History:
    game.require_history()
    kinds = set(game.history_kinds)
    for number, (kind, seat, value) in enumerate(stored, 1):
        if kind not in kinds or seat >= players:
            fault = f"{game.id} for {players} has no entry {quoted([kind, seat, value])}"
            raise CardEnvsError(f"saved match: history #{number}: {fault}")
    return tuple(entry(game, *each) for each in stored)


def _new_ring() -> Ring:
    ring = np.empty(1 + 2 * _ONE_ACTION, np.int32)
    ring[0] = 0
    return ring


def _entries(game: Game, ring: Ring) -> Iterator[Entry]:
    return map(_unpacker(game), ring[1 : 1 + ring[0]].tolist())


@cache
def _unpacker(game: Game) -> Callable[[int], Entry]:
    """A game has few different entries, and finding one is much quicker than making it."""
    return cache(lambda cell: entry(game, *unpacked(cell)))


def _record_deal(game: Game, states: Any, seat: int, ring: Ring) -> None:
    record(game, states[0], seat, NOBODY, 0, ring)


def _replay(game: Game, states: Any, seat: int, actions: Any, ring: Ring) -> int:
    """Returns how many of the actions it played. It stops before the ring could wrap."""
    state, played = states[0], 0
    while played < len(actions) and ring[0] <= _ONE_ACTION:
        actor, action = state.seat, actions[played]
        if state.winners or not is_legal(state.legal, action):
            return _ILLEGAL
        steps.move(game, state, action)
        record(game, state, seat, actor, action, ring)
        played += 1
    return played
