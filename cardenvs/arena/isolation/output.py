"""Keeps what an entrant's processes print."""

import os
import threading
import time

KEPT_BYTES = 4000  # of the start, and as many of the end
_PIPE_BYTES = 65_536


class Output:
    """A pipe that is always emptied, so that a talkative bot neither waits nor fills a disk."""

    def __init__(self) -> None:
        self._source, self.sink = os.pipe()
        self._start, self._end, self._total = b"", b"", 0
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def _read(self) -> None:
        while data := os.read(self._source, _PIPE_BYTES):
            self._total += len(data)
            room = KEPT_BYTES - len(self._start)
            self._start += data[:room]
            self._end = (self._end + data[room:])[-KEPT_BYTES:]
            if len(data) < _PIPE_BYTES // 16:
                time.sleep(0.005)  # waking for every line would slow the games
        os.close(self._source)

    def text(self) -> str:
        """Call it once the processes have ended."""
        self._reader.join(0.05)
        left_out = self._total - len(self._start) - len(self._end)
        gap = f"\n[{left_out:,} bytes left out]\n".encode() if left_out else b""
        return (self._start + gap + self._end).decode(errors="replace")
