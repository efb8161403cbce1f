"""One game in real time: it gives a `Host` a clock, and its bots."""

import asyncio
import logging
import random
from collections.abc import Callable, Mapping
from typing import Any

from cardenvs.bots.calling import NO_MEMORY_YET
from cardenvs.bots.protocol import Bot
from cardenvs.core.errors import CardEnvsError
from cardenvs.table.web import thinking
from cardenvs.views.tabletop.host import BotTurn, TableConfig, Timer
from cardenvs.views.tabletop.protocol import tabletop_of

_log = logging.getLogger(__name__)


class Scheduler:
    """`moved` is called after each cue, and `failed` with the reason if the game cannot go on."""

    def __init__(
        self,
        config: TableConfig,
        bots: Mapping[int, Bot],
        seed: int,
        moved: Callable[[], None],
        failed: Callable[[str], None],
    ) -> None:
        self.host = tabletop_of(config.game).host(config, seed)
        self._bots, self._seed, self._moved, self._failed = bots, seed, moved, failed
        self._waiting: list[asyncio.Task[None]] = []
        self._memories: dict[int, Any] = {}  # by seat
        self._cards_rest_at = 0.0
        self._now = asyncio.get_running_loop().time

    def seed_for(self, seat: int) -> int:
        """For a bot's decision in the present turn. It tells nothing of the deal's seed."""
        return random.Random(f"{self._seed} {self.host.turn} {seat}").getrandbits(63)

    def allow_for_animation(self, seconds: float, from_now: bool = False) -> None:
        start = self._now() if from_now else max(self._now(), self._cards_rest_at)
        self._cards_rest_at = start + seconds

    def schedule(self) -> None:
        """Drop the cues that are waiting, and set the present ones going."""
        self.stop()
        start = max(self._now(), self._cards_rest_at)
        self._waiting = [
            asyncio.create_task(self._follow(cue, start + cue.seconds)) for cue in self.host.cues()
        ]

    def stop(self) -> None:
        for task in self._waiting:
            task.cancel()

    async def _follow(self, cue: Timer | BotTurn, due: float) -> None:
        try:
            # A bot thinks while it waits, so that a hard choice takes no longer than a forced one.
            run = await self._decided(cue) if isinstance(cue, BotTurn) else cue.run
            await asyncio.sleep(due - self._now())
            run()
            self._moved()
        except CardEnvsError as error:
            _log.error("%s", error)
            self._failed("A bot could not move. The server's terminal says why.")
        except Exception:  # otherwise the table would hang without a word
            _log.exception("a table failed")
            self._failed("Something went wrong. The server's terminal says what.")

    async def _decided(self, cue: BotTurn) -> Callable[[], None]:
        seat = cue.position.seat
        bot, memory = self._bots[seat], self._memories.get(seat, NO_MEMORY_YET)
        action, memory = await thinking.choose(bot, cue.position, self.seed_for(seat), memory)

        def play() -> None:
            self._memories[seat] = memory  # only now, since a cue may be dropped
            cue.run(action)

        return play
