"""Where a lobby keeps its tables. This shelf is in memory, and ends with its process."""

from collections.abc import Callable

from cardenvs.table.web.kept import KeptTable


class Shelf:
    """A table is its lobby's from `keep` or `take` until `release`."""

    def __init__(self) -> None:
        self._in_memory: dict[str, Callable[[], KeptTable]] = {}

    def keep(self, table_id: str, snapshot: Callable[[], KeptTable]) -> None:
        """The table has changed. `snapshot` is called later, so that no move waits for it."""
        self._in_memory[table_id] = snapshot

    def read(self, table_id: str) -> KeptTable | None:
        snapshot = self._in_memory.get(table_id)
        return snapshot() if snapshot else None

    def take(self, table_id: str) -> KeptTable | None:
        """To play at it."""
        return self.read(table_id)

    def release(self, table_id: str) -> None:
        """Nobody plays at it here any more."""

    def close(self) -> None:
        """For when the event loop has ended."""
