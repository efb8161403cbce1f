"""An OpenSpiel bot or policy in one of our seats.

It is never given the real state, but one that is made up from its seat's observation and history.
"""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any, Self

import numpy as np
import pyspiel

from cardenvs.bots.fit import REWARD_ONLY, differences
from cardenvs.bots.protocol import checked_rows
from cardenvs.core.chance import checked_seed
from cardenvs.core.errors import CardEnvsError, whole_number
from cardenvs.core.game import Options
from cardenvs.core.history import MAX_HISTORY, History
from cardenvs.core.layout import Row
from cardenvs.engine import recall
from cardenvs.engine.saves import Deal, RecalledView, View
from cardenvs.envs.open_spiel.game import OpenSpielGame
from cardenvs.envs.open_spiel.position import Position
from cardenvs.envs.open_spiel.state import OpenSpielState
from cardenvs.views.prose import TextMatch

_SAMPLE_DEALS = 64


class OpenSpielBot:
    """It has no `reseed`, since OpenSpiel's bots cannot be copied, or shared among threads."""

    def __init__(
        self, bot: Any, game: OpenSpielGame, player: int | None, seed: int | None, name: str | None
    ) -> None:
        if not (hasattr(bot, "action_probabilities") or isinstance(bot, pyspiel.Bot)):
            raise CardEnvsError(
                f"open_spiel_bot takes a pyspiel.Bot or a policy, not {type(bot).__name__}; "
                "an agent becomes a policy through OpenSpiel's rl_agent_policy"
            )
        if isinstance(bot, pyspiel.ISMCTSBot):
            raise CardEnvsError(
                "pyspiel.ISMCTSBot cannot resample a game that is written in Python; "
                "use the one in open_spiel.python.algorithms"
            )
        if not isinstance(game, OpenSpielGame):
            raise CardEnvsError(
                f"open_spiel_bot takes a game from open_spiel_game, not {type(game).__name__}"
            )
        self.game = game.card_game
        self.name = name or type(bot).__name__
        self.history = MAX_HISTORY if self.game.has_history else 0
        self._bot, self._spiel_game = bot, game
        self._players = _players_of(bot, player, game.options.players)
        self._rng = np.random.default_rng(checked_seed(seed))

    def __repr__(self) -> str:
        return f"<OpenSpiel's {self.name} for {self.game.id}>"

    def at_table(self, options: Options) -> Self:
        """OpenSpiel's bot is bound to its own game, and would plan by that one's rules."""
        other = differences([self._spiel_game.options], options)
        if said := [text for name, text in other.items() if name not in REWARD_ONLY]:
            raise CardEnvsError(
                f"{self.name} was made for {'; '.join(said)}; give open_spiel_game the options "
                "that are being played"
            )
        return self

    def act(self, observation: Any, action_mask: Any, history: Any = None) -> int:
        rows, masks, single = checked_rows(self.game, observation, action_mask)
        if not single:
            raise CardEnvsError("an OpenSpiel bot takes one row at a time")
        legal = np.flatnonzero(masks[0]).tolist()
        if len(legal) == 1:
            return int(legal[0])
        position = self._position(rows[0], legal, self._entries(history))
        state = OpenSpielState(self._spiel_game, position)
        if isinstance(self._bot, pyspiel.Bot):
            return self._step(state)
        chances = self._bot.action_probabilities(state)
        weights = np.array([chances.get(action, 0) for action in legal], np.float64)
        if not weights.sum() > 0:
            raise CardEnvsError("the policy gives no probability to any legal action")
        return int(self._rng.choice(legal, p=weights / weights.sum()))

    def _step(self, state: OpenSpielState) -> int:
        """A native bot does not say which player it was made for, and crashes as any other."""
        bot = self._bot
        is_native = type(bot).__module__ == pyspiel.__name__
        if is_native and bot.provides_policy() and not bot.get_policy(state):
            raise CardEnvsError(
                f"the bot has no move as player {state.current_player()}; "
                "give open_spiel_bot the player that it was made for"
            )
        if isinstance(bot, pyspiel.MCTSBot):
            # Its own binding lets go of the GIL, and then crashes in a game that is in Python.
            return int(pyspiel.Bot.step(bot, state))
        return int(bot.step(state))

    def _entries(self, history: Any) -> History:
        entries = np.asarray(() if history is None else history, np.int64).reshape(-1, 3)
        return tuple(recall.entry(self.game, *entry) for entry in entries.tolist() if entry[0])

    def _position(self, row: Row, legal: list[int], history: History) -> Position:
        """A bot is not told its seat's number, so it is the first player that fits what it saw."""
        players, is_whole = self._players, 0 < len(history) < MAX_HISTORY
        if is_whole:
            players = sorted(players, key=lambda seat: history[0][:2] not in self._openings[seat])
        seen = {"observation": row.tolist(), "seed": int(self._rng.integers(2**63))}
        for seat in players:
            view = View(seat=seat, **seen)
            if history:
                view = RecalledView.model_construct(**vars(view), history=history)
            with suppress(CardEnvsError):
                match = TextMatch.sampled(self.game, self._spiel_game.options, view)
                if match.seat == seat and match.legal_actions() == legal:
                    return Position.made_up(match, seat if is_whole else None)
        raise CardEnvsError(
            f"no game of {self._spiel_game} gives this observation with this mask; "
            "give open_spiel_game the options that are being played"
        )

    @cached_property
    def _openings(self) -> list[set[tuple[int, ...]]]:
        """How each history can begin. That tells the seats apart if one always starts."""
        options = self._spiel_game.options
        deals = [TextMatch(self.game, options, Deal(seed=seed)) for seed in range(_SAMPLE_DEALS)]
        return [
            {entry[:2] for match in deals for entry in match.history(seat)[:1]}
            for seat in range(options.players)
        ]


def _players_of(bot: Any, player: int | None, players: int) -> Sequence[int]:
    """Those that it can play."""
    if player is None and hasattr(bot, "player_id"):
        player = bot.player_id()
    if player is not None:
        return [whole_number("player", player, 0, players - 1)]
    return list(getattr(bot, "player_ids", range(players)))
