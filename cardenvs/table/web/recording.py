"""Saves every game in a folder, for `cardenvs serve --record`."""

import logging
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from cardenvs.core.errors import CardEnvsError, printable
from cardenvs.core.files import check_writable, replacing

_log = logging.getLogger(__name__)


class Recorder:
    """It writes in a thread, so that a slow or a full disk holds up no game."""

    def __init__(self, folder: Path) -> None:
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise CardEnvsError(printable(f"cannot record in {folder}: {error.strerror}")) from None
        check_writable(folder / "game.json")
        self._folder = folder
        self._unsaved: dict[Path, str] = {}
        self._thread = ThreadPoolExecutor(1, "recorder")

    def save(self, name: str, replay: str) -> None:
        """It replaces an earlier replay of this name."""
        self._thread.submit(self._write, {self._folder / f"{name}.json": replay})

    def flush(self) -> None:
        """Returns once every game is written, or has failed again."""
        self._thread.submit(self._write, {}).result()

    def _write(self, games: dict[Path, str]) -> None:
        """Games that did not fit are kept, and tried again with the next."""
        self._unsaved |= games
        try:
            for path in list(self._unsaved):
                with replacing(path) as draft:
                    draft.write_bytes(self._unsaved[path].encode())
                del self._unsaved[path]
        except OSError as error:
            _log.error("Games not recorded so far: %d (%s)", len(self._unsaved), error)
