"""What an arena run found. Its JSON is these classes, field for field."""

from typing import Any, Literal

import pydantic

Interval = tuple[float, float]  # 95%


def added_field(default: Any = None) -> Any:
    """A field of version 2. It is not written while it has its default."""
    return pydantic.Field(default=default, exclude_if=lambda value: value == default)


class _Part(pydantic.BaseModel):
    model_config = pydantic.ConfigDict(frozen=True)

    def __setstate__(self, state: dict[Any, Any]) -> None:
        """A pickle may be older than a field."""
        known = dict(self.model_construct(**state["__dict__"]))
        super().__setstate__(state | {"__dict__": known})


class Share(_Part):
    win_share: float  # of one seat, so equal bots get 1 / players each
    interval: Interval


class Result(Share):
    bot: str
    seats: int
    forfeits: int | None = added_field()  # in one match, if failures forfeit
    luck_corrected: Share | None = added_field()

    @property
    def surest(self) -> Share:
        """The share that verdicts rest on."""
        return self.luck_corrected or self


class MatchResult(_Part):
    games: int
    results: list[Result]
    better: str | None  # None if the best cannot be told from the second
    variance_removed: float  # by replaying each deal from every seat

    @property
    def verdict(self) -> str:
        best, second = sorted(self.results, key=lambda result: -result.surest.win_share)[:2]
        if self.better:
            return f"{best.bot} is better than {second.bot}"
        return f"{best.bot} and {second.bot} cannot be told apart after {self.games:,} games"


class Rating(_Part):
    bot: str
    elo: float
    interval: Interval


class Lengths(_Part):
    """In moves by all seats, forced ones too."""

    mean: float
    median: float
    longest: int
    bin_width: int
    counts: list[int]


class Failure(_Part):
    bot: str
    message: str
    position: str  # for `cardenvs.restore`
    traceback: str = added_field("")


class Isolation(_Part):
    """The rules for entrants that run in processes of their own."""

    move_seconds: float | None
    on_failure: Literal["stop", "forfeit"]


class ReportData(_Part):
    format: Literal["cardenvs-arena"] = "cardenvs-arena"
    version: Literal[1, 2] = 1
    env: str
    options: dict[str, Any]
    seed: int
    games: int  # of each match
    deals: int
    versions: dict[str, str]
    bots: list[dict[str, Any]]
    results: list[Result]
    matches: list[MatchResult]
    ratings: list[Rating]
    by_seat: list[Share]
    by_turn_order: list[Share]
    lengths: Lengths | None
    failures: list[Failure] = []  # the first of each bot
    isolation: Isolation | None = added_field()
    forfeits: dict[str, int] = added_field({})  # games, for every bot, if failures forfeit
    output: dict[str, str] = added_field({})  # of each isolated bot that printed anything
    interrupted: str | None = (
        added_field()
    )  # by Ctrl-C: a line that names the bot that was deciding
    saved_games: list[str] = added_field([])  # the paths of the files
