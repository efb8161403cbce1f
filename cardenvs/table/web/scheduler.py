"""One game in real time: it gives a `Host` a clock, and its bots."""

import asyncio
import logging
import random
from collections.abc import Callable, Iterator, Sequence

from cardenvs.core.errors import CardEnvsError
from cardenvs.engine.match import Match
from cardenvs.table.web.thinking import BotSeat
from cardenvs.views.tabletop.host import BotTurn, Host, Timer

_log = logging.getLogger(__name__)


class Scheduler:
    """`moved` is called after each cue, and `failed` if the game cannot go on.

    That is given the reason, and the game as a bot has forfeited it if one is to blame.
    For a game that goes on, `asked` has the places among its actions of the bots' choices so far.
    """

    def __init__(
        self,
        host: Host,
        bots: dict[int, BotSeat],
        asked: Sequence[int],
        moved: Callable[[], None],
        failed: Callable[[str, Match | None], None],
    ) -> None:
        self.host, self.bots, self.asked = host, bots, list(asked)
        self._seed, self._moved, self._failed = host.match.origin.seed, moved, failed
        self._to_recall = {
            seat: list(self._earlier_choices(seat)) for seat, bot in bots.items() if bot.has_memory
        }
        self._waiting: list[asyncio.Task[None]] = []
        self._cards_rest_at = 0.0
        self._now = asyncio.get_running_loop().time

    def seed_for(self, seat: int) -> int:
        """For a bot's decision in the present turn. It tells nothing of the deal's seed."""
        return random.Random(f"{self._seed} {self.host.turn} {seat}").getrandbits(63)

    def allow_for_animation(self, seconds: float, from_now: bool = False) -> None:
        start = self._now() if from_now else max(self._now(), self._cards_rest_at)
        self._cards_rest_at = start + seconds

    def seconds_to_rest(self) -> float:
        return max(self._cards_rest_at - self._now(), 0)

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

    def close(self) -> None:
        self.stop()
        while self.bots:
            self.bots.popitem()[1].close()

    async def _follow(self, cue: Timer | BotTurn, due: float) -> None:
        try:
            if isinstance(cue, BotTurn):
                await self._bot_turn(cue, due)
            else:
                await asyncio.sleep(due - self._now())
                cue.run()
                self._moved()
        except Exception:  # otherwise the table would hang without a word
            _log.exception("a table failed")
            self._failed("Oops! Something went wrong, so this game is over.", None)

    async def _bot_turn(self, cue: BotTurn, due: float) -> None:
        """A bot thinks while it waits, so that a hard choice takes no longer than a forced one."""
        seat = cue.position.seat
        try:
            await self._recall(seat)
            action = await self.bots[seat].choose(cue.position, self.seed_for(seat))
        except CardEnvsError as error:
            player = self.host.config.players[seat]
            _log.error("The bot %s could not move: %s", player.bot, error)
            cue.position.forfeit()
            self._failed(f"{player.name} got stuck, so this game is over.", cue.position)
            return
        await asyncio.sleep(due - self._now())
        self.bots[seat].played()
        place = len(cue.position.actions)
        cue.run(action)
        if len(self.host.match.actions) > place:  # holding back in a race is no action yet
            self.asked.append(place)
        self._moved()

    async def _recall(self, seat: int) -> None:
        """A bot's memory is not kept, so it is shown each of its earlier choices again."""
        while positions := self._to_recall.get(seat):
            await self.bots[seat].choose(positions[0], self.seed_for(seat))
            self.bots[seat].played()
            del positions[0]

    def _earlier_choices(self, seat: int) -> Iterator[Match]:
        played, asked = self.host.match, set(self.asked)
        match = Match(played.game, played.options, played.origin)
        for place, action in enumerate(played.actions):
            if place in asked and match.seat == seat:
                yield match.clone()
            match.step(action)
