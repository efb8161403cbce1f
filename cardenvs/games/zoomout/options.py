"""ZOOMout's options."""

from pathlib import Path
from typing import Annotated, Any, Self

import pydantic

from cardenvs.core import game
from cardenvs.core.bits import has, only
from cardenvs.core.errors import FIRST_FAULT_ONLY, quoted
from cardenvs.games.zoomout.invariants import CALLING
from cardenvs.games.zoomout.rounds import MAX_ROUNDS
from cardenvs.games.zoomout.rule_files import BUILT_IN, Strips, read_strips
from cardenvs.games.zoomout.vocabulary import INVENTIONS

_Probability = Annotated[game.Real, pydantic.Field(ge=0, le=1)]
_Speed = Annotated[game.Real, pydantic.Field(ge=1e-6, le=1e6)]
_Probabilities = Annotated[tuple[_Probability, ...], FIRST_FAULT_ONLY, game.LISTED, game.ORDERED]
_Speeds = Annotated[tuple[_Speed, ...], FIRST_FAULT_ONLY, game.LISTED, game.ORDERED]
_Seats = Annotated[tuple[game.Whole, ...], FIRST_FAULT_ONLY, game.LISTED]


class Options(game.Options):
    added_later = ("starting_rules",)

    rounds: game.Whole = pydantic.Field(
        default=3, ge=1, le=MAX_ROUNDS, description="Rounds in a game, 1 to 100."
    )
    rules: Strips | None = pydantic.Field(
        default=None,
        description="Where new rules come from: invented (default), beginner, advanced, training, "
        "held-out, or the path of a TOML file.",
    )
    starting_rules: game.Whole = pydantic.Field(
        default=0, ge=0, description="For research: so many rules are in force from the first deal."
    )
    wild_in_race: bool = pydantic.Field(
        default=False, description="Let a Wild stand in for any card of a race."
    )
    speeds: _Speeds = pydantic.Field(
        default=(1.0,), description="How quick each seat is in a race, in proportion."
    )
    forget: _Probabilities = pydantic.Field(
        default=(0.0,), description="Each seat's chance of forgetting a shout or a stunt."
    )
    notice: _Probabilities = pydantic.Field(
        default=(1.0,), description="Each seat's chance of catching another's fault."
    )
    manual_calls: _Seats = pydantic.Field(
        default=(), description="The seats that shout, perform and catch through actions."
    )

    @pydantic.field_validator("rules", mode="before")
    @classmethod
    def _read_rules(cls, rules: Any, context: pydantic.ValidationInfo) -> Any:
        """Keep the strips themselves, so that a saved game does not depend on the file."""
        if not isinstance(rules, str | Path):
            return rules
        if context.context == game.FROM_A_FILE:
            raise ValueError("stored options hold the strips themselves, not a name or a path")
        name = rules.lower().replace("_", "-") if isinstance(rules, str) else None
        if name == "invented":
            return None
        return read_strips(name if name in BUILT_IN else rules)

    @pydantic.model_validator(mode="after")
    def _fit_the_table(self) -> Self:
        for name in ("speeds", "forget", "notice"):
            if (given := len(getattr(self, name))) not in (1, self.players):
                raise ValueError(f"{name} takes 1 value or {self.players}, not {given}")
        if self.starting_rules > (most := len(self.rules) if self.rules else INVENTIONS):
            raise ValueError(
                f"starting_rules is at most {most}, which is all of these rules, "
                f"not {quoted(self.starting_rules)}"
            )
        for seat in self.manual_calls:
            if not 0 <= seat < self.players:
                raise ValueError(
                    f"manual_calls takes seats 0 to {self.players - 1}, not {quoted(seat)}"
                )
        return self

    def configure(self, state: Any) -> None:
        super().configure(state)
        state.rounds = self.rounds
        state.starting_rules = self.starting_rules
        state.wild_in_race = self.wild_in_race
        state.uses_strips = self.rules is not None
        state.manual_calls = sum(only(seat) for seat in set(self.manual_calls))
        state.speeds[..., : self.players] = self.speeds
        state.forget[..., : self.players] = self.forget
        state.notice[..., : self.players] = self.notice
        for strip in self.rules or ():
            effect, trigger = strip.numbers
            state.strips[..., effect] |= only(trigger)

    def allows(self, state: Any) -> bool:
        if has(CALLING, int(state["phase"])) and state["seat"] not in self.manual_calls:
            return False
        has_foreign_rule = self.rules is not None and (state["rules"] & ~state["strips"]).any()
        return bool(state["wins"].sum() == state["round"]) and not has_foreign_rule
