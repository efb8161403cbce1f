"""What a bot is."""

import copy
from functools import cache
from typing import Any, Protocol, cast, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from cardenvs.core.errors import CardEnvsError, as_array
from cardenvs.core.game import Game


@runtime_checkable
class Bot(Protocol):
    """Any object with this method.

    It is given one row at a time, unless it has the attribute `batched = True`. The package's own
    bots take either, and also have a `name`, an `identity` for reports, and a `reseed(seed)`.
    """

    def act(self, observation: Any, action_mask: Any) -> Any:
        """A legal action, or an array with one for each row."""


class PackagedBot:
    """What the package's own bots share. They take one row or a batch, and check it."""

    batched = True
    game: Game
    name: str

    def __repr__(self) -> str:
        return f"<{self.name} bot for {self.game.id}>"

    def act(self, observation: Any, action_mask: Any) -> Any:
        rows, masks, single = checked_rows(self.game, observation, action_mask)
        actions = self._choose(rows, masks)
        return int(actions[0]) if single else actions

    def _choose(self, rows: NDArray[np.int8], masks: NDArray[np.int8]) -> NDArray[np.int64]:
        raise NotImplementedError


def bot_name(bot: Bot) -> str:
    return str(getattr(bot, "name", type(bot).__name__))


def can_reseed(bot: Bot) -> bool:
    """Whether a shallow copy of the bot, once reseeded, plays independently of it."""
    return bool(getattr(bot, "can_reseed", hasattr(bot, "reseed")))


def reseeded(bot: Bot, seed: int) -> Bot:
    """A copy with randomness of its own, or the bot itself if it cannot be reseeded."""
    if not can_reseed(bot):
        return bot
    twin: Any = copy.copy(bot)
    twin.reseed(seed)
    return cast(Bot, twin)


def checked_rows(
    game: Game, observation: Any, action_mask: Any
) -> tuple[NDArray[np.int8], NDArray[np.int8], bool]:
    """Both as contiguous int8 batches, and whether they came as a single row."""
    rows, masks = as_array(observation), as_array(action_mask)
    sizes = game.observation.size, game.actions.size
    if (
        rows.ndim not in (1, 2)
        or (rows.shape, masks.shape) != tuple((*rows.shape[:-1], size) for size in sizes)
        or not {rows.dtype.kind, masks.dtype.kind} <= set("biuf")
    ):
        raise CardEnvsError(
            f"{game.id} bots take numeric observations of {sizes[0]} entries and masks of "
            f"{sizes[1]}, one row or a batch; got {rows.dtype} {rows.shape} and "
            f"{masks.dtype} {masks.shape}"
        )
    if not masks.any(axis=-1).all():
        raise CardEnvsError("the action mask allows nothing: it is not this seat's turn")
    row_batch, mask_batch = _as_batch(rows, _highest_entries(game)), _as_batch(masks, 1)
    if row_batch is None or mask_batch is None:
        raise CardEnvsError(
            f"no game of {game.id} gives this observation with this mask: bots take them unscaled, "
            "as whole numbers inside their spaces"
        )
    return row_batch, mask_batch, rows.ndim == 1


def _as_batch(given: NDArray[Any], high: Any) -> NDArray[np.int8] | None:
    """None unless every entry is a whole number from 0 to `high`."""
    if given.dtype != np.int8:
        with np.errstate(invalid="ignore"):  # NaN is refused, with all else that the cast changes
            cast = given.astype(np.int8)
        if (cast != given).any():
            return None
        given = cast
    batch = np.require(np.atleast_2d(given), np.int8, ["C", "W"])
    return None if (batch.view(np.uint8) > high).any() else batch


@cache
def _highest_entries(game: Game) -> NDArray[np.uint8]:
    return game.observation.high.astype(np.uint8)
