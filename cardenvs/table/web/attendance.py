"""Who is at a table, and whom it is waiting for."""

from collections.abc import Iterable
from typing import Any

from cardenvs.table.web.connection import Connection

Viewer = int | None  # a person's seat, or None for whoever watches a table of bots


class Attendance:
    def __init__(self, people: Iterable[int]) -> None:
        self.viewers: list[Viewer] = [*sorted(people)] or [None]  # the first set the table
        self.connections: dict[Viewer, Connection] = {}
        self.handed_over: set[int] = set()  # a bot plays for these
        self.idle: set[int] = set()  # connected, but long overdue
        self.at_result: set[Viewer] = set()  # have not asked for another game since theirs ended
        self.is_paused = False  # by someone who is alone with bots, and is reading a dialog

    def playing(self) -> dict[Viewer, Connection]:
        """The pages that follow the present game."""
        return {v: c for v, c in self.connections.items() if v not in self.at_result}

    def looking(self) -> dict[Viewer, Connection]:
        """The pages that still show how an earlier game ended."""
        return {v: c for v, c in self.connections.items() if v in self.at_result}

    def away(self) -> list[Viewer]:
        """Bots and clocks wait for these."""
        playing = self.playing()
        return [v for v in self.viewers if v not in playing and v not in self.handed_over]

    def missing(self) -> list[Viewer]:
        """The others may give these seats to a bot, or end the game."""
        away = self.away()
        return [viewer for viewer in self.viewers if viewer in away or viewer in self.idle]

    def can_play(self) -> bool:
        return bool(self.playing()) and not self.away() and not self.is_paused

    def shown(self) -> dict[str, Any]:
        return {"away": self.missing(), "handed_over": sorted(self.handed_over)}
