"""A stretch of network on loopback, which can stall without closing anything."""

import asyncio
import contextlib
import threading
from urllib.parse import urlsplit


class Relay:
    def __init__(self, url):
        self._port = urlsplit(url).port
        self._loop = asyncio.new_event_loop()
        self._stalls = 0
        self.is_stalled = False

    def __enter__(self):
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        self._server = self._run(asyncio.start_server(self._carry, "127.0.0.1"))
        self.url = f"http://127.0.0.1:{self._server.sockets[0].getsockname()[1]}/"
        return self

    def __exit__(self, *error):
        self._run(self._close())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def stall(self):
        """The present connections never recover. New ones are turned away while `is_stalled`."""
        self._stalls += 1
        self.is_stalled = True

    def _run(self, work):
        return asyncio.run_coroutine_threadsafe(work, self._loop).result()

    async def _close(self):
        self._server.close()
        tasks = asyncio.all_tasks() - {asyncio.current_task()}
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    async def _carry(self, from_page, to_page):
        stalls = self._stalls

        async def copy(reader, writer):
            with contextlib.suppress(ConnectionError):
                while data := await reader.read(65536):
                    if stalls == self._stalls:
                        writer.write(data)
            if stalls == self._stalls:
                writer.close()

        with contextlib.closing(to_page), contextlib.suppress(asyncio.CancelledError):
            if not self.is_stalled:
                from_server, to_server = await asyncio.open_connection("127.0.0.1", self._port)
                with contextlib.closing(to_server):
                    await asyncio.gather(copy(from_page, to_server), copy(from_server, to_page))
