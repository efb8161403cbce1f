"""Bots' moves, worked out beside the event loop so that no table waits for another."""

import asyncio
import copy
import os
import warnings
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from functools import cache, lru_cache, partial
from typing import Any, Protocol, TypeAlias, TypeVar
from weakref import WeakKeyDictionary

from cardenvs.bots.calling import NO_MEMORY_YET, answer
from cardenvs.bots.loading import resolve_bot
from cardenvs.bots.protocol import Bot, bot_name
from cardenvs.bots.scripted import ScriptedBot
from cardenvs.core.game import Game, Options
from cardenvs.engine.match import Match
from cardenvs.table.web.workers import in_a_worker

Result = TypeVar("Result")
_Recipe: TypeAlias = tuple[str, Game, Options]

_THREADS_A_QUEUE = 2 if (os.cpu_count() or 1) > 2 else 1
WORKERS = 4 * _THREADS_A_QUEUE  # for search, the champion, hints and reviews

# A worker makes its own copy of a built-in bot, since a network is too large to send for each move.
_recipes: WeakKeyDictionary[Bot, _Recipe] = WeakKeyDictionary()


class BotSeat(Protocol):
    """One bot in one seat of one game."""

    async def choose(self, position: Match, seed: int) -> int:
        """It may be cancelled, and its action may never be played."""

    def played(self) -> None:
        """The action that was chosen last has been."""

    def close(self) -> None: ...


class LocalSeat:
    """For a bot that plays in the server's own process."""

    def __init__(self, bot: Bot) -> None:
        self._bot = bot
        self._memory = self._next_memory = NO_MEMORY_YET

    async def choose(self, position: Match, seed: int) -> int:
        self._next_memory = memory = self._memory
        if len(legal := position.legal_actions()) == 1:
            return legal[0]
        ask = partial(answer, match=position, memory=copy.deepcopy(memory))
        action, self._next_memory = await consult(self._bot, seed, ask)
        return action

    def played(self) -> None:
        self._memory = self._next_memory

    def close(self) -> None:
        pass


@lru_cache(maxsize=128)
def built_in(name: str, game: Game, options: Options) -> Bot:
    with any_options():
        bot = resolve_bot(name, game, options)
    _recipes[bot] = name, game, options
    return bot


def any_options() -> AbstractContextManager[None]:
    """Players choose the options, and a bot that never trained under them still plays."""
    return warnings.catch_warnings(action="ignore", category=UserWarning)


async def consult(bot: Bot, seed: int, ask: Callable[[Any], Result]) -> Result:
    """`ask` is given a copy of the bot, perhaps in another process."""
    if isinstance(bot, ScriptedBot):  # quicker than waking a thread
        return _ask_twin(bot, seed, ask)
    if recipe := _recipes.get(bot):
        job = partial(_ask_built_in, recipe, seed, ask)
        return await in_queue(bot_name(bot), partial(in_a_worker, job))
    return await in_queue(bot_name(bot), partial(_ask_twin, bot, seed, ask))


def _ask_built_in(recipe: _Recipe, seed: int, ask: Callable[[Any], Result]) -> Result:
    return _ask_twin(built_in(*recipe), seed, ask)


def _ask_twin(bot: Bot, seed: int, ask: Callable[[Any], Result]) -> Result:
    # With a copy, threads share no randomness, and asking again gives the same answer.
    twin: Any = copy.copy(bot)
    twin.reseed(seed)
    return ask(twin)


async def in_queue(name: str, work: Callable[[], Result]) -> Result:
    """Each kind of work has a queue of its own, so that slow work never holds up quick work."""
    return await asyncio.get_running_loop().run_in_executor(_threads(name), work)


@cache
def _threads(name: str) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(_THREADS_A_QUEUE, name)
