"""OpenSpiel's observers, from which it takes a state's strings and tensors."""

from typing import Any

import numpy as np

from cardenvs.core.layout import Layout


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
    """A seat's whole history. No tensor of a useful size could hold that of every game."""

    def __init__(self) -> None:
        self.tensor = None
        self.dict: dict[str, Any] = {}

    def set_from(self, state: Any, player: int) -> None:
        pass

    def string_from(self, state: Any, player: int) -> str:
        position = state.position
        return f"player {player}:{position.information_state(player) if position else ''}"
