"""A bot that puts each decision, in words, to a function such as a language model."""

import copy
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Self

from cardenvs.bots.fit import at_every_size, fitted
from cardenvs.bots.loading import resolve_bot
from cardenvs.bots.protocol import checked_rows
from cardenvs.core.chance import checked_seed
from cardenvs.core.errors import CardEnvsError, as_array, quoted, whole_number
from cardenvs.core.game import Game, Options
from cardenvs.core.history import FIELDS, MAX_HISTORY
from cardenvs.engine.saves import RecalledView, View
from cardenvs.views import prose
from cardenvs.views.prose import TextMatch

MAX_RETRIES = 100
_REQUEST = 'Which one of these moves do you choose? End your reply with "Answer:" and its number.'


class TextBot:
    """It has no `reseed`, so the arena asks it on one thread. Its counts cover every table."""

    def __init__(
        self,
        ask: Callable[[str], str],
        game: Game,
        options: Options,
        retries: int,
        fallback: str | None,
        history: int,
        seed: int | None,
    ) -> None:
        if not callable(ask):
            raise CardEnvsError(f"ask must be a function from text to text, not {quoted(ask)}")
        if not isinstance(fallback, str | None):
            raise CardEnvsError(f"fallback is the name of a bot, or None, not {quoted(fallback)}")
        self.game, self.name = game, getattr(ask, "__name__", type(ask).__name__)
        self.retries = whole_number("retries", retries, 0, MAX_RETRIES)
        self._story_length = game.checked_history_length(history if game.has_history else 0)
        # Only the history tells where such cards lie, however short the story is.
        self.history = MAX_HISTORY if game.face_up and game.has_history else self._story_length
        self._counts = Counter[str]()
        self._ask, self._fallback_name = ask, fallback
        has_one_size = "players" in options.model_fields_set
        self._tables = [options] if has_one_size else at_every_size(options)
        seed = checked_seed(seed)
        self._fallback = None if fallback is None else resolve_bot(fallback, game, options, seed)

    def __repr__(self) -> str:
        failures = f"{self.failed_answers} of {self.answers} answers failed"
        return f"<text bot for {self.game.id}: {failures}, {self.fallback_moves} fallback moves>"

    @property
    def identity(self) -> dict[str, Any]:
        story = self._story_length
        return {"retries": self.retries, "fallback": self._fallback_name, "history": story}

    @property
    def answers(self) -> int:
        return self._counts["answers"]

    @property
    def failed_answers(self) -> int:
        return self._counts["failed_answers"]

    @property
    def fallback_moves(self) -> int:
        return self._counts["fallback_moves"]

    def at_table(self, options: Options) -> Self:
        """It tells the rules of the table at which it sits."""
        twin = copy.copy(self)
        twin._tables = [options]
        twin._fallback = self._fallback and fitted(self._fallback, self.game, options)
        return twin

    def act(self, observation: Any, action_mask: Any, history: Any = None) -> int:
        rows, masks, is_single = checked_rows(self.game, observation, action_mask)
        if not is_single:
            raise CardEnvsError("a text bot takes one observation at a time")
        if masks.sum() == 1:
            return int(masks.argmax())
        entries = [] if history is None else as_array(history).reshape(-1, len(FIELDS)).tolist()
        match = self._match_showing(rows[0].tolist(), entries)
        prompt = self._prompt(match, entries[-self._story_length :] if self._story_length else [])
        for _ in range(1 + self.retries):
            answer = self._ask(prompt)
            if not isinstance(answer, str):
                raise CardEnvsError(f"ask must return text, not {quoted(answer)}")
            self._counts["answers"] += 1
            try:
                return match.parse(answer)
            except CardEnvsError as error:
                self._counts["failed_answers"] += 1
                refusal = str(error)
                prompt += f"\n\nYour answer was refused: {refusal}"
        if self._fallback is None:
            raise CardEnvsError(f"no answer of {1 + self.retries} was a move. The last: {refusal}")
        self._counts["fallback_moves"] += 1
        return int(self._fallback.act(rows[0], masks[0]))

    def _prompt(self, match: TextMatch, entries: list[list[int]]) -> str:
        kept = [entry for entry in entries if entry[0]]
        position = prose.describe(match, match.seat, kept, is_cut=0 < len(kept) == len(entries))
        return "\n\n".join([prose.rules(self.game, match.options), position, _REQUEST])

    def _match_showing(self, observation: list[int], history: Any) -> TextMatch:
        """A bot is not told its seat, which matters only if the options treat seats differently."""
        for options in self._tables:
            for seat in range(options.players):
                with suppress(CardEnvsError):
                    view = View(seat=seat, observation=observation, seed=0)
                    recalled = RecalledView.model_construct(**vars(view), history=history)
                    return TextMatch(self.game, options, recalled)
        raise CardEnvsError(
            f"no game of {self.game.id} with this text bot's options gives that observation; "
            "give text_bot the options of the game"
        )
