"""Who sits where, and how a bot takes its turn."""

from collections.abc import Sequence
from concurrent import futures
from dataclasses import dataclass
from typing import Any

import numpy as np

from cardenvs.arena.threads import Pool
from cardenvs.bots.calling import NO_MEMORY_YET, answer
from cardenvs.bots.loading import BotSource, is_built_in, resolve_bot
from cardenvs.bots.protocol import Bot, bot_name
from cardenvs.core.errors import CardEnvsError, printable
from cardenvs.core.game import Game, Options
from cardenvs.core.streams import output_to_stderr
from cardenvs.engine.match import Match

# Without digits, which would read as the numbers of a menu.
BOT_NAMES = ("Ada", "Ben", "Cleo", "Dev", "Eli", "Fay")


@dataclass
class BotPlayer:
    name: str  # at the table
    source: str  # what the user asked for
    bot: Bot
    memory: Any = NO_MEMORY_YET
    move_seconds: float | None = None

    def move(self, match: Match) -> None:
        try:
            with output_to_stderr():
                action, self.memory = self._answer(match)
            match.step(action)
        except (Exception, SystemExit) as error:  # a user's bot can fail in any way
            cause = str(error) if isinstance(error, CardEnvsError) else repr(error)
            message = f"{self.name}, the bot {self.source}, could not move: {cause}"
            raise CardEnvsError(printable(message)) from error

    def _answer(self, match: Match) -> tuple[int, Any]:
        if self.move_seconds is None:
            return answer(self.bot, match, self.memory)
        pool = Pool(1)
        (future,) = pool.start(lambda position: answer(self.bot, position, self.memory), [match])
        if not futures.wait([future], self.move_seconds).done:
            pool.cancel()
            raise CardEnvsError(f"it took more than {self.move_seconds:g} s for a move")
        return future.result()


def seat_bots(
    game: Game,
    options: Options,
    sources: Sequence[BotSource],
    seats: range,
    seed: int,
    move_seconds: float | None = None,
) -> dict[int, BotPlayer]:
    """A bot for each of these seats, from one source for all or one for each."""
    if len(sources) not in (1, len(seats)):
        wanted = "1 bot" if len(seats) == 1 else f"1 bot, or one for each of {len(seats)} seats"
        raise CardEnvsError(f"this table takes {wanted}, not {len(sources)}")
    seeds = np.random.SeedSequence(seed).generate_state(options.players).tolist()
    players = {}
    for place, seat in enumerate(seats):
        source = sources[place % len(sources)]
        bot = resolve_bot(source, game, options, seeds[seat])
        label = source if isinstance(source, str) else bot_name(bot)
        limit = None if isinstance(source, str) and is_built_in(source) else move_seconds
        players[seat] = BotPlayer(BOT_NAMES[seat], printable(label), bot, move_seconds=limit)
    return players
