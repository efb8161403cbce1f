"""Carries what lies face up into a resample, as entries of one seat's history."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from cardenvs.core.game import Event, Game
from cardenvs.core.history import FIRST_EVENT


def entries(game: Game, states: Any, observer: int) -> tuple[tuple[int, int, int], ...]:
    if game.face_up is None:
        return ()
    state = states.view(np.recarray)[0]
    return tuple(
        (FIRST_EVENT + kind, (seat - observer) % int(state.players), value)
        for kind, seat, value in game.face_up.events(state)
    )


def restore(game: Game, states: Any, observer: int, history: Iterable[Sequence[int]]) -> None:
    """The history may be any part of one, or forged."""
    if game.face_up is None:
        return
    state, players = states.view(np.recarray)[0], int(states["players"][0])
    kinds = {FIRST_EVENT + kind: kind for kind in game.event_kinds}
    for kind, place, value in history:
        if kind in kinds:
            game.face_up.restore(state, Event(kinds[kind], (observer + place) % players, value))
