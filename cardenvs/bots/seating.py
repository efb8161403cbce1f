"""Puts a bot in a batch's seats, and says where it failed if it does."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cardenvs.bots.calling import (
    NO_MEMORY_YET,
    BotFault,
    BotInputs,
    answers,
    has_memory,
    history_length,
)
from cardenvs.bots.protocol import Bot, PackagedBot, bot_name
from cardenvs.bots.scripted import ScriptedBot
from cardenvs.core.errors import CardEnvsError
from cardenvs.engine.batch import Batch, Controller, SeatedNetwork
from cardenvs.engine.match import Match, illegal_action
from cardenvs.views.prose import TextMatch


class BotError(CardEnvsError):
    """A bot raised an error or chose an illegal action. `match` is the position."""

    traceback = ""  # if the bot ran in another process

    def __init__(self, message: str, bot: str, match: Match) -> None:
        super().__init__(message)
        self.bot = bot
        self.match = TextMatch.copy_of(match)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (str(self), self.bot, self.match)


def seated(bot: Bot, name: str | None = None) -> Controller:
    if type(bot) is ScriptedBot:
        return bot.script
    ask = _PythonBot(bot, name or bot_name(bot))
    if isinstance(bot, PackagedBot) and (weights := getattr(bot, "weights", None)):
        return SeatedNetwork(weights, not getattr(bot, "deterministic", True), ask)
    return ask


def asked_in_python(bot: Bot) -> Callable[[Batch, NDArray[np.intp]], NDArray[np.int64]]:
    """For asking what a bot would do in seats that it does not hold."""
    return _PythonBot(bot, bot_name(bot))


class _PythonBot:
    """It keeps a memory for each seat of each game, so it must serve only one batch."""

    def __init__(self, bot: Bot, name: str) -> None:
        self.bot, self.name = bot, name
        self.history = history_length(bot)
        # By row and seat: the number of a deal, and the memory in it.
        self._memories: dict[tuple[int, int], tuple[int, Any]] = {}

    def __call__(self, batch: Batch, rows: NDArray[np.intp]) -> NDArray[np.int64]:
        observations, masks = (batch.to_numpy(output[rows]) for output in batch.output[:2])
        asked = BotInputs(observations, masks)
        if self.history:
            asked = asked._replace(histories=batch.history_of(rows, self.history))
        if has_memory(self.bot):
            seats, deals = (
                batch.to_numpy(c[rows]) for c in (batch.output.seat, batch.results.deals)
            )
            places = list(zip(rows.tolist(), seats.tolist(), strict=True))
            asked = asked._replace(memories=list(map(self._recalled, places, deals)))
        reached = [0]
        try:
            actions, memories = answers(self.bot, asked, reached.append)
        except BotFault as fault:
            raise self._failure(batch, rows[reached[-1]], str(fault)) from None
        except (Exception, SystemExit) as error:
            cause = f"{type(error).__name__}: {error}"
            raise self._failure(batch, rows[reached[-1]], cause) from error
        if memories:
            self._memories.update(zip(places, zip(deals, memories, strict=True), strict=True))
        in_range = actions.clip(0, batch.game.pass_action)
        allowed = batch.to_numpy(batch.output.action_mask[rows, in_range])
        wrong = (actions != in_range) | (allowed == 0)
        if wrong.any():
            row, action = rows[wrong.argmax()], int(actions[wrong.argmax()])
            legal = batch.states(np.array([row]))["legal"][0]
            raise self._failure(
                batch, row, illegal_action(batch.game, batch.options, action, legal)
            )
        return actions

    def _failure(self, batch: Batch, row: int, cause: str) -> CardEnvsError:
        if batch.is_playing_out:
            return CardEnvsError(f"bot {self.name} failed in a playout of the search: {cause}")
        return blame(self.name, batch.match(row), cause)

    def _recalled(self, place: tuple[int, int], deal: int) -> Any:
        its_deal, memory = self._memories.get(place, (None, None))
        return memory if its_deal == deal else NO_MEMORY_YET


def blame(name: str, match: Match, cause: str) -> BotError:
    deal: Any = match.origin
    where = f"seat {match.seat}, move {len(match.actions) + 1}"
    game = f"game {deal.index} of seed {deal.seed}"
    return BotError(f"bot {name} failed at {where} in {game}: {cause}", name, match)
