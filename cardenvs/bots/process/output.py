"""What a bot's processes print."""

import codecs
import contextlib
import os
import sys
import threading
import time
from collections.abc import Iterator

KEPT_BYTES = 4000  # of the start, and as many of the end
_PIPE_BYTES = 65_536


class Output:
    """Pipes that are always emptied, so that a talkative bot neither waits nor fills a disk."""

    def __init__(self, keep: bool) -> None:
        """What is not kept goes to standard error."""
        self._keep = keep
        self._start, self._end, self._total = b"", b"", 0
        self._readers: list[threading.Thread] = []

    @contextlib.contextmanager
    def pipe(self) -> Iterator[int]:
        """The end that a new process writes to."""
        source, sink = os.pipe()
        reader = threading.Thread(target=self._read, args=[source], daemon=True)
        reader.start()
        self._readers = [*filter(threading.Thread.is_alive, self._readers), reader]
        try:
            yield sink
        finally:
            os.close(sink)

    def _read(self, source: int) -> None:
        decoder = codecs.getincrementaldecoder("utf-8")("replace")
        while data := os.read(source, _PIPE_BYTES):
            if self._keep:
                self._total += len(data)
                room = KEPT_BYTES - len(self._start)
                self._start += data[:room]
                self._end = (self._end + data[room:])[-KEPT_BYTES:]
            else:
                with contextlib.suppress(OSError, ValueError):
                    print(decoder.decode(data), end="", file=sys.stderr, flush=True)
            if len(data) < _PIPE_BYTES // 16:
                time.sleep(0.005)  # waking for every line would slow the games
        os.close(source)

    def finish(self) -> str:
        """Call it once the processes have ended. Returns what was kept."""
        for reader in self._readers:
            reader.join(0.2)
        left_out = self._total - len(self._start) - len(self._end)
        gap = f"\n[{left_out:,} bytes left out]\n".encode() if left_out else b""
        return (self._start + gap + self._end).decode(errors="replace")
