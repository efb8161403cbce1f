"""The result of an arena run."""

import dataclasses
import json
from dataclasses import dataclass
from typing import Any

from rich.table import Table
from rich.text import Text

from cardenvs.core.errors import printable

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Result:
    bot: str
    seats: int
    win_share: float  # of one seat, so equal bots get 1 / players each
    interval: tuple[float, float]  # 95%


@dataclass(frozen=True)
class Report:
    env: str
    options: dict[str, Any]
    seed: int
    games: int
    deals: int
    cardenvs_version: str
    results: list[Result]

    def to_json(self) -> str:
        header = {"format": "cardenvs-arena", "version": FORMAT_VERSION}
        return json.dumps(header | dataclasses.asdict(self), indent=2)

    def table(self) -> Table:
        players = self.options["players"]
        table = Table(
            "bot",
            "seats",
            "win share",
            "95% interval",
            title=f"{self.env}, {players} players",
            caption=f"{self.games:,} games, seed {self.seed}\nAn equal share is {1 / players:.3f}",
        )
        for result in self.results:
            low, high = result.interval
            name = Text(printable(result.bot))
            table.add_row(
                name, str(result.seats), f"{result.win_share:.3f}", f"{low:.3f} to {high:.3f}"
            )
        return table
