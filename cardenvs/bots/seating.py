"""Puts a bot in a batch's seats, and says where it failed if it does."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from cardenvs.bots.protocol import Bot, bot_name
from cardenvs.bots.scripted import ScriptedBot
from cardenvs.core.errors import CardEnvsError
from cardenvs.engine.batch import Batch, Holder, checked_actions
from cardenvs.engine.match import Match, illegal_action


class BotError(CardEnvsError):
    """A bot raised an error or chose an illegal action. `match` is the position."""

    def __init__(self, message: str, bot: str, match: Match) -> None:
        super().__init__(message)
        self.bot = bot
        self.match = match

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (str(self), self.bot, self.match)


def seated(bot: Bot, name: str | None = None) -> Holder:
    return bot.script if type(bot) is ScriptedBot else _PythonBot(bot, name or bot_name(bot))


class _PythonBot:
    def __init__(self, bot: Bot, name: str) -> None:
        self.bot, self.name = bot, name

    def __call__(self, batch: Batch, rows: NDArray[np.intp]) -> NDArray[np.int64]:
        observations, masks = (batch.to_numpy(output[rows]) for output in batch.output[:2])
        culprit = rows[0]
        try:
            if getattr(self.bot, "batched", False):
                chosen = self.bot.act(observations, masks)
            else:
                chosen = []
                for place, culprit in enumerate(rows):  # noqa: B007
                    chosen.append(self.bot.act(observations[place], masks[place]))
            actions = checked_actions(chosen, len(rows))
        except Exception as error:
            raise self._blame(batch.match(culprit), f"{type(error).__name__}: {error}") from error
        in_range = actions.clip(0, batch.game.pass_action)
        allowed = batch.to_numpy(batch.output.action_mask[rows, in_range])
        wrong = (actions != in_range) | (allowed == 0)
        if wrong.any():
            match, action = batch.match(rows[wrong.argmax()]), int(actions[wrong.argmax()])
            legal = match.states["legal"][0]
            raise self._blame(match, illegal_action(match.game, match.options, action, legal))
        return actions

    def _blame(self, match: Match, cause: str) -> BotError:
        deal: Any = match.origin
        where = f"seat {match.seat}, move {len(match.actions) + 1}"
        game = f"game {deal.index} of seed {deal.seed}"
        return BotError(f"bot {self.name} failed at {where} in {game}: {cause}", self.name, match)
