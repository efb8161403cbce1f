"""A match's history, worked out on demand by playing its moves again beside it."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from cardenvs.core.errors import CardEnvsError, quoted
from cardenvs.core.game import Game
from cardenvs.core.history import Entry, History, Kind, Ring, entry_kinds, unpacked
from cardenvs.engine.cpu.compiler import compiled
from cardenvs.engine.recording import NOBODY, record

_RING = 8192  # entries of one action: each of its events could move a whole deck, twice


class Recall(NamedTuple):
    """A seat's history after so many moves. It never changes, so that clones can share it."""

    history: History
    moves: int
    states: Any  # the position then


def recall_deal(game: Game, seat: int, states: Any) -> Recall:
    return Recall(tuple(_seen(game, states, seat, NOBODY, 0)), 0, states)


def recall_view(game: Game, states: Any, past: History | None) -> Recall:
    return Recall((entry(game, Kind.RESAMPLED, 0, 0),) if past is None else past, 0, states)


def caught_up(
    game: Game, seat: int, recall: Recall, actions: Sequence[int], play: Callable[[Any, int], bool]
) -> Recall:
    """The same after all of `actions`. `play` plays one in some states, if it is legal there."""
    if recall.moves == len(actions):
        return recall
    states, entries = recall.states.copy(), []
    actors = states["seat"]
    for action in actions[recall.moves :]:
        actor = actors.item()
        if not play(states, action):
            raise CardEnvsError("this match has no history, since its state was edited")
        entries += _seen(game, states, seat, actor, action)
    return Recall((*recall.history, *entries), len(actions), states)


@cache
def entry(game: Game, kind: int, seat: int, value: int) -> Entry:
    return Entry(entry_kinds(game.event_kinds)(kind), seat, value)


def checked_history(game: Game, players: int, stored: Sequence[tuple[int, int, int]]) -> History:
    game.require_history()
    kinds = set(entry_kinds(game.event_kinds))
    for number, (kind, seat, value) in enumerate(stored, 1):
        if kind not in kinds or seat >= players:
            fault = f"{game.id} for {players} has no entry {quoted([kind, seat, value])}"
            raise CardEnvsError(f"saved match: history #{number}: {fault}")
    return tuple(entry(game, *each) for each in stored)


def _seen(game: Game, states: Any, seat: int, actor: int, action: int) -> list[Entry]:
    ring = np.empty(1 + _RING, np.int32)
    count = compiled(game, _record)(states, seat, actor, action, ring)
    return [entry(game, *unpacked(cell)) for cell in ring[1 : 1 + count].tolist()]


def _record(game: Game, states: Any, seat: int, actor: int, action: int, ring: Ring) -> int:
    ring[0] = 0
    record(game, states[0], seat, actor, action, ring)
    return int(ring[0])
