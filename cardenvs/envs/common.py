"""What the adapters share: spaces, text rendering, and the handling of illegal actions."""

import warnings
from typing import Any

import numpy as np
from gymnasium import spaces

from cardenvs.core.errors import CardEnvsError, IllegalActionError, quoted
from cardenvs.core.game import Event, Game
from cardenvs.core.match import Match

RENDER_MODES = ["ansi", "human"]
ON_ILLEGAL = ("forfeit", "raise")


# SB3's buffers take the dtype of the space, so under VecNormalize an int8 space would silently
# cut the observations to whole numbers.
LEARNER_DTYPE = np.float32


def observation_box(game: Game, dtype: Any) -> spaces.Space[Any]:
    return spaces.Box(0, game.observation.high, dtype=dtype)


def state_box(game: Game) -> spaces.Box:
    return spaces.Box(0, np.concatenate([game.observation.high, game.hidden.high]), dtype=np.int8)


def one_of(name: str, value: Any, choices: Any) -> Any:
    if value not in choices:
        listed = ", ".join(map(repr, choices))
        raise CardEnvsError(f"{name} is one of {listed}, not {quoted(value)}")
    return value


def refuse_or_warn(error: IllegalActionError, on_illegal: str) -> None:
    """Returns only if the game should end as a forfeit."""
    if on_illegal == "raise":
        raise error
    warnings.warn(f"the game is forfeited: {error}", stacklevel=3)


def render(match: Match, events: list[Event], viewer: int | None, mode: str | None) -> str | None:
    """The events and then the table: returned as plain text, or printed in color."""
    if mode is None:
        warnings.warn("render() does nothing without a render_mode", stacklevel=3)
        return None
    from rich.console import Console
    from rich.text import Text

    view = match.game.text_view
    names = [f"player_{seat}" for seat in range(match.options.players)]
    story = view.narrate(match.options, events, viewer, names)
    text = Text("\n").join([*story, view.table(match, viewer, names)])
    if mode == "ansi":
        return text.plain
    Console().print(text)
    return None
