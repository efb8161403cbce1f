"""The user's own bots, which play in other processes."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from cardenvs.bots.calling import NO_MEMORY_YET, BotFault, answer
from cardenvs.bots.process.bot import ProcessBot
from cardenvs.bots.process.runner import Runner
from cardenvs.core.errors import CardEnvsError, printable
from cardenvs.engine.match import Match, illegal_action


class ProcessSeat:
    """A `BotSeat`. A bot may change its memory in place, so it is asked once about a position."""

    def __init__(self, runner: Runner, closed: Callable[["ProcessSeat"], None]) -> None:
        self._runner, self._closed = runner, closed
        self._thread = ThreadPoolExecutor(1, "own bot")
        self._bot: ProcessBot | None = None
        self._memory = NO_MEMORY_YET
        self._asked: tuple[bytes, asyncio.Future[int]] | None = None

    async def choose(self, position: Match, seed: int) -> int:
        if len(legal := position.legal_actions()) == 1:
            return legal[0]
        seen = position.observe(position.seat)[0].tobytes()
        if self._asked is None or self._asked[0] != seen:
            self._asked = seen, asyncio.wrap_future(self._thread.submit(self._ask, position, seed))
        return await asyncio.shield(self._asked[1])

    def played(self) -> None:
        self._asked = None

    def close(self) -> None:
        if self._asked:
            self._asked[1].cancel()
        self._thread.submit(self._end)
        self._thread.shutdown(wait=False)

    def _end(self) -> None:
        if self._bot:
            self._bot.close()
        self._closed(self)

    def _ask(self, position: Match, seed: int) -> int:
        self._bot = self._bot or ProcessBot(self._runner, seed % 2**32, position.options)
        try:
            action, self._memory = answer(self._bot, position, self._memory)
        except BotFault as fault:
            lines = str(fault), *fault.traceback.splitlines()
            raise CardEnvsError("\n".join(map(printable, lines))) from None
        if action not in position.legal_actions():
            legal = position.states["legal"][0]
            raise CardEnvsError(illegal_action(position.game, position.options, action, legal))
        return action
