"""Bots' moves, worked out beside the event loop so that no table waits for another."""

import asyncio
import copy
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any, Protocol, TypeVar

from cardenvs.bots.calling import NO_MEMORY_YET, answer
from cardenvs.bots.protocol import Bot, bot_name
from cardenvs.bots.scripted import ScriptedBot
from cardenvs.engine.match import Match

Result = TypeVar("Result")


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
        action, self._next_memory = await consult(
            self._bot, seed, lambda twin: answer(twin, position, copy.deepcopy(memory))
        )
        return action

    def played(self) -> None:
        self._memory = self._next_memory

    def close(self) -> None:
        pass


async def consult(bot: Bot, seed: int, ask: Callable[[Any], Result]) -> Result:
    # With a copy, threads share no randomness, and asking again gives the same answer.
    twin: Any = copy.copy(bot)
    twin.reseed(seed)
    if isinstance(bot, ScriptedBot):  # quicker than waking a thread
        return ask(twin)
    return await in_queue(bot_name(bot), lambda: ask(twin))


async def in_queue(name: str, work: Callable[[], Result]) -> Result:
    """Each kind of work has a queue of its own, so that slow work never holds up quick work."""
    return await asyncio.get_running_loop().run_in_executor(_threads(name), work)


@cache
def _threads(name: str) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(2 if (os.cpu_count() or 1) > 2 else 1, name)
