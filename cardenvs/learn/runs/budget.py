"""How long a run lasts."""

from typing import NamedTuple, Self

import pydantic

from cardenvs.core.errors import explained


class Spent(NamedTuple):
    steps: int = 0
    seconds: float = 0.0


class Budget(pydantic.BaseModel):
    """Minutes or steps, for the whole run, however often it is resumed."""

    model_config = pydantic.ConfigDict(frozen=True, allow_inf_nan=False)

    minutes: float | None = pydantic.Field(default=None, gt=0)
    steps: int | None = pydantic.Field(default=None, gt=0)

    @pydantic.model_validator(mode="after")
    def _one_measure(self) -> Self:
        if (self.minutes is None) == (self.steps is None):
            raise ValueError("give minutes or steps, not both")
        return self

    def __str__(self) -> str:
        if self.minutes is None:
            return "1 step" if self.steps == 1 else f"{self.steps:,} steps"
        return "1 minute" if self.minutes == 1 else f"{self.minutes:g} minutes"

    def progress(self, spent: Spent) -> float:
        """From 0 to 1."""
        if self.minutes is not None:
            return min(spent.seconds / 60 / self.minutes, 1.0)
        assert self.steps is not None
        return min(spent.steps / self.steps, 1.0)


def chosen_budget(minutes: float | None, steps: int | None) -> Budget | None:
    if minutes is None and steps is None:
        return None
    with explained("length of the run"):
        return Budget(minutes=minutes, steps=steps)
