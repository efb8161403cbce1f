"""Animal Rummy's options."""

from typing import Annotated, Any, Self

import pydantic

from cardenvs.core import game
from cardenvs.core.errors import quoted
from cardenvs.games.animal_rummy.cards import DECKS
from cardenvs.games.animal_rummy.state import BY_LOT


class Options(game.Options):
    deck: Annotated[tuple[game.Whole, game.Whole], game.LISTED, game.ORDERED] = pydantic.Field(
        default=(8, 6), description="Animals and colors: 8,6 or another grid of 48 cards."
    )
    first_player: game.Whole | None = pydantic.Field(
        default=None, description="The seat that starts. Drawn by lot if not given."
    )

    @pydantic.model_validator(mode="after")
    def _fit_the_table(self) -> Self:
        if self.deck not in DECKS:
            raise ValueError(
                f"deck is one of {', '.join(map(str, DECKS))}, not {quoted(self.deck)}"
            )
        if self.first_player is not None and not 0 <= self.first_player < self.players:
            given = quoted(self.first_player)
            raise ValueError(f"first_player is a seat from 0 to {self.players - 1}, not {given}")
        return self

    def configure(self, state: Any) -> None:
        super().configure(state)
        state.deck = DECKS.index(self.deck)
        state.first_player = BY_LOT if self.first_player is None else self.first_player
