"""The one way in which bots are called: a row or a batch, with the memory and history they want."""

import inspect
from collections.abc import Callable, Sequence
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cardenvs.bots.protocol import Bot
from cardenvs.core.actions import checked_actions
from cardenvs.core.errors import CardEnvsError, as_array, quoted, whole_number
from cardenvs.core.history import MAX_HISTORY, last_entries
from cardenvs.engine.match import Match

NO_MEMORY_YET: Any = ...  # a seat's memory before its first decision; None may be a bot's own

_CALLING_ATTRIBUTES = ("batched", "history", "initial_memory")


class BotInputs(NamedTuple):
    """Decisions for one bot, a row each."""

    observations: NDArray[np.int8]
    masks: NDArray[np.int8]
    memories: Sequence[Any] = ()  # if the bot has memory
    histories: Any = None  # if it wants them


class BotFault(CardEnvsError):
    """A bot in another process failed at this row of its batch."""

    def __init__(self, cause: str, row: int = 0, traceback: str = "") -> None:
        super().__init__(cause)
        self.row, self.traceback = row, traceback


def function_bot(function: Any) -> Bot:
    """A function asks to be called in batches, or with a history or a memory, by attributes."""
    asked = {key: getattr(function, key) for key in _CALLING_ATTRIBUTES if hasattr(function, key)}
    name = getattr(function, "__name__", "function")
    return SimpleNamespace(name=name, act=function, **{"batched": False} | asked)


def has_memory(bot: Any) -> bool:
    return callable(getattr(bot, "initial_memory", None))


def history_length(bot: Any) -> int:
    """How many events the bot wants. An attribute of that name may also be its own business."""
    length = getattr(bot, "history", 0)
    if not isinstance(length, int | np.integer) or not length:
        return 0
    parameters = inspect.signature(bot.act).parameters.values()
    if not any(p.name == "history" or p.kind is p.VAR_KEYWORD for p in parameters):
        return 0
    return whole_number("a bot's history", length, 0, MAX_HISTORY)


def answers(
    bot: Bot, asked: BotInputs, on_row: Callable[[int], None] = lambda row: None
) -> tuple[NDArray[np.int64], list[Any]]:
    """The actions, not yet checked against the masks, and the memories that follow them.

    A bot with memory is never asked for a forced move, so that it remembers the same wherever it
    plays. If this raises, the row that `on_row` was told last is the one to blame.
    """
    if not has_memory(bot):
        return _call(bot, asked, range(len(asked.masks)), on_row)[0], []
    actions, memories = asked.masks.argmax(axis=1).astype(np.int64), list(asked.memories)
    rows = np.flatnonzero(np.count_nonzero(asked.masks, axis=1) > 1).tolist()
    if rows:
        on_row(rows[0])
        begin = bot.initial_memory  # type: ignore[attr-defined]
        before = [begin() if memories[row] is NO_MEMORY_YET else memories[row] for row in rows]
        histories = None if asked.histories is None else asked.histories[rows]
        choices = BotInputs(asked.observations[rows], asked.masks[rows], before, histories)
        actions[rows], after = _call(bot, choices, rows, on_row)
        for row, memory in zip(rows, after, strict=True):
            memories[row] = memory
    return actions, memories


def answer(bot: Bot, match: Match, memory: Any = NO_MEMORY_YET) -> tuple[int, Any]:
    """The action of the seat to act, and its memory after that."""
    observation, mask = match.observe(match.seat)
    asked = BotInputs(observation[None], mask[None], [memory])
    if length := history_length(bot):
        asked = asked._replace(histories=last_entries(match.history(match.seat), length)[None])
    actions, memories = answers(bot, asked)
    return int(actions[0]), memories[0] if memories else memory


def _call(
    bot: Any, asked: BotInputs, rows: Sequence[int], on_row: Callable[[int], None]
) -> tuple[NDArray[np.int64], Sequence[Any]]:
    remembers = has_memory(bot)

    def act(part: Any, memory: Any) -> tuple[Any, Any]:
        history = {} if asked.histories is None else {"history": asked.histories[part]}
        view = asked.observations[part], asked.masks[part]
        if not remembers:
            return bot.act(*view, **history), None
        result = bot.act(*view, memory, **history)
        if not (isinstance(result, tuple | list) and len(result) == 2):
            raise CardEnvsError(f"a bot with memory returns (action, memory), not {quoted(result)}")
        return result[0], result[1]

    if getattr(bot, "batched", False):
        try:
            actions, memories = act(slice(None), _together(asked.memories))
        except BotFault as fault:
            on_row(rows[fault.row])
            raise
        if remembers and (not hasattr(memories, "__len__") or len(memories) != len(rows)):
            raise CardEnvsError(f"a batched bot returns a memory for each of its {len(rows)} rows")
        if isinstance(actions, list | tuple) and len(actions) == len(rows):
            actions = [_one_action(*each, on_row) for each in zip(actions, rows, strict=True)]
        # A row of an array would keep the whole array alive, and the bot may reuse it.
        return checked_actions(actions, len(rows)), list(map(_own, memories)) if remembers else []
    results = []
    for place, row in enumerate(rows):
        on_row(row)
        action, memory = act(place, asked.memories[place] if remembers else None)
        results.append((_one_action(action, row, on_row), memory))
    actions, memories = zip(*results, strict=True)
    return np.array(actions, np.int64), memories


def _one_action(answer: Any, row: int, on_row: Callable[[int], None]) -> np.int64:
    """Checked alone, since among other answers a True would pass for 1."""
    if type(answer) is np.int64:
        return answer
    given = as_array(answer)
    if given.ndim or given.dtype.kind not in "iu":
        on_row(row)
        raise CardEnvsError(
            f"actions must be whole numbers, one for each row, not {quoted(answer)}"
        )
    return np.int64(given.astype(np.int64))


def _together(memories: Sequence[Any]) -> Any:
    """Numbers, and NumPy arrays of one shape, are stacked. Anything else comes as a list."""
    numeric = all(isinstance(each, int | float | np.generic | np.ndarray) for each in memories)
    is_regular = numeric and len(set(map(np.shape, memories))) == 1
    return np.array(memories) if is_regular else list(memories)


def _own(memory: Any) -> Any:
    return memory.copy() if isinstance(memory, np.ndarray) else memory
