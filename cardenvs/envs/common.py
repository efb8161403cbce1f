"""What the adapters share: spaces, rendering, and the handling of illegal actions."""

import warnings
from collections.abc import Sequence
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from cardenvs.core.errors import CardEnvsError, IllegalActionError, quoted
from cardenvs.core.game import Event, Game
from cardenvs.core.history import DTYPE, FIELDS, UNSEEN
from cardenvs.engine.match import Match

TEXT_MODES = ("ansi", "human")
PICTURE_MODE = "rgb_array"
RENDER_FPS = 2  # a frame is a move, and people must be able to follow
NO_RENDER_MODE = "render() does nothing without a render_mode"
ON_ILLEGAL = ("forfeit", "raise")


# SB3's buffers take the dtype of the space, so under VecNormalize an int8 space would silently
# cut the observations to whole numbers.
LEARNER_DTYPE = np.float32


def observation_box(game: Game, dtype: Any) -> spaces.Space[Any]:
    return spaces.Box(0, game.observation.high, dtype=dtype)


def history_box(length: int) -> spaces.Box:
    return spaces.Box(0, UNSEEN, (length, len(FIELDS)), DTYPE)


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


def render_metadata(game: Game, text_modes: Sequence[str] = TEXT_MODES) -> dict[str, Any]:
    """Only the modes that work here, because the libraries' checkers try each one."""
    pictures = [PICTURE_MODE] if game.has_art and _has_render_extra() else []
    return {"render_modes": [*text_modes, *pictures], "render_fps": RENDER_FPS}


@cache
def _has_render_extra() -> bool:
    return all(map(find_spec, ("font_fredoka_one", "PIL", "resvg_py")))


def offered_render_mode(game: Game, mode: Any, text_modes: Sequence[str] = TEXT_MODES) -> Any:
    return one_of("render_mode", mode, [None, *text_modes, *([PICTURE_MODE] * game.has_art)])


def checked_render_mode(game: Game, mode: Any, text_modes: Sequence[str] = TEXT_MODES) -> Any:
    if offered_render_mode(game, mode, text_modes) == PICTURE_MODE:
        # A missing extra is reported now, and not at the first frame of a long run.
        import_module("cardenvs.views.drawing.canvas")
    return mode


def picture(match: Match, viewer: int | None) -> NDArray[np.uint8]:
    frame: NDArray[np.uint8] = match.game.art.picture(match, viewer, _names(match))
    return frame


def _names(match: Match) -> list[str]:
    return [f"player_{seat}" for seat in range(match.options.players)]


def render(
    match: Match, events: list[Event], viewer: int | None, mode: str | None
) -> str | NDArray[np.uint8] | None:
    """A picture of the table, or the events and then the table as plain text or in color."""
    if mode is None:
        warnings.warn(NO_RENDER_MODE, stacklevel=3)
        return None
    if mode == PICTURE_MODE:
        return picture(match, viewer)
    from rich.console import Console
    from rich.text import Text

    view, names = match.game.text_view, _names(match)
    story = view.narrate(match.options, events, viewer, names)
    text = Text("\n").join([*story, view.table(match, viewer, names)])
    if mode == "ansi":
        return text.plain
    Console().print(text)
    return None
