"""The user's own bots. Each seat is played in a process of its own, as in an isolated arena."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from cardenvs.arena.isolation.bots import IsolatedBot
from cardenvs.arena.isolation.children import Child, ChildLost
from cardenvs.arena.isolation.messages import Decide, Decided, Fault
from cardenvs.bots.calling import BotInputs
from cardenvs.core.errors import CardEnvsError, printable
from cardenvs.core.history import last_entries
from cardenvs.engine.match import Match, illegal_action

_GRACE_SECONDS = 1  # a process times its own moves; the server steps in only if that fails


class IsolatedSeat:
    """A `BotSeat`. Its memory is in its process, so it is asked only once about a position."""

    def __init__(self, bot: IsolatedBot, closed: Callable[["IsolatedSeat"], None]) -> None:
        self._bot, self._closed = bot, closed
        self._thread = ThreadPoolExecutor(1, "own bot")
        self._player: Child | None = None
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
        if self._player:
            self._player.end()
        self._closed(self)

    def _ask(self, position: Match, seed: int) -> int:
        bot, limit = self._bot, self._bot.rules.move_seconds
        observation, mask = position.observe(position.seat)
        asked = BotInputs(observation[None], mask[None])
        if length := bot.loaded.history:
            history = last_entries(position.history(position.seat), length)
            asked = asked._replace(histories=history[None])
        request = Decide(np.zeros(1, np.intp), asked, True, timeouts_left=1, stop_at_fault=True)
        try:
            self._player = self._player or bot.new_player(seed % 2**32)
            decided = self._player.ask(request, Decided, limit and limit + _GRACE_SECONDS)
        except ChildLost as lost:
            late = {"cause": f"it took more than {limit:g} s for a move"} if lost.timed_out else {}
            raise _failure(lost.fault.model_copy(update=late)) from None
        if decided.fault or len(decided.actions) != 1:
            raise _failure(decided.fault or Fault(cause="its process sent no answer"))
        if (action := decided.actions[0]) not in position.legal_actions():
            legal = position.states["legal"][0]
            raise CardEnvsError(illegal_action(position.game, position.options, action, legal))
        return action


def _failure(fault: Fault) -> CardEnvsError:
    return CardEnvsError("\n".join(map(printable, [fault.cause, *fault.traceback.splitlines()])))
