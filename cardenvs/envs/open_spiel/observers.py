"""OpenSpiel's observers, from which it takes a state's strings and tensors."""

from typing import Any

import numpy as np

from cardenvs.core.game import Game
from cardenvs.core.history import last_entries
from cardenvs.core.layout import Layout

_VALUE_BITS = 8


class Observer:
    """A seat's observation. `dict` has its fields, as views of `tensor`."""

    def __init__(self, layout: Layout) -> None:
        self.tensor = np.zeros(layout.size, np.float32)
        fields = layout.decode(self.tensor).items()
        self.dict = {name: np.atleast_1d(view) for name, view in fields}

    def set_from(self, state: Any, player: int) -> None:
        self.tensor[:] = state.position.match.observe(player)[0] if state.position else 0

    def string_from(self, state: Any, player: int) -> str:
        return f"player {player}:{state.position.observation(player) if state.position else ''}"


class InformationStateObserver:
    """The string is a seat's whole history. The tensor has its observation and last entries."""

    def __init__(self, game: Game, players: int, length: int) -> None:
        self.tensor: Any = None
        self.dict: dict[str, Any] = {}
        if length:
            self._kinds, self._seats = np.arange(1, max(game.history_kinds) + 1), np.arange(players)
            width = len(self._kinds) + players + _VALUE_BITS
            self.tensor = np.zeros(game.observation.size + length * width, np.float32)
            observation, history = np.split(self.tensor, [game.observation.size])
            self.dict = {"observation": observation, "history": history.reshape(length, width)}

    def set_from(self, state: Any, player: int) -> None:
        if self.tensor is None:
            return
        self.tensor[:] = 0
        if state.position:
            match, rows = state.position.match, self.dict["history"]
            self.dict["observation"][:] = match.observe(player)[0]
            kind, seat, value = last_entries(match.history(player), len(rows)).T[..., None]
            bits = value >> np.arange(_VALUE_BITS) & 1
            rows[:] = np.hstack([kind == self._kinds, seat == self._seats, bits]) * (kind != 0)

    def string_from(self, state: Any, player: int) -> str:
        position = state.position
        return f"player {player}:{position.information_state(player) if position else ''}"
