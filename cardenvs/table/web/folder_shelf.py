"""Keeps each table in a file that only this user can read."""

import asyncio
import contextlib
import logging
import os
import re
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import filelock
import platformdirs

from cardenvs.core.errors import CardEnvsError, printable
from cardenvs.core.files import is_file
from cardenvs.table.web.kept import KeptTable, read_table
from cardenvs.table.web.limits import KEPT_DAYS, StrandedError
from cardenvs.table.web.shelf import Shelf

_REST_SECONDS = 0.003  # after each file. At a busy server, one write then serves for several moves
_RETRY_SECONDS = 2
_TABLE_ID = re.compile("[0-9a-f]{12}")
_log = logging.getLogger(__name__)


def state_folder() -> Path:
    return platformdirs.user_state_path("cardenvs", appauthor=False)


class FolderShelf(Shelf):
    """A table stays in memory until a thread has written it, so a full disk stops no game.

    Servers may share a folder: each holds a lock on the tables that it plays at.
    """

    def __init__(self, folder: Path) -> None:
        super().__init__()
        self._folder = folder
        self._taken: set[str] = set()
        self._locks: dict[str, filelock.BaseFileLock] = {}
        self._writing: asyncio.Task[None] | None = None
        self._has_failed = False
        self._thread = ThreadPoolExecutor(1, "shelf")
        self._clear_out()

    def keep(self, table_id: str, snapshot: Callable[[], KeptTable]) -> None:
        super().keep(table_id, partial(snapshot))  # a new object, by which a writer sees the change
        self._taken.add(table_id)
        if self._writing is None or self._writing.done():
            self._writing = asyncio.create_task(self._write_in_turn())

    def read(self, table_id: str) -> KeptTable | None:
        if table := super().read(table_id):
            return table
        if not self._exists(table_id):
            return None
        try:
            return read_table(self._path(table_id).read_bytes())
        except OSError as error:
            raise CardEnvsError(f"cannot read the kept table: {error.strerror}") from None

    def take(self, table_id: str) -> KeptTable | None:
        if table_id not in self._in_memory and self._exists(table_id):
            try:
                self._lock(table_id)
            except filelock.Timeout:
                raise StrandedError(
                    "This game is open at another card table on this computer. "
                    "Ask a grown-up for its address."
                ) from None
            except OSError as error:
                raise CardEnvsError(f"cannot lock the kept table: {error.strerror}") from None
        self._taken.add(table_id)
        return self.read(table_id)

    def release(self, table_id: str) -> None:
        self._taken.discard(table_id)
        self._unlock_if_unused(table_id)

    def close(self) -> None:
        self._thread.shutdown()
        self._has_failed = False  # it is worth saying again, now that games will be lost
        for table_id, snapshot in self._in_memory.items():
            self._write(table_id, snapshot().model_dump_json())
        while self._locks:
            self._locks.popitem()[1].release()

    async def _write_in_turn(self) -> None:
        waiting, loop = self._in_memory, asyncio.get_running_loop()
        while waiting:
            table_id, snapshot = next(iter(waiting.items()))
            text = snapshot().model_dump_json()
            is_written = await loop.run_in_executor(self._thread, self._write, table_id, text)
            latest = waiting.pop(table_id)
            if latest is not snapshot or not is_written:
                waiting[table_id] = latest
            self._unlock_if_unused(table_id)
            await asyncio.sleep(_REST_SECONDS if is_written else _RETRY_SECONDS)

    def _write(self, table_id: str, text: str) -> bool:
        """Not by `replacing`, whose scratch folder costs more than the file does."""
        draft = self._path(table_id, ".draft")
        try:
            self._folder.mkdir(0o700, parents=True, exist_ok=True)
            self._lock(table_id)
            with open(draft, "wb", opener=partial(os.open, mode=0o600)) as file:
                file.write(text.encode())
                file.flush()
                os.fsync(file.fileno())
            draft.replace(self._path(table_id))
        except OSError as error:
            if not self._has_failed:
                place = printable(f"{self._folder}: {error.strerror or error}")
                _log.error("A restart would end some games: cannot keep them in %s", place)
            self._has_failed = True
            return False
        self._has_failed = False
        return True

    def _lock(self, table_id: str) -> None:
        if table_id not in self._locks:
            path = self._path(table_id, ".lock")
            lock = filelock.FileLock(path, timeout=0, mode=0o600, thread_local=False)
            lock.acquire()
            self._locks[table_id] = lock

    def _unlock_if_unused(self, table_id: str) -> None:
        is_used = table_id in self._taken or table_id in self._in_memory
        if not is_used and (lock := self._locks.pop(table_id, None)):
            lock.release()

    def _clear_out(self) -> None:
        """Delete the tables that nobody has opened for a long time."""
        oldest = time.time() - KEPT_DAYS * 24 * 3600
        with contextlib.suppress(OSError):  # the first write will tell
            self._folder.chmod(0o700)
            for path in self._folder.glob("*.json"):
                if self._exists(path.stem) and path.stat().st_mtime < oldest:
                    for suffix in (".json", ".draft", ".lock"):
                        path.with_suffix(suffix).unlink(missing_ok=True)

    def _exists(self, table_id: str) -> bool:
        """An id comes from a link, so it may be any text."""
        return bool(_TABLE_ID.fullmatch(table_id)) and is_file(self._path(table_id))

    def _path(self, table_id: str, suffix: str = ".json") -> Path:
        return self._folder / f"{table_id}{suffix}"
