"""Makes any bot weaker."""

import copy
from typing import Any, Self, cast

import numpy as np

from cardenvs.bots.calling import has_memory, history_length
from cardenvs.bots.fit import fitted
from cardenvs.bots.protocol import Bot, bot_name, can_reseed, checked_rows
from cardenvs.core.actions import checked_actions
from cardenvs.core.chance import checked_seed
from cardenvs.core.errors import CardEnvsError, quoted
from cardenvs.core.game import Game, Options


class EpsilonRandomBot:
    """With the chance `mistakes`, it plays a random legal action instead of the bot's."""

    def __init__(self, bot: Bot, game: Game, mistakes: float, seed: int | None) -> None:
        is_number = isinstance(mistakes, int | float | np.floating) and mistakes is not True
        if not (is_number and 0 <= mistakes <= 1):
            raise CardEnvsError(f"mistakes is a chance from 0 to 1, not {quoted(mistakes)}")
        self.bot: Any = bot
        self.game = game
        self.mistakes = float(mistakes)
        self.name = f"{bot_name(bot)} with mistakes={self.mistakes:g}"
        self.batched = getattr(bot, "batched", False)
        self.identity = {**getattr(bot, "identity", {}), "mistakes": self.mistakes}
        self.history = history_length(bot)
        if has_memory(bot):
            self.initial_memory = cast(Any, bot).initial_memory
        self._seed_mistakes(seed)
        self.can_reseed = can_reseed(bot)

    def _seed_mistakes(self, seed: int | None) -> None:
        # The label keeps these draws apart from the bot's own under the same seed.
        self._rng = np.random.default_rng([checked_seed(seed), 1])

    def reseed(self, seed: int | None) -> None:
        self._seed_mistakes(seed)
        self.bot = copy.copy(self.bot)  # copies of this wrapper must not share its randomness
        self.bot.reseed(seed)

    def at_table(self, options: Options) -> Self:
        if (bot := fitted(self.bot, self.game, options)) is self.bot:
            return self
        twin = copy.copy(self)
        twin.bot = bot
        return twin

    def act(self, observation: Any, action_mask: Any, *memory: Any, **history: Any) -> Any:
        _, masks, single = checked_rows(self.game, observation, action_mask)
        result = self.bot.act(observation, action_mask, *memory, **history)
        chosen = np.array(result[0] if has_memory(self.bot) else result, ndmin=1)
        actions = checked_actions(chosen, len(masks))
        slips = self._rng.random(len(masks)) < self.mistakes
        legal = masks[slips] != 0
        actions[slips] = np.where(legal, self._rng.random(legal.shape), -1).argmax(axis=1)
        played = int(actions[0]) if single else actions
        return (played, result[1]) if has_memory(self.bot) else played
